// The aggregate over a `CountWindow`, and two ways to hold the open windows of one key.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

#include "weir/detail/chain.hpp"
#include "weir/detail/open_windows.hpp"
#include "weir/detail/pane_queue.hpp"

namespace weir::detail {

/// Each window has an accumulator of its own.
template <class Accumulator>
class SeparateCounts {
 public:
  /// The item has `before` items before it in the oldest window.
  void add(auto& recipe, std::int64_t before, const auto& item) {
    if (before % recipe.window.slide == 0) windows_.push_back(recipe.initial);
    for (auto& accumulator : windows_) recipe.add(accumulator, item);
  }

  Accumulator take_oldest(auto& /*recipe*/) {
    Accumulator oldest = std::move(windows_.front());
    windows_.erase(windows_.begin());
    return oldest;
  }

 private:
  std::vector<Accumulator> windows_;  // oldest first
};

/// The windows share panes: one for each slide, or two if the windows end inside the slides.
template <class Accumulator>
class SharedCounts {
 public:
  void add(auto& recipe, std::int64_t before, const auto& item) {
    const std::int64_t offset = before % recipe.window.slide;
    if (offset == 0 || offset == recipe.window.size % recipe.window.slide) {
      panes_.push(recipe.initial);
    }
    recipe.add(panes_.newest(), item);
  }

  Accumulator take_oldest(auto& recipe) {
    Accumulator oldest = panes_.total(recipe.combine, panes_.size());
    panes_.pop();
    if (recipe.window.size % recipe.window.slide != 0) panes_.pop();
    return oldest;
  }

 private:
  PaneQueue<Accumulator> panes_;
};

template <class In, class Recipe>
struct CountAggregate {
  using Key = typename Recipe::template Key<In>;
  using Output = typename Recipe::template Output<In>;
  using Accumulator = typename Recipe::Accumulator;

  struct Open {
    std::conditional_t<Recipe::can_combine, SharedCounts<Accumulator>, SeparateCounts<Accumulator>>
        windows;
    std::int64_t items = 0;    // in the oldest
    std::uint64_t number = 0;  // counts the keys in the order in which they were opened
    StreamPosition cause{};
  };

  void on_item(const In& item, auto& emit) {
    const auto [found, is_new] = open.try_emplace(as_kept<Key>(std::invoke(recipe.key_of, item)));
    Open& of_key = found->second;
    if (is_new) {
      check_key_count(open.size());
      of_key.number = opened++;
      of_key.cause = cause;
    }
    of_key.windows.add(recipe, of_key.items, item);
    if (++of_key.items < recipe.window.size) return;

    emit(Recipe::result(found->first, of_key.windows.take_oldest(recipe)));
    of_key.items -= recipe.window.slide;
    if (of_key.items == 0 && Recipe::is_keyed) open.erase(found);
  }

  void on_end(auto& emit) {
    close_remainders([&](StreamPosition /*cause*/, Output&& result) { emit(std::move(result)); });
  }

  /// Calls `deliver(cause of its first item, result)` for each tumbling window that is not full, in
  /// the order of those items.
  void close_remainders(auto deliver) {
    if (recipe.window.slide != recipe.window.size) return;
    std::vector<std::pair<std::uint64_t, std::pair<const Key, Open>*>> remainders;
    for (auto& entry : open) {
      if (entry.second.items != 0) remainders.emplace_back(entry.second.number, &entry);
    }
    std::sort(remainders.begin(), remainders.end());
    for (const auto& [number, entry] : remainders) {
      auto& [key, of_key] = *entry;
      deliver(of_key.cause, Recipe::result(key, of_key.windows.take_oldest(recipe)));
    }
  }

  Recipe recipe;
  KeyMap<Key, Open> open{};
  std::uint64_t opened = 0;
  StreamPosition cause{};  ///< in a region: the position of what the next item comes of
};

template <class In, class Recipe>
inline constexpr State state_of<CountAggregate<In, Recipe>> = Recipe::state;
template <class In, class Recipe>
inline constexpr bool is_count_aggregate<CountAggregate<In, Recipe>> = true;
template <class In, class Recipe>
inline constexpr bool is_keyed_aggregate<CountAggregate<In, Recipe>> = Recipe::is_keyed;

}  // namespace weir::detail
