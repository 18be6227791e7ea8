#include "runtime/plan/by_distance.hpp"

#include <set>
#include <tuple>

#include "runtime/plan/move_workers.hpp"

namespace weir::detail {
namespace {

constexpr std::chrono::milliseconds pinning_limit{500};

// Two threads of one core count only where there is no other pair, since each runs slower.
std::size_t end_of_best_pair(const MoveRules& rules) {
  const std::vector<Cpu>& cpus = rules.cpus;
  std::optional<std::tuple<bool, double, std::size_t>> best;
  for (std::size_t a = 0; a < cpus.size(); ++a) {
    for (std::size_t b = a + 1; b < cpus.size(); ++b) {
      const std::tuple offer(cpus[a].core == cpus[b].core, rules.cost(a, b), a);
      if (!best || offer < *best) best = offer;
    }
  }
  return best ? std::get<2>(*best) : 0;
}

}  // namespace

void move_workers(Plan& plan, std::string_view host, const Distances& distances, PinRule rule) {
  const double sign = rule == PinRule::nearest ? 1 : -1;
  MoveRules rules{distances.topology.cpus, [&](std::size_t a, std::size_t b) {
                    return sign * distances.round_trip_ns[a][b];
                  }};
  rules.start = end_of_best_pair(rules);
  move_workers(plan, host, rules);
}

void pin_by_distance(Plan& plan, const std::vector<Host>& hosts, std::size_t process,
                     PinRule rule) {
  if (is_relation(rule)) return;
  const Host& mine = hosts[process];
  std::set<unsigned> cpus(mine.cpus.begin(), mine.cpus.end());
  for (std::size_t other = 0; other < hosts.size(); ++other) {
    if (hosts[other].name != mine.name) continue;
    if (hosts[other].cpus != mine.cpus) {
      for (const unsigned cpu : hosts[other].cpus) cpus.erase(cpu);
    } else if (other < process) {
      return;
    }
  }
  if (mine.cpus.size() == 1) {
    plan.warnings.emplace_back("--pin: there is no pair to time, since only one CPU is allowed");
  }
  // Two CPUs are the nearest pair and the farthest, and one worker has no distance.
  if (cpus.size() <= 2 || plan.workers.size() < 2) return;
  const Topology topology = this_topology().restricted_to({cpus.begin(), cpus.end()});
  move_workers(plan, mine.name, measure_distances(topology, pinning_limit), rule);
}

}  // namespace weir::detail
