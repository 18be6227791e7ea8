#include "pinning/topology.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <hwloc.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <fstream>
#include <map>
#include <memory>
#include <set>
#include <stdexcept>
#include <tuple>

#include "pinning/cpu_list.hpp"
#include "pinning/quota.hpp"
#include "weir/pinning.hpp"

namespace weir::detail {
namespace {

using Hwloc = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;

Hwloc new_hwloc() {
  hwloc_topology_t handle = nullptr;
  if (hwloc_topology_init(&handle) != 0) throw std::runtime_error("cannot start hwloc");
  return {handle, hwloc_topology_destroy};
}

hwloc_topology_t machine() {
  static const Hwloc loaded = [] {
    Hwloc hwloc = new_hwloc();
    // The x86 backend would visit every CPU, also those outside taskset; Linux tells us enough.
    hwloc_topology_set_components(hwloc.get(), HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    // So that ranks in different cpusets of one machine number its parts alike.
    hwloc_topology_set_flags(hwloc.get(), HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    if (hwloc_topology_load(hwloc.get()) != 0) throw std::runtime_error("cannot read the topology");
    return hwloc;
  }();
  return loaded.get();
}

hwloc_obj_t last_level_cache(hwloc_obj_t unit) {
  hwloc_obj_t cache = nullptr;
  for (hwloc_obj_t above = unit->parent; above != nullptr; above = above->parent) {
    if (hwloc_obj_type_is_dcache(above->type) != 0) cache = above;
  }
  return cache;
}

Topology read_topology(hwloc_topology_t hwloc) {
  Topology topology;
  topology.memory_bytes = hwloc_get_root_obj(hwloc)->total_memory;
  // hwloc numbers each level apart, and the last level is not the same for all cores of a hybrid.
  std::map<hwloc_obj_t, unsigned> caches;
  hwloc_obj_t unit = nullptr;
  while ((unit = hwloc_get_next_obj_by_type(hwloc, HWLOC_OBJ_PU, unit)) != nullptr) {
    const auto above = [&](hwloc_obj_type_t type) {
      return hwloc_get_ancestor_obj_by_type(hwloc, type, unit);
    };
    const auto index = [](hwloc_obj_t part, unsigned otherwise) {
      return part != nullptr ? part->logical_index : otherwise;
    };
    hwloc_obj_t package = above(HWLOC_OBJ_PACKAGE);
    hwloc_obj_t cache = last_level_cache(unit);

    Cpu cpu{.number = unit->os_index};
    cpu.core = index(above(HWLOC_OBJ_CORE), unit->logical_index);
    cpu.l2 = index(above(HWLOC_OBJ_L2CACHE), cpu.core);
    cpu.package = index(package, 0);
    cpu.cache = caches.emplace(cache != nullptr ? cache : package, caches.size()).first->second;
    cpu.memory_node = static_cast<unsigned>(std::max(0, hwloc_bitmap_first(unit->nodeset)));
    if (const int kind = hwloc_cpukinds_get_by_cpuset(hwloc, unit->cpuset, 0); kind >= 0) {
      hwloc_cpukinds_get_info(hwloc, static_cast<unsigned>(kind), nullptr, &cpu.speed, nullptr,
                              nullptr, 0);
    }
    topology.cpus.push_back(cpu);

    if (cache != nullptr) topology.cache_bytes = cache->attr->cache.size;
    if (package == nullptr) continue;
    if (const char* model = hwloc_obj_get_info_by_name(package, "CPUModel")) topology.model = model;
  }
  std::sort(topology.cpus.begin(), topology.cpus.end(),
            [](const Cpu& a, const Cpu& b) { return a.number < b.number; });
  return topology;
}

// Orders CPUs on different cores: fast ones first, then the fullest package, memory node and cache.
void sort_by_nearness(std::vector<Cpu>& cpus) {
  std::map<unsigned, int> in_cache;
  for (const Cpu& cpu : cpus) ++in_cache[cpu.cache];
  // A part ranks by its fullest cache, so that the first few workers share one, then by its cores.
  std::map<unsigned, std::pair<int, int>> package_rank, node_rank;
  for (const Cpu& cpu : cpus) {
    for (auto* rank : {&package_rank[cpu.package], &node_rank[cpu.memory_node]}) {
      *rank = {std::min(rank->first, -in_cache[cpu.cache]), rank->second - 1};
    }
  }
  const auto key = [&](const Cpu& cpu) {
    return std::tuple(-cpu.speed, package_rank[cpu.package], cpu.package,
                      node_rank[cpu.memory_node], cpu.memory_node, -in_cache[cpu.cache], cpu.cache,
                      cpu.l2, cpu.number);
  };
  std::sort(cpus.begin(), cpus.end(), [&](const Cpu& a, const Cpu& b) { return key(a) < key(b); });
}

[[noreturn]] void refuse_size() {
  throw std::invalid_argument(
      fmt::format("the limit is {} CPUs, numbered from 0 to {}", max_cpus, max_cpus - 1));
}

// hwloc has no limit of its own: it would build "core:99999 pu:99999" until memory ran out.
void check_size(const std::string& description) {
  double cpus = 1;
  bool in_attributes = false, in_indexes = false;
  for (const char* at = description.c_str(); *at != '\0';) {
    if (std::isdigit(static_cast<unsigned char>(*at)) != 0) {
      const bool is_count =
          !in_attributes &&
          (at == description.c_str() || std::isalpha(static_cast<unsigned char>(at[-1])) == 0);
      char* end = nullptr;
      const auto number = static_cast<double>(std::strtoull(at, &end, 0));
      if (is_count) cpus *= number;
      if (cpus > max_cpus || (in_indexes && number > max_cpus)) refuse_size();
      at = end;
      continue;
    }
    if (*at == '(' || *at == ')') in_attributes = *at == '(';
    if (*at == ')' || *at == ' ') in_indexes = false;
    in_indexes |=
        std::string_view(at, description.c_str() + description.size()).starts_with("indexes=");
    ++at;
  }
}

// Without its libxml2 plugin, hwloc recurses for each element and has no limit.
void check_depth(std::string_view xml) {
  constexpr int deepest = 128;
  int depth = 0;
  for (; !xml.empty(); xml.remove_prefix(1)) {
    if (xml.starts_with("</") || xml.starts_with("/>")) {
      depth = std::max(depth - 1, 0);
    } else if (xml.front() == '<' && ++depth > deepest) {
      throw std::invalid_argument(fmt::format("nested deeper than the limit of {}", deepest));
    }
  }
}

Topology load_described(const Hwloc& hwloc, bool accepted, const char* expected) {
  if (!accepted || hwloc_topology_load(hwloc.get()) != 0) throw std::invalid_argument(expected);
  Topology topology = read_topology(hwloc.get());
  if (topology.cpus.empty()) throw std::invalid_argument(expected);
  if (topology.cpus.back().number >= max_cpus) refuse_size();
  return topology;
}

bool has_several_memory_nodes() {
  std::string online;
  std::ifstream("/sys/devices/system/node/online") >> online;
  return online.find_first_of(",-") != std::string::npos;
}

}  // namespace

bool Topology::is_hybrid() const {
  return std::any_of(cpus.begin(), cpus.end(),
                     [&](const Cpu& cpu) { return cpu.speed != cpus.front().speed; });
}

Topology Topology::restricted_to(const std::vector<unsigned>& kept) const {
  Topology result = *this;
  std::erase_if(result.cpus, [&](const Cpu& cpu) {
    return !std::binary_search(kept.begin(), kept.end(), cpu.number);
  });
  return result;
}

Topology this_topology() { return read_topology(machine()).restricted_to(allowed_cpus()); }

Topology synthetic_topology(const std::string& description) {
  check_size(description);
  const Hwloc hwloc = new_hwloc();
  Topology topology = load_described(
      hwloc, hwloc_topology_set_synthetic(hwloc.get(), description.c_str()) == 0,
      "expected a description that ends with pu, as in 'package:2 l3:2 core:4 pu:2'");
  // hwloc makes up the sizes that are left out.
  if (description.find("memory=") == std::string::npos) topology.memory_bytes = 0;
  if (description.find("size=") == std::string::npos) topology.cache_bytes = 0;
  return topology;
}

Topology xml_topology(const std::string& xml) {
  check_depth(xml);
  const Hwloc hwloc = new_hwloc();
  const int with_terminator = static_cast<int>(xml.size() + 1);
  return load_described(
      hwloc, hwloc_topology_set_xmlbuffer(hwloc.get(), xml.c_str(), with_terminator) == 0,
      "expected the XML that 'lstopo machine.xml' writes");
}

std::optional<std::string> openmp_binding() {
  for (const char* name : {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"}) {
    const char* value = secure_getenv(name);
    if (value == nullptr || *value == '\0') continue;
    // OpenMP is only looked up: a call would start LLVM's runtime, which then binds this thread.
    if (strcasecmp(value, "false") == 0 || dlsym(RTLD_DEFAULT, "omp_get_num_places") == nullptr) {
      break;
    }
    const std::vector<unsigned> allowed = allowed_cpus();
    if (std::ssize(allowed) >= hwloc_bitmap_weight(hwloc_topology_get_allowed_cpuset(machine()))) {
      break;
    }
    return fmt::format(
        "{0} is set, so OpenMP has bound this program to CPU {1}; unset {0} to use the other CPUs",
        name, format_cpu_list(allowed));
  }
  return std::nullopt;
}

std::vector<unsigned> preferred_order(const Topology& topology) {
  std::map<unsigned, std::vector<unsigned>> threads_of_core;
  std::vector<Cpu> cores;
  for (const Cpu& cpu : topology.cpus) {
    std::vector<unsigned>& threads = threads_of_core[cpu.core];
    if (threads.empty()) cores.push_back(cpu);
    threads.push_back(cpu.number);
  }
  sort_by_nearness(cores);

  std::vector<unsigned> order;
  for (std::size_t sibling = 0; order.size() < topology.cpus.size(); ++sibling) {
    for (const Cpu& core : cores) {
      const std::vector<unsigned>& threads = threads_of_core[core.core];
      if (sibling < threads.size()) order.push_back(threads[sibling]);
    }
  }
  return order;
}

std::vector<unsigned> preferred_order(const std::vector<unsigned>& cpus) {
  if (cpus.size() <= 2) return cpus;
  std::vector<unsigned> order = preferred_order(read_topology(machine()).restricted_to(cpus));
  // A sandbox may hide from /sys some CPUs that it lets us run on.
  const std::set<unsigned> known(order.begin(), order.end());
  std::copy_if(cpus.begin(), cpus.end(), std::back_inserter(order),
               [&](unsigned cpu) { return !known.contains(cpu); });
  return order;
}

std::vector<unsigned> default_cpus() {
  std::vector<unsigned> cpus = preferred_order(allowed_cpus());
  cpus.resize(workers_within(cpu_quota(), cpus.size()));
  return cpus;
}

void make_local(void* memory, std::size_t bytes, unsigned cpu) {
  static const bool matters = has_several_memory_nodes();
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  if (!matters || std::align(page, page, memory, bytes) == nullptr) return;
  hwloc_obj_t unit = hwloc_get_pu_obj_by_os_index(machine(), cpu);
  if (unit == nullptr) return;
  // Without STRICT this is a preference, so a full node spills over and does not fail.
  hwloc_set_area_membind(machine(), memory, bytes - bytes % page, unit->nodeset, HWLOC_MEMBIND_BIND,
                         HWLOC_MEMBIND_BYNODESET | HWLOC_MEMBIND_MIGRATE);
}

}  // namespace weir::detail
