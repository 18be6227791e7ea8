// The rows of a table that are not data: its summaries and its footer.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "workloads/variance/input/chunks.hpp"
#include "workloads/variance/input/options.hpp"
#include "workloads/variance/input/table/words.hpp"

namespace weir::variance {

/// `start` and `rest`, less their last `lines`. Blank lines at the very end are not counted.
std::unique_ptr<Chunks> without_footer(std::string start, Cursor rest, std::uint64_t lines);

/// Follows the rows of a table with labels or a header, where a summary or a line of text can pass
/// for data. Its calls throw Ambiguous.
class FooterWatch {
 public:
  /// Only a row's first values are compared with the sums above them.
  static constexpr std::size_t compared = 16;

  struct Row {
    std::uint64_t line = 0;
    std::size_t cells = 0;
    std::size_t values = 0;  ///< missing ones too, up to the last cell that is not empty
    bool labelled = false;
    bool spaced = false;  ///< whether a blank follows the separator before its first value
  };

  /// `by_rows` says that a row without values would have a result.
  FooterWatch(const InputOptions& options, bool by_rows);

  /// Hears a row's labels. Returns whether to leave the row out, which it never is `after_values`.
  bool withholds(std::string_view label, bool is_first, bool after_values);
  /// Hears the values of every row, also of one that is left out.
  void add(std::size_t place, double value) {
    if (place < compared) values_[place] = value;
  }
  void end_row(const Row& row);
  /// `last_line` is the last that the footer would have, if --footer had not cut the table.
  void finish(std::uint64_t last_line) const;

 private:
  std::size_t count_sums(const Row& row, double tolerance, double over_largest) const;
  bool is_an_unnamed_sum(const Row& row) const;
  bool is_unlike_the_others(const Row& row) const;

  std::optional<Summaries> summaries_;
  bool has_footer_;
  bool trusts_totals_;
  bool by_rows_;

  Summary summary_ = Summary::none;  // of this row
  bool is_prose_ = false;            // whether this row's label is more than a word
  std::array<double, compared> values_{};

  // Of the rows of data so far.
  std::array<double, compared> sums_{};
  std::array<double, compared> largest_{};
  std::uint64_t rows_ = 0;
  Row first_;
  std::uint64_t previous_line_ = 0;
  bool alike_ = true;

  // Of the doubtful rows since the last plain one.
  std::uint64_t first_line_ = 0;
  std::uint64_t withheld_line_ = 0;  // of the first that is left out without the user's word
  std::string label_;                // of that row
  bool may_be_summaries_ = false;
  bool may_be_text_ = false;
};

}  // namespace weir::variance
