#include "runtime/plan/by_topology.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <stdexcept>

#include "runtime/plan/move_workers.hpp"
#include "support/flags.hpp"
#include "support/text.hpp"
#include "weir/pinning.hpp"

namespace weir::detail {
namespace {

// Two CPUs are related if they share one part of the machine, and not the next smaller one.
struct Relation {
  unsigned Cpu::*shared;  // null for the whole machine
  unsigned Cpu::*apart;
  std::string_view needs;

  unsigned part_of(const Cpu& cpu) const { return shared != nullptr ? cpu.*shared : 0; }
  bool holds(const Cpu& a, const Cpu& b) const {
    return part_of(a) == part_of(b) && a.*apart != b.*apart;
  }
};

// In the order of `PinRule`.
constexpr std::array<Relation, 4> relations{
    {{&Cpu::core, &Cpu::number, "two threads of one core"},
     {&Cpu::cache, &Cpu::core, "two cores under one last-level cache"},
     {&Cpu::package, &Cpu::cache, "two last-level caches in one package"},
     {nullptr, &Cpu::package, "two packages"}}};

const Relation& relation_of(PinRule rule) { return relations.at(static_cast<std::size_t>(rule)); }

// The CPUs that some process of a machine may use, best first.
std::vector<Cpu> cpus_of_machine(const std::vector<Host>& hosts,
                                 const std::vector<std::size_t>& machine) {
  std::map<unsigned, Cpu> by_number;
  for (const std::size_t process : machine) {
    const std::set<unsigned> allowed(hosts[process].cpus.begin(), hosts[process].cpus.end());
    for (const Cpu& cpu : hosts[process].topology.cpus) {
      if (allowed.contains(cpu.number)) by_number.emplace(cpu.number, cpu);
    }
  }
  Topology all;
  for (const auto& [number, cpu] : by_number) all.cpus.push_back(cpu);
  std::vector<Cpu> cpus;
  for (const unsigned number : preferred_order(all)) cpus.push_back(by_number[number]);
  return cpus;
}

// The CPUs of the best part in which some have the relation; none if there is no such part.
std::set<unsigned> cpus_for(const Relation& relation, const std::vector<Cpu>& cpus) {
  std::map<unsigned, std::set<unsigned>> inside;
  for (const Cpu& cpu : cpus) inside[relation.part_of(cpu)].insert(cpu.*relation.apart);
  const auto best = std::find_if(cpus.begin(), cpus.end(), [&](const Cpu& cpu) {
    return inside[relation.part_of(cpu)].size() > 1;
  });
  if (best == cpus.end()) return {};

  // Workers that shared a core would be slower for a reason that is not the relation.
  std::set<unsigned> chosen, cores;
  for (const Cpu& cpu : cpus) {
    if (relation.part_of(cpu) != relation.part_of(*best)) continue;
    if (cores.insert(cpu.core).second || relation.shared == &Cpu::core) chosen.insert(cpu.number);
  }
  return chosen;
}

std::string lack_of(PinRule rule, const std::vector<Cpu>& cpus, const std::string& where) {
  if (cpus.empty()) {
    return fmt::format("{} needs to know what the CPUs{} share; --topology describes a machine",
                       name_of(rule), where);
  }
  std::vector<unsigned> numbers;
  numbers.reserve(cpus.size());
  for (const Cpu& cpu : cpus) numbers.push_back(cpu.number);
  std::vector<std::string> others;
  for (std::size_t other = 0; other < relations.size(); ++other) {
    if (!cpus_for(relations.at(other), cpus).empty()) others.push_back(pin_rule_names()[other]);
  }
  std::string text = fmt::format("{} needs {}", name_of(rule), relation_of(rule).needs);
  text += others.empty() ? fmt::format(", but only CPU {}{} is allowed", numbers[0], where)
                         : fmt::format(", which CPUs {}{} do not have; choose from {}",
                                       format_cpu_list(numbers), where, choices_text(others));
  if (const std::optional<std::string> cause = openmp_binding()) text += ". " + *cause;
  return text;
}

void move_on_machine(Plan& plan, const std::vector<Host>& hosts,
                     const std::vector<std::size_t>& machine, std::vector<std::size_t> pinned,
                     const Relation* relation) {
  const std::vector<Cpu> cpus = cpus_of_machine(hosts, machine);
  // Otherwise the order in which workers took the CPUs is the best already.
  const bool is_hybrid = Topology{.model = {}, .cpus = cpus}.is_hybrid();
  if (!is_hybrid && pinned.empty() && relation == nullptr) return;

  std::map<std::size_t, std::set<unsigned>> allowed;
  for (const std::size_t process : machine) {
    allowed[process] = {hosts[process].cpus.begin(), hosts[process].cpus.end()};
  }
  const auto boundaries_between = [&](std::size_t a, std::size_t b) {
    double count = 0;
    for (const auto part : {&Cpu::cache, &Cpu::memory_node, &Cpu::package}) {
      if (cpus[a].*part != cpus[b].*part) ++count;
    }
    return count;
  };
  MoveRules rules{.cpus = cpus, .cost = boundaries_between, .pinned = std::move(pinned)};
  rules.allows = [&](std::size_t process, std::size_t cpu) {
    return allowed[process].contains(cpus[cpu].number);
  };
  if (relation != nullptr) {
    rules.related = [&](std::size_t a, std::size_t b) { return relation->holds(cpus[a], cpus[b]); };
  }
  move_workers(plan, hosts[machine[0]].name, rules);
}

bool edges_have(const Relation& relation, const Plan& plan, const std::vector<Host>& hosts) {
  std::vector<const Plan::Worker*> worker_of(plan.shape.nodes.size());
  for (const Plan::Worker& worker : plan.workers) {
    for (const std::size_t node : worker.nodes) worker_of[node] = &worker;
  }
  const auto cpu_of = [&](const Plan::Worker& worker) {
    const std::vector<Cpu>& cpus = hosts[worker.process].topology.cpus;
    return *std::partition_point(cpus.begin(), cpus.end(),
                                 [&](const Cpu& cpu) { return cpu.number < worker.cpu; });
  };
  return std::all_of(plan.shape.edges.begin(), plan.shape.edges.end(),
                     [&](const Shape::Edge& edge) {
                       const Plan::Worker &from = *worker_of[edge.from], &to = *worker_of[edge.to];
                       return &from == &to || plan.hosts[from.process] != plan.hosts[to.process] ||
                              relation.holds(cpu_of(from), cpu_of(to));
                     });
}

}  // namespace

void settle_workers(Plan& plan, const std::vector<Host>& hosts,
                    const std::vector<Constraint>& constraints) {
  std::vector<std::size_t> pinned;
  for (std::size_t node = 0; node < constraints.size(); ++node) {
    if (constraints[node].cpu) pinned.push_back(node);
  }
  for (const std::vector<std::size_t>& machine : machines_of(hosts)) {
    if (hosts[machine[0]].topology.cpus.empty()) continue;
    move_on_machine(plan, hosts, machine, pinned, nullptr);
  }
}

std::vector<Host> hosts_for_relation(std::vector<Host> hosts, PinRule relation) {
  const std::vector<std::vector<std::size_t>> machines = machines_of(hosts);
  for (const std::vector<std::size_t>& machine : machines) {
    const std::vector<Cpu> cpus = cpus_of_machine(hosts, machine);
    const std::set<unsigned> chosen = cpus_for(relation_of(relation), cpus);
    if (chosen.empty()) {
      const std::string& name = hosts[machine[0]].name;
      throw std::invalid_argument(
          lack_of(relation, cpus, machines.size() > 1 ? " of " + printable(name) : ""));
    }
    for (const std::size_t process : machine) {
      std::erase_if(hosts[process].cpus, [&](unsigned cpu) { return !chosen.contains(cpu); });
      if (!hosts[process].cpus.empty()) continue;
      throw std::invalid_argument(fmt::format(
          "{} takes CPUs {}, and rank {} may use none of them; try mpirun --bind-to none",
          name_of(relation), format_cpu_list({chosen.begin(), chosen.end()}), process));
    }
  }
  return hosts;
}

bool relate_workers(Plan& plan, const std::vector<Host>& hosts, PinRule relation) {
  // Within one core or one cache, any two of the hosts' CPUs are related.
  const bool any_will_do = relation == PinRule::same_core || relation == PinRule::same_cache;
  for (const std::vector<std::size_t>& machine : machines_of(hosts)) {
    move_on_machine(plan, hosts, machine, {}, any_will_do ? nullptr : &relation_of(relation));
  }
  return edges_have(relation_of(relation), plan, hosts);
}

}  // namespace weir::detail
