// Lets a decoder see how an input starts before it decides whether to act.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/io/byte_source.hpp"

namespace weir::detail {

inline bool is_proper_prefix(std::string_view start, std::string_view signature) {
  return start.size() < signature.size() && signature.starts_with(start);
}

class Lookahead {
 public:
  explicit Lookahead(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

  /// The first bytes, read for only as long as those so far are `undecided`, so that a live feed is
  /// never held up. None if they have not arrived yet. Only before the first `read`.
  std::optional<std::string_view> start(bool (*undecided)(std::string_view start));

  /// Drops some of the bytes that `start` gave.
  void skip(std::size_t count) { start_.erase(0, count); }

  /// As ByteSource::read, from the first byte that was not skipped.
  ReadResult read(std::span<char> into);

 private:
  std::unique_ptr<ByteSource> source_;
  std::string start_;
  bool end_pending_ = false;  // a terminal reports its end only once
};

}  // namespace weir::detail
