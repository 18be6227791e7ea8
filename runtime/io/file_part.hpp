// A block of lines that is still in its file.
#pragma once

#include <cstdint>
#include <optional>

#include "weir/io.hpp"
#include "weir/shared_file.hpp"

namespace weir::detail {

/// The lines that start in a range of bytes. Its reader finds where they begin and end, so the
/// source deals out ranges without reading anything.
struct FilePart {
  struct Place {
    std::uint64_t begin = 0;
    std::uint64_t size = 0;
    std::uint64_t longest_line = 0;
    bool cut_long_lines = false;
    std::uint64_t text_start = 0;  ///< of the file: after any byte-order mark
  };

  /// None unless the file is worth splitting and its bytes need no decoding.
  static std::optional<FilePart> first(const SharedFile& file, const ReadOptions& options);
  /// None at the end of the file.
  std::optional<FilePart> next() const;

  /// For the source, so that every line before one that is too long is delivered: ends this part
  /// before such a line, and throws if the part starts with it.
  void stop_at_long_line();

  /// A block that reads this part when its text is first asked for.
  Lines unread(std::uint64_t input) const;
  Lines read() const;

  SharedFile file;
  Place place;
  std::uint64_t checked = 0;  ///< the start of a line, before which none is too long
};

}  // namespace weir::detail
