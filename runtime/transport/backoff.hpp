// MPI has no descriptor to sleep on, so whoever waits for it must poll: at once while things
// happen, and ever more rarely while they do not.
#pragma once

#include <chrono>
#include <utility>

namespace weir::detail {

class Backoff {
 public:
  using Time = std::chrono::steady_clock::time_point;

  /// Something has happened, so more may follow at once.
  void reset() noexcept {
    active_ = true;
    due_ = {};
  }

  bool is_due(Time now) const noexcept { return now >= due_; }

  /// The next wait adds at most a quarter to the silence so far. It ends on a multiple of a power
  /// of two, so that all who wait wake together.
  void found_nothing(Time now) noexcept {
    if (std::exchange(active_, false)) silent_since_ = now;
    Time::duration nap = shortest_nap;
    while (nap < longest_nap && 8 * nap < now - silent_since_) nap *= 2;
    due_ = now + (nap - now.time_since_epoch() % nap);
  }

  /// Until when to sleep: at first not at all, since no sleep is as short as the first waits.
  Time wake_time() const noexcept {
    return due_ - silent_since_ < spin_time ? silent_since_ : due_;
  }

 private:
  static constexpr std::chrono::microseconds shortest_nap{2};
  static constexpr std::chrono::milliseconds longest_nap{128};
  static constexpr std::chrono::microseconds spin_time{100};

  bool active_ = true;
  Time silent_since_;
  Time due_;
};

}  // namespace weir::detail
