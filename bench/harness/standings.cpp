#include "bench/harness/standings.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>

#include "support/json.hpp"
#include "weir/pinning.hpp"

namespace weir::bench {
namespace {

using detail::Json;

constexpr int format_version = 1;

Json row_json(const Standings& contest, const Standing& row) {
  Json readings = Json::object();
  for (const auto& [name, value] : row.readings) readings[name] = value;
  return {{"contest", contest.contest},
          {"unit", contest.unit},
          {"cpus", format_cpu_list(contest.cpus)},
          {"contender", row.contender},
          {"distance", name_of(row.rate.distance)},
          {"round_trip_ns", std::llround(row.rate.round_trip_ns)},
          {"per_second", row.rate.median},
          {"lower_quartile", row.rate.lower_quartile},
          {"upper_quartile", row.rate.upper_quartile},
          {"first_over_this", row.lead > 0 && !contest.paced ? Json(row.lead) : Json()},
          {"rounds", contest.rounds},
          {"rounds_kept", row.rate.kept},
          {"paced", contest.paced},
          {"readings", readings}};
}

// The columns between a contender's distance and its rounds, each with its heading.
std::vector<std::pair<std::string, std::string>> figures_of(const Standing& row, bool paced) {
  std::vector<std::pair<std::string, std::string>> figures;
  if (!paced) {
    const Summary& rate = row.rate;
    figures = {
        {"    median", fmt::format("{:.5g}", rate.median / 1e6)},
        {"              quartiles",
         fmt::format("{:.5g} to {:.5g}", rate.lower_quartile / 1e6, rate.upper_quartile / 1e6)},
        {"first/this", row.lead > 0 ? fmt::format("{:.2f}", row.lead) : "-"}};
  }
  for (const auto& [name, value] : row.readings) {
    figures.emplace_back(fmt::format("{:>9}", name),
                         fmt::format("{:.{}f}", value, value < 100 ? 2 : 0));
  }
  return figures;
}

// With the numbers that tell an x86 processor's generation, which a hypervisor leaves out of its
// name.
Facts machine_with_model() {
  Facts facts = describe_machine();
  std::ifstream lines("/proc/cpuinfo");
  unsigned family = 0;
  unsigned model = 0;
  for (std::string line; std::getline(lines, line) && !line.empty();) {
    std::sscanf(line.c_str(), "cpu family : %u", &family);
    std::sscanf(line.c_str(), "model : %u", &model);
  }
  if (family != 0)
    facts.emplace_back("processor_model", fmt::format("family {}, model {}", family, model));
  return facts;
}

std::vector<std::string> without_figure(const Standings& standings) {
  std::vector<std::string> names = standings.contenders;
  for (const Standing& row : standings.rows) std::erase(names, row.contender);
  return names;
}

}  // namespace

std::vector<Standing> rank(const std::vector<std::string>& names,
                           const std::vector<std::vector<Repeat>>& repeats,
                           const std::vector<std::vector<Lap>>& laps) {
  std::vector<Standing> rows;
  for (const Distance distance : {Distance::near, Distance::far, Distance::one_cpu}) {
    const auto first = summarise(repeats.front(), distance);
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (const auto rate = summarise(repeats[i], distance)) {
        std::vector<const Lap*> used;
        for (const std::size_t round : rate->used) used.push_back(&laps[i][round]);
        rows.push_back(
            {names[i], *rate, first ? first->median / rate->median : 0, pool_readings(used)});
      }
    }
  }
  return rows;
}

std::string standings_table(const Standings& standings) {
  std::string text = "\n" + standings.contest;
  if (!standings.paced) text += fmt::format(" (millions of {} a second)", standings.unit);

  std::size_t width = 0;
  for (const std::string& name : standings.contenders) width = std::max(width, name.size());
  text += fmt::format("\n  {:{}}  {:7} {:>7}", "", width, "cores", "trip ns");
  if (!standings.rows.empty()) {
    for (const auto& [heading, figure] : figures_of(standings.rows.front(), standings.paced)) {
      text += " " + heading;
    }
  }
  text += "  rounds kept\n";
  for (const Standing& row : standings.rows) {
    const Summary& rate = row.rate;
    text += fmt::format("  {:{}}  {:7} {:7.0f}", row.contender, width, name_of(rate.distance),
                        rate.round_trip_ns);
    for (const auto& [heading, figure] : figures_of(row, standings.paced)) {
      text += fmt::format(" {:>{}}", figure, heading.size());
    }
    text += fmt::format("  {} of {}{}\n", rate.kept, standings.rounds,
                        rate.kept == 0 ? " (from disturbed rounds)" : "");
  }
  for (const std::string& name : without_figure(standings)) {
    text += fmt::format(
        "  {:{}}  no figure: the cores moved in every round; ask for more --rounds\n", name, width);
  }
  return text;
}

std::string suite_json(const std::string& suite, const Facts& peers,
                       const std::vector<Standings>& contests) {
  Json rows = Json::array();
  Json missing = Json::array();
  for (const Standings& contest : contests) {
    for (const Standing& row : contest.rows) rows.push_back(row_json(contest, row));
    for (const std::string& name : without_figure(contest)) {
      missing.push_back({{"contest", contest.contest}, {"contender", name}});
    }
  }
  return detail::json_document({{"format_version", format_version},
                                {"suite", suite},
                                {"machine", facts_json(machine_with_model())},
                                {"build", facts_json(describe_build())},
                                {"peers", facts_json(peers)},
                                {"standings", rows},
                                {"without_figure", missing}});
}

}  // namespace weir::bench
