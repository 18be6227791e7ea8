// Where and how a graph runs. None of it changes what the graph computes.
#pragma once

#include <cstddef>
#include <optional>
#include <stop_token>
#include <string>

namespace weir {

/// One member for each of the flags that `weir` takes wherever a graph runs.
struct RunOptions {
  std::string cpus{};                      ///< `--cpus`: OS CPU numbers, as in "0-3,8"
  std::string pin{};                       ///< `--pin`: as in "u=0,v=1" or "same-cache"
  std::optional<std::size_t> buffer{};     ///< `--buffer`: the slots of every data ring
  std::optional<std::size_t> width{};      ///< `--width`: the replicas of every parallel region
  std::string plan{};                      ///< `--plan`: a plan file; the other members override it
  bool dry_run = false;                    ///< `--dry-run`: print the plan and run nothing
  std::string profile{};                   ///< `--profile`: a `.json` or `.html` file, or "-"
  std::optional<std::size_t> processes{};  ///< `--processes`: how many to spread the nodes over
  bool mpi = false;                        ///< `--mpi`: this process is one rank of an MPI job
  std::string cluster{};                   ///< `--cluster`: CPUs of each host of a dry run, "8,4,4"
  std::string learn{};                     ///< `--learn`: a `.json` profile to plan from
  /// `--rank-timeout`: the seconds for which a rank may be silent before the job ends.
  std::optional<std::size_t> rank_timeout{};
  /// `--topology`: the machine of a dry run, as a file of hwloc's XML or a synthetic description.
  std::string topology{};
  /// Has no flag. Once a stop is requested, the run ends in order as after Ctrl-C.
  std::stop_token stop{};
};

/// Reads those flags from the arguments of `main` and removes them, leaving the others in order.
/// Throws std::invalid_argument, with the flag and the valid choices, for a bad value.
RunOptions take_run_options(int& argc, char** argv);

}  // namespace weir
