// What the text of one cell means.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/variance/input/options.hpp"

namespace weir::variance {

/// A number from a table. Two doubles hold any 64-bit integer exactly.
struct TableValue {
  double rounded;    ///< the nearest double
  double remainder;  ///< what that lacks, for such an integer; otherwise 0

  /// Keeps the place of a missing cell until columns have become rows.
  static TableValue missing() { return {0, std::numeric_limits<double>::quiet_NaN()}; }
  bool is_missing() const { return std::isnan(remainder); }
};

/// The number that all of `text` spells, in the notation of C or Fortran, with a leading plus or a
/// typographic minus, or with its thousands marked in exact groups of three.
std::optional<TableValue> parse_number(std::string_view text, DecimalMark mark);

/// A short cut through the usual row: takes up to `most` cells off the front of `text` while each
/// is a number in the notation of C, followed by the separator or a line end. Without a mark,
/// only integers.
/// Appends what parse_number would give for them, and returns their count.
std::size_t take_bare_numbers(std::string_view& text, char separator,
                              std::optional<DecimalMark> mark, std::size_t most,
                              std::vector<TableValue>& values);

enum class CellKind : std::uint8_t {
  empty,
  missing,         ///< NA and its like
  word,            ///< anything that is none of the others
  jumble,          ///< several numbers, as when a line is split at the wrong separator
  plain,           ///< a number without a point or a comma
  point,           ///< a number only if the decimal mark is a point, as 1.5 and 1,234.5
  comma,           ///< a number only if it is a comma
  point_or_group,  ///< 1.234
  comma_or_group,  ///< 1,234
};

inline bool is_number(CellKind kind) { return kind >= CellKind::plain; }

CellKind kind_of(std::string_view text);

/// Whether `text` is a number with a sign of currency or of per cent.
bool has_currency(std::string_view text);
/// Whether `text` is a number with a unit or a qualifier, as 3.5kg, 12 mm, <0.1 and (40) are.
bool has_unit(std::string_view text);

/// What `--missing` names. A number stands for itself however it is spelled.
class MissingMarks {
 public:
  explicit MissingMarks(std::vector<std::string> marks);

  bool empty() const { return texts_.empty(); }
  bool has(std::string_view text) const;
  bool has(TableValue value) const;

 private:
  std::vector<std::string> texts_;
  std::vector<TableValue> numbers_;
};

}  // namespace weir::variance
