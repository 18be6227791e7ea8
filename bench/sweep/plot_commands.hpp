// What `weir plot` and `weir compare` do, and their flags.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "support/flags.hpp"

namespace weir::bench {

/// How the figures are drawn.
struct Look {
  std::vector<std::string> formats;
  bool titles = true;
};

struct PlotOptions {
  std::vector<std::string> results;
  std::string folder;  ///< by default that of the first results
  Look look;
  std::vector<std::string> chosen;  ///< the plotter's flags for one figure in place of the report
};

struct CompareOptions {
  std::string a;
  std::string b;
  bool as_json = false;
  std::string picture;
  bool titles = true;
  std::optional<double> drift;
  std::optional<double> tolerance;  ///< of a slowdown; without it, none is a failure
  bool builds = false;              ///< whether `a` and `b` are programs
  std::optional<std::size_t> rounds;
  std::vector<std::string> sweep_words;  ///< the flags for both programs, as they were typed
};

/// The flags store into `options` or `look`, which must outlive them.
std::vector<detail::Flag> flags_of(PlotOptions& options);
std::vector<detail::Flag> flags_of(CompareOptions& options);
void add_look_flags(std::vector<detail::Flag>& flags, Look& look);

/// Bad options throw std::invalid_argument before anything runs, and all else std::runtime_error.
void run_command(const PlotOptions& options);
void run_command(const CompareOptions& options);

/// Draws the figures and the report into `folder`, or returns why Python cannot.
std::optional<std::string> draw_report(const std::vector<std::string>& results,
                                       const std::string& folder, const Look& look);

}  // namespace weir::bench
