// Aggregates over windows. A window of `size` starts every `slide`: by default one after another
// (tumbling), and with a smaller slide overlapping (sliding). Each open window has an accumulator
// of its own, so an item costs `size / slide` folds and is not stored.
#pragma once

#include <chrono>
#include <cstdint>
#include <utility>

#include "weir/codec.hpp"
#include "weir/detail/aggregate.hpp"
#include "weir/operators.hpp"

namespace weir {

/// Counts items, for each key apart. Only full windows are emitted.
struct CountWindow {
  std::int64_t size;
  std::int64_t slide = size;
};

/// Counts signals. A window is emitted just before the signal that closes it, and without keys
/// also if it is empty. Items after the last signal are emitted at the end.
struct SignalWindow {
  std::int64_t size = 1;
  std::int64_t slide = size;
};

/// Goes by an integer time in the data, and starts at the multiples of `slide`. A window is emitted
/// when a later time or the end comes. An item that is late counts as of the latest time so far.
template <class TimeOf>
struct TimeWindow {
  TimeOf time_of;
  std::int64_t size;
  std::int64_t slide = size;
};
template <class TimeOf, class... Lengths>
TimeWindow(TimeOf, Lengths...) -> TimeWindow<TimeOf>;

/// Goes by the clock, so its output depends on timing. A window that has items is emitted when its
/// time is up, even if the stream has fallen silent, or at the end.
struct ClockWindow {
  std::chrono::nanoseconds size;
  std::chrono::nanoseconds slide = size;
};

/// Starts each window with a copy of `initial`, calls `fold(accumulator, item)` for its items, and
/// emits the accumulator. Throws std::invalid_argument unless 0 < slide <= size.
template <class Window, std::copy_constructible Accumulator, class Fold>
auto aggregate(Window window, Accumulator initial, Fold fold) {
  return detail::unbound_aggregate(std::move(window), detail::NoKey{}, std::move(initial),
                                   std::move(fold));
}

/// The same for each `key_of(item)` apart. Emits `Keyed<Key, Accumulator>`; the keys of one window
/// come in the order of their first items.
template <class Window, class KeyOf, std::copy_constructible Accumulator, class Fold>
auto aggregate(Window window, KeyOf key_of, Accumulator initial, Fold fold) {
  return detail::unbound_aggregate(std::move(window), std::move(key_of), std::move(initial),
                                   std::move(fold));
}

template <class Key, class Value>
struct Keyed {
  Key key;
  Value value;

  bool operator==(const Keyed&) const = default;
};

template <detail::can_cross Key, detail::can_cross Value>
requires(!detail::crosses_as_is<Key> ||
         !detail::crosses_as_is<Value>) struct Codec<Keyed<Key, Value>> {
  static void encode(const Keyed<Key, Value>& item, Encoder& out) {
    out.write(item.key, item.value);
  }
  static Keyed<Key, Value> decode(Decoder& in) { return {in.read<Key>(), in.read<Value>()}; }
};

}  // namespace weir
