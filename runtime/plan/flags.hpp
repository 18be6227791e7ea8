// The flags of every command that runs a graph.
#pragma once

#include <vector>

#include "support/flags.hpp"
#include "weir/run_options.hpp"

namespace weir::detail {

/// The flags store into `options`, which must outlive them.
std::vector<Flag> run_flags(RunOptions& options);

/// `--topology`, whose help starts with `purpose`.
Flag topology_flag(std::string& target, const std::string& purpose);

}  // namespace weir::detail
