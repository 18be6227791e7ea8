// What placement knows about the place where one process runs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pinning/topology.hpp"

namespace weir::detail {

/// Processes whose hosts have one name share that machine's CPUs, quota and memory.
struct Host {
  std::string name;
  std::vector<unsigned> cpus;                      ///< all that the process may use, best first
  std::uint64_t memory = std::uint64_t{64} << 30;  ///< bytes, of which rings may take half
  std::optional<double> quota{};                   ///< in CPUs
  std::vector<std::string> files{};                ///< the graph's inputs that are here
  Topology topology{};  ///< has no CPUs where only their numbers are known

  bool has_cpu(unsigned cpu) const;
};

/// This machine with the given ascending CPUs, and no files yet.
Host this_host(const std::vector<unsigned>& cpus, bool with_topology = true);

/// A machine that is not here.
Host described_host(const Topology& topology);

/// The machine that the value of `--topology` names or, if that is empty, hwloc's environment
/// variables. A bad description throws std::invalid_argument, and a bad file std::runtime_error.
std::optional<Topology> described_topology(const std::string& flag);

/// "host0", "host1" and so on, each with CPUs from 0 up.
std::vector<Host> numbered_hosts(const std::vector<std::size_t>& cpu_counts);

/// The processes of each machine, in the order of their first.
std::vector<std::vector<std::size_t>> machines_of(const std::vector<Host>& hosts);

}  // namespace weir::detail
