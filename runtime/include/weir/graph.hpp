// Builds a streaming graph, and runs it on pinned workers. What is fused is chosen here, in source;
// where nodes run, ring sizes and region widths are chosen by `RunOptions`.
//
// A graph and its streams belong to one thread. A mistake in building throws std::invalid_argument
// with the node's name and line.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "weir/detail/add_region.hpp"
#include "weir/detail/builder.hpp"
#include "weir/detail/fan_in.hpp"
#include "weir/detail/fan_out.hpp"
#include "weir/detail/join.hpp"
#include "weir/detail/operator_node.hpp"
#include "weir/operators.hpp"
#include "weir/ports.hpp"
#include "weir/run_options.hpp"

namespace weir {

/// Which items of two streams a join pairs. Each function takes the items of either stream, or
/// is a `std::pair` of one for the left stream and one for the right.
template <class KeyOf, class TimeOf>
struct JoinWindow {
  KeyOf key_of;          ///< the keys must be equal
  TimeOf time_of;        ///< an integer; the run fails if it decreases in either stream
  std::uint64_t within;  ///< the times may differ by this much
};
template <class KeyOf, class TimeOf, class Within>
JoinWindow(KeyOf, TimeOf, Within) -> JoinWindow<KeyOf, TimeOf>;

/// One output of a node. It must feed exactly one other node, which each call below adds. A name is
/// a string of letters, digits, `_` and `-` that is unique in the graph.
template <Item T>
class Stream {
 public:
  /// Applies an operator. Returns its stream, or nothing after a sink.
  template <Operator Op>
  auto then(const detail::Name& name, Op op) const {
    using Bound = detail::Bound<T, Op>;
    return builder_.add<typename Bound::Output>(
        name, detail::make_once<detail::OperatorNode<T, Bound>>(detail::bind<T>(std::move(op))),
        {edge_}, {}, detail::stays_with_caller<Bound>);
  }

  /// Applies copies of an operator side by side. The output is in the input's order. The operator
  /// must be stateless, or begin with an `aggregate` that has a key, by which items are then dealt.
  template <Operator Op>
  auto parallel(const detail::Name& name, Op op) const {
    return detail::add_region<T>(builder_, name, edge_, detail::bind<T>(std::move(op)));
  }

  /// The same for any operator that keeps state per key: one copy gets all the items of a key.
  template <std::invocable<const T&> KeyOf, Operator Op>
  auto parallel(const detail::Name& name, KeyOf key_of, Op op) const {
    return detail::add_region<T>(builder_, name, edge_, std::move(key_of),
                                 detail::bind<T>(std::move(op)));
  }

  /// Copies every item and signal to each of `ways` streams.
  std::vector<Stream> broadcast(const detail::Name& name,
                                std::size_t ways) const requires std::copy_constructible<T> {
    return builder_.add_many<T>(name, detail::make_once<detail::Broadcast<T>>(), edge_, ways);
  }

  /// Deals the items out in turn. Every stream gets every signal.
  std::vector<Stream> split(const detail::Name& name, std::size_t ways) const {
    return route(name, ways, detail::InTurn{});
  }

  /// Deals the items out so that those of one key go to one stream.
  template <std::invocable<const T&> KeyOf>
  std::vector<Stream> split(const detail::Name& name, std::size_t ways, KeyOf key_of) const {
    return route(name, ways, detail::ByKey<KeyOf>{std::move(key_of)});
  }

  /// Emits `combine(ours, theirs)` for every pair in the window, in the order of the data's time.
  template <class Right, class KeyOf, class TimeOf, class Combine>
  auto join(const detail::Name& name, const Stream<Right>& right, JoinWindow<KeyOf, TimeOf> window,
            Combine combine) const {
    if constexpr (detail::join_fits<T, Right, KeyOf, TimeOf, Combine>()) {
      using Join = detail::Join<T, Right, JoinWindow<KeyOf, TimeOf>, Combine>;
      return builder_.add_fan_in<typename Join::Output, detail::TimeOrdered<Join>>(
          name, {edge_, builder_.edge_of(right, name)},
          Join(std::move(window), std::move(combine)));
    }
  }

  /// Sets the slots of this edge's ring, and of a region's edges that carry the same items, unless
  /// the plan says otherwise. Give a few to items that own much memory.
  Stream buffer(std::size_t capacity) const {
    builder_.edge(edge_).capacity = capacity;
    return *this;
  }

  /// Sets this edge's threshold, which must be less than its slots (see `ChannelOptions`).
  Stream threshold(std::size_t items) const {
    builder_.edge(edge_).threshold = items;
    return *this;
  }

  /// Tells the default plan how many bytes pass here, against 1 for an ordinary edge.
  Stream traffic(double weight) const {
    builder_.edge(edge_).traffic = weight;
    return *this;
  }

 private:
  friend class detail::Builder;
  Stream(detail::Builder builder, std::size_t edge) : builder_(std::move(builder)), edge_(edge) {}

  template <class Route>
  std::vector<Stream> route(const detail::Name& name, std::size_t ways, Route way_of) const {
    return builder_.add_many<T>(name, detail::make_once<detail::Split<T, Route>>(std::move(way_of)),
                                edge_, ways);
  }

  detail::Builder builder_;
  std::size_t edge_;
};

/// What the default plan should know about a node or a region.
struct NodeHints {
  double load = 1;     ///< its CPU time, against 1 for an ordinary node
  std::string file{};  ///< the file that it reads; "-" is standard input
};

/// How a run ended. One that fails throws.
enum class Outcome {
  finished,     ///< the sources ran out, or a node stopped the run
  interrupted,  ///< from outside, as by Ctrl-C; all that the sources had sent has drained
  planned,      ///< a dry run
};

class Graph {
 public:
  Graph() = default;
  Graph(Graph&&) = default;
  Graph& operator=(Graph&&) = default;
  ~Graph() = default;

  /// Adds a source, with whatever is fused to it. Returns its stream, or nothing after a sink.
  template <Operator Op>
  auto from(const detail::Name& name, Op op) {
    auto bound = detail::bind<detail::Nothing>(std::move(op));
    using Node = detail::OperatorNode<detail::Nothing, decltype(bound)>;
    std::string file = detail::file_read_by(bound);
    return builder_.add<typename decltype(bound)::Output>(
        name, detail::make_once<Node>(std::move(bound)), {}, std::move(file),
        detail::stays_with_caller<decltype(bound)>);
  }

  /// Passes on the items of all the streams. Between two signals, they come in the order in which
  /// they arrive. A signal that came by several branches is forwarded once.
  template <class T>
  Stream<T> merge(const detail::Name& name, const std::vector<Stream<T>>& streams) {
    return builder_.add_fan_in<T, detail::Merge<T>>(name, builder_.edges_of(streams, name));
  }

  /// The same in the order of `time_of(item)`, which owes nothing to timing or placement.
  template <class T, std::invocable<const T&> TimeOf>
  Stream<T> merge(const detail::Name& name, const std::vector<Stream<T>>& streams, TimeOf time_of) {
    using Op = detail::Interleave<T, TimeOf>;
    return builder_.add_fan_in<T, detail::TimeOrdered<Op>>(name, builder_.edges_of(streams, name),
                                                           Op{std::move(time_of)});
  }

  /// Adds a node that works on whole runs: each step calls `body(context, inputs..., outputs...)`.
  /// It must forward signals itself. Returns nothing, a stream, or a tuple of streams.
  template <Item... Outs, class Body, class... Ins>
  requires std::is_invocable_r_v < Step, Body&, Context&, Input<Ins>
  &..., Output<Outs>&... >
            auto node(const detail::Name& name, Body body, const Stream<Ins>&... inputs) {
    using Node = detail::BodyNode<Body, std::tuple<Ins...>, std::tuple<Outs...>>;
    return builder_.add<Outs...>(name, detail::make_once<Node>(std::move(body)),
                                 {builder_.edge_of(inputs, name)...});
  }

  /// Describes the node or region of that name to the default plan.
  void hint(const std::string& name, const NodeHints& hints);

  /// Runs the graph to its end, once. Ctrl-C, SIGTERM and SIGHUP stop the run in order, unless the
  /// program handles that signal itself, and a second one ends the program. Throws
  /// std::invalid_argument for a bad graph or option before anything runs, and std::runtime_error
  /// with the name of a node that throws.
  Outcome run(const RunOptions& options = {});

 private:
  friend detail::Blueprint& detail::blueprint_of(Graph& graph);

  detail::Builder builder_;
};

}  // namespace weir
