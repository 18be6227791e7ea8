// A program written against the public C++ names of the channel that release 0.3 added. Every later
// release must compile and run it as it stands: give new names a new program.
#include <unistd.h>

#include <iostream>
#include <vector>

#include <weir/broadcast.hpp>
#include <weir/channel_io.hpp>
#include <weir/graph.hpp>
#include <weir/message_channel.hpp>
#include <weir/wait_set.hpp>

using namespace std::chrono_literals;
using Numbers = std::vector<int>;

namespace {

#define EXPECT(...) expect((__VA_ARGS__), __LINE__)

void expect(bool holds, int line) {
  if (!holds) throw std::logic_error("line " + std::to_string(line) + " does not hold");
}

const std::string name = "weir-interface-0.3-" + std::to_string(getpid());

void resuming() {
  auto tx = weir::open_sender<int, char>(name);
  EXPECT(!tx.try_wait_for_receivers(1) && !tx.try_wait_for_receivers_for(1, 1ms));
  auto rx = weir::open_receiver<int, char>(name);
  EXPECT(tx.wait_for_receivers(1) && tx.push(1) && tx.push(2) && tx.position() == 2);
  EXPECT(rx.receive([](std::span<int> /*run*/) { return 1; }, [](char /*signal*/) {}));
  rx.close();
  rx = weir::open_receiver<int, char>(name);
  EXPECT(rx.position() == 1 && rx.signal_position() == 0 && *rx.peek() == 2);
}

void between_threads() {
  static_assert(weir::max_subscribers >= 64 && weir::BroadcastItem<int>);
  weir::Publisher<int> tx;
  weir::Subscriber<int> rx;
  tx = weir::make_publisher<int>({.capacity = 4});
  rx = tx.subscribe();
  EXPECT(tx.push(1) && rx.pop() == 1);
}

void by_name() {
  auto tx = weir::open_publisher<int, char>(name, {.capacity = 2, .schema = "Number/1"}, 0600);
  auto rx = weir::subscribe<int, char>(name, {.schema = "Number/1", .id = "recorder"}, 0600);
  weir::Tap<int, char> tap = weir::open_tap<int, char>(name, {.schema = "Number/1"}, 0600);
  weir::WaitSet set;
  EXPECT(set.add(tap) == 0 && tx.push(1) && set.wait() == 0 && tap.size() == 1);
  int seen = 0;
  weir::Gap missed;
  const auto on_items = [&](std::span<const int> run) { seen += run[0]; };
  const auto on_signal = [](const char& /*signal*/) {};
  const auto on_gap = [&](weir::Gap gap) { missed = gap; };
  EXPECT(rx.receive(on_items, on_signal) && tap.receive(on_items, on_signal, on_gap) && seen == 2);
  rx.close();
  EXPECT(weir::unsubscribe(name, "recorder") && tx.push_range(Numbers(5)) == 5 && tx.signal('a'));
  EXPECT(tap.try_receive(on_items, on_signal, on_gap) && missed.items == 5 && missed.signals == 1);
  EXPECT(!tap.try_receive_for(1ms, on_items, on_signal, on_gap) && tap.position() == 6);
  EXPECT(tap.connected() && tap.capacity() == 2 && tap.status() == weir::Status::open);
  tap.stop_on({});
  tap.close();
}

void messages() {
  weir::MessageSender tx(weir::open_publisher<std::byte, weir::MessageHeader>(name));
  weir::MessageReceiver rx(weir::subscribe<std::byte, weir::MessageHeader>(name));
  weir::MessageTap tap(weir::open_tap<std::byte, weir::MessageHeader>(name));
  const auto on_message = [](std::span<const std::byte> /*bytes*/) {};
  EXPECT(tx.wait_for_receivers(1) && tx.send({}) && rx.receive(on_message));
  EXPECT(tap.receive(on_message, [](weir::Gap /*gap*/) {}));
  EXPECT(tx.position() == 1 && rx.position() == 1 && tap.position() == 1);
}

void graphs() {
  auto in = weir::open_publisher<int>(name);
  auto out = weir::make_publisher<int>();
  auto result = out.subscribe();
  Numbers tapped;
  weir::Graph graph;
  graph.from("in", weir::from_channel(in.subscribe()))
      .then("out", weir::to_channel(std::move(out)));
  graph.from("tap", weir::from_channel(weir::open_tap<int>(name), [](weir::Gap /*gap*/) {}))
      .then("keep", weir::sink([&](int n) { tapped.push_back(n); }));
  in.push(7);
  in.close();
  graph.run();
  EXPECT(result.pop() == 7 && tapped == Numbers{7});
}

}  // namespace

int main() try {
  for (const auto part : {resuming, between_threads, by_name, messages, graphs}) part();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
