// Aggregates over windows, and the mending of disorder in time that goes before them. A window of
// `size` starts every `slide`: by default one after another (tumbling), and with a smaller slide
// overlapping (sliding). Items are folded into accumulators as they come, and are not stored.
#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "weir/codec.hpp"
#include "weir/detail/aggregate.hpp"
#include "weir/detail/reorder.hpp"
#include "weir/operators.hpp"

namespace weir {

/// Emits the items in the order of an integer time in the data, and ties in the order in which they
/// came. It holds each one until the time has moved on by `lateness`, and drops and counts those
/// that lie more than that behind the latest time so far. A signal passes the items that are held.
/// Throws std::invalid_argument for a negative lateness.
template <class TimeOf>
auto reorder(TimeOf time_of, std::int64_t lateness) {
  if (lateness < 0) throw std::invalid_argument("reorder needs a lateness of 0 or more");
  return detail::Unbound<detail::Reorder, detail::Lateness<TimeOf>>{{std::move(time_of), lateness}};
}

/// Counts items, for each key apart. A window is emitted when it is full. At the end, a tumbling
/// window that is not full is emitted too; sliding ones are not.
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
/// when a later time or the end comes. The run fails at an item that is so late that it is not in
/// the same windows as the latest time so far.
template <class TimeOf>
struct TimeWindow {
  TimeOf time_of;
  std::int64_t size;
  std::int64_t slide = size;
};
template <class TimeOf, class... Lengths>
TimeWindow(TimeOf, Lengths...) -> TimeWindow<TimeOf>;

/// Starts with an item of a key, and ends `gap` after the last one: an item at that time or later
/// starts a new session. Sessions are emitted in the order of their last items, when the time of
/// any key has reached their end. The run fails at an item whose time is before the latest so far.
template <class TimeOf>
struct SessionWindow {
  TimeOf time_of;
  std::int64_t gap;
};
template <class TimeOf, class Length>
SessionWindow(TimeOf, Length) -> SessionWindow<TimeOf>;

/// Goes by the clock, so its output depends on timing. A window that has items is emitted when its
/// time is up, even if the stream has fallen silent, or at the end.
struct ClockWindow {
  std::chrono::nanoseconds size;
  std::chrono::nanoseconds slide = size;
};

/// The same `TimeWindow` or `SessionWindow`, whose results come as `Windowed<Key, Accumulator>`.
template <detail::GoesByEventTime Window>
auto with_bounds(Window window) {
  return detail::WithBounds<Window>{std::move(window)};
}

/// Starts each window with a copy of `initial`, calls `fold(accumulator, item)` for its items, and
/// emits the accumulator. An item costs `size / slide` folds. Throws std::invalid_argument unless
/// 0 < slide <= size, or 0 < gap.
template <class Window, std::copy_constructible Accumulator, class Fold>
auto aggregate(Window window, Accumulator initial, Fold fold) {
  return detail::unbound_aggregate(std::move(window), detail::NoKey{}, std::move(initial),
                                   std::move(fold), detail::NoCombine{});
}

/// The same for each `key_of(item)` apart. Emits `Keyed<Key, Accumulator>`; the keys of one window
/// come in the order of their first items.
template <class Window, detail::MayBeCallable KeyOf, std::copy_constructible Accumulator,
          class Fold>
// NOLINTNEXTLINE(performance-unnecessary-value-param): `initial` is moved on
auto aggregate(Window window, KeyOf key_of, Accumulator initial, Fold fold) {
  return detail::unbound_aggregate(std::move(window), std::move(key_of), std::move(initial),
                                   std::move(fold), detail::NoCombine{});
}

/// The same at one fold an item, however many windows overlap. `combine(accumulator, later)` must
/// change `accumulator` as folding in the items of `later` would. Both have started as `initial`,
/// so that must count for nothing, as 0 does in a sum.
template <class Window, class KeyOf, std::copyable Accumulator, class Fold, class Combine>
// NOLINTNEXTLINE(performance-unnecessary-value-param): `initial` is moved on
auto aggregate(Window window, KeyOf key_of, Accumulator initial, Fold fold, Combine combine) {
  constexpr bool fits = std::is_invocable_v<Combine&, Accumulator&, const Accumulator&> &&
                        !std::is_invocable_v<Combine&, Accumulator&&, const Accumulator&>;
  static_assert(fits, "combine must take (T& accumulator, const T& later), and change the first");
  if constexpr (fits) {
    return detail::unbound_aggregate(std::move(window), std::move(key_of), std::move(initial),
                                     std::move(fold), std::move(combine));
  } else {
    return aggregate(std::move(window), std::move(key_of), std::move(initial), std::move(fold));
  }
}

/// The same without keys.
template <class Window, std::copyable Accumulator, class Fold, class Combine>
requires(!detail::MayBeCallable<Accumulator>) auto aggregate(Window window, Accumulator initial,
                                                             Fold fold, Combine combine) {
  return aggregate(std::move(window), detail::NoKey{}, std::move(initial), std::move(fold),
                   std::move(combine));
}

template <class Key, class Value>
struct Keyed {
  Key key;
  Value value;

  bool operator==(const Keyed&) const = default;
};

/// A result with its window, which holds the times from `start` up to but not including `end`.
/// Results come in the order of `end`. Without keys, `Key` is `std::monostate`.
template <class Key, class Value>
struct Windowed {
  Key key;
  Value value;
  std::int64_t start;
  std::int64_t end;

  bool operator==(const Windowed&) const = default;
};

template <class Key, class Value>
requires(!detail::crosses_as_is<Key> ||
         !detail::crosses_as_is<Value>) struct Codec<Keyed<Key, Value>> {
  static constexpr bool can_cross = detail::can_cross<Key> && detail::can_cross<Value>;

  static void encode(const Keyed<Key, Value>& item, Encoder& out) requires can_cross {
    out.write(item.key, item.value);
  }
  static Keyed<Key, Value> decode(Decoder& in) requires can_cross {
    return {in.read<Key>(), in.read<Value>()};
  }
};

template <class Key, class Value>
requires(!detail::crosses_as_is<Key> ||
         !detail::crosses_as_is<Value>) struct Codec<Windowed<Key, Value>> {
  static constexpr bool can_cross = detail::can_cross<Key> && detail::can_cross<Value>;

  static void encode(const Windowed<Key, Value>& item, Encoder& out) requires can_cross {
    out.write(item.key, item.value, item.start, item.end);
  }
  static Windowed<Key, Value> decode(Decoder& in) requires can_cross {
    return {in.read<Key>(), in.read<Value>(), in.read<std::int64_t>(), in.read<std::int64_t>()};
  }
};

}  // namespace weir
