// Taps: lossy, never in the publisher's way, and exact about what they have missed.
#include <future>
#include <numeric>
#include <random>
#include <vector>

#include "tests/kernel/shared.hpp"
#include "weir/broadcast.hpp"
#include "weir/message_channel.hpp"
#include "weir/wait_set.hpp"

namespace weir::test {
namespace {

// Each item is its position, and the signal after each three is its place.
void publish_threes(Publisher<int, int>& tx, int items) {
  for (; items != 0; --items) {
    REQUIRE(tx.try_push(static_cast<int>(tx.position())));
    if (tx.position() % 3 == 0) REQUIRE(tx.try_signal(static_cast<int>(tx.position())));
  }
}

TEST_CASE("a tap misses nothing within the capacity, and beyond it goes on after a signal") {
  const Name name;
  auto tx = open_publisher<int, int>(name.text, {.capacity = 8});
  auto tap = open_tap<int, int>(name.text);
  publish_threes(tx, 8);
  CHECK((tap.size() == 8 && drain(tap) == "0 1 2 <3> 3 4 5 <6> 6 7 "));
  publish_threes(tx, 20);
  CHECK(drain(tap) == "[16 6] 24 25 26 <27> 27 ");
  CHECK(tap.position() == 28);
}

TEST_CASE("a tap that comes late is told of the rest of that frame, and at a signal of nothing") {
  const Name name;
  auto tx = open_publisher<int, int>(name.text, {.capacity = 8});
  publish_threes(tx, 3);
  auto at_boundary = open_tap<int, int>(name.text);
  publish_threes(tx, 1);
  auto in_frame = open_tap<int, int>(name.text);
  CHECK((drain(at_boundary) == "3 " && drain(in_frame).empty()));
  publish_threes(tx, 3);
  CHECK(drain(in_frame) == "[2 1] 6 ");
  auto in_last_frame = open_tap<int, int>(name.text);
  publish_threes(tx, 1);
  tx.close();
  CHECK(in_last_frame.status() == Status::open);
  CHECK((drain(in_last_frame) == "[1 0] " && in_last_frame.status() == Status::closed));
}

TEST_CASE(
    "a tap's items and gaps add up, wherever it is lapped, also by slots that are only lent") {
  std::minstd_rand random(1);
  for (int round = 0; round < 100; ++round) {
    const Name name;
    const std::size_t capacity = 1 + random() % (round % 2 == 0 ? 9 : 3000);
    auto tx = open_publisher<int, int>(name.text,
                                       {.capacity = capacity, .signal_capacity = 1 + random() % 5});
    auto tap = open_tap<int, int>(name.text);
    Gap seen;
    std::uint64_t signals = 0;
    std::vector<int> places{0};
    bool starts_frame = false;
    const auto on_items = [&](std::span<const int> run) {
      if (std::exchange(starts_frame, false)) REQUIRE(places.at(seen.signals) == run[0]);
      run = run.first(random() % 4 == 0 ? random() % run.size() : run.size());
      for (const int item : run) REQUIRE(item == static_cast<int>(seen.items++));
      return run.size();
    };
    const auto on_signal = [&](int place) {
      REQUIRE((place == static_cast<int>(seen.items) && place == places.at(++seen.signals)));
    };
    const auto on_gap = [&](Gap gap) {
      seen = {seen.items + gap.items, seen.signals + gap.signals};
      starts_frame = true;
    };
    for (int step = 0; step < 200; ++step) {
      const std::span<int> room = tx.reserve(1 + random() % capacity);
      const std::size_t count = random() % (room.size() + 1);
      std::ranges::fill(room, -1);
      std::iota(room.begin(), room.begin() + static_cast<long>(count),
                static_cast<int>(tx.position()));
      tx.commit(count);
      if (random() % 2 == 0) signals += tx.signal(places.emplace_back(tx.position()));
      for (auto calls = random() % 4; calls != 0; --calls)
        (void)tap.try_receive(on_items, on_signal, on_gap);
    }
    const Gap sent{tx.position(), signals};
    tx.close();
    while (tap.receive(on_items, on_signal, on_gap)) {
    }
    REQUIRE(seen == sent);
  }
}

TEST_CASE("a tap on a silent broadcast uses under 1% of a CPU") {
  const Name name;
  auto tx = open_publisher<int>(name.text);
  auto tap = open_tap<int>(name.text);
  const auto on_items = [](std::span<const int> /*run*/) {};
  CHECK(cpu_share_of([&] { CHECK_FALSE(tap.try_receive_for(1s, on_items, ignore)); }) < 0.01);
}

TEST_CASE(
    "a tap without signals sleeps until an item comes, in a call or a set, and can be stopped") {
  const Name name;
  auto tx = open_publisher<int>(name.text);
  auto tap = open_tap<int>(name.text);
  int last = 0;
  const auto on_items = [&](std::span<const int> run) { last = run.back(); };
  CHECK_FALSE(tap.try_receive_for(1ms, on_items, ignore));
  WaitSet set;
  set.add(tap);
  for (const int item : {1, 2}) {
    auto got = std::async(std::launch::async, [&] {
      return (item == 1 || set.wait() == 0) && tap.receive(on_items, ignore);
    });
    CHECK(got.wait_for(20ms) == std::future_status::timeout);
    tx.push(item);
    CHECK((got.get() && last == item));
  }
  std::stop_source stop;
  tap.stop_on(stop.get_token());
  stop.request_stop();
  CHECK((!tap.receive(on_items, ignore) && tap.status() == Status::open));
  check_refusal<std::invalid_argument>([&] { open_tap<int>(name.text, {.id = "a"}); }, "has no id");
}

TEST_CASE("a tap gets whole, aligned messages, and counts those that it has missed") {
  const Name name;
  MessageSender tx(open_publisher<std::byte, MessageHeader>(name.text, {.capacity = 200}));
  MessageTap tap(open_tap<std::byte, MessageHeader>(name.text));
  const auto text_of = [](std::uint64_t number) { return std::string(number % 50, char(number)); };
  std::uint64_t next = 0;
  std::uint64_t missed = 0;
  const auto on_message = [&](std::span<const std::byte> bytes) {
    const std::string text = text_of(next++);
    REQUIRE(std::ranges::equal(bytes, std::as_bytes(std::span(text))));
    REQUIRE(reinterpret_cast<std::uintptr_t>(bytes.data()) % 16 == 0);
  };
  const auto on_gap = [&](Gap gap) { next += gap.items, missed += gap.items; };
  for (int burst = 0; burst < 60; ++burst) {
    for (int i = 0; i < burst; ++i) REQUIRE(send_text(tx, text_of(tx.position())));
    while (tap.try_receive(on_message, on_gap)) {
    }
    REQUIRE((next == tx.position() && tap.position() == next));
  }
  CHECK((missed != 0 && missed < next));
}

}  // namespace
}  // namespace weir::test
