// One layer of an input: a file, or a decoder over another layer.
#pragma once

#include <cstddef>
#include <span>

namespace weir::detail {

enum class ReadStatus {
  data,     ///< at least one byte
  not_yet,  ///< nothing now: wait for the reader's readiness, then read again
  end,
};

struct ReadResult {
  ReadStatus status = ReadStatus::end;
  std::size_t size = 0;
};

class ByteSource {
 public:
  virtual ~ByteSource() = default;

  /// Fills the front of `into`, which is not empty, and keeps no pointer to it. Never waits.
  virtual ReadResult read(std::span<char> into) = 0;
};

}  // namespace weir::detail
