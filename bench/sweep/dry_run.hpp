// What a sweep would do, without measuring.
#pragma once

#include <vector>

#include "bench/sweep/grid.hpp"

namespace weir::bench {

/// Prints the plan of each placement, under a comment with the count of points and their time.
void print_dry_run(const std::vector<Point>& points, const Method& method);

}  // namespace weir::bench
