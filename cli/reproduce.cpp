#include <memory>

#include "bench/sweep/commands.hpp"
#include "cli/command.hpp"

namespace weir::cli {

Command reproduce_command() {
  const auto options = std::make_shared<bench::ReproduceOptions>();
  return {
      .name = "reproduce",
      .summary = "Measure the paper's Figure 2 on this machine, and write a report",
      .examples = {"weir reproduce", "weir reproduce --output-dir pinned --pin u=0,v=1,w=2,x=3"},
      .flags = bench::flags_of(*options),
      .run = [options] { bench::run_command(*options); }};
}

}  // namespace weir::cli
