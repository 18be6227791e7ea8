// From the bytes of a log to events. Blocks are independent, so any number parse at once.
#pragma once

#include <cstddef>
#include <string_view>

#include "workloads/logwatch/digest.hpp"
#include "workloads/logwatch/landmarks.hpp"

namespace weir::logwatch {

/// A longer line counts as unparsed. Syslog daemons cut their lines at 8 KiB or less.
inline constexpr std::size_t longest_line = std::size_t{64} << 10;

/// Every name of a block this large has a place that a Name can hold.
inline constexpr std::size_t largest_block = std::size_t{8} << 20;

/// For one thread at a time. It keeps only scratch memory between blocks.
class Parser {
 public:
  /// Takes any bytes, and reads none outside them. The last line needs no newline.
  /// Throws std::length_error for more than `largest_block`.
  Digest parse(std::string_view block);

 private:
  Landmarks landmarks_;
};

}  // namespace weir::logwatch
