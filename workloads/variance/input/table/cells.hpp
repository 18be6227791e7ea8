// Delimited text as cells: quotes, the three kinds of line end, blanks and comments.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "workloads/variance/input/limits.hpp"

namespace weir::variance {

struct Cell {
  std::string_view text;   ///< without its quotes and the blanks around it
  std::uint64_t line = 0;  ///< where it starts, from 1
  std::size_t column = 0;  ///< from 0
  bool quoted = false;
  bool spaced = false;  ///< whether blanks precede it, beyond one that is the separator
};

/// Splits text that arrives in parts. A line of any length needs the memory of one cell.
class CellSplitter {
 public:
  enum class Found : std::uint8_t {
    cell,
    row_end,  ///< after each row that had a cell
    comment,  ///< the text is the start of it
    nothing,  ///< call again with what is left of the text and more; if it was the last, the end
  };

  /// A space stands for any run of spaces and tabs.
  explicit CellSplitter(char separator);

  /// For CSV that a program wrote: it has no comments, blanks count, and a cell has any length.
  static CellSplitter strict_csv();

  /// Takes what it finds off the front of `text`. `last` says that no more text will follow.
  /// The cell is valid until the next call, while the text is. Throws BadInput.
  Found next(std::string_view& text, bool last, Cell& cell);

  /// After a row: takes its line end if a digit or a minus follows, so that the caller may take the
  /// next row's cells itself.
  bool start_row(std::string_view& text);

  /// After that or a cell: says that the caller took `count` more itself, each with its separator,
  /// or the last of them without one if it `ends_row`.
  void skip_cells(std::size_t count, bool ends_row) {
    column_ += count;
    cell_is_due_ = !by_blanks_ && !ends_row;
    blanks_ = by_blanks_ && !ends_row ? 1 : 0;
  }

  std::uint64_t line() const { return line_; }

 private:
  enum Class : std::uint8_t { ordinary, blank, hash, line_end, separating };

  Class class_of(char byte) const { return classes_[static_cast<unsigned char>(byte)]; }
  std::string_view trimmed(std::string_view text) const;
  std::size_t plain_length(std::string_view text, std::size_t from) const;
  bool take_plain(std::string_view& text, bool last, Cell& cell);
  bool take_quoted(std::string_view& text, bool last, Cell& cell);
  void end_cell(std::string_view& text, std::size_t length);
  bool is_whole(std::size_t length, std::string_view text, bool last) const;
  [[noreturn]] void refuse(const std::string& cause) const;

  std::array<Class, 256> classes_{};
  bool by_blanks_;
  bool has_comments_ = true;
  std::size_t longest_cell_ = max_cell_bytes;
  std::uint64_t line_ = 1;
  std::size_t column_ = 0;
  std::size_t blanks_ = 0;    // before the next cell
  bool cell_is_due_ = false;  // a separator was the last thing taken
  bool after_return_ = false;
  bool in_comment_ = false;
  std::string unquoted_;
};

}  // namespace weir::variance
