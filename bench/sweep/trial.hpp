// One timed run of the graph, or of the loop that needs none.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/sweep/grid.hpp"
#include "bench/sweep/pool.hpp"
#include "bench/sweep/row.hpp"
#include "runtime/plan/plan.hpp"

namespace weir::bench {

/// Is thrown by a run that Ctrl-C cut short.
struct Interrupted {};

struct Trial {
  std::uint64_t datasets = 0;
  double seconds = 0;
  double values_per_second = 0;
  std::vector<double> latencies_ns{};
  bool moved = false;  ///< a worker was found bound to other CPUs than the plan gave it
};

struct Tally {
  DatasetCounts counts;
  double bytes_per_value = 0;
  bool moved = false;
};

/// Where the graph of this point would run. Throws std::invalid_argument for a bad placement.
detail::Plan plan_of(const Point& point, RunOptions placement);

/// Runs `datasets` through the graph, at the offered load. Throws std::runtime_error if
/// a variance is wrong.
Trial run_graph(const Point& point, const detail::Plan& plan, const Pool& pool,
                std::uint64_t datasets, const Offer& offer = {});

/// Runs them untimed, and counts what the ends of the edges from u do, and the processor.
Tally count_graph(const Point& point, const detail::Plan& plan, const Pool& pool,
                  std::uint64_t datasets);

/// The same work in one vector loop on one CPU.
Trial run_one_core(unsigned cpu, const Pool& pool, std::uint64_t datasets);

}  // namespace weir::bench
