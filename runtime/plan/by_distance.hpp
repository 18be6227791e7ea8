// `--pin nearest` and `--pin farthest`: the plan's workers keep their nodes, and change CPUs.
#pragma once

#include <cstddef>
#include <vector>

#include "pinning/distances.hpp"
#include "runtime/plan/plan.hpp"

namespace weir::detail {

/// Measures the CPUs of `process`, which must be on this machine, and moves the workers there so
/// that the heaviest edges get the shortest or the longest round trips. `hosts` has an entry for
/// each process. Of processes with the same CPUs the first does this for all, and a CPU that only
/// some of them may use is left as it is, so that ranks can all call this at once.
/// A relation needs no measurement, and nothing moves.
void pin_by_distance(Plan& plan, const std::vector<Host>& hosts, std::size_t process, PinRule rule);

/// The same with a measurement at hand, for the workers on its CPUs of the machine `host`.
void move_workers(Plan& plan, std::string_view host, const Distances& distances, PinRule rule);

}  // namespace weir::detail
