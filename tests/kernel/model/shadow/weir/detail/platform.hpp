// Stands in for kernel/include/weir/detail/platform.hpp, so that the channel's other headers run
// unchanged on Relacy's simulation of the C++ memory model.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include "tests/kernel/model/machine.hpp"
#include "weir/detail/basics.hpp"

namespace weir::model {

/// The two halves of an `acq_rel` are weakened one at a time.
inline rl::memory_order order_at(std::memory_order order, const char* call, const Place& place) {
  RL_ASSERT(order != std::memory_order_seq_cst && order != std::memory_order_consume);
  if (order == std::memory_order_relaxed) return rl::mo_relaxed;
  const bool acquires =
      order != std::memory_order_release && !sites.is_weakened("acquire", call, place);
  const bool releases =
      order != std::memory_order_acquire && !sites.is_weakened("release", call, place);
  if (acquires) return releases ? rl::mo_acq_rel : rl::mo_acquire;
  return releases ? rl::mo_release : rl::mo_relaxed;
}

/// A sleep of a minute or more never ends by itself.
inline bool is_timed(std::chrono::nanoseconds limit, const char* call, const Place& place) {
  return limit < std::chrono::minutes(1) && !sites.is_weakened("time limit", call, place);
}

inline void pass_gate(unsigned thread, const Place& place) {
  Machine::current->gates[thread].update([](int) { return 0; }, rl::mo_acq_rel, place);
}

}  // namespace weir::model

namespace weir::detail {

template <class T>
class Atomic {
 public:
  Atomic(T value = {}) : word(value) {}

  T load(std::memory_order order, model::Place place = {}) const {
    return word.load(order_at(order, "load", place), place);
  }

  void store(T value, std::memory_order order, model::Place place = {}) {
    word.store(value, order_at(order, "store", place), place);
  }

  T fetch_or(T bits, std::memory_order order, model::Place place = {}) {
    return word.update([bits](T value) { return value | bits; }, order_at(order, "fetch_or", place),
                       place);
  }

  T fetch_and(T bits, std::memory_order order, model::Place place = {}) {
    return word.update([bits](T value) { return value & bits; },
                       order_at(order, "fetch_and", place), place);
  }

  bool compare_exchange_strong(T& expected, T value, std::memory_order order,
                               model::Place place = {}) {
    return word.compare_exchange(expected, value, order_at(order, "compare_exchange", place),
                                 place);
  }

  model::Word<T> word;
};

class Mutex {
 public:
  void lock(model::Place place = {}) { simulated_.lock(info_of(place)); }
  void unlock(model::Place place = {}) { simulated_.unlock(info_of(place)); }

 private:
  rl::mutex simulated_;
};

/// Moves on by more than any spin lasts whenever it is read.
struct Clock : std::chrono::steady_clock {
  static time_point now() {
    model::Scheduler::current->end_spin();
    return time_point(model::Machine::current->time += std::chrono::microseconds(200));
  }
};

enum class Scope { threads, processes };

inline void relax() noexcept { model::Scheduler::current->turn_spin(); }

inline int current_cpu() noexcept {
  return model::Machine::current->has_one_cpu ? 0 : static_cast<int>(rl::thread_index());
}

inline void yield_cpu() noexcept { rl::ctx().sched(); }

inline void futex_wait(Atomic<std::uint64_t>& futex, std::uint64_t value, Clock::duration limit,
                       Scope /*scope*/, model::Place place = {}) noexcept {
  rl::ctx().sched();
  if (futex.word.latest() >> 32 != value >> 32) return;
  futex.word.wait(is_timed(limit, "futex_wait", place), place);
}

inline void futex_wake(Atomic<std::uint64_t>& futex, Scope /*scope*/,
                       model::Place place = {}) noexcept {
  rl::ctx().sched();
  futex.word.wake_all(place);
}

/// So few that a short script goes in and out of dense traffic.
inline constexpr unsigned fences_per_wake_up = 1;
inline constexpr std::chrono::microseconds grace_period{500};

inline void light_barrier(model::Place place = {}) noexcept {
  if (model::sites.is_weakened("barrier", "light_barrier", place)) return;
  pass_gate(rl::thread_index(), place);
}

inline void after_grace_period(model::Place place = {}) noexcept {
  if (model::sites.is_weakened("barrier", "after_grace_period", place)) return;
  for (unsigned thread = 0; thread != model::threads; ++thread) {
    if (thread != rl::thread_index()) pass_gate(thread, place);
  }
}

inline void thread_fence(std::memory_order order, model::Place place = {}) noexcept {
  const rl::memory_order simulated = order_at(order, "thread_fence", place);
  if (simulated != rl::mo_relaxed) rl::atomic_thread_fence(simulated, info_of(place));
}

inline void copy_unguarded(void* to, const void* from, std::size_t bytes,
                           model::Place place = {}) noexcept {
  model::Machine::current->unguarded.copy(static_cast<std::byte*>(to),
                                          static_cast<const std::byte*>(from), bytes, place);
}

}  // namespace weir::detail
