#include "bench/harness/meter.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <string>
#include <thread>

#include "bench/harness/summary.hpp"

namespace weir::bench {
namespace {

// A probe this fresh serves as the end of one repeat and the start of the next.
constexpr double fresh_seconds = 1e-3;

double own_cpu_seconds() {
  timespec own{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &own);
  rusage children{};
  getrusage(RUSAGE_CHILDREN, &children);
  return static_cast<double>(own.tv_sec + children.ru_utime.tv_sec + children.ru_stime.tv_sec) +
         1e-6 * static_cast<double>(children.ru_utime.tv_usec + children.ru_stime.tv_usec) +
         1e-9 * static_cast<double>(own.tv_nsec);
}

double stolen_seconds(const std::vector<unsigned>& cpus) {
  std::ifstream stat("/proc/stat");
  std::string line;
  std::getline(stat, line);  // the total over all CPUs
  double ticks = 0;
  while (std::getline(stat, line) && line.starts_with("cpu")) {
    unsigned cpu = 0;
    double steal = 0;
    if (std::sscanf(line.c_str(), "cpu%u %*s %*s %*s %*s %*s %*s %*s %lf", &cpu, &steal) == 2 &&
        std::find(cpus.begin(), cpus.end(), cpu) != cpus.end()) {
      ticks += steal;
    }
  }
  return ticks / static_cast<double>(sysconf(_SC_CLK_TCK));
}

// Offers the CPU around. A busy program keeps it for a time slice; an idle machine gives it back.
bool meets_rival() {
  constexpr int offers = 8;
  constexpr double slice_seconds = 0.7e-3;
  const auto start = Clock::now();
  for (int i = 0; i < offers; ++i) {
    std::this_thread::yield();
    if (seconds_since(start) > slice_seconds) return true;
  }
  return false;
}

// One cache line that two threads hand back and forth.
class Rally {
 public:
  /// The median over batches, so that an interrupt does not turn near into far.
  double serve() {
    std::vector<double> round_trips;
    for (unsigned batch = 0; batch < batches; ++batch) {
      const auto start = Clock::now();
      for (unsigned trip = batch * trips; trip < (batch + 1) * trips; ++trip) {
        ball_.store(2 * trip + 1, std::memory_order_relaxed);
        await(2 * trip + 2);
      }
      round_trips.push_back(1e9 * seconds_since(start) / trips);
    }
    return quantile(round_trips, 0.5);
  }

  void answer() {
    for (unsigned trip = 0; trip < batches * trips; ++trip) {
      await(2 * trip + 1);
      ball_.store(2 * trip + 2, std::memory_order_relaxed);
    }
  }

 private:
  static constexpr unsigned batches = 9;
  static constexpr unsigned trips = 48;

  void await(unsigned count) const {
    while (ball_.load(std::memory_order_relaxed) != count) {
    }
  }

  alignas(128) std::atomic<unsigned> ball_ = 0;
};

}  // namespace

std::string_view name_of(Distance distance) {
  constexpr std::array<std::string_view, 4> names{"near", "far", "one-cpu", "changed"};
  return names.at(static_cast<std::size_t>(distance));
}

Meter::Meter(const std::vector<unsigned>& cpus) {
  for (const unsigned cpu : cpus) {
    if (std::find(cpus_.begin(), cpus_.end(), cpu) == cpus_.end()) cpus_.push_back(cpu);
  }
}

Meter::Probe Meter::probe() const {
  Rally rally;
  double round_trip_ns = 0;
  std::atomic<bool> rival = false;
  std::vector<Task> tasks;
  for (std::size_t i = 0; i < cpus_.size(); ++i) {
    tasks.push_back({cpus_[i], [&, i] {
                       if (i == 0 && cpus_.size() > 1) round_trip_ns = rally.serve();
                       if (i == 1) rally.answer();
                       if (meets_rival()) rival = true;
                     }});
  }
  time_together(tasks);
  return {round_trip_ns, rival, Clock::now()};
}

Conditions Meter::observe(const std::function<void()>& repeat) {
  const bool fresh = latest_ && seconds_since(latest_->taken) < fresh_seconds;
  const Probe before = fresh ? *latest_ : probe();
  const double stolen_before = stolen_seconds(cpus_);
  const double cpu_before = own_cpu_seconds();
  const auto start = Clock::now();
  repeat();
  const double seconds = seconds_since(start);

  Conditions conditions;
  conditions.cpu_share = (own_cpu_seconds() - cpu_before) / seconds;
  conditions.stolen_share = (stolen_seconds(cpus_) - stolen_before) / seconds;
  const Probe after = latest_.emplace(probe());
  conditions.rival = before.rival && after.rival;
  conditions.round_trip_ns = (before.round_trip_ns + after.round_trip_ns) / 2;
  if (cpus_.size() > 1) {
    const auto distance = [](const Probe& at) {
      return at.round_trip_ns < near_round_trip_ns ? Distance::near : Distance::far;
    };
    conditions.distance = distance(before) == distance(after) ? distance(after) : Distance::changed;
  }
  return conditions;
}

}  // namespace weir::bench
