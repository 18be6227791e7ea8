// The bytes of a file or of standard input, for a source that parses them itself.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace weir {

namespace detail {
class Reader;
}

/// What a reader undoes, where the first bytes call for it. Other input passes untouched.
enum class Decoding {
  none,
  gzip,
  text,  ///< gzip, then text with a byte-order mark becomes UTF-8 without one
};

/// For one thread at a time. Failures throw std::runtime_error with the input's name.
class ByteReader {
 public:
  /// Opens `path`; "-" is standard input. Make it in a node's step, so that only the process that
  /// runs the node needs the file.
  explicit ByteReader(const std::string& path, Decoding decoding = Decoding::none);
  ByteReader(ByteReader&&) noexcept;
  ByteReader& operator=(ByteReader&&) noexcept;
  ~ByteReader();

  /// Fills the front of `into`, which is not empty, and never waits. Returns the number of bytes,
  /// 0 at the end, or nothing if none have arrived yet.
  std::optional<std::size_t> read(std::span<char> into);

  /// For `Context::wake_when_readable` after a read that gave nothing. It may differ each time.
  int descriptor() const;

 private:
  std::unique_ptr<detail::Reader> reader_;
};

}  // namespace weir
