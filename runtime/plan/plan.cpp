#include "runtime/plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <stdexcept>

#include "pinning/cpu_list.hpp"
#include "pinning/quota.hpp"
#include "runtime/plan/by_distance.hpp"
#include "runtime/plan/by_topology.hpp"
#include "runtime/plan/constraints.hpp"
#include "runtime/plan/learn.hpp"
#include "runtime/plan/limits.hpp"
#include "support/flags.hpp"
#include "support/text.hpp"
#include "weir/pinning.hpp"

namespace weir::detail {
namespace {

// Every region gets all CPUs but those kept for the serial nodes, which is at most a quarter.
// Regions then share workers, and whichever is slowest gets the time.
std::vector<std::size_t> default_widths(const ScalableShape& scalable, std::size_t all_cpus,
                                        std::size_t cpus_of_one) {
  if (scalable.regions.empty()) return {};
  const Shape narrow = scalable.narrowest();
  std::set<std::string_view> confined;  // to one process, by an edge that cannot cross
  for (const Shape::Edge& edge : narrow.edges) {
    if (edge.can_cross) continue;
    confined.insert({narrow.nodes[edge.from].region, narrow.nodes[edge.to].region});
  }
  const auto serial = static_cast<std::size_t>(
      std::count_if(narrow.nodes.begin(), narrow.nodes.end(),
                    [](const Shape::Node& node) { return node.region.empty(); }));

  std::vector<std::size_t> widths;
  for (const std::string& region : scalable.regions) {
    const std::size_t cpus = confined.contains(region) ? cpus_of_one : all_cpus;
    widths.push_back(std::clamp<std::size_t>(cpus - std::min(serial, cpus / 4), 1, max_width));
  }
  return widths;
}

std::vector<std::string> warnings_about(const Plan& plan, const std::vector<Host>& hosts) {
  std::vector<std::vector<unsigned>> cpus_of(hosts.size());
  for (const Plan::Worker& worker : plan.workers) cpus_of[worker.process].push_back(worker.cpu);

  std::vector<std::string> shared, throttled;
  for (const std::vector<std::size_t>& machine : machines_of(hosts)) {
    const Host& host = hosts[machine[0]];
    std::set<unsigned> used;
    std::vector<unsigned> used_twice;
    for (const std::size_t process : machine) {
      for (const unsigned cpu : cpus_of[process]) {
        if (!used.insert(cpu).second) used_twice.push_back(cpu);
      }
    }
    const std::string where = plan.cluster.empty() ? "" : " of " + host.name;
    if (!used_twice.empty()) shared.push_back("CPU " + format_cpu_list(used_twice) + where);
    if (used.size() > workers_within(host.quota, max_cpus)) {
      throttled.push_back(fmt::format("{:.3g} CPUs{}", *host.quota, where));
    }
  }

  std::vector<std::string> warnings;
  if (!shared.empty()) {
    warnings.push_back("the plan oversubscribes: several workers share " + choices_text(shared));
  }
  if (!throttled.empty()) {
    warnings.push_back("the plan oversubscribes: its workers exceed the quota of " +
                       choices_text(throttled));
  }
  const auto idle = std::count(cpus_of.begin(), cpus_of.end(), std::vector<unsigned>{});
  if (idle > 0 && hosts.size() > 1) {
    warnings.push_back(
        fmt::format("no node is left for {} of the {} processes", idle, hosts.size()));
  }
  return warnings;
}

// Starts from the plan's widths, and goes by the loads and the traffic that the author guessed.
void place_by_guesses(Plan& plan, const ScalableShape& scalable, const Settings& settings,
                      const std::vector<Host>& hosts) {
  const PlanFile& file = settings.file;
  const std::vector<std::optional<std::size_t>> chosen = chosen_widths(scalable, settings);
  while (true) {
    for (std::size_t region = 0; region < chosen.size(); ++region) {
      plan.widths[region] = chosen[region].value_or(plan.widths[region]);
    }
    plan.shape = scalable.at_widths(plan.widths);
    const std::vector<Constraint> constraints = apply_constraints(plan.shape, settings, hosts);
    plan.workers = assign_workers(plan.shape, constraints, hosts,
                                  assign_processes(plan.shape, constraints, hosts));

    const std::optional<std::string> fault = memory_fault(plan, hosts);
    if (!fault) return;
    // The widths that we chose ourselves give way first.
    bool narrowed = false;
    for (std::size_t region = 0; region < chosen.size(); ++region) {
      if (chosen[region] || plan.widths[region] == 1) continue;
      plan.widths[region] /= 2;
      narrowed = true;
    }
    if (narrowed) continue;
    if (settings.buffer || settings.width) throw std::invalid_argument(*fault);
    throw std::runtime_error(file.path.empty() ? *fault : printable(file.path) + ": " + *fault);
  }
}

// Fills in a plan that has only its hosts and the names of its regions.
Plan placed(Plan plan, const ScalableShape& scalable, const Settings& settings,
            const std::vector<Host>& hosts) {
  const std::vector<double> shares = cpu_shares(hosts);
  plan.cpus = std::lround(std::accumulate(shares.begin(), shares.end(), 0.0));
  if (!settings.measurements || !learn_plan(plan, scalable, settings, hosts)) {
    plan.widths = default_widths(scalable, plan.cpus, std::lround(shares[0]));
    place_by_guesses(plan, scalable, settings, hosts);
  }
  return plan;
}

// Tries fewer and fewer workers, until all edges between them have the relation. Three workers that
// are all joined cannot lie on two packages, for example, but two always can.
Plan placed_in_relation(const Plan& blank, const ScalableShape& scalable, Settings settings,
                        const std::vector<Host>& all_hosts) {
  const PinRule relation = *settings.pin_rule;
  std::vector<Host> hosts =
      for_flag("--pin", [&] { return hosts_for_relation(all_hosts, relation); });
  for (PlanFile::Worker& worker : settings.file.workers) worker.cpu.reset();
  for (std::size_t most = max_cpus; most >= 2;) {
    for (Host& host : hosts) {
      host.quota = std::clamp<double>(host.quota.value_or(max_cpus), 2, static_cast<double>(most));
    }
    Plan plan = placed(blank, scalable, settings, hosts);
    if (relate_workers(plan, hosts, relation)) return plan;
    most = std::min(most, plan.workers.size());
    most -= 1 + most / 128;  // in larger steps on the largest machines, to bound the time
  }
  throw std::invalid_argument(
      fmt::format("--pin: {} cannot hold for every edge between these workers; ask for fewer "
                  "processes, or for fewer workers in the plan",
                  name_of(relation)));
}

}  // namespace

std::optional<std::string> memory_fault(const Plan& plan, const std::vector<Host>& hosts) {
  const std::vector<std::size_t> process_of = plan.process_of_nodes();
  std::map<std::string_view, double> bytes;
  for (const Shape::Edge& edge : plan.shape.edges) {
    const std::size_t from = process_of[edge.from], to = process_of[edge.to];
    bytes[hosts[from].name] += ring_bytes(edge);
    if (from != to && !plan.cluster.empty()) bytes[hosts[to].name] += ring_bytes(edge);
  }
  constexpr double mib = 1 << 20;
  for (const Host& host : hosts) {
    if (bytes[host.name] <= ring_limit(host)) continue;
    return fmt::format(
        "the rings would take {:.0f} MiB on {}, where the limit is {:.0f} MiB, half its memory; "
        "choose smaller buffers or widths",
        std::ceil(bytes[host.name] / mib), quoted_excerpt(host.name), ring_limit(host) / mib);
  }
  return std::nullopt;
}

std::vector<std::size_t> Plan::process_of_nodes() const {
  std::vector<std::size_t> process_of(shape.nodes.size());
  for (const Worker& worker : workers) {
    for (const std::size_t node : worker.nodes) process_of[node] = worker.process;
  }
  return process_of;
}

Plan make_plan(const ScalableShape& scalable, const Settings& settings,
               const std::vector<Host>& ranks) {
  const PlanFile& file = settings.file;
  const std::vector<Host> hosts = chosen_hosts(settings, ranks);

  Plan plan;
  plan.regions = scalable.regions;
  plan.described = settings.topology.has_value();
  for (const Host& host : hosts) plan.hosts.push_back(host.name);
  if (!ranks.empty() || !file.hosts.empty() || !settings.cluster.empty()) plan.cluster = hosts;

  const bool by_relation = settings.pin_rule && is_relation(*settings.pin_rule);
  if (by_relation) {
    plan = placed_in_relation(plan, scalable, settings, hosts);
  } else {
    plan = placed(std::move(plan), scalable, settings, hosts);
    settle_workers(plan, hosts, apply_constraints(plan.shape, settings, hosts));
  }
  for (const std::string& warning : warnings_about(plan, hosts)) plan.warnings.push_back(warning);
  if (const auto cause = openmp_binding(); cause && !plan.described)
    plan.warnings.push_back(*cause);

  // Ranks measure their own CPUs, once they have agreed on this plan.
  if (settings.pin_rule && !by_relation && ranks.empty()) {
    if (plan.described) {
      throw std::invalid_argument(
          fmt::format("--pin: {} needs a measurement, which a described machine cannot give; use a "
                      "relation such as same-cache",
                      name_of(*settings.pin_rule)));
    }
    if (!plan.cluster.empty()) {
      throw std::invalid_argument("--pin: the CPUs of a cluster can only be measured under --mpi");
    }
    pin_by_distance(plan, hosts, 0, *settings.pin_rule);
  }
  return plan;
}

}  // namespace weir::detail
