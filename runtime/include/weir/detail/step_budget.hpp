// Keeps steps short, so that the nodes of one worker take turns and output flows.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include "weir/detail/platform.hpp"

namespace weir::detail {

/// Rings some milliseconds after it is started. It costs a load to ask, where reading the clock
/// would cost as much as dozens of cheap items. All the workers of a process share one.
class alignas(line_pair) StepTimer {
 public:
  /// Starts it unless it is running, and returns the value to give to `has_rung`, which is odd.
  std::uint32_t start() {
    const std::uint32_t now = phase.load(std::memory_order_relaxed);
    return now % 2 != 0 ? now : start_from(now);
  }

  bool has_rung(std::uint32_t started) const noexcept {
    return phase.load(std::memory_order_relaxed) != started;
  }

 protected:
  ~StepTimer() = default;
  virtual std::uint32_t start_from(std::uint32_t stopped) = 0;

  std::atomic<std::uint32_t> phase{0};  ///< odd while it runs; relaxed, since it guards no data
};

/// The time that one step may spend in a user's functions.
class StepBudget {
 public:
  /// How many items a loop handles between two calls of `is_spent`.
  static constexpr std::size_t stride = 64;

  explicit StepBudget(StepTimer& timer) noexcept : timer_(timer) {}

  /// The time runs from the first call, so a step with few items never starts the timer.
  bool is_spent() {
    if (rarely(started_ == 0)) started_ = timer_.start();
    return has_run_out();
  }

  /// The same, once `is_spent` has been called.
  bool has_run_out() const noexcept { return rarely(timer_.has_rung(started_)); }

  bool is_spent_after(std::size_t items) { return items % stride == 0 && items != 0 && is_spent(); }

 private:
  StepTimer& timer_;
  std::uint32_t started_ = 0;
};

/// Finds how many items make a step of some tens of microseconds: long enough to hide the cost of
/// a step, and short enough that a slow operator passes on each item as it is done.
class BatchSize {
 public:
  std::size_t limit() const noexcept { return limit_; }

  /// Runs `batch(budget)` over at most `count` items, and returns how many it says it handled. The
  /// budget ends a batch whose items have turned out far dearer than those before.
  template <class Batch>
  std::size_t run(std::size_t count, StepTimer& timer, Batch batch) {
    const bool timed = limit_ != most || ++batches_ % 16 == 0;
    const Clock::time_point start = timed ? Clock::now() : Clock::time_point{};
    StepBudget budget(timer);
    const bool is_long = count > StepBudget::stride;
    if (is_long) budget.is_spent();
    const std::size_t done = batch(budget);
    if (is_long && budget.is_spent()) {
      limit_ = 1;
    } else if (timed && done != 0) {
      const Clock::duration took = std::max(Clock::now() - start, Clock::duration(1));
      const auto fitting = static_cast<std::size_t>(target * done / took);
      limit_ = std::clamp<std::size_t>(fitting, 1, std::min(2 * limit_, most));
    }
    return done;
  }

 private:
  static constexpr std::chrono::microseconds target{20};
  static constexpr std::size_t most = 4096;

  std::size_t limit_ = 1;
  unsigned batches_ = 0;
};

}  // namespace weir::detail
