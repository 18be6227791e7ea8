// Publishers and subscribers.
#include "weir/broadcast.hpp"

#include <poll.h>

#include <array>
#include <future>
#include <numeric>
#include <vector>

#include "tests/kernel/shared.hpp"
#include "weir/message_channel.hpp"
#include "weir/wait_set.hpp"

namespace weir::test {
namespace {

template <class T = int, class S = int>
Publisher<T, S> any_publisher(const Name& name, bool is_named, const ChannelOptions& options) {
  return is_named ? open_publisher<T, S>(name.text, options) : make_publisher<T, S>(options);
}

TEST_CASE("each subscriber gets everything, and the room ends at the slowest") {
  for (const bool is_named : {false, true}) {
    const Name name;
    auto tx = any_publisher(name, is_named, {.capacity = 3});
    Subscriber<int, int> fast = tx.subscribe();
    Subscriber<int, int> slow = tx.subscribe();
    for (int round = 0; round < 1000; ++round) {
      REQUIRE((tx.try_push(1) && tx.try_signal(2) && tx.try_push(3) && tx.try_push(4)));
      REQUIRE(drain(fast) == "1 <2> 3 4 ");
      REQUIRE((!tx.try_push(5) && tx.size() == 3 && fast.size() == 0 && slow.size() == 3));
      REQUIRE(drain(slow) == "1 <2> 3 4 ");
    }
    tx.push_range(std::array{1, 2, 3});
    slow.close();
    CHECK((drain(fast) == "1 2 3 " && tx.try_push(4) && tx.status() == Status::open));
    tx.close();
    CHECK((drain(fast) == "4 " && fast.status() == Status::closed));
  }
}

TEST_CASE("with no subscriber a publisher never waits") {
  auto tx = make_publisher<int, int>({.capacity = 2});
  for (int i = 0; i < 5000; ++i) REQUIRE((tx.try_push(i) && tx.try_signal(i)));
  CHECK((!tx.connected() && tx.status() == Status::open && tx.size() == 0));
}

TEST_CASE("a subscriber that comes late starts just after a signal, or at any item without") {
  auto tx = make_publisher<int, int>({.capacity = 8});
  tx.push(1);
  Subscriber<int, int> in_first_frame = tx.subscribe();
  CHECK((tx.push(2) && drain(in_first_frame).empty() && tx.signal(3)));
  Subscriber<int, int> at_boundary = tx.subscribe();
  tx.push(4);
  Subscriber<int, int> in_last_frame = tx.subscribe();
  tx.push(5);
  tx.close();
  CHECK((drain(in_first_frame) == "4 5 " && drain(at_boundary) == "4 5 "));
  CHECK((in_last_frame.status() == Status::closed && drain(in_last_frame).empty()));

  auto plain = make_publisher<int>();
  plain.push(1);
  Subscriber<int> rx = plain.subscribe();
  CHECK((plain.push(2) && rx.position() == 1 && *rx.peek() == 2 && rx.pop() == 2));
}

TEST_CASE("a subscriber that comes while the publisher has room in hand is not overrun") {
  auto tx = make_publisher<int>({.capacity = 2000});
  for (int i = 0; i < 2001; ++i) tx.push(-1);
  Subscriber<int> rx = tx.subscribe();
  int sent = 0;
  while (tx.try_push(sent)) ++sent;
  CHECK(sent == 2000);
  for (int i = 0; i < sent; ++i) REQUIRE(rx.try_pop() == i);
}

TEST_CASE("subscribers on threads come and go, and read blocks across the ring's end") {
  auto tx = make_publisher<long>({.capacity = 50});
  std::atomic<int> wrong = 0;
  std::atomic<int> finished = 0;
  std::vector<std::jthread> readers;
  for (std::size_t block = 1; block <= 3; ++block) {
    readers.emplace_back([&, block] {
      for (int round = 0; round < 30; ++round) {
        Subscriber<long> rx = tx.subscribe();
        for (int call = 0; call < 20; ++call) {
          rx.receive_at_least(7 * block, [&](std::span<const long> run) {
            long next = static_cast<long>(rx.position());
            for (const long item : run) wrong += item != next++;
            wrong += run.size() < 7 * block;
          });
        }
      }
      ++finished;
    });
  }
  for (long i = 0; finished != 3; ++i) {
    tx.push(i);
    if (i % 64 == 0) std::this_thread::yield();
  }
  CHECK(wrong == 0);
}

TEST_CASE("the subscriber beyond the limit gets an error, and a seat is used again") {
  for (const bool is_named : {false, true}) {
    const Name name;
    auto tx = any_publisher(name, is_named, {.capacity = 4});
    std::vector<Subscriber<int, int>> all(max_subscribers);
    for (auto& rx : all) rx = tx.subscribe();
    check_refusal<ChannelError>([&] { tx.subscribe(); }, "has 64 subscribers at most");
    CHECK((tx.wait_for_receivers(max_subscribers) && !tx.wait_for_receivers(max_subscribers + 1)));
    all[17].close();
    all[17] = tx.subscribe();
    tx.push(1);
    for (auto& rx : all) CHECK(drain(rx) == "1 ");
  }
}

TEST_CASE("readers may come before the publisher, and take its capacities") {
  const Name name;
  auto rx = subscribe<int, int>(name.text);
  auto tap = open_tap<int, int>(name.text);
  CHECK((drain(rx).empty() && drain(tap).empty() && rx.status() == Status::open));
  check_refusal<ChannelError>([&] { name.sender(); }, "it is a broadcast");
  check_refusal<ChannelError>([&] { open_publisher<float, int>(name.text); }, "is int32");
  auto tx = open_publisher<int, int>(name.text, {.capacity = 5000});
  CHECK((rx.capacity() == 5000 && tx.try_wait_for_receivers(1) && !tx.try_wait_for_receivers(2)));
  CHECK((tx.push(1) && tx.signal(2) && drain(rx) == "1 <2> " && drain(tap) == "1 <2> "));
  check_refusal<ChannelError>([&] { open_publisher<int, int>(name.text, {.capacity = 5000}); },
                              "its publisher is already claimed");
  tx = {};
  rx = {};
  CHECK(name.exists());
  tap = {};
  CHECK_FALSE(name.exists());
}

TEST_CASE("a dead subscriber is dropped within a second, however the publisher waits") {
  for (const int way : {0, 1, 2}) {
    const Name name;
    auto tx = open_publisher<int, int>(name.text, {.capacity = 1});
    Child reader([&]() -> int {
      const auto rx = subscribe<int, int>(name.text);
      for (;;) ::pause();
    });
    REQUIRE((tx.wait_for_receivers(1) && tx.push(1) && !tx.try_push_for(2, 1ms)));
    WaitSet set;
    if (way == 2) set.add(tx);
    reader.kill();
    auto pushed = std::async(std::launch::async, [&] {
      if (way == 2) set.wait();
      while (way == 1 && !tx.try_push(2)) std::this_thread::yield();
      return way == 1 || tx.push(2);
    });
    CHECK((pushed.wait_for(1s) == std::future_status::ready && pushed.get()));
  }
}

TEST_CASE("a subscriber's id keeps its place, until it is given up") {
  for (const bool dies : {false, true}) {
    const Name name;
    const auto recorder = [&] { return subscribe<int, int>(name.text, {.id = "recorder"}); };
    auto tx = open_publisher<int, int>(name.text, {.capacity = 3});
    Subscriber<int, int> rx = recorder();
    check_refusal<ChannelError>(recorder, "its subscriber 'recorder' is already claimed");
    CHECK((tx.push(1) && drain(rx) == "1 " && tx.push(2)));
    dies ? crash(rx) : rx.close();
    CHECK((tx.signal(3) && tx.push(4) && tx.push(5) && !tx.try_push_for(6, 150ms)));
    CHECK_FALSE(tx.try_wait_for_receivers(1));
    rx = recorder();
    CHECK((rx.position() == 1 && drain(rx) == "2 <3> 4 5 "));

    rx.close();
    tx.push_range(std::array{6, 7, 8});
    auto pushed = std::async(std::launch::async, [&] { return tx.push(9); });
    CHECK(pushed.wait_for(20ms) == std::future_status::timeout);
    CHECK((unsubscribe(name.text, "recorder") && !unsubscribe(name.text, "recorder")));
    CHECK(pushed.get());
  }
  CHECK_FALSE(unsubscribe(Name().text, "nobody"));
}

TEST_CASE("removing the name frees a publisher from places to which nobody can return") {
  const Name name;
  auto tx = open_publisher<int, int>(name.text, {.capacity = 1});
  crash(subscribe<int, int>(name.text, {.id = "a"}));
  CHECK((tx.push(1) && !tx.try_push(2) && remove_channel(name.text) && tx.try_push(2)));
}

TEST_CASE("a kept place outlives every end, and the name goes with it") {
  for (const bool resumes : {false, true}) {
    const Name name;
    auto tx = open_publisher<int, int>(name.text);
    subscribe<int, int>(name.text, {.id = "a"});
    tx.push(1);
    tx = {};
    REQUIRE(name.exists());
    if (resumes) {
      auto rx = subscribe<int, int>(name.text, {.id = "a"});
      CHECK((drain(rx) == "1 " && rx.status() == Status::closed));
      rx.close();
      open_publisher<int, int>(name.text).push(2);  // while nobody lives, and nothing waits
      rx = subscribe<int, int>(name.text, {.id = "a"});
      CHECK(drain(rx) == "2 ");
    }
    CHECK(unsubscribe(name.text, "a"));
    CHECK_FALSE(name.exists());
  }
}

TEST_CASE("readers learn how a publisher's stream ended, and go on with the next one's") {
  const Name name;
  auto tx = open_publisher<int, int>(name.text);
  auto rx = subscribe<int, int>(name.text);
  auto tap = open_tap<int, int>(name.text);
  tx.push(1);
  auto in_frame = subscribe<int, int>(name.text);
  crash(tx);
  auto late = subscribe<int, int>(name.text);
  CHECK((drain(rx) == "1 " && rx.status() == Status::peer_died && !await_one(rx)));
  CHECK((late.status() == Status::open && in_frame.status() == Status::peer_died));
  tx = open_publisher<int, int>(name.text);
  tx.push(2);
  CHECK((drain(tap) == "1 " && tap.status() == Status::peer_died));
  CHECK(
      (drain(rx) == "2 " && drain(tap) == "2 " && drain(late) == "2 " && drain(in_frame) == "2 "));
}

TEST_CASE(
    "every sleeping subscriber is woken, in a call, a set or a descriptor, and can be stopped") {
  for (const bool is_named : {false, true}) {
    const Name name;
    auto tx = any_publisher<int, NoSignal>(name, is_named, {});
    std::stop_source stop;
    std::vector<std::future<int>> sums;
    for (const int way : {0, 0, 1, 2}) {
      sums.push_back(std::async(std::launch::async, [&, way, rx = tx.subscribe()]() mutable {
        WaitSet set;
        if (way != 0) set.add(rx);
        pollfd readable{way == 2 ? set.descriptor() : -1, POLLIN, 0};
        int sum = 0;
        for (int i = 0; i < 200; ++i) {
          if (way == 1) set.wait();
          while (way == 2 && !set.try_wait()) ::poll(&readable, 1, -1);
          sum += rx.pop().value();
        }
        rx.stop_on(stop.get_token());
        return rx.pop() ? -1 : sum;
      }));
    }
    for (int i = 1; i <= 200; ++i) {
      std::this_thread::sleep_for(std::chrono::microseconds(i % 7 * 40));
      tx.push(i);
      while (tx.size() != 0) std::this_thread::yield();
    }
    stop.request_stop();
    for (auto& sum : sums) CHECK(sum.get() == 20'100);
  }
}

TEST_CASE("messages are broadcast whole, and a late subscriber starts with the next") {
  for (const bool is_named : {false, true}) {
    const Name name;
    auto bytes = any_publisher<std::byte, MessageHeader>(name, is_named, {.capacity = 100});
    MessageReceiver first(bytes.subscribe());
    MessageSender tx(std::move(bytes));
    for (std::size_t i = 0; i < 1000; ++i) {
      const std::string text(i % 101, static_cast<char>(i));
      REQUIRE((send_text(tx, text) && next_text(first) == text));
    }
    if (!is_named) continue;
    MessageReceiver late(subscribe<std::byte, MessageHeader>(name.text));
    CHECK((send_text(tx, "next") && late.position() == 1000 && next_text(late) == "next"));
  }
}

template <class End>
concept LendsMutableItems = requires(End end, void (*on_items)(std::span<int>)) {
  end.receive(on_items);
};
static_assert(LendsMutableItems<Receiver<int>> && !LendsMutableItems<Subscriber<int>>);
static_assert(!BroadcastItem<std::string>);

}  // namespace
}  // namespace weir::test
