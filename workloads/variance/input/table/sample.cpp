#include "workloads/variance/input/table/sample.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "support/text.hpp"
#include "workloads/variance/input/table/ambiguity.hpp"
#include "workloads/variance/input/table/cells.hpp"

namespace weir::variance {
namespace {

// Of the lines that `--header` names, the last few may say which columns are labels.
constexpr std::uint64_t titles_kept = 8;
// Among equals the first wins: cells often hold commas and spaces, and seldom tabs.
constexpr std::string_view separators = "\t;,| ";

// Enough of a row's numbers to tell a header from data.
constexpr std::size_t values_kept = 32;

TableValue number_in(std::string_view text, CellKind kind) {
  const TableValue none{std::numeric_limits<double>::quiet_NaN(), 0};
  const bool has_comma = kind == CellKind::comma || kind == CellKind::comma_or_group;
  return parse_number(text, has_comma ? DecimalMark::comma : DecimalMark::point).value_or(none);
}

void add_number(SampleRow& row, const Cell& cell, CellKind kind, const MissingMarks& missing) {
  bool is_fraction = kind > CellKind::plain;
  if (row.numbers++ < values_kept) {
    const TableValue value = number_in(cell.text, kind);
    is_fraction = is_fraction || has_fraction(value.rounded);
    row.values.push_back(value.rounded);
    row.has_missing_mark = row.has_missing_mark || missing.has(value);
  }
  row.fractions += is_fraction ? 1 : 0;
  row.quoted_numbers += cell.quoted ? 1 : 0;
  row.zero_padded =
      row.zero_padded || (cell.column > 0 && cell.text.size() > 1 && cell.text[0] == '0' &&
                          cell.text[1] >= '0' && cell.text[1] <= '9');
}

// As `Road,900`, `Road,` or `900,` between spaces: an earlier separator may be the true one.
bool is_torn(std::string_view text, CellKind kind, char separator) {
  const std::size_t end = text.find_last_of(separators.substr(0, separators.find(separator))) + 1;
  return end == text.size() || (!is_number(kind) && is_number(kind_of(text.substr(end))));
}

// As `"Flat 2" 7` or `Ida "Lee` between commas: the quotes belong to another separator.
bool has_loose_quote(std::string_view text) {
  const std::size_t last = text.rfind('"');
  return last != text.npos && (text[0] == '"' || separators.find(text[last - 1]) != text.npos);
}

void add_cell(SampleRow& row, const Cell& cell, char separator, const MissingMarks& missing) {
  if (row.cells++ == 0) row.line = cell.line;
  CellKind kind = kind_of(cell.text);
  if (kind == CellKind::empty) return;
  if (!is_number(kind) && missing.has(cell.text)) kind = CellKind::missing;
  // In "1,5 200" the space is likelier the separator than a mark of thousands.
  if (is_number(kind) && separator == ',' && !cell.quoted &&
      cell.text.find(' ') != std::string_view::npos) {
    kind = CellKind::jumble;
  }
  if (row.filled++ == 0) row.first = cell.text;
  row.text.append(cell.column - row.kinds.size(), end_of_cell);
  for (const char byte : cell.text) row.text += byte == end_of_cell ? ' ' : byte;
  row.text += end_of_cell;
  row.kinds.resize(cell.column, CellKind::empty);
  row.kinds.push_back(kind);
  row.quoted += cell.quoted ? 1 : 0;
  row.spaced = row.spaced || (cell.spaced && cell.column > 0 && separator != ' ');
  row.jumbles += kind == CellKind::jumble ? 1 : 0;
  row.torn = row.torn || (!cell.quoted && is_torn(cell.text, kind, separator));
  row.loose_quote = row.loose_quote || (!cell.quoted && has_loose_quote(cell.text));
  if (is_number(kind)) add_number(row, cell, kind, missing);
}

// Titles and footers may look like anything, so a row with numbers near the end is the model.
void score(Sample& sample, std::uint64_t header) {
  const SampleRows rows = sample.rows;
  const auto is_data = [&](const SampleRow& row) { return row.line > header && row.numbers > 0; };
  sample.numeric_rows = std::ranges::count_if(rows, is_data);
  const auto model = std::find_if(rows.rbegin() + sample.numeric_rows / 4, rows.rend(), is_data);
  if (model == rows.rend()) return;
  const auto is_like = [&](const SampleRow& row) { return row.cells == model->cells; };
  const auto fits = [&](const SampleRow& row) {
    const bool is_split = row.cells > 1 && (is_like(row) || sample.separator == '\t');
    return (row.numbers > 0 || is_split) && row.jumbles == 0 && !row.loose_quote &&
           row.words_over(*model, is_number) == 0;
  };
  const auto first = std::ranges::find_if(rows, [&](const SampleRow& row) {
    const bool is_prose = sample.separator == ' ' && 2 * row.numbers <= row.cells;
    return is_data(row) && fits(row) && (is_like(row) || !is_prose);
  });
  sample.first = first - rows.begin();
  const SampleRow& above = first[sample.first > 0 ? -1 : 0];
  const bool is_sentence =
      sample.separator == ' '
          ? above.quoted == 0 && above.text.find_first_of(",;|") != std::string::npos
          : above.is_spaced_unlike(*model);
  const bool headed = above.numbers == 0 && above.cells > 1 && is_like(above) && !is_sentence;
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    if (!fits(*row) || (row < first && row->numbers > 0)) continue;
    ++sample.fitting_rows;
    sample.points += (row->cells > 1 ? 1 : 0) + (headed ? 1 : 0) + (row->torn ? 0 : row->numbers);
  }
}

Sample split_at(char separator, std::string_view head, bool whole, const InputOptions& options) {
  const std::uint64_t header = options.header.value_or(0);
  const MissingMarks missing(options.missing);
  using Found = CellSplitter::Found;
  Sample sample{separator};
  SampleRow row;
  CellSplitter splitter(separator);
  Cell cell;
  try {
    for (Found found{}; (found = splitter.next(head, whole, cell)) != Found::nothing;) {
      if (found == Found::cell) add_cell(row, cell, separator, missing);
      if (found == Found::comment && sample.rows.empty()) sample.comment = cell.text;
      if (found != Found::row_end) continue;
      if (row.filled > 0 && row.line + titles_kept > header) sample.rows.push_back(std::move(row));
      row = {};
    }
  } catch (const BadInput&) {
    sample.fault = std::current_exception();
  }
  // A row that is cut short would mislead, unless there is little else to go by.
  const auto is_data = [&](const SampleRow& any) { return any.line > header && any.numbers > 0; };
  const bool scant = sample.rows.size() < titles_kept || std::ranges::none_of(sample.rows, is_data);
  if (row.is_numeric() && scant) sample.rows.push_back(std::move(row));
  score(sample, header);
  return sample;
}

std::string separator_flag(char separator) {
  return fmt::format("--separator {}", separator_names[separator_characters.find(separator)]);
}

// A writer of decimals pads every fraction to one length, or else drops its last zeros.
bool are_no_decimals(SampleRows rows) {
  const auto is_padded = [](const SampleRow& row) {
    return row.cell(1).size() > 1 && row.cell(1).ends_with('0');
  };
  const auto padded = std::ranges::find_if(rows, is_padded);
  return padded != rows.end() && std::ranges::any_of(rows, [&](const SampleRow& row) {
           return row.cells == 2 && row.cell(1).size() != padded->cell(1).size();
         });
}

// Where each line is also one number, as 1,5 and 12 345 are: whether it is that, or several.
bool is_lone_column(const Sample& split, const Sample& lone, const InputOptions& options) {
  const bool at_commas = split.separator == ',';
  const SampleRows rows = SampleRows(split.rows).subspan(split.first);
  const auto is_split = [](const SampleRow& row) { return row.numbers > 1; };
  const auto example = std::ranges::find_if(rows, is_split);
  if (example == rows.end()) return false;
  const auto any_line_is = [&](CellKind kind) {
    return std::ranges::any_of(lone.rows,
                               [&](const SampleRow& row) { return row.kind(0) == kind; });
  };
  const bool has_decimals = at_commas && any_line_is(CellKind::comma);
  if (has_decimals && options.decimal) return options.decimal == DecimalMark::comma;
  if (at_commas && any_line_is(CellKind::point)) {
    if (has_decimals || options.decimal == DecimalMark::comma) return false;
  } else if (at_commas && options.decimal == DecimalMark::comma) {
    return true;
  }

  const SampleRow* title = split.first > 0 ? &split.rows[split.first - 1] : nullptr;
  const bool has_names = title && title->cells > 1 && !title->is_spaced_unlike(*example);
  const bool zero_padded = std::ranges::any_of(rows, &SampleRow::zero_padded);
  if (zero_padded && !(title && title->cells > 1)) return true;
  if (!zero_padded) {
    const bool fits_names = has_names && title->cells >= example->cells;
    if (fits_names && at_commas) return false;
    const auto has_three_digits = [&](const SampleRow& row) {
      return row.cells == example->cells && row.cell(0).size() == 3;
    };
    const bool may_be_decimals = at_commas && example->cells == 2 && !any_line_is(CellKind::point);
    const bool is_plain =
        lone.fitting_rows == 1 ||
        (has_decimals ? are_no_decimals(rows)
                      : !may_be_decimals && std::ranges::all_of(rows, has_three_digits));
    if (is_plain && (!title || fits_names)) return false;
  }
  const auto line = std::ranges::find(lone.rows, example->line, &SampleRow::line);
  throw Ambiguous(example->line, line == lone.rows.end() ? "the line" : line->excerpt(),
                  {"one number", has_decimals ? "--decimal comma" : "--separator none"},
                  {example->numbers == 2 ? "two" : "several", separator_flag(split.separator)});
}

void refuse_if_they_differ(const Sample& best, const Sample& rival) {
  for (const SampleRow& row : SampleRows(best.rows).subspan(best.first)) {
    const auto other = std::ranges::find(rival.rows, row.line, &SampleRow::line);
    if (other == rival.rows.end() || other->values == row.values) continue;
    const std::string one = fmt::format("the cells {}", row.excerpt());
    throw Ambiguous(row.line, "the line", {one, separator_flag(best.separator)},
                    {other->excerpt(), separator_flag(rival.separator)});
  }
}

}  // namespace

Sample sample_of(std::string_view head, bool whole, const InputOptions& options) {
  const auto split = [&](char separator) { return split_at(separator, head, whole, options); };
  if (options.separator) return split(*options.separator);
  // As in "sep=;", which is how a file tells Excel.
  const std::string_view line = head.substr(0, head.find_first_of("\r\n"));
  if (line.starts_with("sep=") && line.size() == 5 && line.find_last_of(",;:|\t ") == 4) {
    return split(line.back());
  }
  const Sample lone = split(no_separator);
  Sample best = lone;
  std::optional<Sample> rival;
  const auto rank = [](const Sample& any) { return std::pair(any.points, any.numeric_rows); };
  for (const char separator : separators) {
    if (head.find(separator) == head.npos && (separator != ' ' || head.find('\t') == head.npos))
      continue;
    Sample sample = split(separator);
    if (lone.points > 0 && sample.points == lone.points) continue;  // it splits only titles
    // Tabs are blanks too, so a split at blanks would win by the numbers inside labels.
    const bool after_tab = best.separator == '\t';
    const bool fits_more = sample.fitting_rows > best.fitting_rows;
    if (after_tab ? fits_more : rank(sample) > rank(best)) {
      const bool is_close =
          !fits_more && sample.points < 2 * best.points && best.separator != no_separator;
      rival = is_close ? std::optional(std::move(best)) : std::nullopt;
      best = std::move(sample);
    } else if (sample.points == best.points && best.points > 0 && !after_tab) {
      rival = std::move(sample);
    }
  }
  if (rival) refuse_if_they_differ(best, *rival);
  const bool may_be_lone = (best.separator == ',' || best.separator == ' ') &&
                           lone.fitting_rows > 0 && lone.fitting_rows == best.fitting_rows;
  return may_be_lone && is_lone_column(best, lone, options) ? lone : best;
}

std::string_view SampleRow::cell(std::size_t column) const {
  if (column >= kinds.size()) return {};
  std::string_view rest = text;
  for (; column > 0; --column) rest.remove_prefix(rest.find(end_of_cell) + 1);
  return rest.substr(0, rest.find(end_of_cell));
}

std::string SampleRow::excerpt() const {
  constexpr std::size_t shown = 4;
  std::string list;
  for (std::size_t i = 0; i < std::min(kinds.size(), shown); ++i) {
    list += fmt::format("{}{}", i > 0 ? " " : "", detail::quoted_excerpt(cell(i)));
  }
  return kinds.size() > shown ? list + " ..." : list;
}

std::vector<double> column_of(SampleRows rows, std::size_t column) {
  std::vector<double> values;
  for (const SampleRow& row : rows) {
    if (row.is_numeric()) values.push_back(number_in(row.cell(column), row.kind(column)).rounded);
  }
  return values;
}

bool ascends(const std::vector<double>& values) {
  return std::ranges::adjacent_find(values, [](double a, double b) { return !(a < b); }) ==
         values.end();
}

double step_of(const std::vector<double>& values) {
  if (values.size() < 2) return 0;
  const double step = values[1] - values[0];
  const auto is_uneven = [&](double a, double b) { return b - a != step; };
  return std::ranges::adjacent_find(values, is_uneven) == values.end() ? step : 0;
}

bool first_column_counts(SampleRows rows, std::size_t least) {
  if (rows.size() < least) return false;
  std::size_t expected = rows.front().first == "0" ? 0 : 1;
  return std::all_of(rows.begin(), rows.end(), [&](const SampleRow& row) {
    return row.kind(0) == CellKind::plain && row.first == std::to_string(expected++);
  });
}

}  // namespace weir::variance
