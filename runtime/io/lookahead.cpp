#include "runtime/io/lookahead.hpp"

#include <array>
#include <utility>

namespace weir::detail {

std::optional<std::string_view> Lookahead::start(bool (*undecided)(std::string_view)) {
  std::array<char, 4> bytes{};
  while (undecided(start_) && !end_pending_) {
    const ReadResult result = source_->read(bytes);
    if (result.status == ReadStatus::not_yet) return std::nullopt;
    end_pending_ = result.status == ReadStatus::end;
    start_.append(bytes.data(), result.size);
  }
  return start_;
}

ReadResult Lookahead::read(std::span<char> into) {
  if (start_.empty()) {
    return std::exchange(end_pending_, false) ? ReadResult{ReadStatus::end} : source_->read(into);
  }
  std::size_t size = start_.copy(into.data(), into.size());
  skip(size);
  // Going on in the same call keeps a caller's later reads aligned with the file's pages.
  if (size < into.size() && !end_pending_) {
    const ReadResult rest = source_->read(into.subspan(size));
    end_pending_ = rest.status == ReadStatus::end;
    size += rest.size;
  }
  return {ReadStatus::data, size};
}

}  // namespace weir::detail
