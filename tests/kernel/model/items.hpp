// What the scenarios send. Each holds its number in the script.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "weir/detail/edge/layout.hpp"

namespace weir::model {

/// Relacy sees races only on its own variables, so one of those stands for each slot. An object
/// outside the rings is a thread's own.
class Slots {
 public:
  static inline Slots* current = nullptr;

  explicit Slots(const detail::EdgeView& edge) : rings_(edge.rings, edge.layout.bytes) {
    current = this;
    for (rl::var<int>& variable : variables_) variable(info_of({})) = 0;
  }

  ~Slots() { current = nullptr; }

  void note_write(const void* address, const Place& place = {}) {
    if (holds(address)) variable_of(address)(info_of(place)) = 0;
  }

  void note_read(const void* address, const Place& place = {}) {
    if (holds(address)) variable_of(address)(info_of(place)).load();
  }

 private:
  static constexpr std::size_t most = 12;

  bool holds(const void* address) const {
    return address >= rings_.data() && address < rings_.data() + rings_.size();
  }

  rl::var<int>& variable_of(const void* address) {
    std::size_t i = 0;
    while (addresses_.at(i) != nullptr && addresses_[i] != address) ++i;
    addresses_[i] = address;
    return variables_[i];
  }

  std::span<const std::byte> rings_;
  std::array<const void*, most> addresses_{};
  std::array<rl::var<int>, most> variables_;
};

/// Makes an item so large that its ring has no spare slots, and a short script laps it.
using Padding = std::array<char, detail::spare_bytes>;

struct Plain {
  Plain(int value) : number(value) { Slots::current->note_write(this); }

  int read() const {
    Slots::current->note_read(this);
    return number;
  }

  int number;
  Padding padding;
};

/// Not trivially copyable: the receiver writes to its slot too.
struct Owned : Plain {
  using Plain::Plain;
  Owned(Owned&& other) noexcept : Plain(other.read()) {}
  // One that nobody took is destroyed with the ring, after the threads and the slots have gone.
  ~Owned() {
    if (Slots::current != nullptr) Slots::current->note_write(this);
  }
};

/// The number in each of `count` words, so that a torn or stale copy shows.
template <std::size_t count>
struct Repeated {
  Repeated(int value) { words.fill(value + 1); }

  int read() const {
    return std::ranges::count(words, words[0]) == count ? static_cast<int>(words[0]) - 1 : -1;
  }

  std::array<std::int64_t, count> words;
};

/// The largest that are copied when they come alone, on an edge without signals and with them.
using Lone = Repeated<6>;
using LoneAmongSignals = Repeated<5>;

/// For a tap, which may read a slot while it is written.
struct Unguarded : Repeated<2> {
  Unguarded(int value) : Repeated(value) {
    for (const std::int64_t& word : words) Machine::current->unguarded.note_store(&word);
  }

  Padding padding;
};

/// It is built in its slot, just after the place that the sender has stored there.
struct UnguardedSignal : Unguarded {
  UnguardedSignal(int value) : Unguarded(value) {
    Machine::current->unguarded.note_store(reinterpret_cast<const std::byte*>(this) -
                                           sizeof(detail::Position));
  }
};

}  // namespace weir::model
