// The arithmetic of v, w and x, apart from the edges between them. All modes and engines share it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>

#include "workloads/variance/moments.hpp"

namespace weir::variance {

/// What u says beside the values: the length, zeros included, of the dataset that ends here.
using Mark = std::uint64_t;

/// Receivers that count expect each dataset to be as long as the last. This mark warns them that
/// the current one may be longer, and will end with a mark of its own.
inline constexpr Mark stop_counting = std::numeric_limits<Mark>::max();

/// Stands where there is no mark.
inline constexpr Mark no_mark = stop_counting - 1;

/// A mark as it travels among plain values, and back.
inline Word word_of(Mark mark) { return first_marked_word | mark; }
inline Mark mark_in(Word word) { return word == stop_counting ? word : word - first_marked_word; }

/// What v or w makes of one block.
struct Partial {
  Wide sum;
  double shift;
  std::uint64_t count;  ///< of the values in the block, which may be none
  Mark length;          ///< of the dataset if the block is its last, or else `no_mark`
};

/// v or w: gathers values into blocks, and sums each into a Partial for x. Once a block is
/// complete, it must be given nothing more until `finish_block`.
class BlockSums {
 public:
  using Sum = Wide (*)(std::span<const double>);

  BlockSums(Sum sum, bool counts) : sum_(sum), counts_(counts) {}

  /// Where the next values go: at least one slot.
  std::span<double> room() { return {block_.data() + held_, limit_ - held_}; }

  /// The first `count` slots of `room` are values now.
  void commit(std::size_t count) { held_ += count; }

  void take_value(double value) { block_[held_++] = value; }

  void take_mark(Mark mark) {
    if (mark == stop_counting) {
      expect(stop_counting);
    } else {
      length_ = mark;
      to_come_ = limit_ = held_;
    }
  }

  std::size_t held() const { return held_; }
  bool is_complete() const { return held_ == limit_; }

  /// Writes in place, since a copy would stall on the stores that made it.
  void finish_block(Partial& partial) {
    const bool is_last = held_ == to_come_;
    partial.sum = held_ > 0 ? sum_({block_.data(), held_}) : 0;
    partial.shift = held_ > 0 ? block_.front() : 0;
    partial.count = held_;
    partial.length = is_last ? length_ : no_mark;
    expect(!is_last ? to_come_ - held_ : counts_ && length_ > 0 ? length_ : stop_counting);
    held_ = 0;
  }

 private:
  void expect(std::uint64_t values) {
    to_come_ = values;
    limit_ = std::min<std::uint64_t>(values, block_size);
  }

  alignas(64) std::array<double, block_size> block_;
  Sum sum_;
  bool counts_;
  std::size_t held_ = 0;
  std::size_t limit_ = block_size;
  std::uint64_t to_come_ = stop_counting;  // from the start of this block to the dataset's end
  Mark length_ = 0;                        // of the latest dataset that had a mark
};

/// x: joins v's and w's view of each block.
class Combiner {
 public:
  explicit Combiner(std::uint64_t ddof) : ddof_(ddof) {}

  /// Returns the dataset's variance with its last block.
  std::optional<double> add(const Partial& sum, const Partial& squares) {
    if (sum.count > 0) moments_.merge({sum.count, sum.shift, {sum.sum, squares.sum}});
    if (sum.length == no_mark) return std::nullopt;
    moments_.merge(Moments::of_zeros(sum.length - moments_.count()));
    const double variance = moments_.variance(ddof_);
    moments_ = {};
    return variance;
  }

 private:
  std::uint64_t ddof_;
  Moments moments_;
};

}  // namespace weir::variance
