#include "bench/sweep/results.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <stdexcept>
#include <string_view>

#include "bench/harness/summary.hpp"
#include "bench/sweep/csv.hpp"
#include "support/text.hpp"

namespace weir::bench {
namespace {

using detail::Json;

std::string json_text(const Results& results) {
  return detail::json_document({{"format_version", results_version},
                                {"machine", facts_json(results.machine)},
                                {"build", facts_json(results.build)},
                                {"finished", results.finished},
                                {"results", results.rows}});
}

// One plain table, with the machine on every row, so that sorting and filtering lose nothing.
std::string csv_text(const Results& results) {
  std::string text;
  for (Record row : results.rows) {
    for (const auto& [name, value] : results.machine) row["machine." + name] = value;
    for (const auto& [name, value] : results.build) row["build." + name] = value;
    row["finished"] = results.finished;
    row["rows"] = results.rows.size();
    row["format_version"] = results_version;
    text += (text.empty() ? csv_header(row) : "") + csv_line(row);
  }
  return text;
}

constexpr std::string_view table_layout =
    "{:6} {:10} {:>6} {:>6} {:>6} {:>7} {:>7}{} {:>9} {:>13} {:>5} {:11} {:>7} {:>13} {:>8} "
    "{:>13}\n";

// That column is there only in a sweep with work.
std::string work_cell(const std::string& text, bool has_work) {
  return has_work ? fmt::format(" {:>7}", text) : "";
}

std::string table_line(const Record& row, bool has_work) {
  const auto text = [&](const char* name) {
    return row[name].is_null() ? "-" : text_of(row[name]);
  };
  const auto scaled = [&](const char* name, double unit, int decimals) {
    if (row[name].is_null()) return text(name);
    return fmt::format("{:.{}f}", row[name].get<double>() / unit, decimals);
  };
  return fmt::format(table_layout, text("engine"), text("mode"), text("zeros"), text("buffer"),
                     text("threshold"), text("dataset_size"), text("clustering"),
                     work_cell(text("work_ns"), has_work), scaled("values_per_second", 1e6, 1),
                     scaled("lower_quartile", 1e6, 0) + '-' + scaled("upper_quartile", 1e6, 0),
                     fmt::format("{}/{}", text("repeats_kept"), row["repeats"].size()),
                     text("distance") + ' ' + text_of(row["round_trip_ns"]),
                     scaled("bytes_per_value", 1, 2),
                     scaled("latency_median_ns", 1e3, 1) + '/' + scaled("latency_p99_ns", 1e3, 1),
                     fmt::format("{:g}", row["offered_values_per_second"].get<double>() / 1e6),
                     row["overloaded"] == true ? "overloaded"
                                               : scaled("paced_latency_median_ns", 1e3, 1) + '/' +
                                                     scaled("paced_latency_p99_ns", 1e3, 1));
}

// With one table for each placement.
std::string table_text(const Results& results) {
  std::string text;
  for (const Facts* facts : {&results.machine, &results.build}) {
    for (const auto& [name, value] : *facts) {
      text += fmt::format("{}: {}\n", name, detail::printable(value));
    }
  }
  const Record& first = results.rows.front();
  const std::string input = text_of(first["input"]);
  const std::string flags = text_of(first["input_flags"]);
  text += fmt::format("input: {}{}\n",
                      input.empty() ? "generated, seed " + first["seed"].dump() : input,
                      flags.empty() ? "" : ", with " + flags);
  const bool has_work =
      std::ranges::any_of(results.rows, [](const Record& row) { return row["work_ns"] != 0; });

  nlohmann::ordered_map<std::string, std::string> tables;
  std::vector<double> ceilings;
  bool disturbed = false;
  for (const Record& row : results.rows) {
    const std::string word = text_of(row["pin"]);
    tables[text_of(row["placement"]) + (word.empty() ? "" : " (" + word + ")")] +=
        table_line(row, has_work);
    const Json& ceiling = row["one_core_values_per_second"];
    if (!ceiling.is_null()) ceilings.push_back(ceiling);
    disturbed |= row["repeats_kept"] == 0;
  }
  for (const auto& [placement, lines] : tables) {
    text += fmt::format("\nplacement: {}\n", placement);
    text += fmt::format(table_layout, "engine", "mode", "zeros", "buffer", "thresh", "dataset",
                        "cluster", work_cell("work ns", has_work), "Mvalues/s", "quartiles", "kept",
                        "cores (ns)", "B/value", "latency us", "offered", "paced us");
    text += lines;
  }
  text += fmt::format(
      "\nLatencies are median/99th percentile: at saturation, and paced at the offered Mvalues/s "
      "with {} arrivals.\n",
      text_of(first["arrivals"]));
  if (!ceilings.empty()) {
    text += fmt::format("One core with no channels{}: {:.0f} Mvalues/s.\n",
                        has_work ? " and no work" : "", quantile(ceilings, 0.5) / 1e6);
  }
  if (disturbed) text += "A row that kept no repeat shows the figures of its disturbed ones.\n";
  return text;
}

// The document that JSON would have held.
Json document_of_csv(std::string_view text) {
  Json document = Json::object();
  for (const Record& line : parse_csv(text)) {
    Json head = Json::object();
    Record row = Json::object();
    for (const auto& [name, value] : line.items()) {
      if (name.starts_with("machine.") || name.starts_with("build.")) {
        head[name.substr(0, name.find('.'))][name.substr(name.find('.') + 1)] = value;
      } else if (name == "format_version") {
        head[name] = value;
      } else if (name != "finished" && name != "rows") {
        row[name] = value;
      }
    }
    if (document.empty()) document = head;
    for (const auto& [name, value] : head.items()) {
      if (document[name] != value) throw std::runtime_error("its rows differ in their " + name);
    }
    document["results"].push_back(std::move(row));
  }
  return document;
}

Json document_of_json(std::string_view text) {
  constexpr int deepest = 16;
  return Json::parse(text, [](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    if (depth > deepest) throw std::runtime_error("it is nested more deeply than any results");
    return true;
  });
}

Facts facts_in(const Json& object) {
  Facts facts;
  for (const auto& [name, value] : object.items()) facts.emplace_back(name, text_of(value));
  return facts;
}

}  // namespace

std::string results_text(const Results& results, Format format) {
  if (format == Format::json) return json_text(results);
  return format == Format::csv ? csv_text(results) : table_text(results);
}

Results parse_results(std::string_view text) try {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);  // a spreadsheet's byte-order mark
  const Json document = text.starts_with('{') ? document_of_json(text) : document_of_csv(text);
  if (!document.contains("format_version")) {
    throw std::runtime_error("it holds no results in the JSON or the CSV that weir saves");
  }
  if (document["format_version"] != results_version) {
    throw std::runtime_error(
        fmt::format("another build saved it, in format_version {}; this one saves {}",
                    text_of(document["format_version"]), results_version));
  }
  return {facts_in(document.at("machine")), facts_in(document.at("build")), document.at("results")};
} catch (const Json::exception& error) {
  throw std::runtime_error(fmt::format("it is damaged: {}", error.what()));
}

}  // namespace weir::bench
