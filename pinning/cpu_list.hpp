// Checks on lists of CPUs.
#pragma once

#include <vector>

namespace weir::detail {

/// The most CPUs that Linux can be built for.
constexpr unsigned max_cpus = 8192;

/// Throws std::invalid_argument, with the valid choices, unless `cpu` is in ascending `allowed`.
void require_allowed(unsigned cpu, const std::vector<unsigned>& allowed);

}  // namespace weir::detail
