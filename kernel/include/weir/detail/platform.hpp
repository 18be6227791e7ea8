// All that the channel asks of the processor and of Linux to order memory and to sleep. The
// memory-model check replaces this file and wait/poller.hpp with a simulation.
#pragma once

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <chrono>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ctime>
#include <mutex>

#include "weir/detail/basics.hpp"

namespace weir::detail {

template <class T>
using Atomic = std::atomic<T>;
static_assert(Atomic<std::uint64_t>::is_always_lock_free, "weir needs lock-free 64-bit atomics");

using Mutex = std::mutex;
using Clock = std::chrono::steady_clock;

/// Who shares a piece of memory.
enum class Scope { threads, processes };

/// One turn of a spin loop.
inline void relax() noexcept {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");  // `yield` takes no time on most cores
#endif
}

inline int current_cpu() noexcept { return ::sched_getcpu(); }
inline void yield_cpu() noexcept { ::sched_yield(); }

inline timespec to_timespec(Clock::duration time) noexcept {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  return {static_cast<std::time_t>(seconds.count()),
          static_cast<long>(std::chrono::nanoseconds(time - seconds).count())};
}

/// A futex has 32 bits.
inline void* upper_half(Atomic<std::uint64_t>& word) noexcept {
  return reinterpret_cast<char*>(&word) + (std::endian::native == std::endian::little ? 4 : 0);
}

/// Sleeps while the upper half of `word` is that of `value`, for `limit` at most. May return early.
inline void futex_wait(Atomic<std::uint64_t>& word, std::uint64_t value, Clock::duration limit,
                       Scope scope) noexcept {
  const timespec timeout = to_timespec(limit);
  ::syscall(SYS_futex, upper_half(word), scope == Scope::threads ? FUTEX_WAIT_PRIVATE : FUTEX_WAIT,
            static_cast<std::uint32_t>(value >> 32), &timeout);
}

/// Wakes all who sleep on `word`.
inline void futex_wake(Atomic<std::uint64_t>& word, Scope scope) noexcept {
  ::syscall(SYS_futex, upper_half(word), scope == Scope::threads ? FUTEX_WAKE_PRIVATE : FUTEX_WAKE,
            INT_MAX);
}

/// Keeps a store and a later load in that order in the program. The processor may still swap them.
inline void light_barrier() noexcept { std::atomic_signal_fence(std::memory_order_seq_cst); }

/// About how many full fences take as long as waking a thread does.
inline constexpr unsigned fences_per_wake_up = 128;

/// No store takes this long to become visible. It leaves a store buffer within microseconds, and
/// an interrupt or a change of thread empties the buffer.
inline constexpr std::chrono::microseconds grace_period{500};

/// Marks where code relies on that: a `grace_period` after a flag was set, another thread has
/// either seen the flag behind its `light_barrier`, or all that it stored before the barrier is
/// visible.
inline void after_grace_period() noexcept { std::atomic_signal_fence(std::memory_order_seq_cst); }

/// For a tap, which reads slots as a seqlock's reader does. It has a mapping of its own, so
/// ThreadSanitizer, which refuses fences, cannot see those reads in any case.
inline void thread_fence([[maybe_unused]] std::memory_order order) noexcept {
#if defined(__SANITIZE_THREAD__)
  std::atomic_signal_fence(std::memory_order_seq_cst);
#else
  std::atomic_thread_fence(order);
#endif
}

/// Copies memory that may be overwritten meanwhile. The caller must find out whether it was.
inline void copy_unguarded(void* to, const void* from, std::size_t bytes) noexcept {
  std::memcpy(to, from, bytes);
}

}  // namespace weir::detail
