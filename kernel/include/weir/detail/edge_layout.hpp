// How one edge lies in a block of memory: its shared words, its data ring, its control ring.
// The block holds no pointer, so it may be mapped anywhere. Changing anything here changes the
// layout of shared-memory segments, whose version is in segment_header.hpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <new>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "weir/channel_types.hpp"
#include "weir/detail/ring.hpp"

namespace weir::detail {

/// The bits of `EndWords::notices`.
enum Notice : std::uint32_t { peer_has_closed = 1, peer_is_asleep = 2 };

/// The words that one end writes, grouped by how often the other end reads them.
struct EndWords {
  explicit EndWords(Position start) : position(start), credit(start), signals(start) {}

  // Stored on every item. Under load the other end never reads this line.
  alignas(line_pair) Atomic<Position> position;
  // The one word here that the other end writes. It lies by the position so that an end can
  // check it on every item for the price of one load.
  Atomic<std::uint32_t> notices{0};

  // Stored once per threshold or signal. The other end polls this line.
  alignas(line_pair) Atomic<Position> credit;  // the sum of all grants so far
  Atomic<Position> signals;                    // this end's position in the control ring
};

struct EdgeWords {
  explicit EdgeWords(Position start = 0) : sender(start), receiver(start) {}

  EndWords sender;
  EndWords receiver;
};

/// A signal in the control ring. It is credit, too, for all the items before it.
template <class S>
struct PlacedSignal {
  template <class From>
  PlacedSignal(Position place, From&& from) : at(place), signal(std::forward<From>(from)) {}

  Position at;  ///< the sender's position when it sent the signal
  S signal;
};

struct SlotType {
  std::size_t size = 0;
  std::size_t alignment = 1;
};

template <class T>
inline constexpr SlotType item_slot{sizeof(T), alignof(T)};
template <class S>
inline constexpr SlotType signal_slot{sizeof(PlacedSignal<S>), alignof(PlacedSignal<S>)};
template <>
inline constexpr SlotType signal_slot<NoSignal>{};

constexpr std::size_t round_up(std::size_t size, std::size_t multiple) {
  return (size + multiple - 1) / multiple * multiple;
}

struct EdgeLayout {
  /// Small enough that no sum of two rings and their padding overflows.
  static constexpr std::size_t max_ring_bytes = std::numeric_limits<std::size_t>::max() / 8;
  /// A data ring has this much memory beyond its capacity, so that even when it is full the sender
  /// and the receiver work on different cache lines.
  static constexpr std::size_t spare_bytes = 4096;

  EdgeLayout() = default;

  /// Throws std::invalid_argument if the options are impossible.
  EdgeLayout(const ChannelOptions& options, SlotType item, SlotType signal)
      : capacity(checked("capacity", options.capacity, 1, max_ring_bytes / item.size)),
        slot_count(capacity + spare_bytes / item.size),
        signal_capacity(checked("signal_capacity", options.signal_capacity.value_or(capacity), 1,
                                max_ring_bytes / std::max<std::size_t>(signal.size, 1))),
        threshold(checked("threshold", options.threshold.value_or(capacity / 4), 0, capacity - 1)),
        alignment(std::max({line_pair, item.alignment, signal.alignment})),
        items_offset(round_up(sizeof(EdgeWords), alignment)),
        signals_offset(round_up(items_offset + slot_count * item.size, alignment)),
        bytes(round_up(signals_offset + signal_capacity * signal.size, alignment)) {}

  std::size_t capacity = 0;
  std::size_t slot_count = 0;
  std::size_t signal_capacity = 0;
  std::size_t threshold = 0;
  std::size_t alignment = 0;
  std::size_t items_offset = 0;
  std::size_t signals_offset = 0;
  std::size_t bytes = 0;

 private:
  static std::size_t checked(const char* name, std::size_t value, std::size_t least,
                             std::size_t most) {
    if (value >= least && value <= most) return value;
    throw std::invalid_argument(std::string(name) + " is " + std::to_string(value) +
                                ", but must be from " + std::to_string(least) + " to " +
                                std::to_string(most));
  }
};

/// An edge's block, as one process sees it. The block starts with a constructed `EdgeWords`.
struct EdgeView {
  std::byte* block = nullptr;
  EdgeLayout layout;
  Position start = 0;  ///< what the words were constructed with; tests start just before the wrap

  EdgeWords& words() const { return *std::launder(reinterpret_cast<EdgeWords*>(block)); }

  template <class T>
  RingView<T> data_ring() const {
    return {.slots = reinterpret_cast<T*>(block + layout.items_offset),
            .slot_count = layout.slot_count,
            .capacity = layout.capacity,
            .sent = &words().sender.position,
            .taken = &words().receiver.position,
            .start = start};
  }

  template <class S>
  RingView<PlacedSignal<S>> control_ring() const {
    return {.slots = reinterpret_cast<PlacedSignal<S>*>(block + layout.signals_offset),
            .slot_count = layout.signal_capacity,
            .capacity = layout.signal_capacity,
            .sent = &words().sender.signals,
            .taken = &words().receiver.signals,
            .start = start};
  }
};

}  // namespace weir::detail
