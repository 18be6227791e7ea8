// The windowed join, as an operator for `TimeOrdered`.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

#include "weir/detail/fan_in.hpp"
#include "weir/detail/key.hpp"
#include "weir/detail/timeline.hpp"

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
    while (!arrivals_.empty() && is_too_early(arrivals_.front().first, now, within)) {
      const auto found = by_key_.find(arrivals_.front().second);
      found->second.pop_front();
      if (found->second.empty()) by_key_.erase(found);
      arrivals_.pop_front();
    }
  }

  /// Those that lie too far before `time` must have expired.
  template <class Visit>
  void for_each_near(const Key& key, std::int64_t time, std::uint64_t within, Visit visit) const {
    const auto found = by_key_.find(key);
    if (found == by_key_.end()) return;
    for (const auto& [when, item] : found->second) {
      if (is_too_early(time, when, within)) return;
      visit(item);
    }
  }

 private:
  static bool is_too_early(std::int64_t time, std::int64_t other, std::uint64_t within) {
    return time < other && time_between(time, other) > within;
  }

  KeyMap<Key, std::list<std::pair<std::int64_t, T>>> by_key_;
  std::deque<std::pair<std::int64_t, Key>> arrivals_;
};

/// The function for the left side (0) or the right (1), of one for both or a pair.
template <std::size_t side, class Function>
Function& for_side(Function& both) {
  return both;
}

template <std::size_t side, class Left, class Right>
auto& for_side(std::pair<Left, Right>& each) {
  return std::get<side>(each);
}

template <std::size_t side, class Functions>
using ForSide = std::remove_reference_t<decltype(for_side<side>(std::declval<Functions&>()))>;

/// Has as its `type`, if there is one, what the keys of both sides are compared as.
template <class Left, class Right, class KeyOf>
using JoinKey =
    std::common_type<KeptKey<ForSide<0, KeyOf>, Left>, KeptKey<ForSide<1, KeyOf>, Right>>;

/// If not, the compiler has said why.
template <class Left, class Right, class KeyOf, class TimeOf, class Combine>
constexpr bool join_fits() {
  constexpr bool keys = std::invocable<ForSide<0, KeyOf>&, const Left&> &&
                        std::invocable<ForSide<1, KeyOf>&, const Right&>;
  constexpr bool times =
      TimeFunctionOf<ForSide<0, TimeOf>, Left> && TimeFunctionOf<ForSide<1, TimeOf>, Right>;
  constexpr bool combines = requires(Combine & combine, const Left& left, const Right& right) {
    requires !std::is_void_v<decltype(std::invoke(combine, left, right))>;
  };
  static_assert(keys,
                "a join's key function must take the items of both streams: for two types, write "
                "std::pair{left_key, right_key}");
  static_assert(times || !keys,
                "a join's time function must take the items of both streams and return an "
                "integer: for two types, write std::pair{left_time, right_time}");
  static_assert(combines || !keys || !times,
                "a join's last function must take (const Left&, const Right&), and return the item "
                "to emit");
  if constexpr (keys) {
    constexpr bool comparable = requires { typename JoinKey<Left, Right, KeyOf>::type; };
    static_assert(comparable, "a join's two key functions must return the same type");
    return comparable && times && combines;
  }
  return false;
}

template <class Left, class Right, class Window, class Combine>
class Join {
  using Key = typename JoinKey<Left, Right, decltype(Window::key_of)>::type;

 public:
  static constexpr bool needs_order = true;
  using Input = std::variant<Left, Right>;
  using Output = std::remove_cvref_t<std::invoke_result_t<Combine&, const Left&, const Right&>>;

  Join(Window window, Combine combine) : window_(std::move(window)), combine_(std::move(combine)) {}

  template <class Visit>
  static bool read(const Ports& ports, std::size_t index, Visit visit) {
    return index == 0 ? visit(ports.input<Left>(0), wrap<0, Left>)
                      : visit(ports.input<Right>(1), wrap<1, Right>);
  }

  std::int64_t time_of(const Input& either) {
    return either.index() == 0
               ? detail::event_time(for_side<0>(window_.time_of), std::get<0>(either))
               : detail::event_time(for_side<1>(window_.time_of), std::get<1>(either));
  }

  /// While one input waits at a signal, the other may run ahead of it. So each has its own time,
  /// and `is_earliest` says whether the other input is known to have come this far too.
  void on_item(Input&& either, bool is_earliest, auto& emit) {
    const std::int64_t time = time_of(either);
    std::int64_t& own = reached_[either.index()];
    if (time < own) throw_late_item(time, own);
    own = time;
    if (is_earliest) reached_[1 - either.index()] = std::max(reached_[1 - either.index()], time);
    lefts_.expire(reached_[1], window_.within);
    rights_.expire(reached_[0], window_.within);
    if (Left* left = std::get_if<0>(&either)) {
      meet<0>(*left, time, lefts_, rights_,
              [&](const Right& right) { emit(combine_(*left, right)); });
    } else {
      Right& right = std::get<1>(either);
      meet<1>(right, time, rights_, lefts_,
              [&](const Left& other) { emit(combine_(other, right)); });
    }
  }

 private:
  template <std::size_t index, class T>
  static Input wrap(T& item) {
    return Input(std::in_place_index<index>, std::move(item));
  }

  template <std::size_t side, class T, class Other, class Visit>
  void meet(T& item, std::int64_t time, RecentItems<Key, T>& own,
            const RecentItems<Key, Other>& others, Visit visit) {
    const Key key(std::invoke(for_side<side>(window_.key_of), std::as_const(item)));
    if (!equals_itself(key)) return;
    others.for_each_near(key, time, window_.within, visit);
    own.add(key, time, std::move(item));
  }

  Window window_;
  Combine combine_;
  std::array<std::int64_t, 2> reached_{start_of_time, start_of_time};  // by each input
  RecentItems<Key, Left> lefts_;
  RecentItems<Key, Right> rights_;
};

}  // namespace weir::detail
