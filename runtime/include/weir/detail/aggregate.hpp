// The operators behind `aggregate`. See windows.hpp for their contracts.
#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "weir/detail/basic_operators.hpp"
#include "weir/detail/key.hpp"
#include "weir/detail/platform.hpp"

namespace weir {

struct CountWindow;
struct SignalWindow;
struct ClockWindow;
template <class Key, class Value>
struct Keyed;

namespace detail {

/// How many keys an aggregate may have open, in one window or across count windows.
inline constexpr std::size_t max_keys = std::size_t{1} << 24;

inline void check_key_count(std::size_t keys) {
  if (keys <= max_keys) return;
  throw std::runtime_error("an aggregate has more than " + std::to_string(max_keys) + " keys open");
}

struct NoKey {
  std::monostate operator()(const auto& /*item*/) const noexcept { return {}; }
};

/// All that the user gave `aggregate`.
template <class WindowType, class KeyOf, class AccumulatorType, class Fold>
struct Recipe {
  using Window = WindowType;
  using Accumulator = AccumulatorType;
  static constexpr bool is_keyed = !std::is_same_v<KeyOf, NoKey>;
  template <class In>
  using Key = KeptKey<KeyOf, In>;
  template <class In>
  using Output = std::conditional_t<is_keyed, Keyed<Key<In>, Accumulator>, Accumulator>;

  template <class K>
  static auto result(const K& key, Accumulator&& accumulator) {
    if constexpr (is_keyed) {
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
};

template <class In, class Recipe>
struct CountAggregate {
  using Key = typename Recipe::template Key<In>;
  using Output = typename Recipe::template Output<In>;

  struct Open {
    std::vector<typename Recipe::Accumulator> windows;  // oldest first
    std::int64_t items = 0;                             // in the oldest
  };

  void on_item(const In& item, auto& emit) {
    const auto found = open.try_emplace(as_kept<Key>(std::invoke(recipe.key_of, item))).first;
    check_key_count(open.size());
    auto& [windows, items] = found->second;
    if (items % recipe.window.slide == 0) windows.push_back(recipe.initial);
    for (auto& accumulator : windows) recipe.add(accumulator, item);
    if (++items < recipe.window.size) return;

    emit(Recipe::result(found->first, std::move(windows.front())));
    windows.erase(windows.begin());
    items -= recipe.window.slide;
    if (windows.empty() && Recipe::is_keyed) open.erase(found);
  }

  Recipe recipe;
  std::unordered_map<Key, Open> open{};
};

template <class In, class Recipe>
inline constexpr State state_of<CountAggregate<In, Recipe>> =
    Recipe::is_keyed ? State::per_key : State::shared;

/// The windows that are open at one point of an axis: the data's time, the clock or the signals.
template <class In, class Recipe>
class AxisAggregate {
  using Key = typename Recipe::template Key<In>;
  using Window = typename Recipe::Window;
  static constexpr bool by_signal = std::is_same_v<Window, SignalWindow>;
  static constexpr bool by_clock = std::is_same_v<Window, ClockWindow>;

 public:
  using Output = typename Recipe::template Output<In>;

  AxisAggregate(Recipe recipe)  // NOLINT(*-explicit-*): `Unbound` builds it from braces
      : recipe_(std::move(recipe)),
        size_(ticks(recipe_.window.size)),
        slide_(ticks(recipe_.window.slide)) {}

  void on_item(const In& item, auto& emit) {
    if constexpr (!by_signal && !by_clock) {
      const std::integral auto time = std::invoke(recipe_.window.time_of, item);
      advance_to(static_cast<std::int64_t>(time), emit);
    }
    open_windows();
    const Key key(std::invoke(recipe_.key_of, item));
    for (Pane& pane : open_) recipe_.add(accumulator(pane, key), item);
  }

  void on_signal(const Signal& /*signal*/, auto& emit) requires by_signal {
    open_windows();
    if constexpr (!Recipe::is_keyed) {
      if (open_.front().end == now_ + 1) accumulator(open_.front(), Key{});
    }
    advance_to(now_ + 1, emit);
  }

  // The clock is read once for each batch of items, which takes microseconds.
  Step on_step(Context& context, auto& emit) requires by_clock {
    const std::size_t before = open_.size();
    advance_to(ticks(Clock::now().time_since_epoch()), emit);
    if (!open_.empty())
      context.wake_at(Clock::time_point(std::chrono::nanoseconds(open_.front().end)));
    return open_.size() != before ? Step::progressed : Step::starved;
  }

  void on_end(auto& emit) { advance_to(std::numeric_limits<std::int64_t>::max(), emit); }

 private:
  struct Pane {
    std::int64_t end = 0;
    std::vector<std::pair<Key, typename Recipe::Accumulator>> accumulators{};
    std::unordered_map<Key, std::size_t> index{};
  };

  static std::int64_t ticks(std::int64_t count) { return count; }
  static std::int64_t ticks(std::chrono::nanoseconds time) { return time.count(); }

  typename Recipe::Accumulator& accumulator(Pane& pane, const Key& key) {
    std::size_t at = 0;
    if constexpr (Recipe::is_keyed) {
      at = pane.index.try_emplace(key, pane.accumulators.size()).first->second;
      check_key_count(pane.index.size());
    }
    if (at == pane.accumulators.size()) pane.accumulators.emplace_back(key, recipe_.initial);
    return pane.accumulators[at].second;
  }

  // Opens the windows that contain `now_`.
  void open_windows() {
    if (!open_.empty() && now_ < open_.back().end - size_ + slide_) return;
    if (now_ > std::numeric_limits<std::int64_t>::max() - size_ - slide_ ||
        now_ < std::numeric_limits<std::int64_t>::min() + size_) {
      throw std::runtime_error("the time " + std::to_string(now_) + " is out of a window's range");
    }
    const std::int64_t earliest = now_ - size_ + 1;
    std::int64_t start = earliest + (slide_ - earliest % slide_) % slide_;
    if (by_signal) start = std::max<std::int64_t>(start, 0);
    if (!open_.empty()) start = open_.back().end - size_ + slide_;
    for (; start <= now_; start += slide_) open_.push_back({start + size_});
  }

  void advance_to(std::int64_t time, auto& emit) {
    now_ = std::max(now_, time);
    for (; !open_.empty() && open_.front().end <= now_; open_.pop_front()) {
      for (auto& [key, value] : open_.front().accumulators)
        emit(Recipe::result(key, std::move(value)));
    }
  }

  Recipe recipe_;
  std::int64_t size_;
  std::int64_t slide_;
  std::int64_t now_ = by_signal ? 0 : std::numeric_limits<std::int64_t>::min();
  std::deque<Pane> open_;
};

template <class Window, class... Parts>
auto unbound_aggregate(Window window, Parts... parts) {
  if (window.slide <= decltype(window.slide){} || window.slide > window.size) {
    throw std::invalid_argument("a window needs a size above 0, and a slide from 1 to its size");
  }
  using All = Recipe<Window, Parts...>;
  if constexpr (std::is_same_v<Window, CountWindow>) {
    return Unbound<CountAggregate, All>{{std::move(window), std::move(parts)...}};
  } else {
    return Unbound<AxisAggregate, All>{{std::move(window), std::move(parts)...}};
  }
}

}  // namespace detail
}  // namespace weir
