// Operators: what a node does to each item. `a | b` fuses two of them into one, which is then
// function calls with no ring between. An operator runs on its node's worker and must not wait.
//
// Any movable class is an operator if it has these members; those marked ? may be left out.
//
//   using Output = T;                                   // void in a sink
//   void on_item(In item, auto& emit);                  // not in a source
//   Step produce(Context&, auto& emit);                 // only in a source: emits a few items
// ? void on_signal(const Signal&, auto& emit);          // the signal is forwarded afterwards
// ? Step on_step(Context&, auto& emit);                 // before each batch, and when woken
// ? void on_end(auto& emit);                            // not called if the run has failed
//
// `emit(item)` and `emit.signal(signal)` always succeed, and `emit.stop()` is `Context::stop`.
// While `on_step` returns `Step::blocked` the node takes no input and does not finish; it returns
// `Step::starved` when it has nothing to do, and `Step::finished` to end early. After `on_end` it
// is called until it returns one of those two. An operator may be moved between two calls.
#pragma once

#include <utility>

#include "weir/channel_types.hpp"
#include "weir/detail/basic_operators.hpp"
#include "weir/step.hpp"

namespace weir {

template <class Op>
concept Operator = detail::AnyOperator<Op> && std::move_constructible<Op>;

/// For two operators of your own: `using weir::operator|;`.
using detail::operator|;

/// A source of the items that `next()` returns, up to the first empty `std::optional`.
template <std::invocable F>
auto source(F next) {
  static_assert(
      requires { next().has_value(); },
      "a source's function must return a std::optional, which is empty at the end");
  return detail::Unbound<detail::Generate, F>{std::move(next)};
}

/// A source that calls `produce(emit)` until it returns false. It can send signals too.
template <Item T, class F>
auto source(F produce) {
  return detail::Produce<T, F>{std::move(produce)};
}

/// Emits `function(item)`.
template <class F>
auto map(F function) {
  return detail::Unbound<detail::Map, F>{std::move(function)};
}

/// Emits the items for which `keeps(item)` holds.
template <class F>
auto filter(F keeps) {
  return detail::Unbound<detail::Filter, F>{std::move(keeps)};
}

/// Calls `function(item, emit)`, which emits any number of `T`.
template <Item T, class F>
auto flat_map(F function) {
  return detail::FlatMap<T, F>{std::move(function)};
}

/// Calls `on_item(item)` and `on_signal(signal)`. If `on_item` returns a bool, false stops the run,
/// and neither is called again.
template <class OnItem, std::invocable<const Signal&> OnSignal = detail::IgnoreSignal>
auto sink(OnItem on_item, OnSignal on_signal = {}) {
  using Handlers = detail::SinkHandlers<OnItem, OnSignal>;
  return detail::Unbound<detail::Sink, Handlers>{{std::move(on_item), std::move(on_signal)}};
}

}  // namespace weir
