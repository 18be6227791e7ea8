// The outcome of contests, as a table and as JSON.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "bench/harness/lap.hpp"
#include "bench/harness/machine.hpp"
#include "bench/harness/summary.hpp"

namespace weir::bench {

/// One contender at one distance.
struct Standing {
  std::string contender;
  Summary rate;
  double lead = 0;    ///< the first contender's rate over this one's; 0 if it never ran there
  Readings readings;  ///< of the turns behind `rate`
};

struct Standings {
  std::string contest;
  std::string unit;
  std::vector<unsigned> cpus;
  std::size_t rounds = 0;
  std::vector<std::string> contenders;
  /// By distance, then in the contest's order. A contender has none if the cores moved in every one
  /// of its turns.
  std::vector<Standing> rows;
  bool paced = false;
};

/// `repeats` and `laps` have one list for each name.
std::vector<Standing> rank(const std::vector<std::string>& names,
                           const std::vector<std::vector<Repeat>>& repeats,
                           const std::vector<std::vector<Lap>>& laps);

std::string standings_table(const Standings& standings);
std::string suite_json(const std::string& suite, const Facts& peers,
                       const std::vector<Standings>& contests);

}  // namespace weir::bench
