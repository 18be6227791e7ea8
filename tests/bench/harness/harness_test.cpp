#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <set>
#include <stdexcept>
#include <thread>

#include "bench/harness/lap.hpp"
#include "bench/harness/pace.hpp"
#include "bench/harness/rounds.hpp"
#include "bench/harness/summary.hpp"
#include "weir/pinning.hpp"

using namespace weir::bench;

namespace {

Repeat near_repeat(double value, double cpu_share) {
  return {value, {.distance = Distance::near, .round_trip_ns = 100, .cpu_share = cpu_share}};
}

}  // namespace

TEST_CASE("a summary has the median and the quartiles") {
  std::vector<Repeat> repeats;
  for (const double value : {50, 10, 40, 20, 30}) repeats.push_back(near_repeat(value, 2));
  const Summary summary = summarise(repeats, Distance::near).value();
  CHECK(summary.lower_quartile == 20);
  CHECK(summary.median == 30);
  CHECK(summary.upper_quartile == 40);
  CHECK(summary.kept == 5);
  CHECK(quantile({1, 2}, 0.5) == 1.5);
}

TEST_CASE("near and far are never pooled, and a repeat in which the cores moved is in neither") {
  std::vector<Repeat> repeats{near_repeat(9, 2), near_repeat(3, 2), near_repeat(5, 2)};
  repeats[1].conditions.distance = Distance::far;
  repeats[2].conditions.distance = Distance::changed;
  CHECK(summarise(repeats, Distance::near)->median == 9);
  CHECK(summarise(repeats, Distance::far)->median == 3);
  CHECK_FALSE(summarise(repeats, Distance::one_cpu));
}

TEST_CASE("a repeat is set aside for each sign of a lost CPU, and never for being slow") {
  std::vector<Repeat> repeats(6, near_repeat(100, 1.98));
  repeats[0].value = 1;
  repeats[1].conditions.cpu_share = 1.8;
  repeats[2].conditions.stolen_share = 0.5;
  repeats[3].conditions.rival_share = 0.5;
  CHECK(summarise(repeats, Distance::near)->used == std::vector<std::size_t>{0, 4, 5});
}

TEST_CASE("repeats on a shared core are set aside, and used only if there are no others") {
  std::vector<Repeat> repeats{near_repeat(30, 2), near_repeat(32, 2), near_repeat(10, 2)};
  repeats[0].conditions.shared_core = repeats[1].conditions.shared_core = true;
  repeats[2].conditions.stolen_share = 0.5;
  CHECK(summarise(repeats, Distance::near)->median == 10);
  repeats.pop_back();
  CHECK(summarise(repeats, Distance::near)->median == 31);
  CHECK(summarise(repeats, Distance::near)->kept == 0);
}

TEST_CASE("latencies are pooled before their percentiles are taken, and readings are averaged") {
  Lap quick{.readings = {{"cpu_percent", 1}}, .latencies_ns = std::vector<double>(995, 10)};
  Lap slow{.readings = {{"cpu_percent", 4}}, .latencies_ns = std::vector<double>(6, 500)};
  const Readings expected{{"samples", 1001},
                          {"median_ns", 10},
                          {"p99_ns", 10},
                          {"p99.9_ns", 500},
                          {"cpu_percent", 2.5}};
  CHECK(pool_readings({&quick, &slow}) == expected);
}

TEST_CASE("a contender that sleeps on purpose keeps its repeats") {
  const std::vector<Repeat> repeats{near_repeat(1, 0.30), near_repeat(2, 0.28),
                                    near_repeat(3, 0.31)};
  CHECK(summarise(repeats, Distance::near)->kept == 3);
}

TEST_CASE("when every repeat was disturbed, those with most CPU time are used, and none is kept") {
  std::vector<Repeat> repeats{near_repeat(1, 1), near_repeat(2, 1), near_repeat(6, 1),
                              near_repeat(0.1, 0.5)};
  for (Repeat& repeat : repeats) repeat.conditions.rival_share = 0.5;
  const Summary summary = summarise(repeats, Distance::near).value();
  CHECK(summary.kept == 0);
  CHECK(summary.median == 2);
}

TEST_CASE("the meter tells sleep from work, and times a round trip only between two CPUs") {
  const std::vector<unsigned> cpus = cpu_pair();
  const auto nap = [] { std::this_thread::sleep_for(std::chrono::milliseconds(30)); };
  const Conditions pair = Meter(cpus).observe(nap);
  CHECK(pair.cpu_share < 0.5);
  CHECK((pair.round_trip_ns > 0) == (cpus[0] != cpus[1]));
  CHECK((pair.distance == Distance::one_cpu) == (cpus[0] == cpus[1]));
  CHECK(Meter({cpus[0], cpus[0]}).observe(nap).distance == Distance::one_cpu);
}

TEST_CASE("a busy process on the same CPU is a rival, until it is named a helper") {
  const unsigned cpu = cpu_pair().front();
  const pid_t busy = fork();
  REQUIRE(busy >= 0);
  if (busy == 0) {
    weir::bind_this_thread(cpu);
    for (const auto start = Clock::now(); seconds_since(start) < 20;) {
    }
    _exit(0);
  }
  const auto nap = [] { std::this_thread::sleep_for(std::chrono::milliseconds(200)); };
  const Conditions as_rival = Meter({cpu}).observe(nap);
  count_as_helper(busy);
  const Conditions as_helper = Meter({cpu}).observe(nap);
  kill(busy, SIGKILL);
  waitpid(busy, nullptr, 0);
  CHECK(as_rival.rival_share + as_rival.stolen_share > tolerated_rivals);
  CHECK(as_helper.cpu_share > as_rival.cpu_share);
}

TEST_CASE("tasks run where they are told to, and their errors reach the caller") {
  const unsigned cpu = cpu_pair().back();
  std::vector<unsigned> seen;
  CHECK(time_together({{cpu, [&] { seen = weir::this_thread_cpus(); }}}) > 0);
  CHECK(seen == std::vector{cpu});
  CHECK_THROWS_WITH(time_together({{cpu, [] { throw std::runtime_error("wrong sum"); }}}),
                    "wrong sum");
  CHECK_THROWS_AS(time_together({{cpu, [] {}}, {1U << 20, [] {}}}), std::invalid_argument);
}

TEST_CASE("a round gives one turn to each who is due, first in order and then shuffled") {
  using Order = std::vector<std::size_t>;
  const Order due{7, 3, 5, 1};
  std::vector<Order> turns(20);
  const std::size_t rounds = run_rounds(
      1, [&](std::size_t round) { return round < turns.size() ? due : Order(); },
      [&](std::size_t entrant, std::size_t round) { turns.at(round).push_back(entrant); });
  CHECK(rounds == turns.size());
  CHECK(turns.front() == due);
  for (const Order& order : turns) CHECK(std::ranges::is_permutation(order, due));
  CHECK(std::set(turns.begin(), turns.end()).size() > 5);
}

TEST_CASE("a pace settles on the length asked for, and a slow repeat does not shorten it") {
  Pace pace(0.5, 1);
  const auto at_a_million_a_second = [&] {
    const auto work = static_cast<double>(pace.work());
    return pace.record(work, work / 1e6);
  };
  while (at_a_million_a_second()) {
  }
  CHECK(static_cast<double>(pace.work()) == doctest::Approx(500'000));
  CHECK_FALSE(pace.record(500'000, 10));
  CHECK(static_cast<double>(pace.work()) == doctest::Approx(500'000));
}
