#include "workloads/variance/input/table/columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <string>

#include "support/flags.hpp"
#include "support/text.hpp"
#include "workloads/variance/input/limits.hpp"
#include "workloads/variance/input/table/ambiguity.hpp"
#include "workloads/variance/input/table/words.hpp"

namespace weir::variance {
namespace {

using Role = Layout::Role;

struct Tally {
  std::uint32_t words = 0;
  std::uint32_t numbers = 0;
  bool filled = false;
};

// The words of a row without numbers, such as a footer, make no column one of labels.
std::vector<Tally> tally_columns(SampleRows data, std::size_t width) {
  std::vector<Tally> columns(std::min(width, max_columns));
  for (const SampleRow& row : data) {
    for (std::size_t i = 0; i < std::min(row.kinds.size(), columns.size()); ++i) {
      columns[i].words += row.kinds[i] == CellKind::word && row.is_numeric() ? 1 : 0;
      columns[i].numbers += is_number(row.kinds[i]) ? 1 : 0;
      columns[i].filled = columns[i].filled || row.kinds[i] != CellKind::empty;
    }
  }
  return columns;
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
  throw Ambiguous(header.line, "the header is one cell short, so column 1",
                  {"labels", "--labels 1"}, {"data", "--labels none"});
}

// One word again and again among numbers marks missing cells.
bool first_words_differ(SampleRows data) {
  const auto is_word = [](const SampleRow& row) { return row.kind(0) == CellKind::word; };
  const auto first = std::ranges::find_if(data, is_word);
  return std::any_of(first, data.end(), [&](const SampleRow& row) {
    return is_word(row) && row.first != first->first;
  });
}

std::vector<Role> roles_shown(const SampleRow* header, SampleRows data, const Layout& layout) {
  const std::vector<Tally> columns = tally_columns(data, layout.width);
  const std::size_t unnamed = header ? unnamed_columns(*header, data, layout) : 0;
  std::vector<Role> roles;
  bool leading = true;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Tally& column = columns[i];
    const bool named = header != nullptr && header->kind(i) != CellKind::empty;
    // One word to the right of numbers is likelier a fault than a column of labels.
    const bool of_words = column.numbers == 0 && column.words > 0 &&
                          (leading || column.words > 1 || (named && data.size() > 1));
    const bool mostly_words =
        i == 0 && header && column.words > column.numbers && first_words_differ(data);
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

// The flag that makes labels of `more`, and of the columns that hold no data in any case.
std::string labels_flag(const Layout& layout, std::vector<std::size_t> more) {
  for (std::size_t i = 0; i < layout.roles.size(); ++i) {
    if (layout.roles[i] != Role::data) more.push_back(i);
  }
  std::ranges::sort(more);
  for (std::size_t& column : more) ++column;
  return more.empty() ? "--labels none" : fmt::format("--labels {}", fmt::join(more, ","));
}

// A column of $5 or of 12% would pass for labels, and its numbers would be lost.
void refuse_amounts(const SampleRow& row, const Layout& layout) {
  std::string_view rest = row.text;
  bool leading = true;
  for (std::size_t i = 0; i < std::min(layout.roles.size(), row.kinds.size()); ++i) {
    const std::string_view cell = rest.substr(0, rest.find(end_of_cell));
    rest.remove_prefix(cell.size() + 1);
    leading = leading && layout.roles[i] != Role::data;
    if (layout.roles[i] == Role::label && (has_currency(cell) || (!leading && has_unit(cell)))) {
      throw Ambiguous(row.line, fmt::format("{} in column {}", detail::quoted_excerpt(cell), i + 1),
                      {"a label", labels_flag(layout, {})}, {"data", "the bare number"});
    }
  }
}

// Whether a column runs as row numbers, years, dates such as 20240131 or serial numbers do.
bool numbers_the_rows(const std::vector<double>& values, const std::vector<double>& next,
                      bool stands_out) {
  const auto is_date = [](double value) {
    return is_year(std::trunc(value / 10000)) && std::fmod(value, 10000) <= 1231 &&
           std::fmod(value, 100) <= 31;
  };
  if (values.size() < 3 || !ascends(values)) return false;
  if (std::ranges::all_of(values, is_date)) return true;
  if (step_of(values) != 1) return values.size() >= 6 && !ascends(next);
  return values.size() >= 5 || is_year(values[0]) ||
         (stands_out && (values[0] == 0 || values[0] == 1));
}

// NumPy and gnuplot write the header as a comment.
std::vector<std::string> names_in_comment(std::string_view comment, const Layout& layout) {
  comment.remove_prefix(std::min(comment.find_first_not_of("#%/"), comment.size()));
  std::vector<std::string> names;
  std::istringstream cells{std::string(comment)};
  for (std::string name; std::getline(cells, name, layout.separator);) {
    if (!detail::trimmed(name).empty()) names.emplace_back(detail::trimmed(name));
  }
  return names.size() == layout.width ? names : std::vector<std::string>();
}

// Refuses numbers that may tell the rows apart or sum them up, and so not be data.
void refuse_keys(const std::vector<std::string>& names, SampleRows data, const Layout& layout,
                 bool by_rows) {
  const auto name_of = [&](std::size_t i) { return i < names.size() ? names[i] : ""; };
  const bool stands_out = !names.empty() || std::ranges::any_of(data, &SampleRow::fractions);
  const auto is_key = [&](std::size_t column, bool is_first) {
    const Key key = key_named(name_of(column));
    const std::vector<double> values = column_of(data, column);
    if (is_first && key != Key::none && std::ranges::is_sorted(values)) return true;
    if (std::ranges::any_of(values, has_fraction)) return false;
    return key == Key::if_whole || key == Key::if_first ||
           numbers_the_rows(values, column_of(data, column + 1), stands_out);
  };
  std::vector<std::size_t> doubted;
  std::size_t seen = 0;
  // Only so many are looked at, since finding a cell takes a walk along its row.
  constexpr std::size_t most_keys = 64;
  std::size_t keys = 0;
  for (std::size_t i = 0; i < std::min(layout.width, max_columns); ++i) {
    if (layout.role(i) != Role::data) continue;
    const bool is_first = seen++ == 0;
    const bool is_named = key_named(name_of(i)) == Key::if_whole && keys++ < most_keys;
    // By columns a summary has a result of its own, and changes no other.
    if (((is_first || is_named) && is_key(i, is_first)) ||
        (by_rows && summary_named(name_of(i)) >= Summary::likely)) {
      doubted.push_back(i);
    }
  }
  if (!doubted.empty() && doubted.size() == seen) doubted.pop_back();
  if (doubted.empty()) return;
  const std::string name = name_of(doubted[0]);
  throw Ambiguous(
      layout.first_line,
      fmt::format("column {}{}{}", doubted[0] + 1,
                  name.empty() ? "" : fmt::format(", {},", detail::quoted_excerpt(name)),
                  doubted.size() > 1 ? " with others" : ""),
      {"labels", labels_flag(layout, doubted)}, {"data", labels_flag(layout, {})});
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

}  // namespace

void assign_roles(Layout& layout, const SampleRow* header, SampleRows data,
                  std::string_view comment, const InputOptions& options) {
  if (!options.labels) layout.roles = roles_shown(header, data, layout);
  for (const std::size_t column : options.labels.value_or(std::vector<std::size_t>())) {
    layout.roles.resize(std::max(layout.roles.size(), column + 1), Role::data);
    layout.roles[column] = Role::label;
  }
  if (header != nullptr && header->cells < layout.width && layout.role(0) != Role::data) {
    layout.names.emplace(layout.names.begin());  // the index has no name
  }
  if (!options.labels && options.columns.empty()) {
    refuse_amounts(data.front(), layout);
    refuse_keys(header != nullptr ? layout.names : names_in_comment(comment, layout), data, layout,
                options.by != By::columns);
  }
  // A column with a name but no values yet still has its line in the output.
  if (layout.separator != ' ' && (options.by == By::columns || !options.columns.empty())) {
    layout.width = std::max(layout.width, header != nullptr ? header->kinds.size() : 0);
  }
  if (!options.columns.empty()) choose_columns(options.columns, layout);
}

}  // namespace weir::variance
