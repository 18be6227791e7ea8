#include "cli/command.hpp"

namespace weir::cli {

std::vector<Command> commands() {
  return {
      topology_command(),
  };
}

}  // namespace weir::cli
