// Measures points in interleaved rounds.
#pragma once

#include <vector>

#include "bench/sweep/grid.hpp"
#include "bench/sweep/results.hpp"

namespace weir::bench {

struct Sweep {
  Results results;
  /// Ctrl-C came. The results then have the points that finished a repeat, which may be none.
  bool interrupted = false;
};

/// Checks every placement, then measures, with progress on standard error. For the main thread.
Sweep sweep(const std::vector<Point>& points, const Method& method);

}  // namespace weir::bench
