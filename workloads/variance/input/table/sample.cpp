#include "workloads/variance/input/table/sample.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "support/text.hpp"
#include "workloads/variance/input/chunks.hpp"
#include "workloads/variance/input/table/cells.hpp"

namespace weir::variance {
namespace {

// Of the lines that `--header` names, the last few may say which columns are labels.
constexpr std::uint64_t titles_kept = 8;
// Among equals the first wins: cells often hold commas and spaces, and seldom tabs.
constexpr std::string_view separators = "\t;,| ";

void add_number(SampleRow& row, const Cell& cell, CellKind kind) {
  const bool counting = kind == CellKind::plain && (row.numbers == 0 || row.counts_from);
  const auto value = counting ? parse_number(cell.text, DecimalMark::point) : std::nullopt;
  if (value && row.numbers == 0) {
    row.counts_from = value->rounded;
  } else if (!value || value->rounded != *row.counts_from + static_cast<double>(row.numbers)) {
    row.counts_from.reset();
  }
  ++row.numbers;
  row.quoted_numbers += cell.quoted ? 1 : 0;
  if (cell.column == 1) {
    row.zero_padded = cell.text.size() > 1 && cell.text[0] == '0' && kind == CellKind::plain &&
                      cell.text.find_first_of("eE") == std::string_view::npos;
  }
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

void add_cell(SampleRow& row, const Cell& cell, char separator) {
  if (row.cells++ == 0) row.line = cell.line;
  CellKind kind = kind_of(cell.text);
  if (kind == CellKind::empty) return;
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
  row.jumbles += kind == CellKind::jumble ? 1 : 0;
  row.torn = row.torn || (!cell.quoted && is_torn(cell.text, kind, separator));
  row.loose_quote = row.loose_quote || (!cell.quoted && has_loose_quote(cell.text));
  if (is_number(kind)) add_number(row, cell, kind);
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
  const bool headed = above.numbers == 0 && above.cells > 1 && is_like(above);
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    if (!fits(*row) || (row < first && row->numbers > 0)) continue;
    ++sample.fitting_rows;
    sample.points += (row->cells > 1 ? 1 : 0) + (headed ? 1 : 0) + (row->torn ? 0 : row->numbers);
  }
}

Sample split_at(char separator, std::string_view head, bool whole, std::uint64_t header) {
  using Found = CellSplitter::Found;
  Sample sample{separator};
  SampleRow row;
  CellSplitter splitter(separator);
  Cell cell;
  try {
    for (Found found{}; (found = splitter.next(head, whole, cell)) != Found::nothing;) {
      if (found == Found::cell) add_cell(row, cell, separator);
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

// Where each line is one number too, such as "1,5": whether it is that, or a pair.
bool commas_are_inside_numbers(const Sample& split, bool captioned, const InputOptions& options) {
  if (options.decimal) return options.decimal == DecimalMark::comma;
  const auto first = split.rows.begin() + split.first;
  const std::size_t names = first == split.rows.begin() ? 0 : first[-1].cells;
  if (names > 1) return false;
  const SampleRow* widest = &*first;
  bool ragged = false;
  bool zero_padded = false;
  for (const SampleRow& row : SampleRows(first, split.rows.end())) {
    if (row.is_numeric() && row.cells > widest->cells) widest = &row;
    ragged = ragged || (row.is_numeric() && row.cells != first->cells);
    zero_padded = zero_padded || row.zero_padded;
  }
  const bool pairs = widest->cells == 2;
  if (zero_padded || captioned || (names == 1 && ragged && pairs)) {
    options.note(
        "the commas were taken as part of the numbers in a lone column (if they separate "
        "columns, give --separator comma)");
    return true;
  }
  if (pairs && (names == 1 || ragged)) {
    throw BadInput(fmt::format(
        "line {}: the comma after {} may separate two columns (give --separator comma) or be a "
        "decimal comma (give --decimal comma)",
        widest->line, detail::quoted_excerpt(widest->first)));
  }
  if (pairs || ragged) {
    options.note(
        "the commas were taken as separators (if each line is one number, give --decimal comma "
        "or --separator none)");
  }
  return false;
}

}  // namespace

Sample sample_of(std::string_view head, bool whole, const InputOptions& options) {
  const auto split = [&](char separator) {
    return split_at(separator, head, whole, options.header.value_or(0));
  };
  if (options.separator) return split(*options.separator);
  // As in "sep=;", which is how a file tells Excel.
  const std::string_view line = head.substr(0, head.find_first_of("\r\n"));
  if (line.starts_with("sep=") && line.size() == 5 && line.find_last_of(",;:|\t ") == 4) {
    return split(line.back());
  }
  const Sample lone = split(no_separator);
  Sample best = lone;
  char rival = no_separator;
  const auto rank = [](const Sample& any) { return std::pair(any.points, any.numeric_rows); };
  for (const char separator : separators) {
    if (head.find(separator) == std::string_view::npos && separator != ' ') continue;
    Sample sample = split(separator);
    if (lone.points > 0 && sample.points == lone.points) continue;  // it splits only titles
    // Tabs are blanks too, so a split at blanks would win by the numbers inside labels.
    const bool after_tab = best.separator == '\t';
    const bool fits_more = sample.fitting_rows > best.fitting_rows;
    if (after_tab ? fits_more : rank(sample) > rank(best)) {
      rival = fits_more || sample.points >= 2 * best.points ? no_separator : best.separator;
      best = std::move(sample);
    } else if (sample.points == best.points && best.points > 0 && !after_tab) {
      rival = separator;
    }
  }
  if (rival != no_separator) {
    options.note(fmt::format("split at '{0}', though '{1}' fits too (else give --separator '{1}')",
                             best.separator, rival));
  }
  if (lone.fitting_rows == 0 || lone.fitting_rows != best.fitting_rows) return best;
  if (best.separator == ' ') {
    options.note(
        "the spaces were taken as separators (if they mark thousands, give --separator none)");
  }
  // As "Results of run 5" over "1,5".
  const bool captioned = lone.fitting_rows == 1 && split(' ').numeric_rows > 1;
  return best.separator == ',' && commas_are_inside_numbers(best, captioned, options) ? lone : best;
}

}  // namespace weir::variance
