#include "runtime/io/lookahead.hpp"

#include <array>
#include <utility>

namespace weir::detail {

std::optional<std::string_view> Lookahead::start() {
  std::array<char, 4> bytes{};
  while (start_.size() < bytes.size() && !start_.ends_with('\n') && !end_pending_) {
    const ReadResult result = source_->read(std::span(bytes).subspan(start_.size()));
    if (result.status == ReadStatus::not_yet) return std::nullopt;
    end_pending_ = result.status == ReadStatus::end;
    start_.append(&bytes[start_.size()], result.size);
  }
  return start_;
}

ReadResult Lookahead::read(std::span<char> into) {
  if (!start_.empty()) {
    const std::size_t size = start_.copy(into.data(), into.size());
    skip(size);
    return {ReadStatus::data, size};
  }
  return std::exchange(end_pending_, false) ? ReadResult{ReadStatus::end} : source_->read(into);
}

}  // namespace weir::detail
