// A feed that never waits for its recorder, and a recorder that may be killed and restarted.
//
//   example_feed send NAME COUNT  &  example_feed record NAME FILE
#include <fcntl.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <string>
#include <thread>

#include <weir/shared_channel.hpp>

using Tick = std::uint64_t;
using Dropped = std::uint64_t;

constexpr weir::ChannelOptions options{.capacity = 65'536, .schema = "Tick/1"};

int send(const std::string& name, Tick count) {
  auto tx = weir::open_sender<Tick, Dropped>(name, options);
  Dropped dropped = 0;
  for (Tick tick = 0; tick < count; ++tick) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));  // stands for the real source
    if (dropped != 0 && !tx.try_reserve(1).empty() && tx.try_signal(dropped)) dropped = 0;
    if (dropped != 0 || !tx.try_push(tick)) ++dropped;
  }
  return dropped == 0 || tx.try_signal(dropped) ? 0 : 1;
}

int record(const std::string& name, int file) {
  auto rx = weir::open_receiver<Tick, Dropped>(name, options);
  if (lseek(file, 0, SEEK_END) > static_cast<off_t>((rx.position() + rx.size()) * sizeof(Tick))) {
    throw std::runtime_error("the file holds another recording");
  }
  const auto on_ticks = [&](std::span<Tick> ticks) {
    const auto offset = static_cast<off_t>(rx.position() * sizeof(Tick));
    const ssize_t written = pwrite(file, ticks.data(), ticks.size_bytes(), offset);
    if (written < 0) throw std::runtime_error("cannot write the ticks");
    return written / sizeof(Tick);
  };
  const auto on_gap = [](Dropped count) { std::printf("dropped %ju\n", std::uintmax_t{count}); };
  while (rx.receive(on_ticks, on_gap)) std::fflush(stdout);
  return rx.status() == weir::Status::closed ? 0 : 1;
}

int main(int argc, char** argv) try {
  const std::string role = argc == 4 ? argv[1] : "";
  if (role == "send") return send(argv[2], std::stoull(argv[3]));
  if (role == "record") return record(argv[2], open(argv[3], O_WRONLY | O_CREAT, 0666));
  std::fputs("usage: example_feed send NAME COUNT | example_feed record NAME FILE\n", stderr);
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "example_feed: %s\n", error.what());
  return 1;
}
