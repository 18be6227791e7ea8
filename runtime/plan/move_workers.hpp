// Gives the workers of one machine other CPUs. They keep their nodes.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "pinning/topology.hpp"
#include "runtime/plan/plan.hpp"

namespace weir::detail {

/// What makes a CPU good for a worker. CPUs go by their index in `cpus`.
struct MoveRules {
  /// Of equally good CPUs the first is taken. A worker that is on none of them stays.
  std::vector<Cpu> cpus;
  /// Of a unit of traffic between two CPUs.
  std::function<double(std::size_t, std::size_t)> cost;
  /// If set, the ends of an edge get CPUs of which this holds, before anything else counts.
  std::function<bool(std::size_t, std::size_t)> related{};
  /// If set, whether a process may use a CPU.
  std::function<bool(std::size_t process, std::size_t)> allows{};
  /// If set, the CPU for one end of the heaviest edge.
  std::optional<std::size_t> start{};
  /// The nodes whose workers stay where they are, ascending.
  std::vector<std::size_t> pinned{};
};

/// Workers on one CPU move together. If some worker finds no CPU, none moves.
void move_workers(Plan& plan, std::string_view host, const MoveRules& rules);

}  // namespace weir::detail
