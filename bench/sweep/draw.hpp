// Runs the plotting package, which is installed beside the command.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace weir::bench {

/// Replaces this process by one action of scripts/plot, such as {"report", RESULTS, FOLDER}, so
/// that the action gets the signals and gives the exit status. Returns only if no Python here can
/// draw, and then says what to install.
[[nodiscard]] std::optional<std::string> run_plotter(const std::vector<std::string>& arguments);

/// The value of a `--picture` flag. Throws std::invalid_argument for a format that is not drawn.
std::string parse_picture_name(const std::string& text);

}  // namespace weir::bench
