// The head of a table, split at its separator and reduced to the kinds of its cells.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/variance/input/options.hpp"
#include "workloads/variance/input/table/number.hpp"

namespace weir::variance {

inline constexpr char end_of_cell = '\0';

/// A row that has a cell with something in it.
struct SampleRow {
  std::uint64_t line = 0;
  std::vector<CellKind> kinds;  ///< up to the last cell that is not empty
  std::size_t cells = 0;        ///< with the empty ones at the end
  std::size_t filled = 0;
  std::size_t numbers = 0;
  std::size_t fractions = 0;  ///< the numbers that are not written as whole ones
  std::size_t quoted = 0;
  std::size_t quoted_numbers = 0;
  std::size_t jumbles = 0;
  std::string text;   ///< of its cells up to the last of `kinds`, each ended by `end_of_cell`
  std::string first;  ///< its first cell that is not empty
  std::vector<double> values;     ///< of its first few numbers
  bool spaced = false;            ///< a blank follows a separator other than spaces
  bool has_missing_mark = false;  ///< `--missing` names one of its numbers
  bool torn = false;              ///< a cell ends in an earlier separator, or in a number after one
  bool loose_quote = false;       ///< a cell has a quote that another separator would explain
  bool zero_padded = false;       ///< whether a cell after its first is like 05

  CellKind kind(std::size_t column) const {
    return column < kinds.size() ? kinds[column] : CellKind::empty;
  }
  bool is_numeric() const { return numbers + jumbles > 0; }
  /// As the comma of a sentence is, above the bare commas of a table.
  bool is_spaced_unlike(const SampleRow& other) const { return spaced && !other.spaced; }
  /// Valid for as long as the row is.
  std::string_view cell(std::size_t column) const;
  /// Its first cells, quoted for a message.
  std::string excerpt() const;
  /// How many of its words stand in columns where `other` has such a kind of cell.
  std::size_t words_over(const SampleRow& other, bool (*is_such)(CellKind)) const {
    std::size_t count = 0;
    for (std::size_t i = 0; i < kinds.size(); ++i) {
      count += kinds[i] == CellKind::word && is_such(other.kind(i)) ? 1 : 0;
    }
    return count;
  }
};

using SampleRows = std::span<const SampleRow>;

struct Sample {
  char separator = no_separator;
  std::vector<SampleRow> rows{};
  std::ptrdiff_t first = 0;  ///< the index of the first row with numbers that fits the separator
  std::ptrdiff_t numeric_rows = 0;
  std::size_t fitting_rows = 0;
  std::size_t points = 0;      ///< for those rows, their numbers and a header
  std::string comment{};       ///< the start of the last one above the rows
  std::exception_ptr fault{};  ///< what stopped the splitting, if not the end of the head
};

/// Finds the separator and splits `head` at it. `whole` says that the table ends there.
/// Throws Ambiguous if two separators fit.
Sample sample_of(std::string_view head, bool whole, const InputOptions& options);

/// The numbers in a column, with a NaN for any other cell. Rows without numbers are left out.
std::vector<double> column_of(SampleRows rows, std::size_t column);

inline bool has_fraction(double value) { return std::abs(value - std::trunc(value)) > 0; }
inline bool is_year(double value) { return value >= 1800 && value <= 2200 && !has_fraction(value); }
bool ascends(const std::vector<double>& values);
/// The difference from each of two or more values to the next, or 0 if it varies.
double step_of(const std::vector<double>& values);

/// Whether the first cells of at least `least` rows count up from 0 or 1, as row numbers do.
bool first_column_counts(SampleRows rows, std::size_t least);

}  // namespace weir::variance
