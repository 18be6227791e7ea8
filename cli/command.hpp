// A subcommand as data. main.cpp alone includes the argument parser.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runtime/plan/flag.hpp"

namespace weir::cli {

using detail::Flag;

struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;  ///< whole command lines
  std::vector<Flag> flags;
  /// Runs once the flags are set. std::invalid_argument means bad usage (exit status 2), and any
  /// other exception bad input or a failed run (1).
  std::function<void()> run;
};

Command plot_command();
Command reproduce_command();
Command sweep_command();
Command logwatch_command();
Command topology_command();
Command variance_command();

/// Every subcommand, in the order that help lists them.
std::vector<Command> commands();

}  // namespace weir::cli
