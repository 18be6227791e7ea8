// The same pipelines on oneTBB, on the same two CPUs.
#pragma once

#include <memory>
#include <vector>

#include "bench/graph/jobs.hpp"
#include "bench/harness/contest.hpp"

namespace weir::bench {

/// The flow graph and parallel_pipeline, item by item and with batches made by hand.
std::vector<Contender> tbb_three_adds();

/// The flow graph and parallel_pipeline, parsing in parallel and applying the rule in order.
std::vector<Contender> tbb_logwatch(const std::shared_ptr<const Log>& log);

}  // namespace weir::bench
