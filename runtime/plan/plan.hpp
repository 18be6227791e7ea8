// Placement as data: what the executor needs beside the graph.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "runtime/plan/shape.hpp"

namespace weir::detail {

struct Plan {
  /// One pinned thread.
  struct Worker {
    std::size_t process = 0;         ///< the process, or the rank under MPI
    unsigned cpu = 0;                ///< the OS number on that process's host
    std::vector<std::size_t> nodes;  ///< indices into `shape.nodes`, ascending
  };

  Shape shape;                      ///< expanded to `widths`, with each edge's final capacity
  std::vector<std::size_t> widths;  ///< one for each region of the outline
  std::vector<Worker> workers;
  std::vector<std::string> hosts;  ///< the host of each process
  std::vector<std::string> warnings;
};

}  // namespace weir::detail
