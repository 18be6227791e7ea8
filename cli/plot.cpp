#include <memory>

#include "bench/sweep/commands.hpp"
#include "cli/command.hpp"

namespace weir::cli {

Command plot_command() {
  const auto options = std::make_shared<bench::PlotOptions>();
  return {.name = "plot",
          .summary = "Draw the figures and the report of saved results",
          .examples = {"weir plot report/results.csv", "weir plot sweep.json --output-dir figures"},
          .flags = bench::flags_of(*options),
          .run = [options] { bench::run_command(*options); }};
}

}  // namespace weir::cli
