// How the two rings of an edge lie in memory: the control ring, the data ring, and that ring's
// tail. They hold no pointer, so they may be mapped anywhere. A change here changes the version in
// segment/header.hpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "weir/channel_types.hpp"
#include "weir/detail/edge/ring.hpp"

namespace weir::detail {

/// A signal in the control ring. It is credit, too, for all the items before it.
template <class S>
struct PlacedSignal {
  template <class From>
  PlacedSignal(Position at, From&& from) : place(at), signal(std::forward<From>(from)) {}

  Position place;  ///< the sender's position in the data ring
  S signal;
};

template <>
inline constexpr bool is_untyped<PlacedSignal<Untyped>> = true;

struct SlotType {
  std::size_t size = 0;
  std::size_t alignment = 1;
};

template <class T>
inline constexpr SlotType item_slot{sizeof(T), alignof(T)};

/// Where the signal begins in a `PlacedSignal`.
constexpr std::size_t signal_offset(SlotType slot) {
  return std::max(sizeof(Position), slot.alignment);
}

/// What `PlacedSignal` makes of a type. A size of 0 stands for no signals.
constexpr SlotType placed(SlotType signal) {
  if (signal.size == 0) return {};
  const std::size_t alignment = std::max(alignof(Position), signal.alignment);
  return {round_up(signal_offset(signal) + signal.size, alignment), alignment};
}

template <class S>
inline constexpr SlotType signal_slot = std::is_same_v<S, NoSignal> ? SlotType{}
                                                                    : placed(item_slot<S>);

struct EdgeLayout {
  /// Small enough that no sum of two rings, a tail and their padding overflows.
  static constexpr std::size_t max_ring_bytes = std::numeric_limits<std::size_t>::max() / 8;

  EdgeLayout() = default;

  /// With a `page` size, the data ring fills whole pages and is mirrored. It holds `overhead` items
  /// beyond the capacity, for ends that add some of their own. Throws std::invalid_argument if the
  /// options are impossible.
  EdgeLayout(const ChannelOptions& options, SlotType item_type, SlotType signal_type,
             std::size_t page = 0, std::size_t overhead = 0)
      : item(item_type),
        signal(signal_type),
        capacity(checked("capacity", options.capacity, 1, max_ring_bytes / item.size)),
        signal_capacity(checked("signal_capacity", options.signal_capacity.value_or(capacity), 1,
                                max_ring_bytes / std::max<std::size_t>(signal.size, 1))),
        threshold(checked("threshold", options.threshold.value_or(capacity / 4), 0, capacity - 1)),
        ring_capacity(capacity + overhead),
        mirrored(page != 0),
        alignment(std::max({line_pair, item.alignment, signal.alignment, page})),
        // At least one spare slot, so that the last signal that was taken can still be read.
        signals_bytes(signal.size == 0 ? 0 : bytes_for(signal_capacity + 1, signal.size)),
        items_offset(round_up(signals_bytes, alignment)),
        items_bytes(round_up(bytes_for(ring_capacity, item.size),
                             std::max(page, item.size == 1 ? cache_line : 1))),
        bytes(round_up(items_offset + items_bytes + tail_bytes(), alignment)) {}

  bool has_signals() const { return signal.size != 0; }

  /// Signals are credited at the same share of their capacity as items are.
  std::size_t signal_threshold() const {
    return threshold == 0 ? 0 : signal_capacity / (capacity / threshold);
  }

  SlotType item;
  SlotType signal;
  std::size_t capacity = 0;
  std::size_t signal_capacity = 0;
  std::size_t threshold = 0;
  std::size_t ring_capacity = 0;
  bool mirrored = false;
  std::size_t alignment = 0;
  std::size_t signals_bytes = 0;
  std::size_t items_offset = 0;
  std::size_t items_bytes = 0;
  std::size_t bytes = 0;  ///< with the tail, which is touched only by a block that crosses the end

 private:
  static std::size_t bytes_for(std::size_t slots, std::size_t size) {
    return (slots + spare_bytes / size) * size;
  }

  std::size_t tail_bytes() const { return mirrored ? items_bytes : ring_capacity * item.size; }

  static std::size_t checked(const char* name, std::size_t value, std::size_t least,
                             std::size_t most) {
    if (value >= least && value <= most) return value;
    throw_error<std::invalid_argument>(std::string(name) + " is " + std::to_string(value) +
                                       ", but must be from " + std::to_string(least) + " to " +
                                       std::to_string(most));
  }
};

/// An edge, as one process sees it.
struct EdgeView {
  EdgeWords& words() const { return *shared; }

  RingView data_ring() const {
    return {.slots = rings + layout.items_offset,
            .bytes = layout.items_bytes,
            .slot_size = layout.item.size,
            .capacity = layout.ring_capacity,
            .threshold = layout.threshold,
            .start = start,
            .mirrored = layout.mirrored};
  }

  /// On an edge without signals, it has no capacity.
  RingView control_ring() const {
    if (!layout.has_signals()) return {};
    return {.slots = rings,
            .bytes = layout.signals_bytes,
            .slot_size = layout.signal.size,
            .capacity = layout.signal_capacity,
            .threshold = layout.signal_threshold(),
            .start = start};
  }

  Progress progress_of(const EndWords& end) const {
    return end.read(ReportKind::positions, layout.has_signals());
  }

  EdgeWords* shared = nullptr;
  std::byte* rings = nullptr;
  EdgeLayout layout;
  Position start = 0;  ///< what the words were constructed with; tests start just before the wrap
  Endings* endings = nullptr;    ///< if one sender can follow another
  Audience* audience = nullptr;  ///< if it is a broadcast
};

/// Destroys the items and signals that were never taken. Both ends must be done with the edge.
template <class T, class S>
void destroy_leftovers(const EdgeView& edge) noexcept {
  const auto destroy = [&]<class Slot>(const RingView& ring, Atomic<Position> EndWords::*word) {
    if constexpr (!std::is_trivially_destructible_v<Slot>) {
      // Relaxed: whatever told the caller that both ends are done has ordered their stores.
      const Position sent = (edge.words().sender.*word).load(std::memory_order_relaxed);
      Position at = (edge.words().receiver.*word).load(std::memory_order_relaxed);
      for (; at != sent; ++at) std::destroy_at(reinterpret_cast<Slot*>(ring.slot_at(at)));
    }
  };
  destroy.template operator()<T>(edge.data_ring(), &EndWords::position);
  destroy.template operator()<PlacedSignal<S>>(edge.control_ring(), &EndWords::signals);
}

}  // namespace weir::detail
