#include "runtime/plan/host.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <map>
#include <numeric>
#include <stdexcept>

#include "pinning/quota.hpp"
#include "runtime/io/reader.hpp"
#include "runtime/plan/limits.hpp"
#include "runtime/plan/settings.hpp"
#include "support/text.hpp"

namespace weir::detail {
namespace {

std::string variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

Topology topology_in_file(const std::string& path) {
  try {
    Topology topology = xml_topology(read_text_file(path, max_topology_bytes));
    topology.model = printable(topology.model);
    return topology;
  } catch (const std::invalid_argument& error) {
    throw std::runtime_error(printable(input_name(path)) + ": " + error.what());
  }
}

// Each level of a description is TYPE:COUNT, or a bare count.
bool is_description(const std::string& text) {
  const bool has_levels = text.find(':') != std::string::npos ||
                          text.find_first_not_of("0123456789 ") == std::string::npos;
  return has_levels && ::access(text.c_str(), F_OK) != 0;
}

}  // namespace

bool Host::has_cpu(unsigned cpu) const {
  return std::find(cpus.begin(), cpus.end(), cpu) != cpus.end();
}

Host this_host(const std::vector<unsigned>& cpus, bool with_topology) {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  return {.name = name.data(),
          .cpus = preferred_order(cpus),
          .memory = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
                    static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)),
          .quota = cpu_quota(),
          .topology = with_topology ? this_topology().restricted_to(cpus) : Topology{}};
}

Host described_host(const Topology& topology) {
  Host host{.name = "described", .cpus = preferred_order(topology), .topology = topology};
  if (topology.memory_bytes > 0) host.memory = topology.memory_bytes;
  return host;
}

std::optional<Topology> described_topology(const std::string& flag) {
  if (!flag.empty()) {
    if (!is_description(flag)) return topology_in_file(flag);
    return for_flag("--topology", [&] { return synthetic_topology(flag); });
  }
  if (variable("HWLOC_THISSYSTEM") == "1") return std::nullopt;
  if (const std::string description = variable("HWLOC_SYNTHETIC"); !description.empty()) {
    return for_flag("HWLOC_SYNTHETIC", [&] { return synthetic_topology(description); });
  }
  const std::string path = variable("HWLOC_XMLFILE");
  return path.empty() ? std::nullopt : std::optional(topology_in_file(path));
}

std::vector<Host> numbered_hosts(const std::vector<std::size_t>& cpu_counts) {
  std::vector<Host> hosts;
  for (const std::size_t count : cpu_counts) {
    Host host{"host" + std::to_string(hosts.size()), std::vector<unsigned>(count)};
    std::iota(host.cpus.begin(), host.cpus.end(), 0U);
    hosts.push_back(std::move(host));
  }
  return hosts;
}

std::vector<std::vector<std::size_t>> machines_of(const std::vector<Host>& hosts) {
  std::vector<std::vector<std::size_t>> machines;
  std::map<std::string_view, std::size_t> by_name;
  for (std::size_t process = 0; process < hosts.size(); ++process) {
    const auto [entry, added] = by_name.emplace(hosts[process].name, machines.size());
    if (added) machines.emplace_back();
    machines[entry->second].push_back(process);
  }
  return machines;
}

}  // namespace weir::detail
