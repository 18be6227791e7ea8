// The operators behind `aggregate`. See windows.hpp for their contracts.
#pragma once

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <variant>

#include "weir/detail/backlog.hpp"
#include "weir/detail/basic_operators.hpp"
#include "weir/detail/count_windows.hpp"
#include "weir/detail/open_windows.hpp"
#include "weir/detail/platform.hpp"

namespace weir {

struct CountWindow;
struct SignalWindow;
struct ClockWindow;
template <class Key, class Value>
struct Keyed;
template <class Key, class Value>
struct Windowed;

namespace detail {

struct NoKey {
  std::monostate operator()(const auto& /*item*/) const noexcept { return {}; }
};

struct NoCombine {};

template <class Window>
struct WithBounds : Window {};

template <class Window>
inline constexpr bool has_bounds = false;
template <class Window>
inline constexpr bool has_bounds<WithBounds<Window>> = true;

template <class Window>
concept GoesByEventTime = requires(Window window) {
  window.time_of;
};

template <class Window>
concept IsSession = GoesByEventTime<Window> && !requires(Window window) {
  window.slide;
};

/// All that the user gave `aggregate`.
template <class WindowType, class KeyOf, class AccumulatorType, class Fold, class Combine>
struct Recipe {
  using Window = WindowType;
  using Accumulator = AccumulatorType;
  static constexpr bool is_keyed = !std::is_same_v<KeyOf, NoKey>;
  static constexpr bool can_combine = !std::is_same_v<Combine, NoCombine>;
  static constexpr State state = is_keyed ? State::per_key : State::shared;
  template <class In>
  using Key = KeptKey<KeyOf, In>;
  template <class In>
  using Output =
      std::conditional_t<has_bounds<Window>, Windowed<Key<In>, Accumulator>,
                         std::conditional_t<is_keyed, Keyed<Key<In>, Accumulator>, Accumulator>>;

  template <class K>
  static auto result(const K& key, Accumulator&& accumulator,
                     [[maybe_unused]] std::int64_t start = 0,
                     [[maybe_unused]] std::int64_t end = 0) {
    if constexpr (has_bounds<Window>) {
      return Windowed<K, Accumulator>{key, std::move(accumulator), start, end};
    } else if constexpr (is_keyed) {
      return Keyed<K, Accumulator>{key, std::move(accumulator)};
    } else {
      return std::move(accumulator);
    }
  }

  template <class In>
  void add(Accumulator& accumulator, const In& item) {
    static_assert(!std::is_invocable_v<Fold&, Accumulator&&, const In&>,
                  "a fold must take its accumulator by reference, as T& or auto&, and change it");
    fold(accumulator, item);
  }

  Window window;
  KeyOf key_of;
  Accumulator initial;
  Fold fold;
  Combine combine;
};

inline std::int64_t ticks_of(std::int64_t count) { return count; }
inline std::int64_t ticks_of(std::chrono::nanoseconds time) { return time.count(); }

template <class Window>
WindowGrid grid_of(const Window& window) {
  if constexpr (IsSession<Window>) {
    return {.size = window.gap, .slide = 1};  // a session may start and end at any time
  } else {
    return {ticks_of(window.size), ticks_of(window.slide),
            std::is_same_v<Window, SignalWindow> ? 0 : start_of_time};
  }
}

/// Windows on an axis: the data's time, the clock or the count of signals.
template <class In, class Recipe>
class AxisAggregate {
  using Key = typename Recipe::template Key<In>;
  using Window = typename Recipe::Window;
  using Accumulator = typename Recipe::Accumulator;
  static constexpr bool by_signal = std::is_same_v<Window, SignalWindow>;
  static constexpr bool by_clock = std::is_same_v<Window, ClockWindow>;

 public:
  using Output = typename Recipe::template Output<In>;
  static constexpr bool may_lag = Recipe::can_combine && !IsSession<Window>;

  AxisAggregate(Recipe given)  // NOLINT(*-explicit-*): `Unbound` builds it from braces
      : recipe(std::move(given)), timeline_(grid()), open_(grid()) {
    if constexpr (by_signal) timeline_.advance(0);
  }

  void on_item(const In& item, auto& emit) {
    if constexpr (GoesByEventTime<Window>) {
      advance_to(detail::event_time(recipe.window.time_of, item), emit);
    }
    add(item, {timeline_.now(), items_++});
  }

  void on_signal(const Signal& /*signal*/, auto& emit) requires by_signal {
    if constexpr (!Recipe::is_keyed) {
      const bool closes = grid().oldest_start(signals_) + recipe.window.size == signals_ + 1;
      if (closes && !open_.next_end()) emit(Accumulator(recipe.initial));
    }
    timeline_.advance(++signals_);
    close_at_once(signals_, Plain<decltype(emit)>{emit});  // one window at most
  }

  template <class Emit>
  friend void pass_signal(AxisAggregate& aggregate, const Signal& signal, Emit& emit) {
    if constexpr (by_signal) aggregate.on_signal(signal, emit);
    aggregate.forward(signal, Plain<Emit&>{emit});
  }

  // The clock is read once for each batch of items, which takes microseconds.
  Step on_step(Context& context, auto& emit) requires by_clock {
    const std::optional<std::int64_t> before = open_.next_end();
    advance_to(ticks_of(Clock::now().time_since_epoch()), emit);
    const std::optional<std::int64_t> end = open_.next_end();
    if (end) context.wake_at(Clock::time_point(std::chrono::nanoseconds(*end)));
    return end != before ? Step::progressed : Step::starved;
  }

  void on_end(auto& emit) { close_until(end_of_time, Plain<decltype(emit)>{emit}); }

  bool lags() const { return backlog_.lags(); }
  bool catch_up(auto& emit) { return resume(Plain<decltype(emit)>{emit}); }

  // A region keeps the timeline and counts the items itself, and drives its replicas with these.
  // They call `out.result(position, result)` and `out.signal(signal)`.

  WindowGrid grid() const { return grid_of(recipe.window); }

  void add(const In& item, StreamPosition position) {
    open_.add(recipe, as_kept<Key>(std::invoke(recipe.key_of, item)), position, item);
  }

  void close_until(std::int64_t time, auto out) {
    if constexpr (may_lag) {
      backlog_.close_until(time, Windows<decltype(out)>{*this, out});
    } else {
      close_at_once(time, out);
    }
  }

  void forward(const Signal& signal, auto out) {
    backlog_.forward(signal, Windows<decltype(out)>{*this, out});
  }

  bool resume(auto out) { return backlog_.catch_up(Windows<decltype(out)>{*this, out}); }

  Recipe recipe;

 private:
  using OnGrid = std::conditional_t<Recipe::can_combine, SharedPanes<Key, Accumulator>,
                                    SeparateWindows<Key, Accumulator>>;

  /// The `out` of an aggregate that is in no region.
  template <class EmitReference>
  struct Plain {
    void result(StreamPosition /*position*/, Output&& result) { emit(std::move(result)); }
    void signal(const Signal& signal) { emit.signal(signal); }

    EmitReference emit;
  };

  /// The open windows as the backlog sees them.
  template <class Out>
  struct Windows {
    std::optional<std::int64_t> next_end() const { return owner.open_.next_end(); }
    std::size_t close_next() { return owner.close_next(out); }
    void forward(const Signal& signal) { out.signal(signal); }

    AxisAggregate& owner;
    Out& out;
  };

  void advance_to(std::int64_t time, auto& emit) {
    if (timeline_.advance(time)) close_until(time, Plain<decltype(emit)>{emit});
  }

  void close_at_once(std::int64_t time, auto out) {
    for (auto end = open_.next_end(); end && *end <= time; end = open_.next_end()) close_next(out);
  }

  std::size_t close_next(auto& out) {
    std::size_t results = 0;
    open_.close_next(recipe, [&](const Key& key, Accumulator&& value, std::int64_t start,
                                 StreamPosition position) {
      out.result(position, Recipe::result(key, std::move(value), start, position.time));
      ++results;
    });
    return results;
  }

  Timeline timeline_;
  std::conditional_t<IsSession<Window>, Sessions<Key, Accumulator>, OnGrid> open_;
  Backlog backlog_;
  std::uint64_t items_ = 0;
  std::int64_t signals_ = 0;
};

template <class In, class Recipe>
inline constexpr State state_of<AxisAggregate<In, Recipe>> = Recipe::state;

template <class In, class Recipe>
inline constexpr bool is_event_time_aggregate<AxisAggregate<In, Recipe>> =
    GoesByEventTime<typename Recipe::Window>;

template <class In, class Recipe>
inline constexpr bool is_keyed_aggregate<AxisAggregate<In, Recipe>> = Recipe::is_keyed;

struct HasCallOperator {
  void operator()();
};
template <class T>
struct WithCallOperator : T, HasCallOperator {};

/// Whatever its parameters, which tells a key function from an accumulator before the type of the
/// items is known. If `T` has a call operator, that name is ambiguous in `WithCallOperator<T>`.
template <class T>
concept MayBeCallable = std::is_member_pointer_v<T> ||
    std::is_function_v<std::remove_pointer_t<T>> || std::is_final_v<T> ||
    (std::is_class_v<T> && !requires { &WithCallOperator<T>::operator(); });

template <class Window, class KeyOf, class Accumulator, class Fold, class Combine>
// NOLINTNEXTLINE(performance-unnecessary-value-param): `initial` is moved on
auto unbound_aggregate(Window window, KeyOf key_of, Accumulator initial, Fold fold,
                       Combine combine) {
  if (const WindowGrid grid = grid_of(window); grid.slide <= 0 || grid.slide > grid.size) {
    throw std::invalid_argument(
        IsSession<Window> ? "a session needs a gap above 0"
                          : "a window needs a size above 0, and a slide from 1 to its size");
  }
  using All = Recipe<Window, KeyOf, Accumulator, Fold, Combine>;
  All recipe{std::move(window), std::move(key_of), std::move(initial), std::move(fold),
             std::move(combine)};
  if constexpr (std::is_same_v<Window, CountWindow>) {
    return Unbound<CountAggregate, All>{std::move(recipe)};
  } else {
    return Unbound<AxisAggregate, All>{std::move(recipe)};
  }
}

}  // namespace detail
}  // namespace weir
