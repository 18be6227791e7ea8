// How a channel's end waits for the other, and wakes it. This knows nothing of rings or credit.
//
// A wake-up is lost unless the sleeper's "set my flag, then check again" and the waker's "publish,
// then read the flag" each have a store-load barrier in the middle. A fence on every push would
// cost the speed, so the sleeper pays for both with `heavy_barrier`.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "weir/channel_types.hpp"
#include "weir/detail/balance.hpp"
#include "weir/detail/platform.hpp"

namespace weir::detail {

/// Hints from one end to the other about its waiting. Rarely written, so both keep them in cache.
struct alignas(line_pair) Hints {
  Atomic<std::int32_t> cpu{-1};              // where this end last waited
  Atomic<std::uint32_t> barrier_refused{0};  // a heavy barrier does not reach this end's process
};

/// One end, as waiting sees it.
struct Party {
  Atomic<std::uint32_t>* notices = nullptr;  // says that the other end sleeps, and is its futex
  Hints* hints = nullptr;
};

using Deadline = Clock::time_point;
inline constexpr Deadline never = Deadline::max();

/// Saturates, so that `duration::max()` means never.
template <class Rep, class Period>
Deadline deadline_after(std::chrono::duration<Rep, Period> timeout) {
  const std::chrono::duration<double> seconds = timeout;
  if (!(seconds.count() > 0)) return Deadline{};
  if (seconds > std::chrono::years(100)) return never;
  return Clock::now() + std::chrono::ceil<Clock::duration>(seconds);
}

class Waiter {
 public:
  Waiter() = default;
  Waiter(Party me, Party peer, Wait how, Scope scope) noexcept
      : me_(me), peer_(peer), how_(how), scope_(scope) {
    if (!enable_heavy_barrier(scope)) me.hints->barrier_refused.store(1, std::memory_order_relaxed);
  }

  /// Follows every store that the other end may be waiting for. If true, call `wake`.
  static bool has_notice(const Atomic<std::uint32_t>& notices) noexcept {
    light_barrier();  // pairs with the heavy barrier in `sleep`
    return notices.load(std::memory_order_relaxed) != 0;
  }

  /// Wakes the other end if it sleeps.
  [[gnu::noinline]] void wake() noexcept {
    if ((me_.notices->load(std::memory_order_relaxed) & peer_is_asleep) == 0) return;
    shares_cpu();  // for the other end's next wait
    me_.notices->fetch_and(~peer_is_asleep, std::memory_order_relaxed);
    futex_wake(*me_.notices, scope_);
  }

  /// Returns when `done(effort)` does, or the deadline has passed. `done` is asked with
  /// `Effort::look` before every sleep and before giving up.
  template <class Done>
  void wait(Deadline deadline, Done&& done) {
    const bool crowded = shares_cpu();
    if (!crowded && spin(done)) return;

    const Deadline start = Clock::now();
    for (Deadline now = start; !done(Effort::look) && now < deadline; now = Clock::now()) {
      const Clock::duration waited = now - start;
      if (!crowded && waited < spin_time) {
        if (spin(done)) return;
      } else if (how_ == Wait::spin) {
        yield_cpu();
      } else if (crowded && waited < spin_time && yield_pays()) {
        timed_yield(now);
      } else {
        sleep(done, deadline - now, waited);
      }
    }
  }

 private:
  // Longer than waking a thread takes, or two ends that once slept would never again meet awake.
  static constexpr std::chrono::microseconds spin_time{50};
  static constexpr int polls_between_clock_reads = 320;
  // A process that dies wakes nobody, so the other one gets up to check.
  static constexpr std::chrono::milliseconds longest_nap{100};
  static constexpr std::chrono::milliseconds shortest_nap{1};
  static constexpr std::chrono::hours longest_sleep{1};
  static constexpr std::chrono::microseconds slow_yield{500};
  static constexpr int waits_after_slow_yield = 1024;

  template <class Done>
  static bool spin(Done& done) {
    for (int polls = 0; polls < polls_between_clock_reads; ++polls) {
      relax();
      if (done(Effort::poll)) return true;
    }
    return false;
  }

  // Spinning on the CPU that the other end needs only delays it.
  bool shares_cpu() noexcept {
    const int cpu = current_cpu();
    if (me_.hints->cpu.load(std::memory_order_relaxed) != cpu) {
      me_.hints->cpu.store(cpu, std::memory_order_relaxed);
    }
    return cpu >= 0 && peer_.hints->cpu.load(std::memory_order_relaxed) == cpu;
  }

  // A yield is the cheapest way to hand a CPU to the other end, but it hands a whole time slice
  // to a busy stranger. After a slow one, sleep instead for a while: a woken thread runs first.
  bool yield_pays() noexcept { return yield_ban_ == 0 || --yield_ban_ == 0; }

  void timed_yield(Deadline now) noexcept {
    yield_cpu();
    if (Clock::now() - now > slow_yield) yield_ban_ = waits_after_slow_yield;
  }

  template <class Done>
  void sleep(Done& done, Clock::duration limit, Clock::duration waited) {
    // Relaxed, here and in `wake`: the flag guards no data, and the barriers order it.
    const std::uint32_t armed =
        peer_.notices->fetch_or(peer_is_asleep, std::memory_order_relaxed) | peer_is_asleep;
    const bool fenced =
        heavy_barrier(scope_) && peer_.hints->barrier_refused.load(std::memory_order_relaxed) == 0;
    if (!done(Effort::look)) {
      Clock::duration nap = scope_ == Scope::threads ? longest_sleep : Clock::duration(longest_nap);
      // Without the barrier this wake-up may be lost, which must cost little.
      if (!fenced) nap = std::clamp<Clock::duration>(waited, shortest_nap, longest_nap);
      futex_wait(*peer_.notices, armed, std::min(nap, limit), scope_);
    }
    peer_.notices->fetch_and(~peer_is_asleep, std::memory_order_relaxed);
  }

  Party me_;
  Party peer_;
  Wait how_ = Wait::sleep;
  Scope scope_ = Scope::threads;
  int yield_ban_ = 0;
};

}  // namespace weir::detail
