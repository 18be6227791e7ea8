// Holds ends of named channels for channels_test.py, until its standard input ends.
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <string>

#include "weir/broadcast.hpp"
#include "weir/message_channel.hpp"

int main(int /*argc*/, char** argv) {
  using Tick = std::uint64_t;
  const std::string prefix = argv[1];

  const auto lone =
      weir::open_receiver<Tick>(prefix + "lone", {.capacity = 256, .schema = "Tick/1"});

  auto feed = weir::open_publisher<Tick>(prefix + "feed", {.capacity = 64});
  auto recorder = weir::subscribe<Tick>(prefix + "feed", {.id = "recorder"});
  auto nameless = weir::subscribe<Tick>(prefix + "feed");
  weir::subscribe<Tick>(prefix + "feed", {.id = "away"}).close();
  const auto tap = weir::open_tap<Tick>(prefix + "feed");
  for (Tick tick = 0; tick != 40; ++tick) feed.push(tick);
  for (int i = 0; i != 30; ++i) recorder.pop();
  for (int i = 0; i != 5; ++i) nameless.pop();

  weir::MessageSender log(weir::open_sender<std::byte, weir::MessageHeader>(prefix + "log"));
  const std::array<std::byte, 32> line{};
  for (int i = 0; i != 3; ++i) log.send(line);

  auto tx = weir::open_sender<Tick>(prefix + "busy");
  auto rx = weir::open_receiver<Tick>(prefix + "busy");
  std::puts("ready");
  std::fflush(stdout);
  for (pollfd input{STDIN_FILENO, POLLIN, 0}; ::poll(&input, 1, 1) == 0; rx.pop()) tx.push(0);
}
