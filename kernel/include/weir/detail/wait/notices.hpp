// The word in which threads tell others that they wait for them. This knows nothing of rings.
//
// A wake-up is lost unless the sleeper's "set my flag, then check again" and the waker's "publish,
// then read the flag" each have a store-load barrier in the middle. A barrier on every push would
// cost the speed, and one that the sleeper forces on the waker interrupts other CPUs. So the waker
// has a barrier only while the word says `fence`: a sleeper sets that, and the waker clears it when
// traffic is dense again.
//
// The rule: whenever a waker may skip its barrier, the sleeper gets up again by itself. It does so
// a grace period after `fence` was set, and at the end of a nap, which asks for no barrier at all.
//
// Any number of sleepers and wakers may share a word.
#pragma once

#include <cstdint>

#include "weir/detail/platform.hpp"

namespace weir::detail {

using Notice = std::uint64_t;
using Notices = Atomic<Notice>;

namespace notice {
inline constexpr Notice asleep = 1;   ///< somebody waits on this word, as a futex
inline constexpr Notice polling = 2;  ///< somebody waits for a descriptor
inline constexpr Notice napping = 4;  ///< as `asleep`, but briefly, and a waker may pass it over
inline constexpr Notice fence = 8;    ///< somebody may wait soon

inline constexpr Notice waiting = asleep | polling;
inline constexpr Notice anybody = waiting | napping;

/// These bits count how often `fence` was cleared, so a sleeper can tell that it has stayed set.
inline constexpr Notice epochs = 0xffff'fff0;
inline constexpr Notice one_epoch = 16;
/// The upper half is the futex, and counts wake-ups. A sleeper that is late into the kernel finds
/// it changed, even if another has set the flags again.
inline constexpr Notice one_wake_up = Notice{1} << 32;
}  // namespace notice

/// Follows every store that somebody may be waiting for. If the result has no `fence`, nobody
/// relies on a wake-up.
[[gnu::always_inline]] inline Notice notices_after_store(const Notices& notices) noexcept {
  light_barrier();  // pairs with `after_grace_period` in `Sleeper::may_sleep_until`
  return notices.load(std::memory_order_relaxed);
}

/// Clears those of `flags` that are set, and returns them. The caller must wake who set them.
inline Notice claim_wake_up(Notices& notices, Notice flags = notice::anybody) noexcept {
  Notice seen = notices.load(std::memory_order_relaxed);
  for (;;) {
    const Notice next = (seen & flags) == 0 ? seen : (seen & ~flags) + notice::one_wake_up;
    // Pairs with the acquire in `Sleeper::arm`. Both change the same word, so one of them is first:
    // either this sees the flag, or the sleeper sees all that was stored before this.
    if (notices.compare_exchange_strong(seen, next, std::memory_order_release)) return seen & flags;
  }
}

class Waker {
 public:
  /// Call when `notices_after_store` has `notice::fence`. Returns what `claim_wake_up` does.
  Notice fence(Notices& notices) noexcept {
    const Notice waiting = claim_wake_up(notices, notice::waiting);
    fences_in_vain_ = waiting != 0 ? 0 : fences_in_vain_ + 1;
    if (fences_in_vain_ == fences_per_wake_up) {  // they have cost as much as a grace period would
      fences_in_vain_ = 0;
      // Relaxed: if the exchange succeeds, the next sleeper finds a new epoch whatever the order.
      Notice seen = notices.load(std::memory_order_relaxed);
      const Notice epoch = (seen + notice::one_epoch) & notice::epochs;
      if ((seen & notice::waiting) == 0) {
        notices.compare_exchange_strong(seen, (seen & ~(notice::fence | notice::epochs)) | epoch,
                                        std::memory_order_relaxed);
      }
    }
    return waiting;
  }

 private:
  unsigned fences_in_vain_ = 0;
};

/// To sleep: `arm`, ask `may_sleep_until`, check the condition, wait, and `disarm`. A word must
/// start as `notice::fence`.
class Sleeper {
 public:
  /// Sets `asleep` or `polling`, and returns the word's new value.
  Notice arm(Notices& notices, Notice flag) noexcept {
    flag |= notice::fence;
    // Pairs with the release in `claim_wake_up`.
    const Notice before = notices.fetch_or(flag, std::memory_order_acquire);
    if ((before & notice::epochs) != epoch_ || (before & notice::fence) == 0) {
      epoch_ = before & notice::epochs;
      grace_ends_ = Clock::now() + grace_period;
    }
    return before | flag;
  }

  /// Until when it is safe to rely on a wake-up, if the check that follows this call finds nothing.
  Clock::time_point may_sleep_until() noexcept {
    if (grace_ends_ != no_limit && Clock::now() >= grace_ends_) {
      after_grace_period();  // pairs with the light barrier in `notices_after_store`
      grace_ends_ = no_limit;
    }
    return grace_ends_;
  }

  /// The same as a duration.
  Clock::duration may_sleep_for() noexcept {
    if (may_sleep_until() == no_limit) return Clock::duration::max();
    const Clock::duration left = grace_ends_ - Clock::now();
    return left > Clock::duration::zero() ? left : Clock::duration::zero();
  }

  /// Only for the one sleeper of a word. Several leave their flags to the next waker.
  static void disarm(Notices& notices, Notice flags) noexcept {
    // Relaxed: the flags guard no data, and one that is seen too long costs only a system call.
    if ((notices.load(std::memory_order_relaxed) & flags) == 0) return;
    notices.fetch_and(~flags, std::memory_order_relaxed);
  }

 private:
  static constexpr Clock::time_point no_limit = Clock::time_point::max();

  Notice epoch_ = 0;
  Clock::time_point grace_ends_ = no_limit;
};

}  // namespace weir::detail
