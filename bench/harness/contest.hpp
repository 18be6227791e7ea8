// Benchmark suites as contests: contenders that take turns, about 10 ms each, for many rounds.
//
//     int main(int argc, char** argv) {
//       add_contest({"push and pop/64", "items", [] { return std::vector<Contender>{...}; }});
//       return run_contests(argc, argv);
//     }
//
// A suite takes Google Benchmark's flags, such as --benchmark_filter=REGEX, and also --rounds=N,
// --contenders=REGEX and --json=FILE. `python3 scripts/plot chart FILE OUTPUT.svg` draws that file.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "bench/harness/lap.hpp"
#include "bench/harness/pace.hpp"
#include "bench/harness/threads.hpp"

namespace weir::bench {

struct Contender {
  std::string name;
  /// Does about `work` units, or a fixed amount if it has no choice. Checks its own results and
  /// throws if they are wrong. Is called on the main thread, which it must leave unbound.
  std::function<Lap(std::uint64_t work)> run;
};

struct Turns {
  double seconds = default_repeat_seconds;
  /// Keeps a contest of long turns short, unless --rounds asks for more.
  std::size_t most_rounds = SIZE_MAX;
  /// The rate of work is given, so only the readings are results.
  bool paced = false;
};

struct Contest {
  /// "GROUP/CASE". A chart has one panel for each group.
  std::string name;
  /// What is counted, in the plural. Results are these a second.
  std::string unit;
  /// Is called only if the contest runs. Ratios are the first contender's rate over each other's.
  std::function<std::vector<Contender>()> contenders;
  /// The CPUs that the contenders use.
  std::vector<unsigned> cpus = cpu_pair();
  Turns turns{};
};

void add_contest(Contest contest);

/// Names a library that takes part, above the tables and in the JSON.
void add_peer(const std::string& name, const std::string& version);

/// Runs the contests that the arguments select, prints a table, and returns the exit status.
int run_contests(int argc, char** argv, std::size_t usual_rounds = 31);

}  // namespace weir::bench
