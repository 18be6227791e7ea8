#include "bench/sweep/csv.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <sstream>
#include <stdexcept>
#include <utility>

#include "support/text.hpp"
#include "workloads/variance/input/table/cells.hpp"

namespace weir::bench {
namespace {

using detail::Json;

std::string csv_cell(std::string text) {
  // A spreadsheet would run such a cell as a formula. An apostrophe makes it text.
  if (text.find_first_of("=+-@' ") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

Json plain_member(const std::string& text) {
  if (text.empty()) return nullptr;
  const bool could_nest = text.find_first_of("[{") != std::string::npos;
  const Json parsed = could_nest ? Json() : Json::parse(text, nullptr, false);
  return parsed.is_number() || parsed.is_boolean() ? parsed : Json(text);
}

Json list_member(const std::string& text, const std::vector<std::string>& names) {
  Json list = Json::array();
  std::istringstream entries(text);
  for (std::string entry; entries >> entry;) {
    Json& object = list.emplace_back();
    std::istringstream members(entry);
    for (const std::string& name : names) {
      std::string member;
      std::getline(members, member, ':');
      object[name] = plain_member(member);
    }
  }
  return list;
}

Json member_of(const std::string& name, const std::string& cell) {
  if (name == "edges")
    return list_member(cell, {"sender", "receiver", "distance", "round_trip_ns"});
  if (name == "repeats") {
    return list_member(cell, {"round", "distance", "round_trip_ns", "values_per_second", "kept"});
  }
  const bool is_text =
      name.starts_with("input") || name == "pin" || name.find('.') != std::string::npos;
  return is_text ? Json(cell.substr(cell.starts_with('\'') ? 1 : 0)) : plain_member(cell);
}

}  // namespace

std::string text_of(const Json& member) {
  if (member.is_null()) return "";
  if (member.is_string()) return detail::printable(member.get_ref<const std::string&>());
  if (member.is_primitive()) return member.dump();
  std::string text;
  for (const Json& part : member) {
    if (!text.empty()) text += member.is_array() ? ' ' : ':';
    text += text_of(part);
  }
  return text;
}

std::string csv_header(const Record& record) {
  std::string line;
  for (const auto& member : record.items()) line += csv_cell(member.key()) + ',';
  line.back() = '\n';
  return line;
}

std::string csv_line(const Record& record) {
  std::string line;
  for (const Json& member : record) line += csv_cell(text_of(member)) + ',';
  line.back() = '\n';
  return line;
}

std::vector<Record> parse_csv(std::string_view text) {
  using Found = variance::CellSplitter::Found;
  auto splitter = variance::CellSplitter::strict_csv();
  std::vector<std::string> names;
  std::vector<std::string> row;
  std::vector<Record> records;
  variance::Cell cell;
  for (Found found{}; (found = splitter.next(text, true, cell)) != Found::nothing;) {
    if (found == Found::cell) {
      row.emplace_back(cell.text);
      continue;
    }
    const std::vector<std::string> cells = std::exchange(row, {});
    if (names.empty()) {
      names = cells;
      continue;
    }
    if (cells.size() != names.size()) {
      throw std::runtime_error(fmt::format("line {} has {} cells under a header of {}", cell.line,
                                           cells.size(), names.size()));
    }
    Record& record = records.emplace_back();
    for (std::size_t i = 0; i < cells.size(); ++i) record[names[i]] = member_of(names[i], cells[i]);
  }
  return records;
}

}  // namespace weir::bench
