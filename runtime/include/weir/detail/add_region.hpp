// Chooses the dealer, replica and merger for a region's operator, and refuses at compile time an
// operator whose output would depend on the width.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include "weir/detail/builder.hpp"
#include "weir/detail/operator_node.hpp"
#include "weir/detail/region.hpp"
#include "weir/detail/window_region.hpp"

namespace weir::detail {

template <class Op>
using FirstOf = std::remove_reference_t<decltype(detail::first_of(std::declval<Op&>()))>;

/// What the operators of a chain do, but for the first.
template <class Op>
struct AfterFirst {
  static constexpr bool is_item_driven = true;
  static constexpr State state = State::none;
};

template <class First, class Second>
struct AfterFirst<Chain<First, Second>> {
  static constexpr bool is_item_driven = AfterFirst<First>::is_item_driven && item_driven<Second>;
  static constexpr State state = std::max(AfterFirst<First>::state, state_of<Second>);
};

/// Each operator acts on items alone, or is an aggregate over count windows.
template <class Op>
inline constexpr bool count_driven = item_driven<Op> || is_count_aggregate<Op>;

template <class First, class Second>
inline constexpr bool count_driven<Chain<First, Second>> =
    std::conjunction_v<std::bool_constant<count_driven<First>>,
                       std::bool_constant<count_driven<Second>>>;

template <class In, class Op>
NodeFactory replicas_of(Op op) {
  return [op = std::move(op)] { return std::make_unique<OperatorNode<In, Op>>(op); };
}

/// Stands for the key of a region that has none.
struct InBatches {};

template <class T, class KeyOf, class Op>
auto add_region(const Builder& builder, const Name& name, std::size_t input,
                [[maybe_unused]] KeyOf key_of, Op op) {
  using Out = typename Op::Output;
  constexpr bool keyed = !std::is_same_v<KeyOf, InBatches>;
  constexpr bool by_time = is_event_time_aggregate<FirstOf<Op>>;
  static_assert(std::copy_constructible<Op>, "a region's operator must be copyable");
  constexpr State most_state = keyed ? State::per_key : State::none;
  constexpr bool splits_state = most_state < state_of<Op> && (by_time || count_driven<Op>);
  constexpr bool fits = by_time ? AfterFirst<Op>::is_item_driven : count_driven<Op>;
  static_assert((fits && !std::is_void_v<Out>) || splits_state,  // one error is enough
                "a region's output would depend on its width if it had a sink, or an operator that "
                "acts on signals, time or the end: give that a node of its own. A keyed TimeWindow "
                "or SessionWindow may be in a region if it comes first there");
  static_assert(!splits_state,
                "a region would split this window's state among its replicas: put an aggregate "
                "with a key first in the region, or put the window after the region");

  if constexpr (!keyed) {
    return builder.add_region<T, Out, Out>(name, input, keyed, make_once<BatchDealer<T>>(),
                                           replicas_of<T>(std::move(op)), make_once<Merger<Out>>());
  } else if constexpr (count_driven<Op> && !item_driven<Op>) {
    return builder.add_region<Positioned<T>, Positioned<Out>, Out>(
        name, input, keyed,
        make_once<WindowDealer<T, KeyOf, Timeless>>(std::move(key_of), Timeless{}, WindowGrid{}),
        replicas_of<Positioned<T>>(CountReplica<T, Op>{std::move(op)}),
        make_once<WindowMerger<Out>>());
  } else if constexpr (!by_time) {
    return builder.add_region<T, Out, Out>(name, input, keyed,
                                           make_once<KeyDealer<T, KeyOf>>(std::move(key_of)),
                                           replicas_of<T>(std::move(op)), make_once<Merger<Out>>());
  } else {
    auto time_of = detail::first_of(op).recipe.window.time_of;
    NodeFactory dealer = make_once<WindowDealer<T, KeyOf, decltype(time_of)>>(
        std::move(key_of), std::move(time_of), detail::first_of(op).grid());
    return builder.add_region<Positioned<T>, Positioned<Out>, Out>(
        name, input, keyed, std::move(dealer),
        replicas_of<Positioned<T>>(WindowReplica<T, Op>{std::move(op)}),
        make_once<WindowMerger<Out>>());
  }
}

/// A region that was given no key takes that of the aggregate which comes first in it, if any.
template <class T, class Op>
auto add_region(const Builder& builder, const Name& name, std::size_t input, Op op) {
  if constexpr (is_keyed_aggregate<FirstOf<Op>> && AfterFirst<Op>::state == State::none) {
    auto key_of = detail::first_of(op).recipe.key_of;
    return add_region<T>(builder, name, input, std::move(key_of), std::move(op));
  } else {
    return add_region<T>(builder, name, input, InBatches{}, std::move(op));
  }
}

}  // namespace weir::detail
