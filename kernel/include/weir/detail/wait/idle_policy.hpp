// What a thread does while it has nothing to do: spin, yield or sleep. Channel ends, wait sets and
// the runtime's workers all use this. It knows neither what they wait for nor how they sleep.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>

#include "weir/channel_types.hpp"
#include "weir/detail/platform.hpp"

namespace weir::detail {

using Deadline = Clock::time_point;
inline constexpr Deadline never = Deadline::max();
/// For a call that does not wait at all, and so makes no system call.
inline constexpr Deadline at_once = Deadline::min();

/// Saturates, so that `duration::max()` means never.
template <class Rep, class Period>
Deadline deadline_after(std::chrono::duration<Rep, Period> timeout) {
  const std::chrono::duration<double> seconds = timeout;
  if (!(seconds.count() > 0)) return Deadline{};
  if (seconds > std::chrono::years(100)) return never;
  return Clock::now() + std::chrono::ceil<Clock::duration>(seconds);
}

class IdlePolicy {
 public:
  IdlePolicy() = default;
  /// No call of `wait` takes longer than `longest`.
  explicit IdlePolicy(Wait how, Clock::duration longest = std::chrono::hours(1)) noexcept
      : how_(how), longest_(longest) {}

  /// Says how many edges one call of `done` polls, so that a spin takes about the same time.
  void set_edges(std::size_t edges) noexcept {
    polls_ = std::max<std::size_t>(polls_per_spin / std::max<std::size_t>(edges, 1), 1);
  }

  /// Waits until `done(effort)`, and says whether that came in time. `sleep(limit)` blocks until
  /// `done` may have changed. `crowded` says that the thread that is waited for needs this CPU.
  template <class Done, class Sleep>
  bool wait(Deadline deadline, bool crowded, Done&& done, Sleep&& sleep) {
    // Spinning on the CPU that the other thread needs only delays it.
    was_brief_ = !crowded && spin(done, hits_ == 0 ? polls_ / 8 : polls_);
    if (was_brief_) return true;
    const Deadline start = Clock::now();
    deadline = std::min(deadline, start + longest_);
    const bool is_trial = hits_ < hits_to_spin && ++waits_ % waits_between_trials == 0;
    const bool spins = hits_ >= hits_to_spin || is_trial;

    if (crowded) quick_yields_left_ = quick_yields;
    bool is_done = false;
    Deadline now = start;
    while (!(is_done = done(Effort::look)) && now < deadline) {
      const bool is_early = spins && now - start < spin_time;
      if (how_ == Wait::spin) {
        if (quick_yields_left_ != 0 && (crowded || now - start >= spin_time)) {
          yield(now);
          if (done(Effort::look)) return true;
        }
        if ((!crowded || quick_yields_left_ == 0) && spin(done, polls_)) return true;
        note_preemption(now);
      } else if (crowded && (is_early || now == start) && now >= yield_again_at_) {
        yield(now);
      } else if (!crowded && is_early) {
        if ((is_done = spin(done, polls_))) break;
      } else {
        sleep(deadline - now);
      }
      now = Clock::now();
    }
    learn(is_done, now - start, is_trial);
    return is_done;
  }

  /// How often a caller may poll by itself before it calls `wait`: only if the last wait was brief.
  std::size_t polls_in_glance() const noexcept { return was_brief_ ? polls_per_spin / 4 : 0; }

 private:
  // Longer than waking a thread takes, or two threads that once slept would never meet awake again.
  static constexpr std::chrono::microseconds spin_time{50};
  static constexpr std::size_t polls_per_spin = 128;  // a few microseconds
  static constexpr int max_hits = 7;
  static constexpr int hits_to_spin = 4;
  // Two threads that both sleep make each other's waits long, so one has to try spinning again.
  static constexpr unsigned waits_between_trials = 128;
  static constexpr std::chrono::microseconds time_slice{500};  // at least
  static constexpr int abstention_per_slow_yield = 32;         // times as long as it took
  static constexpr int quick_yields = 4;

  template <class Done>
  static bool spin(Done& done, std::size_t polls) {
    for (std::size_t poll = 0; poll < polls; ++poll) {
      relax();
      if (done(Effort::poll)) return true;
    }
    return false;
  }

  // `hits_` rises with each wait that `spin_time` would have covered, and falls with each other.
  void learn(bool is_done, Clock::duration waited, bool is_trial) noexcept {
    if (waited >= spin_time) {
      hits_ = std::max(hits_ - 1, 0);
    } else if (is_done) {
      hits_ = is_trial ? hits_to_spin : std::min(hits_ + 1, max_hits);
    }
  }

  // A yield is the cheapest way to hand a CPU to the other thread, but it hands a whole time slice
  // to a busy stranger. After such a one, sleep instead for a while: a woken thread runs first.
  void yield(Deadline start) noexcept {
    yield_cpu();
    const Clock::duration away = Clock::now() - start;
    if (away > time_slice) yield_again_at_ = start + abstention_per_slow_yield * away;
    quick_yields_left_ = away > spin_time / 2 ? quick_yields : std::max(quick_yields_left_ - 1, 0);
  }

  // A thread that never sleeps gives way once it has lost its CPU, until nobody takes it any more.
  void note_preemption(Deadline start) noexcept {
    if (Clock::now() - start > time_slice) quick_yields_left_ = quick_yields;
  }

  Wait how_ = Wait::sleep;
  bool was_brief_ = false;
  std::size_t polls_ = polls_per_spin;
  int hits_ = max_hits;
  unsigned waits_ = 0;
  int quick_yields_left_ = 0;
  Clock::duration longest_ = std::chrono::hours(1);
  Deadline yield_again_at_{};
};

}  // namespace weir::detail
