#include "workloads/variance/input/table/titles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "workloads/variance/input/table/ambiguity.hpp"
#include "workloads/variance/input/table/words.hpp"

namespace weir::variance {
namespace {

bool is_no_word(CellKind kind) { return kind != CellKind::word; }
bool starts_with_word(const SampleRow& row) { return row.kind(0) == CellKind::word; }
bool counts_from_zero(const SampleRow& row) {
  return step_of(row.values) == 1 && row.values[0] == 0;
}

template <class Test>
double share_of_values(SampleRows rows, Test test) {
  double passed = 0;
  double all = 0;
  for (const SampleRow& row : rows) {
    passed += static_cast<double>(std::ranges::count_if(row.values, test));
    all += static_cast<double>(row.values.size());
  }
  return passed / all;
}

// A row without numbers is still data if it has only missing cells where `data` has numbers.
bool is_all_missing(const SampleRow& row, const SampleRow& data) {
  return row.words_over(data, is_no_word) == 0 && std::ranges::count(row.kinds, CellKind::missing);
}

// As <0.1, about 7.5, #DIV/0! and the wide digits of East Asian text.
bool is_damaged_number(std::string_view cell) {
  return has_currency(cell) || has_unit(cell) || (cell.starts_with('#') && cell.size() > 2) ||
         (cell >= "\xEF\xBC\x90" && cell < "\xEF\xBC\x9A") ||
         kind_of(cell.substr(cell.rfind(' ') + 1)) > CellKind::plain;
}

// Settings such as "Rate,100" are titles if a wider row of names follows them.
std::size_t count_preamble(SampleRows rows, const SampleRow& data) {
  std::size_t count = 0;
  std::size_t widest = 0;
  for (std::size_t i = 0; &rows[i] != &data; ++i) {
    if (!rows[i].is_numeric()) {
      const bool is_wider = widest > 0 && rows[i].filled > widest && data.cells > widest;
      if (is_wider && !is_all_missing(rows[i], data)) count = i + 1;
    } else if (starts_with_word(rows[i])) {
      const bool is_prose = rows[i].words_over(data, is_number) > 0;
      widest = std::max<std::size_t>(widest, is_prose ? 1 : rows[i].filled);
    } else {
      break;
    }
  }
  return count;
}

// Whether `title` has a name for each column of `row`. R leaves out that of the index.
bool names_columns(const SampleRow& title, const SampleRow& row, char separator) {
  if (title.is_spaced_unlike(row)) return false;
  if (title.filled == row.kinds.size()) return true;
  const bool may_be_prose = separator == ' ' && title.quoted < title.filled;
  return title.filled > 1 && title.filled + 1 >= row.kinds.size() && !may_be_prose;
}

// Whether `row` is a header of numbers as pandas and R write one, or of consecutive years.
bool is_numeric_header(const SampleRow& row, SampleRows below) {
  const SampleRow& next = below.front();
  const bool from_zero = counts_from_zero(row);
  if (row.kind(0) == CellKind::empty && row.filled + 1 == row.kinds.size()) {
    return starts_with_word(next) || first_column_counts(below, 2) ||
           (from_zero && next.kind(0) != CellKind::empty);
  }
  if (row.filled > 1 && row.quoted_numbers == row.filled && row.fractions == 0) {
    return std::ranges::all_of(below,
                               [](const SampleRow& any) { return any.quoted_numbers <= 1; }) &&
           next.numbers > next.quoted_numbers;
  }
  if (step_of(row.values) != 1 || row.fractions > 0) return false;
  if (starts_with_word(row) && is_year(row.values[0])) return share_of_values(below, is_year) < 0.5;
  if (from_zero && row.cells + 1 == next.cells && first_column_counts(below, 2)) return true;
  return from_zero && row.cells == next.cells &&
         std::ranges::all_of(below,
                             [](const SampleRow& any) { return any.fractions == any.numbers; });
}

// As years or wavelengths: numbers that are no sample of those below them.
bool is_a_scale(const SampleRow& row, SampleRows below) {
  const std::vector<double>& values = row.values;
  if (std::ranges::all_of(values, is_year)) {
    const auto is_near = [](double value) { return value > 1000 && value < 3000; };
    return values.size() > 1 ? share_of_values(below, is_year) < 0.5
                             : share_of_values(below, is_near) == 0;
  }
  if (values.size() < 3 || below.size() < 2 || !ascends(values)) return false;
  const auto is_near = [&](double value) { return 2 * std::abs(value) > values[0]; };
  if (share_of_values(below, is_near) == 0) return true;
  const auto is_even = [](const SampleRow& any) { return step_of(any.values) > 0; };
  const bool is_telling = values.size() >= 8 || (starts_with_word(row) && values[0] >= 100);
  return is_even(row) && is_telling && std::ranges::none_of(below, is_even);
}

// Whether a row of numbers with no header above it differs from those below as a header would.
bool may_be_header(const SampleRow& row, SampleRows below) {
  const SampleRow& next = below.front();
  const auto is_unlike = [&](const SampleRow& any) { return row.is_spaced_unlike(any); };
  if (starts_with_word(row) &&
      (key_named(row.first) != Key::none || std::ranges::all_of(below, is_unlike))) {
    return key_named(next.first) == Key::none;
  }
  const bool is_constant =
      row.numbers > 1 && std::ranges::min(row.values) == std::ranges::max(row.values);
  if (row.fractions > 0 || row.has_missing_mark || is_constant) return false;
  std::size_t fractions = 0;
  std::size_t numbers = 0;
  for (const SampleRow& any : below) {
    fractions += any.fractions;
    numbers += any.numbers;
  }
  const auto has_some = [](const SampleRow& any) { return any.fractions > 0; };
  const bool has_order = row.numbers > 2 && ascends(row.values) && below.size() > 1;
  if (2 * fractions > numbers || (has_order && std::ranges::all_of(below, has_some))) return true;

  // The rest are what pandas writes above whole numbers: a pivot table, a frame and a series.
  if (row.kind(0) == CellKind::empty && row.filled + 1 == row.kinds.size()) {
    return row.numbers > 1 && ascends(row.values) && is_number(next.kind(0));
  }
  if (counts_from_zero(row)) return row.cells == next.cells && step_of(next.values) != 1;
  return row.cells == 1 && row.first == "0" && next.cells == 1 && below.size() > 1 &&
         !ascends(column_of(below, 0)) &&
         share_of_values(below, [](double value) { return value == 0; }) == 0;
}

// How many rows at the top have one number, as "Trial 2" has, where all the others have more.
std::size_t count_captions(SampleRows rows) {
  const auto has_one = [](const SampleRow& row) { return row.numbers == 1 && row.filled < 3; };
  const SampleRows rest(std::ranges::find_if_not(rows, has_one), rows.end());
  if (rest.empty() || std::ranges::any_of(rest, has_one) || rest[0].numbers < 2) return 0;
  if (rest.size() == 1 && rest[0].filled > rest[0].numbers + 1) return 0;  // as "Page 1 of 2"
  const auto is_alike = [&](const SampleRow& row) { return row.cells == rest[0].cells; };
  const bool is_a_block =
      rest.size() > 1 && rows[0].cells == 1 && std::ranges::all_of(rest, is_alike);
  return starts_with_word(rows[0]) || is_a_block ? rows.size() - rest.size() : 0;
}

[[noreturn]] void refuse_title(const SampleRow& first, const SampleRow& last) {
  throw Ambiguous(first.line, first.excerpt(), {"a title", fmt::format("--header {}", last.line)},
                  {"data", fmt::format("--header {}", first.line - 1)});
}

}  // namespace

std::size_t count_titles(const Sample& sample) {
  const SampleRows rows = sample.rows;
  const auto last = std::find_if(rows.rbegin(), rows.rend(), std::mem_fn(&SampleRow::is_numeric));
  if (last == rows.rend()) return rows.size();
  const SampleRow& data = *last;
  const auto has_names = [&](std::size_t i) {
    return i > 0 && names_columns(rows[i - 1], data, sample.separator) &&
           names_columns(rows[i - 1], rows[i], sample.separator);
  };

  std::size_t count = count_preamble(rows, data);
  for (;; ++count) {
    const SampleRow& row = rows[count];
    const std::size_t words = row.words_over(data, is_no_word);
    const bool is_in_table = has_names(count) && row.cells == data.cells;
    if (!row.is_numeric()) {
      // Under a header, a row of units is a title, and a damaged number is a fault.
      if (is_in_table && (words == 0 || is_damaged_number(row.cell(data.kinds.size() - 1)))) break;
      if (is_all_missing(row, data)) break;
      continue;
    }
    // A title such as "Results of run 5" has more words than numbers, where the data has no words.
    if (!starts_with_word(row) || words <= row.numbers + row.jumbles || is_in_table) break;
    if (sample.separator == ' ' && starts_with_word(data) && row.numbers == data.numbers &&
        is_number(row.kinds.back())) {
      throw Ambiguous(row.line, row.excerpt(), {"a title", fmt::format("--header {}", row.line)},
                      {"data", "its label in quotes"});
    }
  }

  const SampleRow& first = rows[count];
  if (first.numbers == 0 || &first == &data) return count;
  const SampleRows below(&first + 1, &data + 1);
  if (!has_names(count)) {
    if (is_numeric_header(first, below)) return count + 1;
    const std::size_t captions = count_captions({&first, &data + 1});
    if (captions > 0) refuse_title(first, rows[count + captions - 1]);
    if (may_be_header(first, below)) refuse_title(first, first);
  }
  if (is_a_scale(first, below)) refuse_title(first, first);
  return count;
}

}  // namespace weir::variance
