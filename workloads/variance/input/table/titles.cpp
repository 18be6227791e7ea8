// Where the data of a table starts.
#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "support/text.hpp"
#include "workloads/variance/input/table/sample.hpp"

namespace weir::variance {
namespace {

bool is_no_word(CellKind kind) { return kind != CellKind::word; }
bool starts_with_word(const SampleRow& row) { return row.kind(0) == CellKind::word; }
std::size_t plain_numbers(const SampleRow& row) {
  return std::ranges::count(row.kinds, CellKind::plain);
}

// A row without numbers is still data if it has only missing cells where `data` has numbers.
bool is_all_missing(const SampleRow& row, const SampleRow& data) {
  return row.words_over(data, is_no_word) == 0 && std::ranges::count(row.kinds, CellKind::missing);
}

// As in "Results of run 5": more words than numbers, where `data` has no words.
bool is_prose(const SampleRow& row, const SampleRow& data) {
  return starts_with_word(row) && row.words_over(data, is_no_word) > row.numbers + row.jumbles;
}

// Settings such as "Rate,100" are titles if a wider row of names follows them.
std::size_t count_preamble(SampleRows rows, const SampleRow& data) {
  std::size_t count = 0;
  std::size_t widest = 0;
  for (std::size_t i = 0; &rows[i] != &data; ++i) {
    if (!rows[i].is_numeric()) {
      if (widest > 0 && rows[i].filled > widest && !is_all_missing(rows[i], data)) count = i + 1;
    } else if (starts_with_word(rows[i])) {
      widest = std::max(widest, rows[i].filled);
    } else {
      break;
    }
  }
  return count;
}

// Whether `row` names the columns of the rows `below` it with numbers.
bool is_numeric_header(const SampleRow& row, SampleRows below) {
  const SampleRow& next = below.front();
  const bool from_zero = row.counts_from == 0.0;
  if (row.kind(0) == CellKind::empty && row.filled + 1 == row.kinds.size()) {
    return starts_with_word(next) || first_column_counts(below, 2) ||
           (from_zero && next.kind(0) != CellKind::empty);
  }
  if (row.filled > 1 && row.quoted_numbers == row.filled && plain_numbers(row) == row.filled) {
    return std::all_of(below.begin(), below.end(),
                       [](const SampleRow& data) { return data.quoted_numbers <= 1; }) &&
           next.numbers > next.quoted_numbers;
  }
  if (!row.counts_from || row.numbers < 2) return false;
  if (starts_with_word(row) && *row.counts_from >= 1800 && *row.counts_from <= 2200) return true;
  if (from_zero && row.cells + 1 == next.cells && first_column_counts(below, 2)) return true;
  return from_zero && row.cells == next.cells &&
         std::ranges::all_of(below, [](const SampleRow& data) { return plain_numbers(data) == 0; });
}

}  // namespace

bool first_column_counts(SampleRows rows, std::size_t least) {
  if (rows.size() < least) return false;
  std::size_t expected = rows.front().first == "0" ? 0 : 1;
  return std::all_of(rows.begin(), rows.end(), [&](const SampleRow& row) {
    return row.kind(0) == CellKind::plain && row.first == std::to_string(expected++);
  });
}

std::size_t count_titles(SampleRows rows, const Notes& note) {
  const auto last = std::find_if(rows.rbegin(), rows.rend(), std::mem_fn(&SampleRow::is_numeric));
  if (last == rows.rend()) return rows.size();
  const SampleRow& data = *last;

  std::size_t count = count_preamble(rows, data);
  while (rows[count].is_numeric() ? is_prose(rows[count], data)
                                  : !is_all_missing(rows[count], data)) {
    ++count;
  }

  const SampleRow& first = rows[count];
  const bool has_names =
      count > 0 && rows[count - 1].filled + 1 >= first.kinds.size() && rows[count - 1].filled > 1;
  if (!has_names && first.is_numeric() && &first != &data) {
    const bool from_zero = first.counts_from == 0.0 &&
                           (first.numbers > 2 || (count == 0 && first.numbers == first.filled));
    const bool is_short = starts_with_word(first) && first.numbers == 1 && data.numbers > 1;
    if (is_numeric_header(first, rows.subspan(count + 1))) {
      ++count;
    } else if (from_zero || is_short) {
      note(fmt::format(
          "line {0} was taken as data, though it {1} (if it is one, give --header {0})", first.line,
          from_zero ? "counts from 0 as a header of pandas does" : "looks like a title"));
    }
  }

  if (count > 0) {
    const std::uint64_t top = rows.front().line;
    const std::uint64_t bottom = rows[count - 1].line;
    note(fmt::format("{} taken as titles, from {} (--header N says how many lines to skip)",
                     top == bottom ? fmt::format("line {} was", top)
                                   : fmt::format("lines {} to {} were", top, bottom),
                     detail::quoted_excerpt(rows.front().first)));
  }
  return count;
}

}  // namespace weir::variance
