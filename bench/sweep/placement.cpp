#include "bench/sweep/placement.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <string>

#include "bench/sweep/csv.hpp"
#include "bench/sweep/trial.hpp"

namespace weir::bench {
namespace {

std::string pins_of(const detail::Plan& plan) {
  const std::vector<unsigned> cpus = cpus_of_nodes(plan);
  std::string pins;
  for (std::size_t node = 0; node < cpus.size(); ++node) {
    pins += fmt::format("{}{}={}", node == 0 ? "" : ",", plan.shape.nodes[node].name, cpus[node]);
  }
  return pins;
}

Placement placement_of(const std::string& pin, RunOptions options, const Results* saved) {
  const std::string word = pin.find('=') == std::string::npos ? pin : "";
  if (saved != nullptr && !word.empty()) {
    for (const Record& row : saved->rows) {
      if (row.contains("pin") && row["pin"] == word && row.contains("placement")) {
        return {text_of(row["placement"]), word};
      }
    }
  }
  options.pin = pin;
  return {pins_of(plan_of({.engine = variance::Engine::tuned, .buffer = paper_buffer}, options)),
          word};
}

}  // namespace

std::vector<unsigned> cpus_of_nodes(const detail::Plan& plan) {
  std::vector<unsigned> cpus(plan.shape.nodes.size());
  for (const detail::Plan::Worker& worker : plan.workers) {
    for (const std::size_t node : worker.nodes) cpus[node] = worker.cpu;
  }
  return cpus;
}

std::vector<Placement> placements_of(const Method& method, const Results* saved) {
  std::vector<Placement> placements;
  for (const std::string& pin : method.pins.empty() ? std::vector<std::string>(1) : method.pins) {
    placements.push_back(placement_of(pin, method.placement, saved));
  }
  return placements;
}

detail::Plan plan_of(const Point& point, const Method& method) {
  // Pins would merge the workers that a plan file puts on one CPU, so they are a last resort.
  if (method.pins.empty()) {
    detail::Plan plan = plan_of(point, method.placement);
    if (pins_of(plan) == point.placement.pins) return plan;
  }
  RunOptions pinned = method.placement;
  pinned.pin = point.placement.pins;
  return plan_of(point, pinned);
}

}  // namespace weir::bench
