// The CPU quota of a container or service, which neither the topology nor the CPU mask shows.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace weir::detail {

/// The tightest limit on this process's cgroup and its ancestors, in CPUs, under cgroup v1 or v2.
/// Tests pass a folder that stands for the root of the file system.
std::optional<double> cpu_quota(const std::string& root = "");

/// How many of `cpus` can be busy all the time without being throttled; at least one.
std::size_t workers_within(std::optional<double> quota, std::size_t cpus);

}  // namespace weir::detail
