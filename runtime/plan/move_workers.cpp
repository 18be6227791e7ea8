// Places one worker after the other, each on the best idle CPU for its edges to those before it.
#include "runtime/plan/move_workers.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace weir::detail {
namespace {

// The workers on one CPU.
struct WorkerGroup {
  std::vector<std::size_t> workers{};
  std::map<std::size_t, double> traffic{};  // with each other group
  double load = 0;
  std::size_t depth = 0;             // the most edges between a source and its nodes
  double attachment = 0;             // its traffic with the groups that are placed
  std::optional<std::size_t> cpu{};  // once it is placed

  // As v and w of a fork do, or the replicas of a region.
  bool works_like(const WorkerGroup& other) const {
    return load == other.load && depth == other.depth;
  }
};

std::vector<std::size_t> depths_of(const Shape& shape) {
  std::multimap<std::size_t, std::size_t> senders;
  for (const Shape::Edge& edge : shape.edges) senders.emplace(edge.to, edge.from);
  std::vector<std::size_t> depths(shape.nodes.size());
  for (const auto& [to, from] : senders) depths[to] = std::max(depths[to], depths[from] + 1);
  return depths;
}

std::vector<WorkerGroup> groups_on(const Plan& plan, std::string_view host,
                                   const MoveRules& rules) {
  std::map<unsigned, std::size_t> index_of_cpu, group_of_cpu;
  for (const Cpu& cpu : rules.cpus) index_of_cpu.emplace(cpu.number, index_of_cpu.size());
  const std::vector<std::size_t> depths = depths_of(plan.shape);

  std::vector<WorkerGroup> groups;
  std::map<std::size_t, std::size_t> group_of_node;
  for (std::size_t index = 0; index < plan.workers.size(); ++index) {
    const Plan::Worker& worker = plan.workers[index];
    if (plan.hosts[worker.process] != host || !index_of_cpu.contains(worker.cpu)) continue;
    const auto [entry, added] = group_of_cpu.emplace(worker.cpu, groups.size());
    WorkerGroup& group = added ? groups.emplace_back() : groups[entry->second];
    group.workers.push_back(index);
    for (const std::size_t node : worker.nodes) {
      group_of_node[node] = entry->second;
      group.load += plan.shape.nodes[node].load;
      group.depth = std::max(group.depth, depths[node]);
      if (std::binary_search(rules.pinned.begin(), rules.pinned.end(), node)) {
        group.cpu = index_of_cpu[worker.cpu];
      }
    }
  }
  constexpr double least_traffic = 1e-9;  // so that an idle edge still joins its ends
  for (const Shape::Edge& edge : plan.shape.edges) {
    if (!group_of_node.contains(edge.from) || !group_of_node.contains(edge.to)) continue;
    const std::size_t from = group_of_node[edge.from], to = group_of_node[edge.to];
    if (from == to) continue;
    groups[to].traffic[from] = groups[from].traffic[to] += std::max(edge.traffic, least_traffic);
  }
  return groups;
}

class Mover {
 public:
  Mover(Plan& plan, std::string_view host, const MoveRules& rules)
      : plan_(plan),
        rules_(rules),
        groups_(groups_on(plan, host, rules)),
        seats_(rules.cpus.size()),
        hybrid_(Topology{.model = {}, .cpus = rules.cpus}.is_hybrid()) {}

  void move() && {
    if (groups_.size() < 2) return;
    for (WorkerGroup& group : groups_) {
      if (group.cpu) place(group, *group.cpu);
    }
    if (rules_.start) place(heaviest_end(), *rules_.start);
    while (WorkerGroup* group = next_group()) {
      const std::optional<std::size_t> cpu = best_cpu_for(*group);
      if (!cpu) return;
      place(*group, *cpu);
    }
    for (const WorkerGroup& group : groups_) {
      for (const std::size_t worker : group.workers) {
        plan_.workers[worker].cpu = rules_.cpus[*group.cpu].number;
      }
    }
  }

 private:
  struct Seat {
    bool taken = false;
    bool core_is_busy = false;
    double cost_to_all = 0;  // to the CPUs that are taken
  };

  void place(WorkerGroup& group, std::size_t cpu) {
    group.cpu = cpu;
    for (const auto& [other, amount] : group.traffic) groups_[other].attachment += amount;
    seats_[cpu].taken = true;
    for (std::size_t each = 0; each < seats_.size(); ++each) {
      seats_[each].core_is_busy |= rules_.cpus[each].core == rules_.cpus[cpu].core;
      seats_[each].cost_to_all += rules_.cost(each, cpu);
    }
  }

  WorkerGroup& heaviest_end() {
    std::pair<double, WorkerGroup*> best(0, groups_.data());
    for (WorkerGroup& group : groups_) {
      for (const auto& [other, amount] : group.traffic) {
        if (amount > best.first) best = {amount, &group};
      }
    }
    return *best.second;
  }

  // The fast cores of a hybrid go to the heaviest groups. A relation must grow along the edges,
  // though, or two groups could be placed so that no CPU suits the one between them.
  WorkerGroup* next_group() {
    const auto urgency = [&](const WorkerGroup& group) {
      return hybrid_ && !rules_.related ? std::pair(group.load, group.attachment)
                                        : std::pair(group.attachment, group.load);
    };
    WorkerGroup* next = nullptr;
    for (WorkerGroup& group : groups_) {
      if (!group.cpu && (next == nullptr || urgency(group) > urgency(*next))) next = &group;
    }
    return next;
  }

  // The speeds of the placed groups that work like this one, or else those with a core for each.
  std::set<int> fair_speeds(const WorkerGroup& group) const {
    std::set<int> speeds;
    std::size_t alike = 0;
    for (const WorkerGroup& other : groups_) {
      if (!other.works_like(group)) continue;
      ++alike;
      if (other.cpu) speeds.insert(rules_.cpus[*other.cpu].speed);
    }
    if (!speeds.empty()) return speeds;
    std::map<int, std::set<unsigned>> idle_cores;
    for (std::size_t cpu = 0; cpu < seats_.size(); ++cpu) {
      if (!seats_[cpu].core_is_busy)
        idle_cores[rules_.cpus[cpu].speed].insert(rules_.cpus[cpu].core);
    }
    for (const auto& [speed, cores] : idle_cores) {
      if (cores.size() >= alike) speeds.insert(speed);
    }
    return speeds;
  }

  bool is_open(std::size_t cpu, const WorkerGroup& group) const {
    const auto may_use = [&](std::size_t worker) {
      return !rules_.allows || rules_.allows(plan_.workers[worker].process, cpu);
    };
    return !seats_[cpu].taken && std::all_of(group.workers.begin(), group.workers.end(), may_use);
  }

  // Two threads of one core are nearest of all, but each then runs slower. So they come last.
  std::optional<std::size_t> best_cpu_for(const WorkerGroup& group) const {
    const std::set<int> speeds = hybrid_ ? fair_speeds(group) : std::set<int>{};
    std::optional<std::tuple<bool, bool, bool, double, double, std::size_t>> best;
    for (std::size_t cpu = 0; cpu < seats_.size(); ++cpu) {
      if (!is_open(cpu, group)) continue;
      bool unrelated = false;
      double cost = 0;
      for (const auto& [other, amount] : group.traffic) {
        const std::optional<std::size_t> theirs = groups_[other].cpu;
        if (!theirs) continue;
        unrelated |= rules_.related && !rules_.related(cpu, *theirs);
        cost += amount * rules_.cost(cpu, *theirs);
      }
      const std::tuple offer(unrelated, seats_[cpu].core_is_busy,
                             !speeds.contains(rules_.cpus[cpu].speed), cost,
                             seats_[cpu].cost_to_all, cpu);
      if (!best || offer < *best) best = offer;
    }
    return best ? std::optional(std::get<std::size_t>(*best)) : std::nullopt;
  }

  Plan& plan_;
  const MoveRules& rules_;
  std::vector<WorkerGroup> groups_;
  std::vector<Seat> seats_;  // one for each CPU
  bool hybrid_;
};

}  // namespace

void move_workers(Plan& plan, std::string_view host, const MoveRules& rules) {
  Mover(plan, host, rules).move();
}

}  // namespace weir::detail
