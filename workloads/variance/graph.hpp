// The paper's Figure 1: u sends each dataset to v (sum) and w (sum of squares), and x combines.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "workloads/variance/datasets.hpp"
#include "workloads/variance/variant.hpp"

namespace weir {
class Context;
class Graph;
}  // namespace weir

namespace weir::variance {

/// Where x puts its results. Lives on x's worker.
class Variances {
 public:
  virtual ~Variances() = default;

  /// The next dataset's variance. Never blocks. A step puts a bounded number.
  virtual void put(double variance) = 0;

  /// Is called at the end of each of x's steps, idle ones too; `ending` once no `put` will follow.
  /// False holds x back, and it then only calls this again: first name to the context what to wait
  /// for. `context.stop()` ends the run early.
  virtual bool settle(Context& context, bool ending) = 0;
};

/// What the nodes did on the edges from u to v and to w.
struct Traffic {
  struct Node {
    std::uint64_t stalls = 0;  ///< waits for room or for items, however many steps each lasted
    std::uint64_t credit_messages = 0;
    std::uint64_t position_reads = 0;  ///< of the other end's position
    std::uint64_t bytes_sent = 0;      ///< into data and control rings
  };

  Node u;
  Node v;
  Node w;
};

struct GraphOptions {
  Mode mode = Mode::credit;
  Engine engine = Engine::tuned;
  std::uint64_t ddof = 0;
  /// The credit threshold of u's two edges, below their capacity. By default a quarter of it.
  std::optional<std::size_t> threshold{};
  /// The file that the source reads, so that a plan can put u where it is.
  std::string file{};
  /// If set, the nodes count, and each stores its part here as it finishes.
  Traffic* traffic = nullptr;
  /// The multiplications of `Work` that v and w each do for every value that reaches them.
  double work = 0;
  /// If set, is called on each node's thread every few thousand steps, and as the node finishes.
  /// It gets 0 for u, 1 for v, 2 for w and 3 for x.
  std::function<void(std::size_t node)> watch{};
};

/// Adds the nodes u, v, w and x. Each factory is called once, at its node's first step, so only in
/// the process that runs that node. A dataset that a stop cuts short gives no variance.
void add_variance_graph(Graph& graph, const GraphOptions& options,
                        std::function<std::unique_ptr<Datasets>()> source,
                        std::function<std::unique_ptr<Variances>()> results);

}  // namespace weir::variance
