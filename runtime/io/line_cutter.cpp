#include "runtime/io/line_cutter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "runtime/io/block_pool.hpp"

namespace weir::detail {

ReadStatus LineCutter::read(ByteSource& source, std::optional<Lines>& lines) {
  const ReadStatus status = read_block(source, lines);
  if (!whole_lines_.empty()) {
    if (lines) whole_lines_ += lines->text();
    lines.emplace(std::exchange(whole_lines_, {}), input_);
  }
  return status;
}

ReadStatus LineCutter::read_block(ByteSource& source, std::optional<Lines>& lines) {
  Lines block;
  block.bytes_ = Lines::Bytes(BlockPool::instance().take(), {true});
  char* const room = block.bytes_.get() + headroom;
  // So a line that lies within one read is never too long.
  const ReadResult result = source.read({room, std::min(block_bytes, longest_line_)});
  mend_line_ends({room, result.size});
  const std::string_view fresh(room, result.size);
  const std::size_t first_end = fresh.find('\n');
  carry(fresh.substr(0, first_end));
  offset_ += fresh.size();
  if (first_end == std::string_view::npos) return result.status;

  const std::size_t last_end = fresh.rfind('\n') + 1;
  const std::string_view later_lines = fresh.substr(first_end, last_end - first_end);
  if (carried_.size() <= headroom + first_end) {
    block.start_ = headroom + first_end - carried_.size();
    block.size_ = carried_.size() + later_lines.size();
    block.input_ = input_;
    carried_.copy(block.bytes_.get() + block.start_, carried_.size());
    if (block.size_ > headroom) {
      lines = std::move(block);
    } else {
      lines.emplace(block.text(), input_);  // a trickle must not tie up a block for each line
    }
  } else {
    lines.emplace(carried_.append(later_lines), input_);
    std::string().swap(carried_);
  }
  carried_ = fresh.substr(last_end);
  in_hole_ = false;
  line_offset_ = offset_ - carried_.size();
  return result.status;
}

std::optional<Lines> LineCutter::finish(bool cut_short) {
  if (line_end_ == LineEnd::unknown) std::replace(carried_.begin(), carried_.end(), '\r', '\n');
  if (std::exchange(in_hole_, false)) carried_ = "\n";
  if (carried_.empty()) return std::nullopt;
  const std::size_t whole = carried_.rfind('\n') + 1;
  const std::size_t size = whole != 0 ? whole : carried_.size();
  Lines lines(carried_.substr(0, size), input_);
  lines.cut_short_ = cut_short && whole == 0;
  carried_.erase(0, size);
  return lines;
}

// Some spreadsheets end lines with a return alone. Elsewhere a return may be part of a name that a
// stranger chose, so it counts only in an input whose first block has no newline, and only up to
// the first newline. That goes by offsets alone, and never by where a read ended.
void LineCutter::mend_line_ends(std::span<char> bytes) {
  if (line_end_ == LineEnd::newline) return;
  const std::string_view text(bytes.data(), bytes.size());
  const std::size_t newline = std::min(text.find('\n'), text.size());
  if (line_end_ == LineEnd::unknown) {
    const std::size_t unseen = std::min(block_bytes, longest_line_) - carried_.size();
    if (newline < unseen) {
      if (newline < text.size()) line_end_ = LineEnd::newline;
      return;
    }
    // The last byte does not count, for it may be the start of a CRLF.
    const bool has_return =
        carried_.find('\r') != std::string::npos || text.find('\r') < unseen - 1;
    line_end_ = has_return ? LineEnd::carriage_return : LineEnd::newline;
    if (!has_return) return;
    std::replace(carried_.begin(), carried_.end(), '\r', '\n');
    whole_lines_ = carried_.substr(0, carried_.rfind('\n') + 1);
    carried_.erase(0, whole_lines_.size());
    line_offset_ = whole_lines_.size();
  }
  std::replace(bytes.data(), bytes.data() + newline, '\r', '\n');
  if (newline < text.size()) line_end_ = LineEnd::newline;
}

void refuse_line(const std::string& name, std::uint64_t offset, std::size_t longest_line) {
  throw std::runtime_error(
      fmt::format("{}: the line at offset {} is longer than {} bytes", name, offset, longest_line));
}

void LineCutter::refuse_overlong(const std::string& name) const {
  if (overlong_offset_) refuse_line(name, *overlong_offset_, longest_line_);
}

void LineCutter::carry(std::string_view bytes) {
  const bool overflows = bytes.size() > longest_line_ - carried_.size();
  if (overflows && !overlong_offset_) overlong_offset_ = line_offset_;
  if (overflows || in_hole_) {
    carried_.erase(0, carried_.find_first_not_of('\0'));
    if (carried_.empty())
      bytes.remove_prefix(std::min(bytes.find_first_not_of('\0'), bytes.size()));
    in_hole_ = carried_.empty() && bytes.empty();
  }
  carried_ += bytes.substr(0, longest_line_ - carried_.size());
}

}  // namespace weir::detail
