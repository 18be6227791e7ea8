#include "runtime/io/file_part.hpp"

#include <algorithm>
#include <string>

#include "runtime/io/block_pool.hpp"
#include "runtime/io/decoders.hpp"
#include "runtime/io/line_cutter.hpp"
#include "runtime/io/open_file.hpp"

namespace weir::detail {
namespace {

// Read beyond a part, for the usual end of its last line.
constexpr std::size_t overlap = 1024;
// Between ranks each part costs several messages, which outweigh what a smaller one gains in cache.
constexpr std::size_t bytes_between_ranks = 2 * block_bytes;

// Looks at only one line in every `limit` bytes. `text` ends with a newline.
bool has_longer_line(std::string_view text, std::size_t limit) {
  while (text.size() > limit) {
    const std::size_t newline = text.rfind('\n', limit);
    if (newline == std::string_view::npos) return true;
    text.remove_prefix(newline + 1);
  }
  return false;
}

// The last newline from `begin` up to `end`.
std::optional<std::uint64_t> last_newline(const SharedFile& file, std::uint64_t begin,
                                          std::uint64_t end) {
  for (std::string bytes(overlap, '\0'); end > begin; bytes.resize(2 * bytes.size())) {
    bytes.resize(std::min<std::uint64_t>({bytes.size(), block_bytes, end - begin}));
    end -= bytes.size();
    file.read(end, bytes);
    if (const std::size_t at = bytes.rfind('\n'); at != std::string::npos) return end + at;
  }
  return std::nullopt;
}

std::uint64_t end_of_hole(const SharedFile& file, std::uint64_t offset) {
  for (std::string bytes; offset < file.size(); offset += bytes.size()) {
    bytes.resize(std::min<std::uint64_t>(block_bytes, file.size() - offset));
    file.read(offset, bytes);
    if (const std::size_t at = bytes.find_first_not_of('\0'); at != std::string::npos)
      return offset + at;
  }
  return offset;
}

// The line at `offset`, cut or refused if it is too long.
std::string read_line(const SharedFile& file, std::uint64_t offset, const FilePart::Place& place) {
  std::string line;
  std::size_t end = std::string::npos;
  while (end == std::string::npos && line.size() <= place.longest_line &&
         offset + line.size() < file.size()) {
    const std::size_t known = line.size();
    line.resize(std::min<std::uint64_t>(2 * known + 4096, file.size() - offset));
    file.read(offset + known, std::span(line).subspan(known));
    end = line.find('\n', known);
  }
  end = std::min(end, line.size());
  if (end > place.longest_line && !place.cut_long_lines)
    refuse_line(file.path(), offset - place.text_start, place.longest_line);
  if (end > place.longest_line && line.starts_with('\0')) {
    return read_line(file, end_of_hole(file, offset), place);
  }
  line.resize(std::min<std::uint64_t>(end, place.longest_line));
  return line;
}

}  // namespace

std::optional<FilePart> FilePart::first(const SharedFile& file, const ReadOptions& options) {
  // Under a lower limit, a stream would look at less than a block to choose the line ends.
  if (options.longest_line < block_bytes || !file.worth_splitting()) return std::nullopt;
  std::string start(block_bytes, '\0');
  file.read(0, start);
  const std::optional<std::size_t> begin = start_of_plain_text(start);
  if (!begin || start.find('\n') == std::string::npos) return std::nullopt;
  const std::size_t bytes = file.file_->is_on_another_rank() ? bytes_between_ranks : block_bytes;
  return FilePart{file,
                  {*begin, bytes - overlap, options.longest_line, options.cut_long_lines, *begin},
                  *begin};
}

std::optional<FilePart> FilePart::next() const {
  FilePart next = *this;
  next.place.begin += place.size;
  return next.place.begin < file.size() ? std::optional(next) : std::nullopt;
}

// Reads only a little in every `longest_line` bytes.
void FilePart::stop_at_long_line() {
  if (place.cut_long_lines) return;
  while (checked < place.begin + place.size && file.size() - checked > place.longest_line) {
    if (const auto newline = last_newline(file, checked, checked + place.longest_line + 1)) {
      checked = *newline + 1;
    } else if (checked > place.begin) {
      place.size = checked - place.begin;
    } else {
      refuse_line(file.path(), checked - place.text_start, place.longest_line);
    }
  }
}

Lines FilePart::unread(std::uint64_t input) const {
  Lines lines;
  lines.unread_ = std::make_shared<FilePart>(*this);
  lines.input_ = input;
  return lines;
}

Lines FilePart::read() const {
  // Only the byte before a later part tells whether a line starts with it.
  const bool is_first = place.begin == place.text_start;
  const std::uint64_t offset = is_first ? place.begin : place.begin - 1;
  const std::size_t size = std::min(place.size + overlap, file.size() - offset);
  const bool pooled = size <= block_bytes;
  Lines lines;
  lines.bytes_ = Lines::Bytes(pooled ? BlockPool::instance().take() : new char[size], {pooled});
  file.read(offset, {lines.bytes_.get(), size});
  const std::string_view bytes(lines.bytes_.get(), size);

  // The last line is the one that has the part's last byte.
  const std::size_t last_byte = std::min(place.begin + place.size, file.size()) - 1 - offset;
  const auto line_after = [&](std::size_t at) { return std::min(bytes.find('\n', at), size) + 1; };
  const std::size_t start = is_first ? 0 : line_after(0);
  const std::size_t end = line_after(last_byte);
  if (start > last_byte) return {};
  if (end <= size && !has_longer_line(bytes.substr(start, end - start), place.longest_line)) {
    lines.start_ = start;
    lines.size_ = end - start;
    return lines;
  }
  std::string text;
  for (std::size_t at = start; at <= last_byte; at = line_after(at)) {
    const std::size_t length = line_after(at) - 1 - at;
    const bool is_whole = at + length < size && length <= place.longest_line;
    text += is_whole ? std::string(bytes.substr(at, length)) : read_line(file, offset + at, place);
    text += '\n';
  }
  return Lines(text);
}

}  // namespace weir::detail
