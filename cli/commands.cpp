#include "cli/command.hpp"

namespace weir::cli {

std::vector<Command> commands() {
  return {
      reproduce_command(),
      sweep_command(),
      plot_command(),
      variance_command(),
      logwatch_command(),
      topology_command(),
  };
}

}  // namespace weir::cli
