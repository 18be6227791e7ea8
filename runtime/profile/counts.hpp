// What a profiled run counted. Trivially copyable, so that processes and ranks can pool them.
#pragma once

#include <cstdint>
#include <vector>

namespace weir::detail {

struct NodeCounts {
  double busy_seconds = 0;  ///< in steps that progressed
};

struct EdgeCounts {
  std::uint64_t items = 0;
  std::uint64_t signals = 0;
  double full_seconds = 0;  ///< for which the sender had something to send and no room
};

/// Indexed as the nodes and edges of the plan's shape. A process leaves the others' entries zero.
struct Counts {
  double seconds = 0;  ///< from the first step to the last
  std::vector<NodeCounts> nodes;
  std::vector<EdgeCounts> edges;
};

}  // namespace weir::detail
