// Placement by what CPUs share: near the pinned nodes, on equal cores, or in a relation.
#pragma once

#include <vector>

#include "runtime/plan/placement.hpp"

namespace weir::detail {

/// Moves the workers that are not pinned near those that are, and on a hybrid processor gives equal
/// cores to equal work. `hosts` has an entry for each process.
void settle_workers(Plan& plan, const std::vector<Host>& hosts,
                    const std::vector<Constraint>& constraints);

/// The hosts with only those CPUs among which the relation is sought, as the cores of one cache.
/// Throws std::invalid_argument, with the relations that it has, for a machine that lacks this one.
std::vector<Host> hosts_for_relation(std::vector<Host> hosts, PinRule relation);

/// Moves the workers on such hosts so that each edge between two workers of one machine has the
/// relation. False if some edge is left without it.
bool relate_workers(Plan& plan, const std::vector<Host>& hosts, PinRule relation);

}  // namespace weir::detail
