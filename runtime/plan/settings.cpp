#include "runtime/plan/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "pinning/cpu_list.hpp"
#include "runtime/plan/limits.hpp"
#include "support/flags.hpp"
#include "support/text.hpp"
#include "weir/pinning.hpp"

namespace weir::detail {

namespace {

std::optional<Topology> topology_of(const RunOptions& options, const PlanFile& file) {
  const bool for_cluster = options.mpi || !options.cluster.empty() || !file.hosts.empty();
  if (!options.topology.empty() && !options.dry_run) {
    throw std::invalid_argument("--topology needs --dry-run; to run, give that machine the plan");
  }
  if (!options.topology.empty() && for_cluster) {
    throw std::invalid_argument(
        "--topology is for one machine, not for --mpi, --cluster or a plan with hosts");
  }
  return options.dry_run && !for_cluster ? described_topology(options.topology) : std::nullopt;
}

}  // namespace

std::vector<std::string> pin_rule_names() {
  return {"same-core", "same-cache", "other-cache", "other-package", "nearest", "farthest"};
}

std::string name_of(PinRule rule) { return pin_rule_names()[static_cast<std::size_t>(rule)]; }

std::optional<PinRule> parse_pin_rule(std::string_view text) {
  const std::vector<std::string> names = pin_rule_names();
  const auto found = std::find(names.begin(), names.end(), trimmed(text));
  if (found == names.end()) return std::nullopt;
  return static_cast<PinRule>(found - names.begin());
}

std::vector<Pin> parse_pins(std::string_view text) {
  if (parse_pin_rule(text)) return {};
  std::set<std::string> seen;
  return parse_list(text, [&](std::string_view entry) {
    const std::size_t equals = entry.rfind('=');
    if (equals == std::string_view::npos || equals == 0) {
      const bool alone = entry == trimmed(text);
      refuse(alone ? "NODE=CPU, " + choices_text(pin_rule_names()) : "NODE=CPU", entry);
    }
    Pin pin{std::string(trimmed(entry.substr(0, equals))),
            static_cast<unsigned>(parse_count(entry.substr(equals + 1), 0, max_cpus - 1))};
    if (!seen.insert(pin.node).second) {
      throw std::invalid_argument(fmt::format("node {} is pinned twice", quoted_excerpt(pin.node)));
    }
    return pin;
  });
}

std::vector<std::size_t> parse_cluster(std::string_view text) {
  std::vector<std::size_t> hosts;
  std::size_t total = 0;
  for (const std::string_view entry : split_list(text)) {
    const std::size_t times = entry.find('x');
    const bool repeated = times != std::string_view::npos;
    const std::size_t count = repeated ? parse_count(entry.substr(0, times), 1, max_hosts) : 1;
    const std::size_t cpus = parse_count(repeated ? entry.substr(times + 1) : entry, 1, max_cpus);
    hosts.insert(hosts.end(), count, cpus);
    total += count * cpus;
    if (hosts.size() > max_hosts || total > max_cluster_cpus) {
      refuse(fmt::format("at most {} hosts with {} CPUs in all", max_hosts, max_cluster_cpus),
             text);
    }
  }
  return hosts;
}

Settings read_settings(const RunOptions& options) {
  const auto list = [](const char* flag, const std::string& text, auto parse) {
    return text.empty() ? decltype(parse(text)){} : for_flag(flag, [&] { return parse(text); });
  };
  const auto count = [](const char* flag, std::optional<std::size_t> value, std::size_t most) {
    if (value) for_flag(flag, [&] { parse_count(std::to_string(*value), 1, most); });
    return value;
  };
  if (!options.cluster.empty() && !options.dry_run) {
    throw std::invalid_argument("--cluster needs --dry-run; to run, use mpirun and --mpi");
  }
  PlanFile file = read_plan_file(options.plan);
  return {.cpus = list("--cpus", options.cpus, parse_cpu_list),
          .pins = list("--pin", options.pin, parse_pins),
          .pin_rule = parse_pin_rule(options.pin),
          .buffer = count("--buffer", options.buffer, max_buffer),
          .width = count("--width", options.width, max_width),
          .processes = count("--processes", options.processes, max_processes),
          .cluster = list("--cluster", options.cluster, parse_cluster),
          .topology = topology_of(options, file),
          .dry_run = options.dry_run,
          .profile = options.profile,
          .measurements = options.learn.empty() ? std::nullopt
                                                : std::optional(read_measurements(options.learn)),
          .file = std::move(file),
          .rank_timeout = std::optional<std::chrono::seconds>(
              count("--rank-timeout", options.rank_timeout, max_rank_timeout)),
          .stop = options.stop};
}

}  // namespace weir::detail
