// What `weir sweep` and `weir reproduce` do, and their flags.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/sweep/grid.hpp"
#include "bench/sweep/plot_commands.hpp"
#include "bench/sweep/results.hpp"
#include "support/flags.hpp"

namespace weir::bench {

struct SweepOptions {
  Grid grid;
  Method method;
  std::optional<Format> format;  ///< by default from the output's extension, or else a table
  std::string output = "-";
  bool resume = false;
};

struct ReproduceOptions {
  /// The time limit leaves room to draw within a minute, also on a slow or busy machine.
  Method method{.time_limit = 35, .in_one_heat = true};
  std::string folder = "report";
  Look look;
};

/// The flags store into `options`, which must outlive them.
std::vector<detail::Flag> flags_of(SweepOptions& options);
std::vector<detail::Flag> flags_of(ReproduceOptions& options);

/// Bad options throw std::invalid_argument before anything runs, and all else std::runtime_error.
void run_command(const SweepOptions& options);
void run_command(const ReproduceOptions& options);

}  // namespace weir::bench
