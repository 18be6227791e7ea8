// Placement as data: what the executor needs beside the graph.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "runtime/plan/host.hpp"
#include "runtime/plan/settings.hpp"
#include "runtime/plan/shape.hpp"

namespace weir::detail {

struct Plan {
  /// One pinned thread.
  struct Worker {
    std::size_t process = 0;         ///< the process, or the rank under MPI
    unsigned cpu = 0;                ///< the OS number on that process's host
    std::vector<std::size_t> nodes;  ///< indices into `shape.nodes`, ascending
  };

  Shape shape;                      ///< expanded to `widths`, with each edge's final capacity
  std::vector<std::size_t> widths;  ///< one for each region
  std::vector<Worker> workers;
  std::vector<std::string> hosts;  ///< the host of each process
  std::vector<std::string> warnings;
  std::vector<std::string> regions{};  ///< the names that go with `widths`
  std::vector<Host> cluster{};         ///< the ranks, real or described; empty for one machine
  std::size_t cpus = 0;                ///< that workers could have, on all hosts
  std::vector<std::string> notes{};    ///< sentences for the head of a dry run
  bool described = false;  ///< whether it is for the machine of `--topology`, and so cannot run

  std::vector<std::size_t> process_of_nodes() const;
};

/// Lays the flags over the plan file, and places whatever they leave open, on `ranks` unless there
/// are none. Prints nothing. A flag that does not suit the graph or the hosts throws
/// std::invalid_argument, and such a file or a graph that cannot be placed std::runtime_error.
Plan make_plan(const ScalableShape& scalable, const Settings& settings,
               const std::vector<Host>& ranks = {});

/// The TOML that `--dry-run` prints and `--plan` reads.
std::string plan_text(const Plan& plan);

}  // namespace weir::detail
