#include "workloads/variance/input/table/layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>
#include <tuple>

#include "support/flags.hpp"
#include "support/text.hpp"
#include "workloads/variance/input/chunks.hpp"
#include "workloads/variance/input/limits.hpp"
#include "workloads/variance/input/table/sample.hpp"

namespace weir::variance {
namespace {

using Role = Layout::Role;

// The fullest title row, if it can head this many columns. Of two, the second has the units.
const SampleRow* header_among(SampleRows titles, const Layout& layout) {
  const auto rank = [&](const SampleRow& row) {
    const bool is_prose = layout.separator == ' ' && row.cells > layout.width;
    return std::tuple(row.kinds.size() + 1 >= layout.width, !is_prose, row.filled,
                      layout.width == 1 ? row.line : !row.is_numeric());
  };
  const auto best = std::ranges::max_element(titles, {}, rank);
  return best != titles.end() && std::get<0>(rank(*best)) ? &*best : nullptr;
}

// How many columns on the left are an index that the header leaves without a name.
std::size_t unnamed_columns(const SampleRow& header, SampleRows data, const Layout& layout) {
  const std::size_t width = layout.width;
  const std::size_t gaps = header.text.find_first_not_of(end_of_cell);
  if (header.kinds.size() >= width) return gaps + header.filled == header.kinds.size() ? gaps : 0;
  // R leaves the name of the index out, so that the header is one cell short.
  const SampleRow& first = data.front();
  if (header.cells >= width || first.kinds.size() < width || !is_number(first.kind(0))) return 0;
  if (first_column_counts(data, 3) || (first.quoted_numbers == 1 && first.numbers > 1)) return 1;
  if (layout.separator == ' ' || header.filled < 2) return 0;
  throw BadInput(fmt::format(
      "line {}: the header is one cell short: column 1 may hold labels (give --labels 1) or data "
      "(give --labels none)",
      header.line));
}

std::vector<Role> guess_roles(const SampleRow* header, SampleRows data, const Layout& layout) {
  struct Tally {
    std::uint32_t words = 0;
    std::uint32_t numbers = 0;
    bool filled = false;
  };
  std::vector<Tally> columns(std::min(layout.width, max_columns));
  for (const SampleRow& row : data) {
    for (std::size_t i = 0; i < std::min(row.kinds.size(), columns.size()); ++i) {
      columns[i].words += row.kinds[i] == CellKind::word ? 1 : 0;
      columns[i].numbers += is_number(row.kinds[i]) ? 1 : 0;
      columns[i].filled = columns[i].filled || row.kinds[i] != CellKind::empty;
    }
  }
  const std::size_t unnamed = header ? unnamed_columns(*header, data, layout) : 0;
  std::vector<Role> roles;
  bool leading = true;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Tally& column = columns[i];
    const bool named = header != nullptr && header->kind(i) != CellKind::empty;
    // One word to the right of numbers is likelier a fault than a column of labels.
    const bool of_words = column.numbers == 0 && column.words > 0 &&
                          (leading || column.words > 1 || (named && data.size() > 1));
    const bool mostly_words = i == 0 && header && column.words > std::max(column.numbers, 1U);
    // What pandas calls an index without a name, once it has read that back.
    const bool is_index =
        named && layout.names[i].starts_with(leading ? "Unnamed: " : "Unnamed: 0");
    const bool is_label = i < unnamed || is_index || of_words || mostly_words;
    const bool is_margin = leading && !column.filled && !named;
    roles.push_back(is_margin ? Role::margin : is_label ? Role::label : Role::data);
    leading = leading && roles.back() != Role::data;
  }
  while (!roles.empty() && roles.back() == Role::data) roles.pop_back();
  return roles;
}

void choose_columns(const std::vector<std::string>& wanted, Layout& layout) {
  layout.rest = Role::unchosen;
  layout.roles.resize(std::min(layout.width, max_columns));
  for (Role& role : layout.roles) role = role == Role::label ? role : Role::unchosen;
  for (const std::string& name : wanted) {
    std::size_t column = std::ranges::find(layout.names, name) - layout.names.begin();
    if (column == layout.names.size()) {
      for (column = 0; column < layout.roles.size() && std::to_string(column + 1) != name;)
        ++column;
    }
    if (column >= layout.roles.size()) {
      throw BadInput(fmt::format("--columns: {} is no column's number or name (the header has {})",
                                 detail::quoted_excerpt(name), detail::choices_text(layout.names)));
    }
    layout.roles[column] = Role::data;
  }
}

void note_roles(const Layout& layout, SampleRows data, const SampleRow* header, const Notes& note) {
  std::vector<std::size_t> labels;
  for (std::size_t i = 0; i < layout.roles.size(); ++i) {
    if (layout.roles[i] == Role::label) labels.push_back(i + 1);
  }
  if (const std::size_t count = labels.size(); count > 0) {
    labels.resize(std::min<std::size_t>(count, 8));
    note(fmt::format(
        "column{} {}{} {} taken as labels, from line {} on (--labels says which columns are)",
        count > 1 ? "s" : "", fmt::join(labels, ", "), count > labels.size() ? " and more" : "",
        count > 1 ? "were" : "was", data.front().line));
  }
  if (layout.role(0) != Role::data || layout.data_columns < 2) return;
  if (first_column_counts(data, header != nullptr ? 3 : 8)) {
    note("column 1 was taken as data, though it counts the rows (to skip it, give --labels 1)");
  } else if (header != nullptr && is_one_of(header->first, {"date", "day", "month", "year", "time",
                                                            "timestamp", "id", "index", "row"})) {
    // Spreadsheets turn dates into plain numbers, which only the name then gives away.
    note(fmt::format("column 1, {}, was taken as data (to skip it, give --labels 1)",
                     detail::quoted_excerpt(header->first)));
  }
}

std::optional<DecimalMark> mark_shown_by(SampleRows data, const Layout& layout) {
  for (const SampleRow& row : data) {
    for (std::size_t i = 0; i < row.kinds.size(); ++i) {
      if (layout.role(i) != Role::data) continue;
      if (row.kinds[i] == CellKind::point) return DecimalMark::point;
      if (row.kinds[i] == CellKind::comma) return DecimalMark::comma;
    }
  }
  return std::nullopt;
}

// As Python prints a list. The first and last numbers of each row would pass for labels.
void refuse_brackets(const SampleRow& row) {
  const std::string_view cell = row.first;
  const std::size_t inside = std::min(cell.find_first_not_of("[({ "), cell.size());
  if (inside == 0 || kind_of(cell.substr(inside)) == CellKind::word) return;
  throw BadInput(fmt::format(
      "line {}: {} opens a list of numbers: take the brackets out, as with tr -d '[](){{}}' (if it "
      "is a label, give --labels 1)",
      row.line, detail::quoted_excerpt(cell)));
}

[[noreturn]] void refuse_for_lack_of_data(const Sample& sample, bool whole, std::uint64_t header) {
  if (sample.fault) std::rethrow_exception(sample.fault);
  if (!whole) {
    throw BadInput(fmt::format(
        "no number within the limit of {} lines or {} MiB of titles (--header N skips more lines)",
        max_head_lines, max_head_bytes >> 20));
  }
  if (header > 0 && (sample.rows.empty() || sample.rows.back().line <= header)) {
    throw BadInput(
        fmt::format("the file has no numbers after the lines that --header {} skips", header));
  }
  if (sample.rows.empty()) throw BadInput("the file has no numbers: it is empty");
  const SampleRow& last = sample.rows.back();
  throw BadInput(fmt::format("line {}: the file ends with {} and has no numbers", last.line,
                             detail::quoted_excerpt(last.first)));
}

}  // namespace

Layout layout_of(std::string_view head, bool whole, const InputOptions& options) {
  const Sample sample = sample_of(head, whole, options);
  const SampleRows rows = sample.rows;
  const auto is_skipped = [&](const SampleRow& row) { return row.line <= options.header; };
  const std::size_t titles =
      options.header ? std::ranges::count_if(rows, is_skipped) : count_titles(rows, options.note);
  const SampleRows data = rows.subspan(titles);
  if (data.empty()) refuse_for_lack_of_data(sample, whole, options.header.value_or(0));
  if (!options.labels) refuse_brackets(data.front());

  Layout layout;
  layout.separator = sample.separator;
  layout.first_line = data.front().line;
  layout.last_title = options.header.value_or(titles > 0 ? rows[titles - 1].line : 0);
  for (const SampleRow& row : data) layout.width = std::max(layout.width, row.kinds.size());
  const SampleRow* header = header_among(rows.first(titles), layout);
  std::istringstream names(header != nullptr ? header->text : "");
  for (std::string name;
       layout.names.size() < max_columns && std::getline(names, name, end_of_cell);)
    layout.names.push_back(name);
  if (!options.labels) layout.roles = guess_roles(header, data, layout);
  for (const std::size_t column : options.labels.value_or(std::vector<std::size_t>())) {
    layout.roles.resize(std::max(layout.roles.size(), column + 1), Role::data);
    layout.roles[column] = Role::label;
  }
  if (header != nullptr && header->cells < layout.width && layout.role(0) != Role::data) {
    layout.names.emplace(layout.names.begin());  // the index has no name
  }
  // A column with a name but no values yet still has its line in the output.
  if (layout.separator != ' ' && (options.by == By::columns || !options.columns.empty())) {
    layout.width = std::max(layout.width, header != nullptr ? header->kinds.size() : 0);
  }
  if (!options.columns.empty()) choose_columns(options.columns, layout);
  for (std::size_t i = 0; i < layout.width; ++i) {
    layout.data_columns += layout.role(i) == Role::data ? 1 : 0;
  }
  if (layout.data_columns == 0) {
    throw BadInput(fmt::format("line {}: every column holds labels, and none holds numbers",
                               layout.first_line));
  }
  layout.mark = options.decimal ? options.decimal : mark_shown_by(data, layout);
  if (!options.labels && options.columns.empty()) note_roles(layout, data, header, options.note);
  return layout;
}

}  // namespace weir::variance
