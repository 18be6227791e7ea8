// Three ways to hold an aggregate's open windows. Each has these members:
//
//   add(recipe, key, position, item)  folds an item in
//   next_end()                        of the window that closes next, if any is open
//   close_next(recipe, deliver)       calls deliver(key, accumulator, start, position) for each of
//                                     that window's results, in the order of their positions
//
// Before `add`, the windows that have ended by its time must be closed, except in `SharedPanes`.
// What one key gets never depends on the other keys, so a region may share them out as it likes.
// A copy is good only while no window is open, which is when a region makes its replicas.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <list>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "weir/detail/key.hpp"
#include "weir/detail/pane_queue.hpp"
#include "weir/detail/platform.hpp"
#include "weir/detail/timeline.hpp"

namespace weir::detail {

/// How many keys an aggregate may have open.
inline constexpr std::size_t max_keys = std::size_t{1} << 24;

inline void check_key_count(std::size_t keys) {
  if (keys <= max_keys) return;
  throw std::runtime_error("an aggregate has more than " + std::to_string(max_keys) + " keys open");
}

/// Each window has accumulators of its own, so an item is folded `size / slide` times.
template <class Key, class Accumulator>
class SeparateWindows {
 public:
  explicit SeparateWindows(const WindowGrid& grid) : grid_(grid) {}

  void add(auto& recipe, const Key& key, StreamPosition position, const auto& item) {
    if (rarely(next_start_ <= position.time)) open_until(position.time);
    for (Window& window : windows_) {
      Result* result = window.find(key);
      if (result == nullptr) result = window.add(key, recipe.initial, position.index);
      recipe.add(result->accumulator, item);
    }
  }

  std::optional<std::int64_t> next_end() const {
    return windows_.empty() ? std::nullopt : std::optional(windows_.front().start + grid_.size);
  }

  void close_next(auto& /*recipe*/, auto deliver) {
    const std::int64_t start = windows_.front().start;
    for (auto& [key, accumulator, first_item] : windows_.front().results) {
      deliver(key, std::move(accumulator), start, StreamPosition{start + grid_.size, first_item});
    }
    last_keys_ = windows_.front().results.size();
    windows_.pop_front();
  }

 private:
  struct Result {
    Key key;
    Accumulator accumulator;
    std::uint64_t first_item;
  };

  static constexpr bool is_keyed = !std::is_same_v<Key, std::monostate>;

  struct Window {
    Result* find(const Key& key) {
      if constexpr (!is_keyed) return results.empty() ? nullptr : results.data();
      const auto found = by_key.find(key);
      return found == by_key.end() ? nullptr : &results[found->second];
    }

    [[gnu::noinline]] Result* add(const Key& key, const Accumulator& initial, std::uint64_t item) {
      check_key_count(results.size() + 1);
      if constexpr (is_keyed) by_key.emplace(key, results.size());
      return &results.emplace_back(Result{key, initial, item});
    }

    std::int64_t start = 0;
    std::vector<Result> results{};
    KeyMap<Key, std::size_t> by_key{};
  };

  [[gnu::noinline]] void open_until(std::int64_t time) {
    if (windows_.empty()) next_start_ = grid_.oldest_start(time);
    for (; next_start_ <= time; next_start_ += grid_.slide) windows_.push_back({next_start_});
    if constexpr (is_keyed) windows_.back().by_key.reserve(last_keys_);
  }

  WindowGrid grid_;
  std::deque<Window> windows_;
  std::int64_t next_start_ = start_of_time;
  std::size_t last_keys_ = 0;  // of the last window to close: the next will have about as many
};

/// A list of states, each with a member `key` by which it can be found.
template <class Key, class State>
class KeyedList {
 public:
  using Iterator = typename std::list<State>::iterator;

  /// If the key is new, its state is `make()`, at the end of the list.
  Iterator find_or_add(const Key& key, auto make) {
    if (const auto found = by_key_.find(key); found != by_key_.end()) return found->second;
    check_key_count(states.size() + 1);
    const auto added = states.insert(states.end(), make());
    if (equals_itself(key)) by_key_.emplace(key, added);
    return added;
  }

  void erase(Iterator state) {
    by_key_.erase(state->key);
    states.erase(state);
  }

  std::list<State> states;

 private:
  KeyMap<Key, Iterator> by_key_;
};

/// Overlapping windows share their panes, so an item is folded once. A pane has a part in many
/// results, which may therefore be made little by little while the panes of later windows arrive.
template <class Key, class Accumulator>
class SharedPanes {
 public:
  explicit SharedPanes(const WindowGrid& grid) : grid_(grid) {}

  void add(auto& recipe, const Key& key, StreamPosition position, const auto& item) {
    const auto owner = keys_.find_or_add(key, [&] { return OfKey{key}; });
    if (owner->newest_time != position.time) add_pane(owner, position, recipe.initial);
    recipe.add(owner->accumulators.newest(), item);
  }

  std::optional<std::int64_t> next_end() const {
    return panes_.empty() ? std::nullopt : std::optional(start_ + grid_.size);
  }

  void close_next(auto& recipe, auto deliver) {
    const std::int64_t end = start_ + grid_.size;
    for (auto pane = panes_.begin() + static_cast<std::ptrdiff_t>(panes_inside_);
         pane != panes_.end() && pane->first_item.time < end; ++pane, ++panes_inside_) {
      if (pane->owner->panes_inside++ == 0) ++keys_inside_;
    }
    for_each_key([&](OfKey& owner) {
      deliver(owner.key, owner.accumulators.total(recipe.combine, owner.panes_inside), start_,
              StreamPosition{end, owner.oldest->first_item.index});
    });
    start_ += grid_.slide;
    for (; !panes_.empty() && panes_.front().first_item.time < start_; panes_.pop_front()) {
      const Pane& pane = panes_.front();
      pane.owner->accumulators.pop();
      pane.owner->oldest = pane.next;
      --panes_inside_;
      if (--pane.owner->panes_inside == 0) --keys_inside_;
      if (pane.next == nullptr) keys_.erase(pane.owner);
    }
    if (panes_inside_ == 0 && !panes_.empty()) {
      start_ = grid_.oldest_start(panes_.front().first_item.time);  // past the empty windows
    }
  }

 private:
  struct Pane;

  struct OfKey {
    Key key;
    std::int64_t newest_time = start_of_time;
    PaneQueue<Accumulator> accumulators{};
    Pane* oldest = nullptr;
    Pane* newest = nullptr;
    std::size_t panes_inside = 0;
  };
  using Owner = typename KeyedList<Key, OfKey>::Iterator;

  /// One key's part of a pane.
  struct Pane {
    Owner owner;
    StreamPosition first_item;
    Pane* next = nullptr;  // of the same key
  };

  void add_pane(Owner owner, StreamPosition position, const Accumulator& initial) {
    if (panes_.empty()) start_ = grid_.oldest_start(position.time);
    Pane* const pane = &panes_.emplace_back(Pane{owner, position});
    (owner->newest != nullptr ? owner->newest->next : owner->oldest) = pane;
    owner->newest = pane;
    owner->newest_time = position.time;
    owner->accumulators.push(initial);
  }

  // In the order of the keys' first items. Most keys turn up among the first few panes, which are
  // in that order already. To read on for the rest would cost more than to sort them.
  void for_each_key(auto visit) {
    std::size_t missing = keys_inside_;
    auto pane = panes_.begin();
    for (std::size_t budget = 4 * missing; missing != 0 && budget != 0; --budget, ++pane) {
      if (pane->owner->oldest != &*pane) continue;
      visit(*pane->owner);
      --missing;
    }
    if (missing == 0) return;

    std::vector<std::pair<std::uint64_t, OfKey*>> rest;
    for (auto owner = keys_.states.begin(); rest.size() < missing; ++owner) {
      const std::uint64_t first = owner->oldest->first_item.index;
      if (owner->panes_inside != 0 && first >= pane->first_item.index) {
        rest.emplace_back(first, &*owner);
      }
    }
    std::sort(rest.begin(), rest.end());
    for (const auto& [first, owner] : rest) visit(*owner);
  }

  WindowGrid grid_;
  std::int64_t start_ = 0;  // of the window that closes next
  KeyedList<Key, OfKey> keys_;
  std::deque<Pane> panes_;  // in the order of their first items
  // How many of those, and of the keys, are known to be in the window that closes next.
  std::size_t panes_inside_ = 0;
  std::size_t keys_inside_ = 0;
};

/// Each key has one session at most, which ends `WindowGrid::size` after its last item.
template <class Key, class Accumulator>
class Sessions {
 public:
  explicit Sessions(const WindowGrid& grid) : gap_(grid.size) {}

  void add(auto& recipe, const Key& key, StreamPosition position, const auto& item) {
    const auto session = open_.find_or_add(key, [&] {
      return Session{key, recipe.initial, position.time};
    });
    session->end = {position.time + gap_, position.index};
    open_.states.splice(open_.states.end(), open_.states, session);
    recipe.add(session->accumulator, item);
  }

  std::optional<std::int64_t> next_end() const {
    return open_.states.empty() ? std::nullopt : std::optional(open_.states.front().end.time);
  }

  void close_next(auto& /*recipe*/, auto deliver) {
    const auto session = open_.states.begin();
    deliver(session->key, std::move(session->accumulator), session->start, session->end);
    open_.erase(session);
  }

 private:
  struct Session {
    Key key;
    Accumulator accumulator;
    std::int64_t start;
    StreamPosition end{};
  };

  std::int64_t gap_;
  KeyedList<Key, Session> open_;  // in the order of their last items, and so of their ends
};

}  // namespace weir::detail
