#include "workloads/variance/input/table/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "workloads/variance/input/chunks.hpp"
#include "workloads/variance/input/table/number.hpp"

namespace weir::variance {
namespace {

// Enough of a line to tell a comment from a row.
constexpr std::size_t comment_lookahead = 256;

bool may_start_comment(char byte) {
  return byte == '#' || byte == '%' || byte == '/' || byte == '`';
}

// A spreadsheet's errors, such as #N/A, #DIV/0! and #WERT!, must not take their row with them.
bool starts_with_error(std::string_view text) {
  const std::size_t end = text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ/0", 1);
  const std::string_view name = text.substr(0, end);
  return name == "#N/A" || name == "#N/D" || name == "#NV" ||
         (end > 2 && end < text.size() && (text[end] == '!' || text[end] == '?'));
}

bool starts_comment(std::string_view text) {
  if (text.starts_with('#')) return !starts_with_error(text);
  return text.starts_with('%') || text.starts_with("//") || text.starts_with("```");
}

std::uint64_t count_line_ends(std::string_view text) {
  std::uint64_t count = 0;
  char previous = 0;
  for (const char byte : text) {
    count += byte == '\r' || (byte == '\n' && previous != '\r') ? 1 : 0;
    previous = byte;
  }
  return count;
}

}  // namespace

CellSplitter::CellSplitter(char separator) : by_blanks_(separator == ' ') {
  // The third is the end-of-file mark of DOS.
  for (const char byte : {' ', '\t', '\x1A', '\f'}) classes_[byte & 0xFF] = blank;
  classes_['#'] = hash;
  if (!by_blanks_) classes_[separator & 0xFF] = separating;
  classes_['\n'] = classes_['\r'] = line_end;
}

CellSplitter CellSplitter::strict_csv() {
  CellSplitter splitter(',');
  std::ranges::replace_if(
      splitter.classes_, [](Class kind) { return kind < line_end; }, ordinary);
  splitter.has_comments_ = false;
  splitter.longest_cell_ = std::string_view::npos;
  return splitter;
}

CellSplitter::Found CellSplitter::next(std::string_view& text, bool last, Cell& cell) {
  for (;;) {
    if (in_comment_) text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
    if (!text.empty() && std::exchange(after_return_, false) && text.front() == '\n') {
      text.remove_prefix(1);
    }
    for (; !text.empty() && class_of(text.front()) == blank; ++blanks_) text.remove_prefix(1);
    if (text.empty() && !last) return Found::nothing;

    cell = {{}, line_, column_, false, blanks_ > (by_blanks_ ? 1U : 0U)};
    if (!text.empty() && class_of(text.front()) != line_end) break;
    if (std::exchange(cell_is_due_, false)) return Found::cell;
    if (std::exchange(column_, 0) > 0) return Found::row_end;
    if (text.empty()) return Found::nothing;
    after_return_ = text.front() == '\r';
    in_comment_ = false;
    blanks_ = 0;
    text.remove_prefix(1);
    ++line_;
  }

  const bool first = column_ == 0;
  if (first ? may_start_comment(text.front()) && has_comments_
            : !cell_is_due_ && text.front() == '#') {
    const std::string_view start = text.substr(0, comment_lookahead);
    cell.text = start.substr(0, start.find_first_of("\r\n"));
    if (cell.text.size() == text.size() && !last) return Found::nothing;
    in_comment_ = starts_comment(cell.text);
    if (in_comment_) return Found::comment;
  }
  const bool whole =
      text.front() == '"' ? take_quoted(text, last, cell) : take_plain(text, last, cell);
  return whole ? Found::cell : Found::nothing;
}

bool CellSplitter::start_row(std::string_view& text) {
  const std::size_t start = text.starts_with("\r\n") ? 2 : 1;
  if (text.size() <= start || ((text[start] < '0' || text[start] > '9') && text[start] != '-')) {
    return false;
  }
  text.remove_prefix(start);
  in_comment_ = false;
  blanks_ = 0;
  ++line_;
  return true;
}

std::string_view CellSplitter::trimmed(std::string_view text) const {
  while (!text.empty() && class_of(text.front()) == blank) text.remove_prefix(1);
  while (!text.empty() && class_of(text.back()) == blank) text.remove_suffix(1);
  return text;
}

// Where the cell that starts the text ends, if no quote is open from `from` on.
std::size_t CellSplitter::plain_length(std::string_view text, std::size_t from) const {
  bool seen_hash = false;
  for (std::size_t i = from; i < text.size(); ++i) {
    const Class kind = class_of(text[i]);
    if (kind == ordinary) continue;
    if (kind >= line_end || (kind == blank && by_blanks_)) return i;
    // A hash starts a comment after a number and a blank. In "Run #3" it is part of a label.
    if (kind == hash && !std::exchange(seen_hash, true) && i > 0 && text[i - 1] == ' ' &&
        is_number(kind_of(trimmed(text.substr(0, i))))) {
      return i;
    }
  }
  return text.size();
}

bool CellSplitter::take_plain(std::string_view& text, bool last, Cell& cell) {
  const std::size_t length = plain_length(text, 0);
  if (!is_whole(length, text, last)) return false;
  cell.text = trimmed(text.substr(0, length));
  end_cell(text, length);
  return true;
}

bool CellSplitter::take_quoted(std::string_view& text, bool last, Cell& cell) {
  unquoted_.clear();
  std::size_t after = 1;
  for (;;) {
    const std::size_t quote = text.substr(0, longest_cell_).find('"', after);
    if (quote == std::string_view::npos) {
      if (text.size() > longest_cell_) {
        refuse(fmt::format("a quote is not closed within the limit of {} bytes", longest_cell_));
      }
      if (last) refuse("a quote is not closed");
      return false;
    }
    unquoted_ += text.substr(after, quote - after);
    after = quote + 1;
    if (after == text.size() || text[after] != '"') break;
    unquoted_ += text[after++];
  }
  const std::size_t length = plain_length(text, after);
  if (!is_whole(length, text, last)) return false;

  const std::uint64_t line_ends = count_line_ends(unquoted_);
  cell.quoted = trimmed(text.substr(after, length - after)).empty();
  // A stray quote that pairs with one in a later row would swallow the rows between them.
  if (!cell.quoted && line_ends > 0) refuse("a quote is not closed");
  cell.text = trimmed(cell.quoted ? std::string_view(unquoted_) : text.substr(0, length));
  end_cell(text, length);
  line_ += line_ends;
  return true;
}

void CellSplitter::end_cell(std::string_view& text, std::size_t length) {
  cell_is_due_ = length < text.size() && class_of(text[length]) == separating;
  text.remove_prefix(length + (cell_is_due_ ? 1 : 0));
  ++column_;
  blanks_ = 0;
}

bool CellSplitter::is_whole(std::size_t length, std::string_view text, bool last) const {
  if (length <= longest_cell_) return length < text.size() || last;
  refuse(fmt::format("a cell is longer than the limit of {} bytes", longest_cell_));
}

void CellSplitter::refuse(const std::string& cause) const {
  throw BadInput(fmt::format("line {}, column {}: {}", line_, column_ + 1, cause));
}

}  // namespace weir::variance
