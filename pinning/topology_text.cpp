#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

#include "pinning/cpu_list.hpp"
#include "pinning/quota.hpp"
#include "pinning/topology.hpp"
#include "weir/pinning.hpp"

namespace weir::detail {
namespace {

std::string count_of(const Topology& topology, unsigned Cpu::*part, std::string_view noun) {
  std::set<unsigned> distinct;
  for (const Cpu& cpu : topology.cpus) distinct.insert(cpu.*part);
  return fmt::format("{} {}{}", distinct.size(), noun, distinct.size() == 1 ? "" : "s");
}

}  // namespace

std::string topology_text(const Topology& topology, std::optional<double> quota,
                          const std::vector<unsigned>& isolated) {
  std::vector<unsigned> order = preferred_order(topology);
  std::string text;
  if (!topology.model.empty()) text += fmt::format("Processor      {}\n", topology.model);
  text += fmt::format("Allowed CPUs   {}\n", format_cpu_list(order));
  text += fmt::format("They span      {}, {}, {}, {}\n", count_of(topology, &Cpu::core, "core"),
                      count_of(topology, &Cpu::cache, "last-level cache"),
                      count_of(topology, &Cpu::memory_node, "memory node"),
                      count_of(topology, &Cpu::package, "package"));
  if (topology.cache_bytes > 0) {
    text += fmt::format("Cache size     {} KiB\n", topology.cache_bytes / 1024);
  }
  if (topology.is_hybrid()) {
    std::map<int, std::vector<unsigned>, std::greater<>> by_speed;
    for (const Cpu& cpu : topology.cpus) by_speed[cpu.speed].push_back(cpu.number);
    std::vector<std::string> kinds;
    kinds.reserve(by_speed.size());
    for (const auto& [speed, cpus] : by_speed) kinds.push_back(format_cpu_list(cpus));
    text += fmt::format("Fastest first  {}\n", fmt::join(kinds, ", then "));
  }
  if (!isolated.empty()) {
    text += fmt::format("Isolated CPUs  {}; to reach them, {}\n", format_cpu_list(isolated),
                        how_to_reach(isolated, order));
  }
  text += fmt::format("CPU quota      {}\n", quota ? fmt::format("{:.3g} CPUs", *quota) : "none");
  order.resize(workers_within(quota, order.size()));
  text += "Workers take  ";
  for (const unsigned cpu : order) text += fmt::format(" {}", cpu);

  text += "\n\n CPU  core    L2  cache  memory  package\n";
  for (const Cpu& cpu : topology.cpus) {
    text += fmt::format("{:4}{:6}{:6}{:7}{:8}{:9}\n", cpu.number, cpu.core, cpu.l2, cpu.cache,
                        cpu.memory_node, cpu.package);
  }
  return text;
}

}  // namespace weir::detail
