// The limits of plans. docs/plans.md states them.
#pragma once

#include <cstddef>

namespace weir::detail {

constexpr std::size_t max_buffer = std::size_t{1} << 30;  ///< slots in one ring
constexpr std::size_t max_width = 65'536;                 ///< replicas of one region
constexpr std::size_t max_processes = 256;                ///< on one machine, without MPI
constexpr std::size_t max_hosts = 16'384;                 ///< in a described cluster
constexpr std::size_t max_cluster_cpus = 1'048'576;       ///< of all those hosts together
constexpr std::size_t max_rank_timeout = 1'000'000;       ///< seconds
constexpr std::size_t max_plan_bytes = std::size_t{16} << 20;
constexpr std::size_t max_profile_bytes = std::size_t{64} << 20;
constexpr std::size_t max_topology_bytes = std::size_t{16} << 20;
constexpr std::size_t max_plan_tables = 1000;  ///< dots in keys, and different [[headers]]

}  // namespace weir::detail
