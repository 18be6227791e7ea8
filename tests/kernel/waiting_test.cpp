// Sleeping, waking and time-outs, on real threads.
#include <sched.h>
#include <sys/resource.h>

#include <array>
#include <future>
#include <limits>
#include <random>

#include "tests/kernel/support.hpp"

namespace weir::test {
namespace {

using Clock = std::chrono::steady_clock;

// `waiter` must still wait after a while, and then be released by `waker` and not by a time-out.
bool result_after(const std::function<bool()>& waiter, const std::function<void()>& waker) {
  std::future<bool> result = std::async(std::launch::async, waiter);
  CHECK(result.wait_for(20ms) == std::future_status::timeout);
  waker();
  CHECK(result.wait_for(patience / 2) == std::future_status::ready);
  return result.get();
}

// Echoes items, with pauses around the time after which an end falls asleep. False on a hang.
bool converse(int turns, Wait wait = Wait::sleep) {
  auto there = make_channel<int>({.capacity = 1, .wait = wait});
  auto back = make_channel<int>({.capacity = 1, .wait = wait});
  const std::jthread echo([rx = std::move(there.second), tx = std::move(back.first)]() mutable {
    while (const std::optional<int> item = rx.pop()) tx.push(*item);
  });
  Sender<int> tx = std::move(there.first);
  std::minstd_rand random(1);
  for (int i = 0; i < turns; ++i) {
    const auto start = Clock::now();
    const std::chrono::nanoseconds pause(random() % 150'000);
    while (Clock::now() < start + pause) {
    }
    tx.push(i);
    if (back.second.try_pop_for(patience) != i || Clock::now() > start + patience) return false;
  }
  return true;
}

double share_while_silent() {
  auto ends = make_channel<int>();
  return cpu_share_of([&] { CHECK_FALSE(ends.second.try_pop_for(1s)); });
}

TEST_CASE("whatever an end waits for wakes it, and so does a close") {
  for (const Wait wait : {Wait::sleep, Wait::spin}) {
    Sender<int, int> tx;
    Receiver<int, int> rx;
    const auto renew = [&](bool full) {
      std::tie(tx, rx) =
          make_channel<int, int>({.capacity = 8, .signal_capacity = 1, .wait = wait});
      if (!full) return;
      tx.signal(0);
      while (tx.try_push(0)) {
      }
    };
    const auto take_one = [&] { rx.receive([](std::span<int>) { return 1; }, ignore); };
    const auto receive = [&] { return rx.try_receive_for(patience, ignore, ignore); };

    const std::array<std::function<void()>, 3> sends{[&] { tx.push(1); }, [&] { tx.signal(1); },
                                                     [&] { tx.commit(tx.reserve(1).size()); }};
    for (const auto& send : sends) {
      renew(false);
      CHECK(result_after(receive, send));
    }
    CHECK_FALSE(result_after(receive, [&] { tx.close(); }));

    const std::array<std::function<bool()>, 3> waits{
        [&] { return tx.try_signal_for(1, patience); },
        [&] { return tx.try_push_for(1, patience); },
        [&] { return !tx.try_reserve_for(4, patience).empty(); }};
    for (const auto& waiter : waits) {
      renew(true);
      if (&waiter != &waits.front()) take_one();  // the signal, which stands before the items
      CHECK(result_after(waiter, take_one));
      renew(true);
      CHECK_FALSE(result_after(waiter, [&] { rx.close(); }));
    }
  }
}

TEST_CASE("a timed call gives up no sooner than asked, and leaves the channel open") {
  for (const Wait wait : {Wait::sleep, Wait::spin}) {
    auto [tx, rx] = make_channel<int>({.capacity = 1, .wait = wait});
    const auto start = Clock::now();
    CHECK_FALSE(rx.try_pop_for(20ms));
    CHECK(Clock::now() - start >= 20ms);
    CHECK(tx.try_push_for(1, 0s));
    CHECK_FALSE(tx.try_push_for(2, 0.02s));
    CHECK(Clock::now() - start >= 40ms);
    CHECK(tx.status() == Status::open);
    CHECK(rx.try_pop_for(-1s) == 1);
    CHECK(rx.status() == Status::open);
  }
}

TEST_CASE("the extremes of a duration mean at once and never") {
  auto ends = make_channel<int>();
  const auto push = [&] { ends.first.push(1); };
  const auto pop_for = [&](auto timeout) { return ends.second.try_pop_for(timeout).has_value(); };
  using Seconds = std::chrono::duration<double>;
  CHECK_FALSE(pop_for(std::chrono::hours::min()));
  CHECK_FALSE(pop_for(Seconds(std::numeric_limits<double>::quiet_NaN())));
  CHECK(result_after([&] { return pop_for(std::chrono::hours::max()); }, push));
  CHECK(result_after([&] { return pop_for(std::chrono::nanoseconds::max()); }, push));
  CHECK(result_after([&] { return pop_for(Seconds::max()); }, push));
}

TEST_CASE("no wake-up is lost when items come just as an end falls asleep") {
  CHECK(converse(5000));
}

TEST_CASE("either end of a silent channel uses under 1% of a CPU") {
  std::future<double> receiver = std::async(std::launch::async, share_while_silent);
  auto ends = make_channel<int>({.capacity = 1});
  ends.first.push(1);
  CHECK(cpu_share_of([&] { CHECK_FALSE(ends.first.try_push_for(2, 1s)); }) < 0.01);
  CHECK(receiver.get() < 0.01);
}

TEST_CASE("an end that is told to spin never sleeps") {
  const auto sleeps_of = [](Wait wait) {
    auto ends = make_channel<int>({.wait = wait});
    rusage before{};
    rusage after{};
    ::getrusage(RUSAGE_THREAD, &before);
    for (int i = 0; i < 10; ++i) CHECK_FALSE(ends.second.try_pop_for(20ms));
    ::getrusage(RUSAGE_THREAD, &after);
    return after.ru_nvcsw - before.ru_nvcsw;
  };
  CHECK(sleeps_of(Wait::sleep) >= 5);
  CHECK(sleeps_of(Wait::spin) < 5);  // a page fault may block, too
}

TEST_CASE("both ends make progress on one CPU") {
  Child child([] {
    cpu_set_t one{};
    CPU_SET(::sched_getcpu(), &one);
    return ::sched_setaffinity(0, sizeof one, &one) == 0 && converse(500) &&
                   converse(100, Wait::spin)
               ? 0
               : 1;
  });
  CHECK(child.join() == 0);
}

TEST_CASE("a signal handler that interrupts a sleep does not end the wait") {
  const auto before = std::signal(SIGUSR1, [](int) {});
  auto ends = make_channel<int>();
  std::optional<int> item;
  std::jthread receiver([&] { item = ends.second.try_pop_for(patience); });
  for (int i = 0; i < 5; ++i) {
    std::this_thread::sleep_for(2ms);
    ::pthread_kill(receiver.native_handle(), SIGUSR1);
  }
  ends.first.push(1);
  receiver.join();
  std::signal(SIGUSR1, before);
  CHECK(item == 1);
}

TEST_CASE("spinning is given up where it has not paid, tried now and then, and taken up again") {
  detail::IdlePolicy policy(Wait::sleep);
  // Whether it asks again before it sleeps. The wait ends then, or after a long sleep.
  const auto spins = [&](bool pays) {
    int looks = 0;
    bool has_slept = false;
    const auto done = [&](detail::Effort effort) {
      return has_slept || (effort == detail::Effort::look ? ++looks, false : pays && looks != 0);
    };
    int polls_after_a_look = 0;
    policy.wait(
        detail::never, false,
        [&](detail::Effort effort) {
          polls_after_a_look += looks != 0 && effort == detail::Effort::poll;
          return done(effort);
        },
        [&](Clock::duration /*limit*/) {
          std::this_thread::sleep_for(100us);
          has_slept = true;
        });
    return polls_after_a_look != 0;
  };
  const auto count = [&](int waits, bool pays) {
    int spun = 0;
    while (waits-- != 0) spun += spins(pays);
    return spun;
  };
  CHECK(count(4, false) == 4);
  CHECK(count(256, false) == 2);
  CHECK(count(1000, true) > 500);
}

TEST_CASE("a sender fences its pushes after a sleep, and stops once traffic is dense") {
  auto [tx, rx] = make_channel<int>();
  const auto fences = [&, &rx = rx] {
    return (detail::Access::end_of(rx).notices() & detail::notice::fence) != 0;
  };
  for (int round = 0; round < 2; ++round) {
    for (int i = 0; i < 200; ++i) CHECK((tx.push(i) && rx.pop() == i));
    CHECK_FALSE(fences());
    while (!fences()) CHECK_FALSE(rx.try_pop_for(5ms));
    CHECK((tx.push(1) && rx.pop() == 1 && fences()));
  }
}

// How often a `Patience` reads the credit, in vain, before a look.
template <detail::Side side = detail::Side::receiver>
struct CountedPatience {
  int polls_before_a_look(std::size_t items_found, detail::Effort effort = detail::Effort::poll) {
    int polls = 0;
    bool has_looked = false;
    while (!has_looked) {
      patience.catch_up(
          effort, slot_size, [] { return false; },
          [&](detail::ReportKind report) {
            has_looked = report == detail::ReportKind::positions;
            polls += has_looked ? 0 : 1;
            return has_looked ? items_found : 0;
          });
    }
    return polls - 1;
  }

  std::size_t slot_size = 8;
  detail::Patience<side> patience{};
};

TEST_CASE("looks grow rarer in a stream, up to a bound, and not between bursts or replies") {
  CountedPatience<> end;
  for (int look = 0; look < 20; ++look) end.polls_before_a_look(200);
  CHECK(end.polls_before_a_look(0) == 128);
  CHECK(end.polls_before_a_look(200) == 0);
  CHECK(end.polls_before_a_look(1) == 20);
  CHECK(end.polls_before_a_look(1) == 0);

  end.slot_size = 256;
  for (int look = 0; look < 20; ++look) end.polls_before_a_look(8);
  CHECK(end.polls_before_a_look(1) == 128);
  CHECK(end.polls_before_a_look(1) == 0);
}

TEST_CASE("a try always looks, and polls first only until a look is in vain") {
  CountedPatience<> end;
  CHECK(end.polls_before_a_look(200, detail::Effort::patient) == 0);
  for (int look = 0; look < 20; ++look) end.polls_before_a_look(200, detail::Effort::patient);
  CHECK(end.polls_before_a_look(0, detail::Effort::patient) == 64);
  CHECK(end.polls_before_a_look(0, detail::Effort::patient) == 0);
}

TEST_CASE("a sender that gets its room slot by slot does not look for each") {
  CountedPatience<detail::Side::sender> end;
  for (int look = 0; look < 20; ++look) end.polls_before_a_look(1);
  CHECK(end.polls_before_a_look(1) == 128);
}

}  // namespace
}  // namespace weir::test
