// Cuts the bytes of one input into blocks of whole lines, in the buffer that they were read into.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "runtime/io/byte_source.hpp"
#include "weir/lines.hpp"

namespace weir::detail {

/// Throws the error for a line that is too long.
[[noreturn]] void refuse_line(const std::string& name, std::uint64_t offset,
                              std::size_t longest_line);

/// Between reads it holds only the start of a line, so an idle connection costs little.
class LineCutter {
 public:
  /// Of a line longer than `longest_line` bytes it keeps only that many, from behind any NULs at
  /// its start: a crash, or truncation under a writer that does not append, leaves such a hole.
  LineCutter(std::uint64_t input, std::size_t longest_line)
      : input_(input), longest_line_(longest_line) {}

  /// Reads once. Sets `lines` if that completes any.
  ReadStatus read(ByteSource& source, std::optional<Lines>& lines);

  /// What is left at the end of the input, to be called until it gives nothing. A last line that
  /// lacks its newline comes alone, and is marked as `cut_short` says.
  std::optional<Lines> finish(bool cut_short = false);

  /// Throws if a line was too long. `name` is the input's.
  void refuse_overlong(const std::string& name) const;

  /// Where the first line that was too long starts. All lines before it came from earlier reads.
  std::optional<std::uint64_t> overlong_offset() const { return overlong_offset_; }

 private:
  enum class LineEnd { unknown, newline, carriage_return };

  ReadStatus read_block(ByteSource& source, std::optional<Lines>& lines);
  void mend_line_ends(std::span<char> bytes);
  void carry(std::string_view bytes);

  std::uint64_t input_;
  std::size_t longest_line_;
  LineEnd line_end_ = LineEnd::unknown;
  std::string whole_lines_;  // that were carried before returns turned out to end lines
  std::string carried_;
  bool in_hole_ = false;
  std::uint64_t offset_ = 0;
  std::uint64_t line_offset_ = 0;
  std::optional<std::uint64_t> overlong_offset_;
};

}  // namespace weir::detail
