// The head of a table, split at its separator and reduced to the kinds of its cells.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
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
  std::size_t quoted_numbers = 0;
  std::size_t jumbles = 0;
  std::string text;   ///< of its cells up to the last of `kinds`, each ended by `end_of_cell`
  std::string first;  ///< its first cell that is not empty
  std::optional<double> counts_from;  ///< N, if its numbers are N, N + 1, N + 2 and so on
  bool torn = false;         ///< a cell ends in an earlier separator, or in a number after one
  bool loose_quote = false;  ///< a cell has a quote that another separator would explain
  bool zero_padded = false;  ///< whether its second cell is like 05

  CellKind kind(std::size_t column) const {
    return column < kinds.size() ? kinds[column] : CellKind::empty;
  }
  bool is_numeric() const { return numbers + jumbles > 0; }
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
  std::exception_ptr fault{};  ///< what stopped the splitting, if not the end of the head
};

/// Finds the separator and splits `head` at it. `whole` says that the table ends there.
/// Throws BadInput if only a flag can tell what its commas are.
Sample sample_of(std::string_view head, bool whole, const InputOptions& options);

/// How many rows are titles: all of them if none is data. Notes what it took as titles.
std::size_t count_titles(SampleRows rows, const Notes& note);

/// Whether the first cells of at least `least` rows count up from 0 or 1, as row numbers do.
bool first_column_counts(SampleRows rows, std::size_t least);

}  // namespace weir::variance
