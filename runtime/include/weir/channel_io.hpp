// A graph's source and sink on a channel, whose other end belongs to any thread or process. A graph
// that waits for that end sleeps, and is no deadlock. Both nodes run in the process that calls
// `Graph::run`, or in rank 0.
#pragma once

#include <concepts>
#include <utility>

#include "weir/broadcast.hpp"
#include "weir/detail/channel_operators.hpp"
#include "weir/operators.hpp"

namespace weir {

/// A source of the channel's items, and of `to_graph(signal)` for each of its signals. It ends with
/// the channel's stream, and fails the run if the sender has died. Without `to_graph`, a signal
/// must be a `Signal`, an integer for its `id`, or a floating-point number for its `value`.
/// After a stop from outside it emits what the channel held then, and what follows stays under the
/// name for the next receiver. Without a name, the sender's calls fail from then on.
template <Item T, Item S, class ToGraph = detail::ToGraphSignal>
auto from_channel(Receiver<T, S> receiver, ToGraph to_graph = {}) {
  return detail::ChannelSource<T, Receiver<T, S>, ToGraph>(std::move(receiver),
                                                           std::move(to_graph));
}

/// The same for a subscriber. What follows a stop stays only for one with an `id`.
template <Item T, Item S, class ToGraph = detail::ToGraphSignal>
auto from_channel(Subscriber<T, S> subscriber, ToGraph to_graph = {}) {
  return detail::ChannelSource<T, Subscriber<T, S>, ToGraph>(std::move(subscriber),
                                                             std::move(to_graph));
}

/// The same for a tap. If `on_gap` returns a `Signal`, that is emitted in the gap's place.
template <Item T, Item S, std::invocable<Gap> OnGap, class ToGraph = detail::ToGraphSignal>
auto from_channel(Tap<T, S> tap, OnGap on_gap, ToGraph to_graph = {}) {
  return detail::ChannelSource<T, Tap<T, S>, ToGraph, OnGap>(std::move(tap), std::move(to_graph),
                                                             std::move(on_gap));
}

/// A sink on a sender or a publisher. It sends each item, and `to_channel(signal)` for each signal
/// if the channel has them. The run stops quietly if the receiver closes, and fails if it dies.
/// When the run fails, the receiver gets what came before, and then `Status::peer_died`.
template <Item T, Item S, class ToChannel = detail::ToChannelSignal<S>>
auto to_channel(Sender<T, S> sender, ToChannel to_channel = {}) {
  return detail::ChannelSink<T, S, ToChannel>(std::move(sender), std::move(to_channel));
}

}  // namespace weir
