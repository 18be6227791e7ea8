// A jump in time, or the end of the stream, closes all the windows that overlap at once. If they
// share panes, their results are far more than the panes, so only some are made in each step. The
// aggregate then lags: its node takes no more input, and signals wait here for their place. Items
// that are already under way are folded at once, since they may be views that do not last.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <optional>
#include <utility>

#include "weir/detail/timeline.hpp"
#include "weir/step.hpp"

namespace weir::detail {

/// In each call, `windows.next_end()` is that of the oldest open window, `windows.close_next()`
/// emits its results and returns how many, and `windows.forward(signal)` emits a signal.
class Backlog {
 public:
  bool lags() const noexcept { return lags_; }

  /// The windows that have ended by `time` are due.
  void close_until(std::int64_t time, auto windows) {
    due_ = std::max(due_, time);
    if (!lags_) work(windows);
  }

  /// Forwards a signal after all that is due now.
  void forward(const Signal& signal, auto windows) {
    if (!lags_) return windows.forward(signal);
    signals_.emplace_back(due_, signal);
  }

  /// Begins a step. Says whether anything was held back.
  bool catch_up(auto windows) {
    if (failure_) std::rethrow_exception(failure_);
    made_ = 0;
    if (!lags_) return false;
    work(windows);
    return true;
  }

 private:
  static constexpr std::size_t results_per_step = 4096;

  void work(auto& windows) try {
    for (lags_ = true; made_ < results_per_step;) {
      const std::optional<std::int64_t> end = windows.next_end();
      if (!signals_.empty() && (!end || *end > signals_.front().first)) {
        windows.forward(signals_.front().second);
        signals_.pop_front();
      } else if (end && *end <= due_) {
        made_ += windows.close_next();
      } else {
        lags_ = false;
        return;
      }
    }
  } catch (...) {
    failure_ = std::current_exception();  // in the middle of a window, which cannot be resumed
    throw;
  }

  std::int64_t due_ = start_of_time;
  std::size_t made_ = 0;  // in this step
  bool lags_ = false;
  std::deque<std::pair<std::int64_t, Signal>> signals_;  // each with what was due before it
  std::exception_ptr failure_;
};

}  // namespace weir::detail
