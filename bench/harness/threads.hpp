// Timed work on pinned threads.
#pragma once

#include <chrono>
#include <functional>
#include <vector>

namespace weir::bench {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// The best two allowed CPUs, or the only one twice.
std::vector<unsigned> cpu_pair();

struct Task {
  unsigned cpu = 0;
  std::function<void()> work;
};

/// Runs each task on a thread of its own, and returns the seconds from when all were bound and
/// ready until the last was done. Rethrows the first task's exception once all have returned.
double time_together(const std::vector<Task>& tasks);

}  // namespace weir::bench
