// One thread that waits on many ends, by itself and through a descriptor.
#include <poll.h>
#include <sys/epoll.h>

#include <future>
#include <random>
#include <vector>

#include "tests/kernel/shared.hpp"
#include "weir/message_channel.hpp"
#include "weir/wait_set.hpp"

namespace weir::test {
namespace {

bool is_readable(WaitSet& set, std::chrono::milliseconds timeout = 0ms) {
  pollfd readable{set.descriptor(), POLLIN, 0};
  return ::poll(&readable, 1, static_cast<int>(timeout.count())) == 1;
}

std::pair<Sender<int>, Receiver<int>> ends_for_set(bool shared, std::size_t capacity = 8) {
  return make_ends<int>(shared, {.capacity = capacity});
}

TEST_CASE("an end is ready when its next call would not wait, and ready ends take turns") {
  auto [tx, rx] = make_channel<int, char>({.capacity = 2});
  auto [full, drained] = ends_for_set(true, 1);
  full.push(1);
  WaitSet set;
  CHECK(set.add(rx) == 0);
  CHECK(set.add(full) == 1);
  CHECK_THROWS_AS(set.add(rx), std::invalid_argument);
  CHECK_FALSE((set.try_wait() || set.try_wait_for(2ms)));
  tx.signal('a');
  drained.pop();
  for (std::size_t turn = 0; turn < 4; ++turn) CHECK(set.wait() == turn % 2);
  rx.receive(ignore, ignore);
  set.remove(1);
  set.remove(1);
  CHECK_FALSE(set.try_wait());
  tx.close();
  CHECK(set.try_wait() == 0);
  CHECK(set.add(full) == 2);
}

TEST_CASE("after a block or a message was refused, an end is ready when that one would fit") {
  auto [tx, rx] = make_channel<int>({.capacity = 8});
  auto bytes = make_channel<std::byte, MessageHeader>({.capacity = 40});
  MessageSender out(std::move(bytes.first));
  MessageReceiver in(std::move(bytes.second));
  WaitSet set;
  set.add(rx);
  set.add(out);
  const std::array<std::byte, 30> message{};
  CHECK((out.try_send(message) && !out.try_send(message)));
  tx.push(1);
  CHECK_FALSE(rx.try_receive_at_least(2, ignore));
  CHECK_FALSE(set.try_wait());
  tx.push(2);
  CHECK(set.try_wait() == 0);
  CHECK(rx.pop() == 1);  // the next call may be another, and then one item will do again
  CHECK(set.try_wait() == 0);
  set.remove(0);
  CHECK(set.add(in) == 2);
  CHECK((set.try_wait() == 2 && set.try_wait() == 2));
  CHECK(in.try_receive(ignore));
  CHECK((set.try_wait() == 1 && set.try_wait() == 1));
}

TEST_CASE("an end that was refused a block, and then asks for less, is ready for that") {
  for (const bool peeks : {false, true}) {
    auto [tx, rx] = make_channel<int>({.capacity = 8});
    WaitSet set;
    set.add(rx);
    tx.push_range(std::array{1, 2, 3});
    CHECK_FALSE((rx.try_receive_at_least(8, ignore) || set.try_wait() || is_readable(set)));
    if (peeks) rx.peek();
    CHECK(rx.pop() == 1);
    CHECK((is_readable(set) && set.try_wait() == 0));
  }
}

TEST_CASE("a wait leaves a reservation as it is, wherever the ring ends") {
  auto [tx, rx] = make_channel<int>({.capacity = 7});
  WaitSet set;
  set.add(tx);
  for (int round = 0; round < 2000; ++round) {
    std::ranges::fill(tx.reserve_exactly(6), round);
    tx.commit(4);
    REQUIRE(set.try_wait() == 0);
    tx.commit(2);
    for (int i = 0; i < 6; ++i) REQUIRE(rx.pop() == round);
  }
}

TEST_CASE("a damaged end is ready, and it is its own call that throws") {
  auto [tx, rx] = ends_for_set(true);
  WaitSet set;
  set.add(rx);
  detail::Access::end_of(tx).edge.words().position = 99;
  CHECK(set.wait() == 0);
  CHECK_THROWS_AS(rx.pop(), ChannelError);
}

TEST_CASE("an end that is moved, closed or destroyed in a set leaves nothing dangling") {
  for (const bool shared : {false, true}) {
    auto [tx, rx] = ends_for_set(shared);
    std::optional<WaitSet> set(std::in_place);
    set->add(rx);
    auto moved = std::make_unique<Receiver<int>>(std::move(rx));
    WaitSet other = std::move(*set);
    set.reset();
    tx.push(1);
    CHECK(other.wait() == 0);
    moved->pop();
    CHECK_FALSE((other.try_wait() || is_readable(other)));
    moved->close();
    CHECK(is_readable(other));
    CHECK(other.try_wait() == 0);
    moved.reset();
    CHECK_FALSE(other.try_wait());

    std::tie(tx, rx) = ends_for_set(shared);
    other.add(rx);
    CHECK_FALSE(other.try_wait());
    other = WaitSet();  // while it is armed
    CHECK((tx.push(2) && rx.pop() == 2));
    Receiver<int> none;
    CHECK_FALSE(other.wait());  // there is nothing to wait for
    CHECK((other.add(none) == 0 && other.wait() == 0));
  }
}

TEST_CASE("eight busy producers all arrive, each in its order, and none is starved") {
  constexpr int count = 20'000;
  std::vector<Receiver<int>> receivers;
  std::vector<std::jthread> producers;
  WaitSet set;
  for (int i = 0; i < 8; ++i) {
    auto ends = ends_for_set(i % 2 == 0, 64);
    set.add(receivers.emplace_back(std::move(ends.second)));  // the vector moves them as it grows
    for (int item = 0; item < 64; ++item) ends.first.push(item);
    producers.emplace_back([tx = std::move(ends.first)]() mutable {
      for (int item = 64; item < count; ++item) tx.push(item);
    });
  }
  std::array<int, 8> next{};
  for (std::size_t turn = 0, open = 8; open != 0; ++turn) {
    const std::size_t id = set.try_wait_for(patience).value();
    if (turn < 8 * 64) REQUIRE(id == turn % 8);
    if (const std::optional<int> item = receivers[id].try_pop()) {
      REQUIRE(*item == next[id]++);
    } else {
      REQUIRE(next[id] == count);
      set.remove(id);
      --open;
    }
  }
}

TEST_CASE("a thousand silent ends take under 1% of a CPU, and the last still wakes the set") {
  std::vector<std::pair<Sender<int>, Receiver<int>>> channels(1000);
  WaitSet set;
  for (auto& ends : channels) set.add((ends = ends_for_set(false)).second);
  CHECK(cpu_share_of([&] { CHECK_FALSE(set.try_wait_for(1500ms)); }) < 0.01);
  auto ready = std::async(std::launch::async, [&] { return set.try_wait_for(patience); });
  CHECK(ready.wait_for(20ms) == std::future_status::timeout);
  channels.back().first.push(1);
  CHECK(ready.get() == 999);
  // The others are passed over now, until something happens to them.
  channels.back().second.pop();
  CHECK_FALSE(set.try_wait_for(2ms));
  channels[3].first.push(1);
  channels[5].first.close();
  channels[7].second.close();
  for (const std::size_t id : {3, 5, 7, 3}) CHECK(set.try_wait() == id);
}

TEST_CASE("the descriptor is quiet while all are silent, also after dense traffic") {
  for (const bool shared : {false, true}) {
    auto [tx, rx] = ends_for_set(shared);
    auto [late_tx, late_rx] = ends_for_set(shared);
    for (int i = 0; i < 1000; ++i) CHECK((tx.push(i) && rx.pop() == i));
    WaitSet set;
    set.add(rx);
    CHECK_FALSE(set.try_wait());
    CHECK(is_readable(set, patience));  // once, at the end of the grace period
    CHECK_FALSE(set.try_wait());
    CHECK_FALSE(is_readable(set, 20ms));
    tx.push(1);
    CHECK(is_readable(set));
    CHECK((set.try_wait() == 0 && rx.pop() == 1 && !set.try_wait()));
    CHECK_FALSE(is_readable(set));
    set.add(late_rx);
    late_tx.push(1);
    CHECK(is_readable(set));
  }
}

void send_at_random_gaps(Sender<int> tx, int count) {
  std::minstd_rand random(1);
  for (int i = 0; i < count && tx.push(i); ++i) {
    const auto until = std::chrono::steady_clock::now() + std::chrono::nanoseconds(random() % 8000);
    while (std::chrono::steady_clock::now() < until) {
    }
    // It goes on only when all has arrived, so a later item cannot cover for a lost wake-up.
    while (i % 8 == 0 && tx.size() != 0 && tx.status() == Status::open) std::this_thread::yield();
  }
}

int count_under_epoll(Receiver<int> rx) {
  WaitSet set;
  set.add(rx);
  const int epoll = ::epoll_create1(0);
  epoll_event event{.events = EPOLLIN | EPOLLET, .data = {}};
  ::epoll_ctl(epoll, EPOLL_CTL_ADD, set.descriptor(), &event);
  int next = 0;
  do {
    while (set.try_wait()) {
      const std::optional<int> item = rx.try_pop();
      if (item != next) return ::close(epoll), next;
      ++next;
    }
  } while (::epoll_wait(epoll, &event, 1, 1000 * patience.count()) == 1);
  return -1;
}

TEST_CASE("no wake-up is lost under epoll, from a thread or from an unrelated process") {
  constexpr int count = 100'000;
  {
    auto ends = make_channel<int>();
    const std::jthread sender(send_at_random_gaps, std::move(ends.first), count);
    CHECK(count_under_epoll(std::move(ends.second)) == count);
  }
  const Name name;
  Child sender([&] { return send_at_random_gaps(open_sender<int>(name.text), count), 0; });
  CHECK(count_under_epoll(open_receiver<int>(name.text)) == count);
  sender.join();
  CHECK_FALSE(name.exists());
}

TEST_CASE("a sender in a set is ready after a push that has napped") {
  for (int round = 0; round < 5; ++round) {
    auto ends = make_channel<int>({.capacity = 300});
    while (ends.first.try_push(0)) {
    }
    WaitSet set;
    set.add(ends.first);
    pollfd readable{set.descriptor(), POLLIN, 0};
    REQUIRE_FALSE(set.try_wait());
    std::jthread receiver([&] {
      std::this_thread::sleep_for(300us);
      ends.second.receive([](std::span<int>) { return 25; });
    });
    ends.first.push(0);
    receiver.join();
    CHECK((::poll(&readable, 1, 0) == 1 && set.try_wait() == 0));
  }
}

TEST_CASE("a sender in a set is woken by room") {
  for (const bool shared : {false, true}) {
    auto [tx, rx] = ends_for_set(shared, 1);
    tx.push(1);
    WaitSet set;
    set.add(tx);
    CHECK_FALSE((set.try_wait() || is_readable(set)));
    rx.pop();
    CHECK(is_readable(set));
    CHECK(set.try_wait() == 0);
  }
}

TEST_CASE("an end whose peer dies is ready within a second, however the set is used") {
  enum Use { sleeping, descriptor, beside_a_busy_end, dead_before_add, dead_before_claim };
  for (const Use use :
       {sleeping, descriptor, beside_a_busy_end, dead_before_add, dead_before_claim}) {
    CAPTURE(use);
    InheritedChannel<int> channel;
    Child peer([&]() -> int {
      Sender<int> tx = use == dead_before_claim ? Sender<int>() : channel.claim_sender();
      tx.push(1);
      for (;;) ::pause();
    });
    Receiver<int> rx = channel.claim_receiver();
    if (use != dead_before_claim) REQUIRE(rx.pop() == 1);
    if (use == dead_before_add) peer.kill();
    auto busy = make_channel<int>();
    WaitSet set;
    set.add(rx);
    if (use == beside_a_busy_end) set.add(busy.first);
    if (use == descriptor) CHECK_FALSE((set.try_wait() || is_readable(set)));

    auto ready = std::async(std::launch::async, [&] {
      if (use == descriptor) return is_readable(set, patience) && set.try_wait_for(patience) == 0;
      std::optional<std::size_t> id;
      do id = set.try_wait_for(patience);
      while (id == 1);
      return id == 0;
    });
    if (use != dead_before_add) CHECK(ready.wait_for(50ms) == std::future_status::timeout);
    peer.kill();
    CHECK(ready.wait_for(1s) == std::future_status::ready);
    CHECK(ready.get());
    CHECK(rx.status() == Status::peer_died);
  }
}

TEST_CASE("a stop request releases a thread from every call that waits") {
  const std::vector<bool (*)(const std::stop_token&, bool)> calls{
      [](const std::stop_token& token, bool shared) {
        auto ends = ends_for_set(shared);
        ends.second.stop_on(token);
        return ends.second.pop() || ends.second.receive_at_least(2, ignore) ||
               ends.second.begin() != ends.second.end() || ends.second.status() != Status::open;
      },
      [](const std::stop_token& token, bool shared) {
        auto ends = ends_for_set(shared, 1);
        ends.first.stop_on(token);
        Sender<int> tx = std::move(ends.first);
        return !tx.push(1) || tx.push(2) || !tx.reserve(1).empty() || tx.batch().push(3);
      },
      [](const std::stop_token& token, bool /*shared*/) {
        auto ends = make_channel<std::byte, MessageHeader>({.wait = Wait::spin});
        MessageReceiver rx(std::move(ends.second));
        rx.stop_on(token);
        return rx.receive(ignore);
      },
      [](const std::stop_token& token, bool shared) {
        auto ends = ends_for_set(shared);
        WaitSet set;
        set.add(ends.second);
        return set.wait(token) || (ends.first.push(1) && set.wait(token));
      },
      [](const std::stop_token& token, bool shared) {
        auto ends = ends_for_set(shared);
        ends.second.stop_on(token);
        WaitSet set;
        set.add(ends.second);
        return set.wait() != 0;
      }};
  for (const bool shared : {false, true}) {
    for (const auto call : calls) {
      std::stop_source stop;
      auto succeeded = std::async(std::launch::async, call, stop.get_token(), shared);
      CHECK(succeeded.wait_for(20ms) == std::future_status::timeout);
      stop.request_stop();
      CHECK_FALSE(succeeded.get());
    }
  }
}

}  // namespace
}  // namespace weir::test
