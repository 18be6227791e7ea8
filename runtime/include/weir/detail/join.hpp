// The windowed join, as an operator for `TimeOrdered`.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <list>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <variant>

#include "weir/detail/fan_in.hpp"
#include "weir/detail/key.hpp"

namespace weir::detail {

/// The recent items of one side of a join, by key, oldest first.
template <class Key, class T>
class RecentItems {
 public:
  void add(const Key& key, std::int64_t time, T item) {
    if (arrivals_.size() == max_waiting_items) {
      throw std::runtime_error("a join's window holds more than " +
                               std::to_string(max_waiting_items) + " items");
    }
    by_key_[key].push_back({time, std::move(item)});
    arrivals_.push_back({time, key});
  }

  /// Forgets the items that lie more than `within` before `now`.
  void expire(std::int64_t now, std::uint64_t within) {
    while (!arrivals_.empty() && distance(arrivals_.front().first, now) > within) {
      const auto found = by_key_.find(arrivals_.front().second);
      found->second.pop_front();
      if (found->second.empty()) by_key_.erase(found);
      arrivals_.pop_front();
    }
  }

  template <class Visit>
  void for_each_near(const Key& key, std::int64_t time, std::uint64_t within, Visit visit) const {
    const auto found = by_key_.find(key);
    if (found == by_key_.end()) return;
    for (const auto& [when, item] : found->second) {
      if (distance(when, time) <= within) visit(item);
    }
  }

 private:
  static std::uint64_t distance(std::int64_t a, std::int64_t b) {
    return static_cast<std::uint64_t>(std::max(a, b)) - static_cast<std::uint64_t>(std::min(a, b));
  }

  std::unordered_map<Key, std::list<std::pair<std::int64_t, T>>> by_key_;
  std::deque<std::pair<std::int64_t, Key>> arrivals_;
};

template <class Left, class Right, class Window, class Combine>
class Join {
  using Key = KeptKey<decltype(Window::key_of), Left>;

 public:
  using Input = std::variant<Left, Right>;
  using Output = std::remove_cvref_t<std::invoke_result_t<Combine&, const Left&, const Right&>>;

  Join(Window window, Combine combine) : window_(std::move(window)), combine_(std::move(combine)) {}

  template <class Visit>
  static bool read(const Ports& ports, std::size_t index, Visit visit) {
    return index == 0 ? visit(ports.input<Left>(0), wrap<0, Left>)
                      : visit(ports.input<Right>(1), wrap<1, Right>);
  }

  std::int64_t time_of(const Input& either) {
    return std::visit(
        [&](const auto& item) {
          const std::integral auto time = std::invoke(window_.time_of, item);
          return static_cast<std::int64_t>(time);
        },
        either);
  }

  void on_item(Input&& either, auto& emit) {
    const std::int64_t time = time_of(either);
    now_ = std::max(now_, time);
    lefts_.expire(now_, window_.within);
    rights_.expire(now_, window_.within);
    if (Left* left = std::get_if<0>(&either)) {
      meet(*left, time, lefts_, rights_, [&](const Right& right) { emit(combine_(*left, right)); });
    } else {
      Right& right = std::get<1>(either);
      meet(right, time, rights_, lefts_, [&](const Left& other) { emit(combine_(other, right)); });
    }
  }

 private:
  template <std::size_t index, class T>
  static Input wrap(T& item) {
    return Input(std::in_place_index<index>, std::move(item));
  }

  template <class T, class Other, class Visit>
  void meet(T& item, std::int64_t time, RecentItems<Key, T>& own,
            const RecentItems<Key, Other>& others, Visit visit) {
    const Key key(std::invoke(window_.key_of, std::as_const(item)));
    if (!std::equal_to<Key>{}(key, key)) return;  // a NaN, which could never be found again
    others.for_each_near(key, time, window_.within, visit);
    own.add(key, time, std::move(item));
  }

  Window window_;
  Combine combine_;
  std::int64_t now_ = std::numeric_limits<std::int64_t>::min();
  RecentItems<Key, Left> lefts_;
  RecentItems<Key, Right> rights_;
};

}  // namespace weir::detail
