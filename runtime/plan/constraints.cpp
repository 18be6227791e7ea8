#include "runtime/plan/constraints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <stdexcept>
#include <unordered_map>

#include "pinning/cpu_list.hpp"
#include "runtime/plan/limits.hpp"
#include "support/flags.hpp"
#include "support/text.hpp"
#include "weir/pinning.hpp"

namespace weir::detail {
namespace {

class Names {
 public:
  Names(std::string_view kind, std::vector<std::string> names)
      : kind_(kind), names_(std::move(names)) {
    for (std::size_t i = 0; i < names_.size(); ++i) indices_.emplace(names_[i], i);
  }

  std::optional<std::size_t> find(const std::string& name) const {
    const auto found = indices_.find(name);
    return found != indices_.end() ? std::optional(found->second) : std::nullopt;
  }

  std::string unknown(std::string_view name) const {
    return fmt::format(
        "unknown {} {}; {}", kind_, quoted_excerpt(name),
        names_.empty() ? "the graph has none" : "choose from " + choices_text(names_));
  }

 private:
  std::string_view kind_;
  std::vector<std::string> names_;
  std::unordered_map<std::string, std::size_t> indices_;
};

template <class Part>
Names names_of(std::string_view kind, const std::vector<Part>& parts) {
  std::vector<std::string> names;
  names.reserve(parts.size());
  for (const Part& part : parts) names.push_back(part.name);
  return {kind, std::move(names)};
}

// Whether `name` is that of a replica, or of an edge at one, which `--width` has taken away.
bool lost_to_width(std::string_view name, const Names& nodes, const Settings& settings) {
  if (!settings.width) return false;
  const auto is_lost = [&](std::string_view node) {
    const std::size_t dot = node.find_last_not_of("0123456789");
    return dot != std::string_view::npos && node[dot] == '.' && dot + 1 < node.size() &&
           nodes.find(std::string(node.substr(0, dot)) + ".0") && !nodes.find(std::string(node));
  };
  const std::size_t arrow = name.find("->");
  return is_lost(name.substr(0, arrow)) ||
         (arrow != std::string_view::npos && is_lost(name.substr(arrow + 2)));
}

std::vector<unsigned> cpus_of(const std::vector<Host>& hosts) {
  std::set<unsigned> cpus;
  for (const Host& host : hosts) cpus.insert(host.cpus.begin(), host.cpus.end());
  return {cpus.begin(), cpus.end()};
}

void narrow_to_flag(std::vector<Host>& hosts, const std::vector<unsigned>& chosen) {
  const std::vector<unsigned> allowed = cpus_of(hosts);
  for (const unsigned cpu : chosen) require_allowed(cpu, allowed);
  for (std::size_t rank = 0; rank < hosts.size(); ++rank) {
    std::vector<unsigned> kept = hosts[rank].cpus;
    std::erase_if(
        kept, [&](unsigned cpu) { return !std::binary_search(chosen.begin(), chosen.end(), cpu); });
    if (kept.empty()) {
      throw std::invalid_argument(fmt::format("rank {} would have no CPU; it was given {}", rank,
                                              format_cpu_list(hosts[rank].cpus)));
    }
    hosts[rank].cpus = std::move(kept);
  }
}

std::size_t processes_on_this_machine(const Settings& settings) {
  const PlanFile& file = settings.file;
  if (settings.processes) return *settings.processes;
  Written<std::size_t> count = file.processes.value_or(Written<std::size_t>{1});
  for (const PlanFile::Worker& worker : file.workers) {
    if (!file.processes && worker.process && worker.process->value >= count.value) {
      count = {worker.process->value + 1, worker.process->line};
    }
  }
  if (count.value > max_processes) {
    file.refuse(count.line, fmt::format("the limit is {} processes without --mpi", max_processes));
  }
  return count.value;
}

Host single_machine(const Settings& settings) {
  const std::vector<unsigned> allowed =
      settings.topology ? cpus_of({described_host(*settings.topology)}) : allowed_cpus();
  for (const unsigned cpu : settings.cpus) {
    for_flag("--cpus", [&] { require_allowed(cpu, allowed); });
  }
  const std::vector<unsigned>& cpus = settings.cpus.empty() ? allowed : settings.cpus;
  if (settings.topology) return described_host(settings.topology->restricted_to(cpus));
  // Reading the topology takes milliseconds, and two CPUs leave nothing to choose.
  return this_host(cpus, cpus.size() > 2 || settings.pin_rule.has_value());
}

std::vector<Host> cluster_of(const Settings& settings, const std::vector<Host>& ranks) {
  const PlanFile& file = settings.file;
  if (!settings.cluster.empty()) return numbered_hosts(settings.cluster);
  if (!ranks.empty()) {
    if (file.hosts.size() > ranks.size()) {
      file.refuse(file.hosts[ranks.size()].line,
                  fmt::format("the plan names {} ranks, but the job has {}", file.hosts.size(),
                              ranks.size()));
    }
    return ranks;
  }
  if (!file.hosts.empty() && !settings.dry_run) {
    file.refuse(file.hosts[0].line, "a plan with hosts needs mpirun and --mpi, or --dry-run");
  }
  std::vector<Host> hosts;
  hosts.reserve(file.hosts.size());
  for (const auto& host : file.hosts) hosts.push_back(host.value);
  return hosts;
}

void apply_buffers(Shape& shape, const Names& nodes, const Settings& settings) {
  const PlanFile& file = settings.file;
  for (Shape::Edge& edge : shape.edges) {
    if (file.buffer) edge.capacity = file.buffer->value;
  }
  const Names edges = names_of("edge", shape.edges);
  for (const PlanFile::Size& size : file.buffers) {
    if (const std::optional<std::size_t> edge = edges.find(size.name.value)) {
      shape.edges[*edge].capacity = size.value;
    } else if (!lost_to_width(size.name.value, nodes, settings)) {
      file.refuse(size.name.line, edges.unknown(size.name.value));
    }
  }
  for (Shape::Edge& edge : shape.edges) edge.capacity = settings.buffer.value_or(edge.capacity);
}

// The CPUs that a constraint may name.
class Choices {
 public:
  explicit Choices(const std::vector<Host>& hosts) : hosts_(hosts), anywhere_(cpus_of(hosts)) {}

  void check(const Constraint& constraint) const {
    const auto& [process, cpu, worker] = constraint;
    if (!cpu || (process && hosts_[*process].has_cpu(*cpu))) return;
    require_allowed(*cpu, process ? cpus_of({hosts_[*process]}) : anywhere_);
  }

 private:
  const std::vector<Host>& hosts_;
  std::vector<unsigned> anywhere_;
};

// Returns the line of each node's CPU, which counts only if `--pin` does not override it.
std::vector<std::size_t> apply_workers(std::vector<Constraint>& constraints, const Names& nodes,
                                       const Settings& settings, std::size_t processes) {
  const PlanFile& file = settings.file;
  std::vector<std::size_t> cpu_lines(constraints.size());
  for (std::size_t index = 0; index < file.workers.size(); ++index) {
    const PlanFile::Worker& worker = file.workers[index];
    Constraint constraint{.process = {}, .cpu = {}, .worker = index};
    if (worker.cpu) constraint.cpu = static_cast<unsigned>(worker.cpu->value);
    if (worker.process) constraint.process = worker.process->value;
    if (constraint.process >= processes) {
      file.refuse(worker.process->line,
                  fmt::format("there is no process {}: the job has {}, numbered from 0",
                              *constraint.process, processes));
    }
    for (const auto& [name, line] : worker.nodes) {
      const std::optional<std::size_t> node = nodes.find(name);
      if (!node && lost_to_width(name, nodes, settings)) continue;
      if (!node) file.refuse(line, nodes.unknown(name));
      if (constraints[*node].worker) {
        file.refuse(line, fmt::format("node {} is listed twice", quoted_excerpt(name)));
      }
      constraints[*node] = constraint;
      if (worker.cpu) cpu_lines[*node] = worker.cpu->line;
    }
  }
  return cpu_lines;
}

}  // namespace

std::vector<Host> chosen_hosts(const Settings& settings, const std::vector<Host>& ranks) {
  const PlanFile& file = settings.file;
  std::vector<Host> hosts = cluster_of(settings, ranks);
  if (hosts.empty()) {
    hosts.assign(processes_on_this_machine(settings), single_machine(settings));
    return hosts;
  }
  if (settings.processes) {
    throw std::invalid_argument("--processes is for one machine; a cluster has one for each rank");
  }
  if (file.processes && file.processes->value > hosts.size()) {
    file.refuse(file.processes->line, fmt::format("the plan names {} ranks, but the job has {}",
                                                  file.processes->value, hosts.size()));
  }
  if (!settings.cpus.empty()) for_flag("--cpus", [&] { narrow_to_flag(hosts, settings.cpus); });
  return hosts;
}

std::vector<std::optional<std::size_t>> chosen_widths(const ScalableShape& scalable,
                                                      const Settings& settings) {
  const PlanFile& file = settings.file;
  std::vector<std::optional<std::size_t>> widths(scalable.regions.size());
  if (file.width) widths.assign(widths.size(), file.width->value);
  const Names regions("region", scalable.regions);
  for (const PlanFile::Size& size : file.widths) {
    const std::optional<std::size_t> region = regions.find(size.name.value);
    if (!region) file.refuse(size.name.line, regions.unknown(size.name.value));
    widths[*region] = size.value;
  }
  if (settings.width) widths.assign(widths.size(), settings.width);
  return widths;
}

std::vector<Constraint> apply_constraints(Shape& shape, const Settings& settings,
                                          const std::vector<Host>& hosts) {
  const PlanFile& file = settings.file;
  const Names nodes = names_of("node", shape.nodes);
  apply_buffers(shape, nodes, settings);

  std::vector<Constraint> constraints(shape.nodes.size());
  const std::vector<std::size_t> cpu_lines =
      apply_workers(constraints, nodes, settings, hosts.size());
  for (std::size_t node = 0; node < constraints.size(); ++node) {
    if (!shape.nodes[node].stays_with_caller) continue;
    if (constraints[node].process.value_or(0) != 0) {
      throw std::runtime_error(
          fmt::format("node {} holds the end of a channel, so it must be in process 0",
                      quoted_excerpt(shape.nodes[node].name)));
    }
    constraints[node].process = 0;
  }
  const Choices choices(hosts);
  for_flag("--pin", [&] {
    for (const Pin& pin : settings.pins) {
      const std::optional<std::size_t> node = nodes.find(pin.node);
      if (!node) throw std::invalid_argument(nodes.unknown(pin.node));
      constraints[*node].cpu = pin.cpu;
      constraints[*node].worker.reset();
      choices.check(constraints[*node]);
    }
  });
  for (std::size_t node = 0; node < constraints.size(); ++node) {
    try {
      choices.check(constraints[node]);
    } catch (const std::invalid_argument& error) {
      file.refuse(cpu_lines[node], error.what());
    }
  }
  return constraints;
}

}  // namespace weir::detail
