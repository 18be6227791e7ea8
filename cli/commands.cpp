#include "cli/command.hpp"

namespace weir::cli {

std::vector<Command> commands() { return {}; }

}  // namespace weir::cli
