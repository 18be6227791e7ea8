// Runs the plotting package, which is installed beside the command.
#pragma once

#include <optional>
#include <string>

namespace weir::bench {

/// Draws the figures and the report of saved results into `folder`, and prints the verdicts.
/// Returns why not if no Python here has matplotlib. Any other failure, such as damaged results,
/// throws std::runtime_error.
[[nodiscard]] std::optional<std::string> draw(const std::string& results,
                                              const std::string& folder);

}  // namespace weir::bench
