// The lists of a sweep's flags, which may hold ranges and shares.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace weir::bench {

/// Reads one number of a range. Throws std::invalid_argument.
using NumberParser = double (*)(std::string_view);

/// A number that is not negative.
double parse_amount(std::string_view text);

/// The entries of a comma list, with each FIRST:LAST:STEP and FIRST:LAST:xFACTOR written out. LAST
/// is included if a step lands on it. Throws std::invalid_argument, also for more than `most`.
std::vector<std::string> expand_list(std::string_view text, std::size_t most,
                                     NumberParser number = parse_amount);

/// Values a second, as in "2500", "500k", "2.5M" or "1G". Throws std::invalid_argument.
double parse_rate(std::string_view text);

/// From 0 to `most`, as in "0.25" or "25%". Throws std::invalid_argument.
double parse_share(std::string_view text, double most = 1);

}  // namespace weir::bench
