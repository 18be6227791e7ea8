#include "cli/topology.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <optional>

#include "bench/sweep/draw.hpp"
#include "pinning/cpu_list.hpp"
#include "pinning/distances.hpp"
#include "pinning/quota.hpp"
#include "runtime/plan/flags.hpp"
#include "runtime/plan/host.hpp"
#include "support/descriptor.hpp"
#include "support/json.hpp"

namespace weir::cli {
namespace {

constexpr int topology_format_version = 1;

std::string topology_json(const detail::Topology& topology,
                          std::optional<detail::Distances> distances) {
  detail::Json document{{"format_version", topology_format_version}, {"processor", topology.model}};
  for (const detail::Cpu& cpu : topology.cpus) {
    document["cpus"].push_back(cpu.number);
    document["cores"].push_back(cpu.core);
    document["caches"].push_back(cpu.cache);
    document["memory_nodes"].push_back(cpu.memory_node);
    document["packages"].push_back(cpu.package);
  }
  if (distances) {
    for (std::vector<double>& row : distances->round_trip_ns) {
      for (double& time : row) time = std::round(10 * time) / 10;
    }
    document["round_trip_ns"] = distances->round_trip_ns;
    document["timings"] = distances->timings;
  }
  return detail::json_line(document) + '\n';
}

// The plotter inherits the measurement as a file in memory.
void draw(const std::string& json, const std::string& picture) {
  const detail::Descriptor file(memfd_create("topology", 0));
  if (!file || ::write(file.get(), json.data(), json.size()) != std::ssize(json)) {
    detail::throw_system_error(errno, "cannot hand the measurement to the plotter");
  }
  const std::string path = "/proc/self/fd/" + std::to_string(file.get());
  if (const auto reason = bench::run_plotter({"topology", "--", path, picture})) {
    throw std::runtime_error(*reason);
  }
}

}  // namespace

std::vector<detail::Flag> topology_flags(TopologyOptions& options) {
  const std::vector<std::string> formats{"table", "json"};
  return {{"--measure", "", "Time a round trip between each pair of CPUs, for 20 seconds at most",
           [&](const std::string&) { options.measure = true; }},
          {"--format", "FORMAT", "table or json (default: table)",
           [&options, formats](const std::string& text) {
             options.json = detail::parse_choice(text, formats) == 1;
           },
           formats},
          {"--picture", "FILE", "With --measure: also draw the round trips, as .svg, .png or .pdf",
           [&](const std::string& text) { options.picture = bench::parse_picture_name(text); }},
          detail::topology_flag(options.machine, "Show")};
}

void print_topology(const TopologyOptions& options) {
  if (!options.picture.empty() && !options.measure) {
    throw std::invalid_argument("--picture needs --measure");
  }
  if (!options.machine.empty() && options.measure) {
    throw std::invalid_argument("--measure times this machine, so it cannot go with --topology");
  }
  const std::optional<detail::Topology> described =
      options.measure ? std::nullopt : detail::described_topology(options.machine);
  const detail::Topology topology = described ? *described : detail::this_topology();
  std::optional<detail::Distances> distances;
  if (options.measure) distances = detail::measure_distances(topology, detail::survey_limit);

  std::string text =
      options.json ? topology_json(topology, distances)
      : described  ? detail::topology_text(topology, std::nullopt)
                   : detail::topology_text(topology, detail::cpu_quota(), detail::isolated_cpus());
  if (distances && !options.json) text += '\n' + detail::distances_text(*distances);
  std::fputs(text.c_str(), stdout);
  if (!options.picture.empty()) draw(topology_json(topology, distances), options.picture);
}

}  // namespace weir::cli
