#include "workloads/variance/graph.hpp"

#include <tuple>
#include <utility>

#include "weir/graph.hpp"
#include "workloads/variance/nodes.hpp"
#include "workloads/variance/paper.hpp"
#include "workloads/variance/tuned.hpp"

namespace weir::variance {
namespace {

struct Parts {
  const GraphOptions& options;
  std::function<std::unique_ptr<Datasets>()> source;
  std::function<std::unique_ptr<Variances>()> results;
};

// A node's body, with the calls of `GraphOptions::watch`.
template <class Body>
class Watched {
 public:
  Watched(Body body, const GraphOptions& options, std::size_t node)
      : body_(std::move(body)), watch_(options.watch), node_(node) {}

  template <class... Ports>
  Step operator()(Context& context, Ports&... ports) {
    const Step step = body_(context, ports...);
    if ((++steps_ % steps_between_calls == 0 || step == Step::finished) && watch_) watch_(node_);
    return step;
  }

 private:
  static constexpr unsigned steps_between_calls = 4096;  // so that a system call does not show

  Body body_;
  unsigned steps_ = 0;
  std::function<void(std::size_t)> watch_;
  std::size_t node_;
};

// Figure 1. u reaches each receiver by one edge, or by the paper's pair of q and q'.
template <class Link, class... Slots, std::size_t... i>
void add_figure1(Graph& graph, Parts parts, std::tuple<Slots...> /*edges*/,
                 std::index_sequence<i...> /*their indices*/) {
  const GraphOptions& options = parts.options;
  using Sum = Summer<Link, Slots...>;
  constexpr std::size_t w = sizeof...(Slots);

  Watched splitter(Splitter<Link>(std::move(parts.source), options), options, 0);
  Watched summer(Sum(shifted_sum, options, &Traffic::v), options, 1);
  Watched squarer(Sum(shifted_squares, options, &Traffic::w), options, 2);
  Watched joiner(Joiner(std::move(parts.results), options.ddof), options, 3);

  auto u = graph.node<Slots..., Slots...>("u", std::move(splitter));
  auto sums = graph.node<Partial>("v", std::move(summer), std::get<i>(u)...);
  auto squares = graph.node<Partial>("w", std::move(squarer), std::get<w + i>(u)...);
  graph.node<>("x", std::move(joiner), sums, squares);

  if (options.threshold) {
    std::get<0>(u).threshold(*options.threshold);
    std::get<w>(u).threshold(*options.threshold);
  }
}

template <class Link>
void add_over(Graph& graph, Parts parts) {
  using Edges = typename Link::Edges;
  add_figure1<Link>(graph, std::move(parts), Edges(),
                    std::make_index_sequence<std::tuple_size_v<Edges>>());
}

template <template <Mode> class Link>
void add_in_mode(Graph& graph, Parts parts) {
  switch (parts.options.mode) {
    case Mode::nofilter:
      return add_over<Link<Mode::nofilter>>(graph, std::move(parts));
    case Mode::tagging:
      return add_over<Link<Mode::tagging>>(graph, std::move(parts));
    case Mode::credit:
      return add_over<Link<Mode::credit>>(graph, std::move(parts));
    case Mode::inband:
      return add_over<Link<Mode::inband>>(graph, std::move(parts));
  }
}

}  // namespace

void add_variance_graph(Graph& graph, const GraphOptions& options,
                        std::function<std::unique_ptr<Datasets>()> source,
                        std::function<std::unique_ptr<Variances>()> results) {
  const auto add = options.engine == Engine::paper ? add_in_mode<Paper> : add_in_mode<Tuned>;
  add(graph, {options, std::move(source), std::move(results)});
  // u outweighs the others together, so on two or three CPUs it gets one to itself and both of its
  // edges cross cores, as they do in the paper.
  graph.hint("u", {.load = 3, .file = options.file});
}

}  // namespace weir::variance
