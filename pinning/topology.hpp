// How CPUs share cores, caches and memory, and the order in which workers should take them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace weir::detail {

/// CPUs that share a part have the same number for it.
struct Cpu {
  unsigned number = 0;  ///< the OS number
  unsigned core = 0;
  unsigned l2 = 0;
  unsigned cache = 0;  ///< the last level
  unsigned memory_node = 0;
  unsigned package = 0;
  int speed = 0;  ///< higher for the fast cores of a hybrid processor
};

struct Topology {
  std::string model;               ///< empty if unknown
  std::uint64_t cache_bytes = 0;   ///< of one last-level cache
  std::vector<Cpu> cpus;           ///< ascending by number
  std::uint64_t memory_bytes = 0;  ///< 0 if unknown

  /// Whether some CPUs are faster than others.
  bool is_hybrid() const;

  /// Without the CPUs that are missing from the ascending list.
  Topology restricted_to(const std::vector<unsigned>& kept) const;
};

/// The allowed CPUs of this machine. The first call takes milliseconds.
Topology this_topology();

/// A machine in hwloc's synthetic notation, as in "package:2 l3:2 core:4 pu:2", or in the XML that
/// lstopo writes. Both throw std::invalid_argument.
Topology synthetic_topology(const std::string& description);
Topology xml_topology(const std::string& xml);

/// If OpenMP has taken CPUs from this process, a sentence that says so and what to do.
std::optional<std::string> openmp_binding();

/// Every CPU, best first: one for each physical core, starting in the cache that has most cores
/// and moving on to the nearest; then their SMT siblings.
std::vector<unsigned> preferred_order(const Topology& topology);

/// The same for some allowed CPUs of this machine. Reads no topology where it could not matter.
std::vector<unsigned> preferred_order(const std::vector<unsigned>& cpus);

/// The CPUs that workers take by default: the allowed ones, best first, as many as the quota feeds.
std::vector<unsigned> default_cpus();

/// Asks that the whole pages of a range live on the memory node of `cpu`, and moves those already
/// touched. Does nothing on a machine with one node, or where the system refuses.
void make_local(void* memory, std::size_t bytes, unsigned cpu);

/// What `weir topology` prints.
std::string topology_text(const Topology& topology, std::optional<double> quota,
                          const std::vector<unsigned>& isolated = {});

}  // namespace weir::detail
