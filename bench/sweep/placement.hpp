// Where the nodes of a sweep run. Each placement is settled once, so that all points share it.
#pragma once

#include <vector>

#include "bench/sweep/grid.hpp"
#include "bench/sweep/results.hpp"
#include "runtime/plan/plan.hpp"

namespace weir::bench {

/// The CPU of each node.
std::vector<unsigned> cpus_of_nodes(const detail::Plan& plan);

/// One for each `--pin`, or else the default. A word such as "nearest" keeps the CPUs that it had
/// in `saved`. Throws std::invalid_argument for a bad placement.
std::vector<Placement> placements_of(const Method& method, const Results* saved = nullptr);

/// The plan of a point, at its placement.
detail::Plan plan_of(const Point& point, const Method& method);

}  // namespace weir::bench
