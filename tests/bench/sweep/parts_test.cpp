#include <doctest/doctest.h>

#include <ctime>
#include <stdexcept>
#include <thread>

#include "bench/sweep/event_counter.hpp"
#include "bench/sweep/lists.hpp"

using namespace weir::bench;

TEST_CASE("a range gives the values that a user would type") {
  using Words = std::vector<std::string>;
  CHECK(expand_list("0:0.3:0.1, 7", 9) == Words{"0", "0.1", "0.2", "0.3", "7"});
  CHECK(expand_list("16:100:x2", 9) == Words{"16", "32", "64"});
  CHECK(expand_list("10%:30%:20%", 9) == Words{"10%", "30%"});
  CHECK(parse_share("7.1%") == 0.071);
  for (const char* bad : {"1:2", "2:1:1", "0:1:0", "0:8:x2", "1:8:x1", "a:b:c", "0:1:1e-300"}) {
    CHECK_THROWS_AS(expand_list(bad, 9), std::invalid_argument);
  }
}

TEST_CASE("a rate may have a unit, also in a range") {
  using Words = std::vector<std::string>;
  CHECK(parse_rate("2.3M") == 2'300'000);
  CHECK(parse_rate("1e3k") == 1'000'000);
  CHECK(expand_list("500k:2M:x2,1G:2G:1G", 9, parse_rate) ==
        Words{"500000", "1000000", "2000000", "1000000000", "2000000000"});
  for (const char* bad : {"0", "0M", "-1k", "M", "2m", "2MM", "inf", "nan", "1001G", "1e308G"}) {
    CHECK_THROWS_AS(parse_rate(bad), std::invalid_argument);
  }
}

// The processor's events are missing on most virtual machines, so one of the kernel's stands in.
TEST_CASE("a counter takes in the threads that start after it, where the system allows one") {
  const EventCounter nanoseconds(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
  std::thread([] {
    for (timespec used{}; used.tv_nsec < 20'000'000;) clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  }).join();
  if (const std::optional<double> count = nanoseconds.count()) {
    CHECK(*count > 15e6);
  } else {
    MESSAGE("skipped: perf_event_open is not allowed");
  }
  CHECK_FALSE(EventCounter(PERF_TYPE_SOFTWARE, ~std::uint64_t{0}).count());
}
