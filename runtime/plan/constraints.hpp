// The flags and the plan file, checked against the graph and the hosts. A fault in a flag throws
// std::invalid_argument, and one in the file std::runtime_error with its line.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "runtime/plan/placement.hpp"
#include "runtime/plan/settings.hpp"

namespace weir::detail {

/// One host for each process, narrowed to `--cpus`: the ranks of a job, a described cluster, or
/// one machine, real or described, as often as there are processes.
std::vector<Host> chosen_hosts(const Settings& settings, const std::vector<Host>& ranks);

/// The width of each region, where the user chose one.
std::vector<std::optional<std::size_t>> chosen_widths(const ScalableShape& scalable,
                                                      const Settings& settings);

/// Sets the capacity of each edge for which the user chose one, and returns each node's constraint.
std::vector<Constraint> apply_constraints(Shape& shape, const Settings& settings,
                                          const std::vector<Host>& hosts);

}  // namespace weir::detail
