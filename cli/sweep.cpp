#include <memory>

#include "bench/sweep/commands.hpp"
#include "cli/command.hpp"

namespace weir::cli {

Command sweep_command() {
  const auto options = std::make_shared<bench::SweepOptions>();
  return {.name = "sweep",
          .summary = "Measure any grid of the variance experiment",
          .examples = {"weir sweep --engines tuned --zeros 0,0.5,0.9 --buffers 64,4096",
                       "weir sweep --thresholds 1,16,63 --output thresholds.csv",
                       "weir sweep --input events.npy --cut 7 --format json"},
          .flags = bench::flags_of(*options),
          .run = [options] { bench::run_command(*options); }};
}

}  // namespace weir::cli
