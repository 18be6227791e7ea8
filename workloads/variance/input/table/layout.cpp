#include "workloads/variance/input/table/layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>
#include <tuple>

#include "support/text.hpp"
#include "workloads/variance/input/limits.hpp"
#include "workloads/variance/input/table/ambiguity.hpp"
#include "workloads/variance/input/table/columns.hpp"
#include "workloads/variance/input/table/sample.hpp"
#include "workloads/variance/input/table/titles.hpp"

namespace weir::variance {
namespace {

using Role = Layout::Role;

// The fullest title row, if it can head this many columns. Of two, the second has the units.
const SampleRow* header_among(SampleRows titles, const SampleRow& data, const Layout& layout) {
  const auto rank = [&](const SampleRow& row) {
    const bool is_prose = layout.separator == ' ' && row.cells > layout.width;
    const std::size_t unnamed = row.is_spaced_unlike(data) ? 0 : 1;
    return std::tuple(row.kinds.size() + unnamed >= layout.width, !is_prose, row.filled,
                      layout.width == 1 ? row.line : !row.is_numeric());
  };
  const auto best = std::ranges::max_element(titles, {}, rank);
  return best != titles.end() && std::get<0>(rank(*best)) ? &*best : nullptr;
}

// As 1,234.5 without its quotes, in a table whose other rows are as wide as the header.
void refuse_torn_numbers(const SampleRow& header, SampleRows data) {
  const auto fits = [&](const SampleRow& row) { return row.kinds.size() == header.cells; };
  const auto wider = std::ranges::find_if(data, [&](const SampleRow& row) {
    return row.kinds.size() > header.cells && !header.is_spaced_unlike(row);
  });
  if (header.filled < 2 || wider == data.end() || std::ranges::none_of(data, fits)) return;
  throw Ambiguous(wider->line, "a comma in this row, which is wider than the header,",
                  {"a separator", "--separator comma"},
                  {"part of a number", "that number in quotes"});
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

[[noreturn]] void refuse_for_lack_of_data(const Sample& sample, bool whole,
                                          const InputOptions& options) {
  const std::uint64_t header = options.header.value_or(0);
  if (sample.fault) std::rethrow_exception(sample.fault);
  if (!whole) {
    throw BadInput(fmt::format(
        "no number within the limit of {} lines or {} MiB of titles (--header N skips more lines)",
        max_head_lines, max_head_bytes >> 20));
  }
  if (const std::uint64_t footer = options.footer.value_or(0); footer > 0 && header == 0) {
    throw BadInput(
        fmt::format("the file has no numbers above the lines that --footer {} skips", footer));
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
      options.header ? std::ranges::count_if(rows, is_skipped) : count_titles(sample);
  const SampleRows data = rows.subspan(titles);
  if (data.empty()) refuse_for_lack_of_data(sample, whole, options);
  if (!options.labels) refuse_brackets(data.front());

  Layout layout;
  layout.separator = sample.separator;
  layout.first_line = data.front().line;
  layout.last_title = options.header.value_or(titles > 0 ? rows[titles - 1].line : 0);
  for (const SampleRow& row : data) layout.width = std::max(layout.width, row.kinds.size());
  const SampleRow* header = header_among(rows.first(titles), data.front(), layout);
  std::istringstream names(header != nullptr ? header->text : "");
  for (std::string name;
       layout.names.size() < max_columns && std::getline(names, name, end_of_cell);)
    layout.names.push_back(name);
  if (titles > 0 && !options.separator && layout.separator == ',') {
    refuse_torn_numbers(rows[titles - 1], data);
  }
  assign_roles(layout, header, data, titles == 0 ? sample.comment : "", options);
  for (std::size_t i = 0; i < layout.width; ++i) {
    layout.data_columns += layout.role(i) == Role::data ? 1 : 0;
  }
  if (layout.data_columns == 0) {
    throw BadInput(fmt::format("line {}: every column holds labels, and none holds numbers",
                               layout.first_line));
  }
  layout.mark = options.decimal ? options.decimal : mark_shown_by(data, layout);
  return layout;
}

void note_what_is_skipped(const Layout& layout, const InputOptions& options) {
  if (const std::uint64_t last = layout.last_title; last > 0 && !options.header) {
    options.note(last == 1 ? "line 1 was taken as titles"
                           : fmt::format("lines 1 to {} were taken as titles", last));
  }
  std::vector<std::size_t> labels;
  for (std::size_t i = 0; i < layout.roles.size(); ++i) {
    if (layout.roles[i] == Role::label) labels.push_back(i + 1);
  }
  const std::size_t count = labels.size();
  if (count == 0 || options.labels || !options.columns.empty()) return;
  labels.resize(std::min<std::size_t>(count, 8));
  options.note(fmt::format("column{} {}{} {} taken as labels", count > 1 ? "s" : "",
                           fmt::join(labels, ", "), count > labels.size() ? " and more" : "",
                           count > 1 ? "were" : "was"));
}

}  // namespace weir::variance
