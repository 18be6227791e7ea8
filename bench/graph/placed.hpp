// Runs a graph under a placement that is given for "the first CPU" and "the second".
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "bench/harness/threads.hpp"
#include "weir/graph.hpp"

namespace weir::bench {

using Nodes = std::vector<std::string>;

inline RunOptions placed(const Nodes& on_first, const Nodes& on_second = {}) {
  const std::vector<unsigned> cpus = cpu_pair();
  RunOptions options;
  const auto pin = [&](const Nodes& nodes, unsigned cpu) {
    for (const std::string& node : nodes) {
      options.pin += (options.pin.empty() ? "" : ",") + node + "=" + std::to_string(cpu);
    }
  };
  pin(on_first, cpus[0]);
  pin(on_second, cpus[1]);
  return options;
}

/// The seconds of the whole call: planning and starting the workers count against weir.
inline double time_run(Graph& graph, const RunOptions& options) {
  const Clock::time_point start = Clock::now();
  if (graph.run(options) != Outcome::finished) throw std::runtime_error("interrupted");
  return seconds_since(start);
}

}  // namespace weir::bench
