#include "bench/sweep/resume.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include "bench/sweep/csv.hpp"
#include "support/flags.hpp"
#include "support/text.hpp"

namespace weir::bench {
namespace {

// As text, which is all that CSV keeps.
using Identity = std::map<std::string, std::string>;

bool ignores_threshold(const Identity& identity) {
  return std::ranges::any_of(swept_modes(), [&](SweptMode swept) {
    const variance::Engine paper = variance::Engine::paper;
    return identity.at("engine") == name_of(paper) && identity.at("mode") == name_of(swept) &&
           !has_threshold(paper, swept);
  });
}

Identity identity_in(const Record& row, const Record& model) {
  Identity identity;
  for (const auto& member : model.items()) identity[member.key()] = text_of(row.at(member.key()));
  if (ignores_threshold(identity)) identity["threshold"] = "";  // it serves a grid with any
  return identity;
}

void require_same(const char* what, const Facts& saved, const Facts& now) {
  const std::map<std::string, std::string> then(saved.begin(), saved.end());
  for (const auto& [name, value] : now) {
    const std::string before = then.contains(name) ? then.at(name) : "";
    if (before == detail::printable(value)) continue;
    throw std::runtime_error(fmt::format("it is from another {}: its {} is {}, not {}", what, name,
                                         detail::quoted_excerpt(before),
                                         detail::quoted_excerpt(value)));
  }
}

// The first axis on which a saved row lies outside the grid.
std::string difference(const Identity& saved, const std::map<Identity, std::size_t>& grid) {
  const auto shown = [](const std::string& value) { return value.empty() ? "none" : value; };
  for (const char* name :
       {"input", "input_flags", "engine", "mode", "zeros", "buffer", "threshold", "dataset_size",
        "clustering", "placement", "pin", "seed", "repeat_seconds", "load", "work_ns", "arrivals",
        "offered_values_per_second"}) {
    if (!saved.contains(name)) continue;
    std::set<std::string> values;
    for (const auto& point : grid) values.insert(shown(point.first.at(name)));
    if (values.contains(shown(saved.at(name)))) continue;
    return fmt::format("it has {} {}, where this sweep has {}", name, shown(saved.at(name)),
                       detail::choices_text({values.begin(), values.end()}));
  }
  return fmt::format("it has threshold {} at buffer {}, and this sweep has not",
                     saved.at("threshold"), saved.at("buffer"));
}

// With the members of `model`, in its order, so that all rows fit under one header.
Record arranged(const Record& row, const Record& model) {
  for (const auto& member : row.items()) {
    if (model.contains(member.key())) continue;
    throw std::runtime_error(
        fmt::format("{} was added to it, and would be lost", detail::quoted_excerpt(member.key())));
  }
  Record record;
  for (const auto& member : model.items()) record[member.key()] = row.at(member.key());
  samples_in(record);  // throws if they are damaged
  if (record["offered_values_per_second"].get<double>() <= 0 ||
      record["repeats_moved"].get<double>() < 0) {
    throw std::runtime_error("a row has an impossible offered_values_per_second or repeats_moved");
  }
  return record;
}

}  // namespace

std::vector<Record> saved_rows_of(const std::vector<Point>& points, const Method& method,
                                  const Results& saved, const Results& now) {
  require_same("machine", saved.machine, now.machine);
  require_same("build", saved.build, now.build);
  const Record model = identity_of(points.front(), method);
  const Record full = record_of({points.front(), {Sample{}}}, method, "");
  std::map<Identity, std::size_t> grid;
  for (std::size_t i = 0; i < points.size(); ++i) {
    grid[identity_in(identity_of(points[i], method), model)] = i;
  }

  std::vector<Record> rows(points.size());
  for (std::size_t i = 0; i < saved.rows.size(); ++i) {
    try {
      const Identity identity = identity_in(saved.rows[i], model);
      const auto found = grid.find(identity);
      if (found == grid.end()) {
        throw std::runtime_error("it is of another grid: " + difference(identity, grid));
      }
      Record& row = rows[found->second];
      if (!row.is_null()) throw std::runtime_error(fmt::format("row {} repeats a point", i + 1));
      row = arranged(saved.rows[i], full);
    } catch (const Record::exception& error) {
      throw std::runtime_error(fmt::format("row {} is damaged: {}", i + 1, error.what()));
    }
  }
  return rows;
}

}  // namespace weir::bench
