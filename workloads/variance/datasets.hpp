// Where the values come from: the source that node u pulls from, generated or read from a file.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace weir::variance {

/// One answer of a source: some consecutive values of one dataset, or the reason for none.
struct Piece {
  enum class Kind : std::uint8_t {
    values,   ///< `values`, `ends_dataset` and `length` hold
    waiting,  ///< nothing yet: ask again once `descriptor` is readable, or at once if it is -1
    end,      ///< every dataset has ended, and every later answer is the same
  };

  Kind kind = Kind::end;
  /// Valid until the next call. May be empty: a dataset may have no values, and a source may
  /// learn that a dataset is over only after it gave the last of them.
  std::span<const double> values{};
  bool ends_dataset = false;
  /// The length of the whole dataset. Known for every piece of a dataset or for none.
  std::optional<std::uint64_t> length{};
  int descriptor = -1;

  static Piece of(std::span<const double> values, bool ends_dataset,
                  std::optional<std::uint64_t> length = {}) {
    return {Kind::values, values, ends_dataset, length};
  }
  static Piece wait_for(int descriptor) { return {Kind::waiting, {}, false, {}, descriptor}; }
  static Piece end() { return {}; }
};

/// A sequence of datasets, in pieces of any size. For one thread at a time.
class Datasets {
 public:
  virtual ~Datasets() = default;

  /// Never blocks, and does a bounded amount of work. Throws std::runtime_error at a fault in the
  /// input, but only after it has given every dataset that ends before the fault.
  virtual Piece next() = 0;
};

}  // namespace weir::variance
