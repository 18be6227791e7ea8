// A graph as the builder records it: typed only behind function pointers, and not yet placed.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "weir/detail/item_type.hpp"

namespace weir::detail {

/// Makes a node on the thread that will step it.
using NodeFactory = std::function<std::unique_ptr<Node>()>;

struct NodeSpec {
  std::string name;
  std::string place{};  ///< the file and line that added it
  NodeFactory make{};
  std::vector<std::size_t> inputs{};  ///< indices into `Blueprint::edges`
  std::vector<std::size_t> outputs{};
  std::string region{};  ///< not empty for a replica; before expansion, one stands for all
  double load = 1;
  std::string file{};
  std::uint32_t origin = 0;        ///< for its signals; the replicas of a region share one
  bool by_key = false;             ///< whether it is a replica whose items are dealt by key
  bool stays_with_caller = false;  ///< it must run in process 0
  bool is_bridge = false;
  bool holds_back_end = false;  ///< until the supervisor releases it
};

struct EdgeSpec {
  const ItemType* type = nullptr;
  std::size_t from = 0;  ///< indices into `Blueprint::nodes`
  std::optional<std::size_t> to{};
  std::optional<std::size_t> capacity{};
  std::optional<std::size_t> threshold{};
  double traffic = 1;
  std::size_t most_signals = 1024;  ///< a longer control ring would only push data out of the cache
};

/// For each input of a node, and each origin, whether that origin's signals come through it.
using Ancestry = std::vector<std::vector<bool>>;

/// A node is added after the nodes that feed it, so there can be no cycle.
struct Blueprint {
  /// Connects the node's inputs and gives it a new edge for each output. Throws
  /// std::invalid_argument if the name is bad or taken, or an input already feeds another node.
  const NodeSpec& add(NodeSpec node, std::span<const ItemType* const> outputs);

  /// Adds the three nodes of a region after `input`, and returns the edge that leaves it.
  /// `outputs` are what the dealer, a replica and the merger send.
  std::size_t add_region(const NodeSpec& region, NodeFactory dealer, NodeFactory merger,
                         const std::array<const ItemType*, 3>& outputs);

  Ancestry ancestry(std::span<const std::size_t> inputs) const;

  /// Throws std::invalid_argument if a run has taken the nodes and edges.
  void check_open() const;

  std::vector<NodeSpec> nodes{};
  std::vector<EdgeSpec> edges{};
  bool has_run = false;
  bool has_fan_in = false;         ///< a merge or a join, which may have to be given more room
  bool has_several_sinks = false;  ///< on all ranks together; known once the graph is laid out
};

/// A factory for a single node, which moves the arguments into it. They need not be copyable.
template <class NodeType, class... Args>
NodeFactory make_once(Args... args) {
  return [held = std::make_shared<std::tuple<Args...>>(std::move(args)...)] {
    return std::apply([](Args&... each) { return std::make_unique<NodeType>(std::move(each)...); },
                      *held);
  };
}

}  // namespace weir::detail
