// What the stages of reading hand to each other: a file's bytes, then rows of stored elements.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string_view>

#include "workloads/variance/datasets.hpp"

namespace weir::variance {

/// One read of a file: enough to hide the call, and little enough to stay in a core's cache.
inline constexpr std::size_t read_bytes = 256 << 10;

/// A fault in the content of the input. It names the place; open_datasets adds the file's name.
struct BadInput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// To bytes what a Piece is to values. A chunk may be empty, and may stop inside an element.
struct Chunk {
  Piece::Kind kind = Piece::Kind::end;
  std::string_view bytes{};
  bool ends_row = false;
  int descriptor = -1;

  static Chunk of(std::string_view bytes, bool ends_row = false) {
    return {Piece::Kind::values, bytes, ends_row};
  }
  static Chunk wait_for(int descriptor) { return {Piece::Kind::waiting, {}, false, descriptor}; }
  static Chunk end() { return {}; }

  bool has_bytes() const { return kind == Piece::Kind::values; }
  bool is_end() const { return kind == Piece::Kind::end; }
  /// The same reason for having nothing, as a piece.
  Piece as_piece() const { return {kind, {}, false, {}, descriptor}; }
};

/// A stage, under the contract of Datasets::next. None cares where its source's chunks are cut.
class Chunks {
 public:
  virtual ~Chunks() = default;
  virtual Chunk next() = 0;
};

/// A stage's view of its source: the part of the current chunk that it has not used yet.
class Cursor {
 public:
  explicit Cursor(std::unique_ptr<Chunks> source) : source_(std::move(source)) {}

  /// The unused bytes, after one call of the source if there were none.
  Chunk peek() {
    if (!unused_.empty()) return Chunk::of(unused_);
    const Chunk chunk = source_->next();
    unused_ = chunk.bytes;
    return chunk;
  }

  /// Uses up to `most` of the bytes that peek() showed. They stay valid until the next peek().
  std::string_view take(std::uint64_t most) {
    const std::string_view taken = unused_.substr(0, most);
    unused_.remove_prefix(taken.size());
    return taken;
  }

 private:
  std::unique_ptr<Chunks> source_;
  std::string_view unused_;
};

}  // namespace weir::variance
