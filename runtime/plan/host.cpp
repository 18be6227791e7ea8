#include "runtime/plan/host.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <map>
#include <numeric>

#include "pinning/quota.hpp"
#include "pinning/topology.hpp"

namespace weir::detail {

bool Host::has_cpu(unsigned cpu) const {
  return std::find(cpus.begin(), cpus.end(), cpu) != cpus.end();
}

Host this_host(const std::vector<unsigned>& cpus) {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  return {.name = name.data(),
          .cpus = preferred_order(cpus),
          .memory = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
                    static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)),
          .quota = cpu_quota()};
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
