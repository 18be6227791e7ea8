// The simulated machine under one execution: its threads, its clock and its memory.
#pragma once

// Not relacy.hpp, whose macros would rewrite `new` and the names of the orderings.
// clang-format off
#include <relacy/base.hpp>
#include <relacy/context.hpp>
#include <relacy/context_base_impl.hpp>
#include <relacy/atomic.hpp>
#include <relacy/atomic_fence.hpp>
#include <relacy/var.hpp>
#include <relacy/stdlib/mutex.hpp>
#include <relacy/stdlib/condition_variable.hpp>
#include <relacy/stdlib/semaphore.hpp>
#include <relacy/stdlib/event.hpp>
// clang-format on

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>

#include "tests/kernel/model/sites.hpp"

namespace weir::model {

inline constexpr unsigned threads = 3;

inline bool one_in(unsigned cases) { return rl::rand(cases) == 0; }
inline int any_from(int least, int most) {
  return least + static_cast<int>(rl::rand(static_cast<unsigned>(most - least + 1)));
}

inline rl::debug_info info_of(const Place& place) {
  return {place.function, place.file, place.line};
}

/// Decides when another thread runs. Relacy would toss a coin at every access, and so hardly ever
/// stop a thread for long.
class Scheduler {
 public:
  static inline Scheduler* current = nullptr;

  Scheduler() { current = this; }

  // A spin outlasts any script, so a peer that always ran alongside would never find a sleeper.
  // After a few turns of a spin the other threads therefore stand still until the spin is over.
  bool others_stand_still() const { return turns_[rl::thread_index()] > turns_with_others_; }
  void turn_spin() { ++turns_[rl::thread_index()]; }
  void end_spin() { turns_[rl::thread_index()] = 0; }

  void maybe_switch() const {
    if (!others_stand_still() && one_in(accesses_per_switch_)) rl::ctx().sched();
  }

 private:
  const unsigned accesses_per_switch_ = 1U << (2 * rl::rand(3));
  const unsigned turns_with_others_ = rl::rand(3);
  std::array<unsigned, threads> turns_{};
};

/// An atomic word. It costs nothing until it is used, since most of a broadcast's never are.
template <class T>
class Word {
 public:
  explicit Word(T value = {}) {
    if (value != T{}) store(value, rl::mo_relaxed);
  }

  T latest() const { return simulated().debug_value(); }

  T load(rl::memory_order order, Place place = {}) const {
    Scheduler::current->maybe_switch();
    const rl::preemption_disabler alone(rl::ctx());
    return simulated().load(order, info_of(place));
  }

  void store(T value, rl::memory_order order, Place place = {}) {
    change([&](Simulated& word) { word.store(value, order, info_of(place)); });
  }

  /// Puts `next(value)` in place of the value, which it returns.
  template <class Next>
  T update(Next next, rl::memory_order order, Place place = {}) {
    return change(
        [&](Simulated& word) { return word.exchange(next(latest()), order, info_of(place)); });
  }

  bool compare_exchange(T& expected, T value, rl::memory_order order, Place place = {}) {
    return change([&](Simulated& word) {
      return word.compare_exchange_strong(expected, value, order, info_of(place));
    });
  }

  /// May return early, but one that is not timed does so only while another thread runs. So a lost
  /// wake-up shows as a deadlock.
  void wait(bool is_timed, Place place = {}) {
    simulated().wait(rl::ctx(), is_timed, true, info_of(place));
  }
  void wake_all(Place place = {}) { simulated().wake(rl::ctx(), threads, info_of(place)); }

 private:
  using Simulated = rl::generic_atomic<T, true>;  // every thread has seen its first value, 0

  Simulated& simulated() const { return simulated_ ? *simulated_ : simulated_.emplace(); }

  template <class Change>
  auto change(Change apply) {
    Scheduler::current->end_spin();
    Scheduler::current->maybe_switch();
    const rl::preemption_disabler alone(rl::ctx());
    return apply(simulated());
  }

  mutable std::optional<Simulated> simulated_;
};

/// Memory that one thread reads while another writes it, as words with relaxed accesses.
class UnguardedMemory {
 public:
  /// Follows a plain store to the eight bytes at `address`.
  void note_store(const void* address, Place place = {}) {
    std::size_t i = 0;
    while (addresses_.at(i) != nullptr && addresses_[i] != address) ++i;
    addresses_[i] = static_cast<const std::byte*>(address);
    std::uint64_t value = 0;
    std::memcpy(&value, address, sizeof value);
    words_[i].store(value, rl::mo_relaxed, place);
  }

  /// Leaves out what was never stored.
  void copy(std::byte* to, const std::byte* from, std::size_t bytes, const Place& place) const {
    for (std::size_t i = 0; addresses_.at(i) != nullptr; ++i) {
      if (addresses_[i] < from || addresses_[i] >= from + bytes) continue;
      const std::uint64_t value = words_[i].load(rl::mo_relaxed, place);
      std::memcpy(to + (addresses_[i] - from), &value, sizeof value);
    }
  }

 private:
  static constexpr std::size_t most = 24;

  std::array<const std::byte*, most> addresses_{};
  std::array<Word<std::uint64_t>, most> words_;
};

struct Machine {
  static inline Machine* current = nullptr;

  Machine() { current = this; }

  Scheduler scheduler;
  const bool has_one_cpu = one_in(2);
  std::chrono::microseconds time{1};
  // A thread's light barriers and the ends of the others' grace periods all change this thread's
  // gate. So of two such events one comes before the other, while two light barriers order nothing.
  std::array<Word<int>, threads> gates;
  UnguardedMemory unguarded;
};

}  // namespace weir::model
