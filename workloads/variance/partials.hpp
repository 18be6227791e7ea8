// The arithmetic of v, w and x, apart from the edges between them. All modes and engines share it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <utility>

#include "workloads/variance/moments.hpp"

namespace weir::variance {

/// What u says beside the values: the length, zeros included, of the dataset that ends here.
using Mark = std::uint64_t;

/// Receivers that count expect each dataset to be as long as the last. This mark warns them that
/// the current one may be longer, and will end with a mark of its own.
inline constexpr Mark stop_counting = std::numeric_limits<Mark>::max();

/// What v or w makes of one block.
struct Partial {
  Wide sum = 0;
  double shift = 0;
  std::uint64_t count = 0;  ///< of the values in the block, which may be none
  Mark length = 0;          ///< of the dataset, if the block is its last
  bool is_last = false;
};

/// v or w: gathers values into blocks, and sums each into a Partial for x. While it has a Partial,
/// it must be given nothing more.
class BlockSums {
 public:
  using Sum = Wide (*)(std::span<const double>);

  BlockSums(Sum sum, bool counts) : sum_(sum), counts_(counts) {}

  /// Where the next values go: at least one slot. Call it only once there is a value, since a full
  /// block waits to learn whether it is its dataset's last, and this makes a Partial of it.
  std::span<double> room() {
    if (held_ == block_size) close_block();
    return {block_.data() + held_, std::min<std::uint64_t>(block_size - held_, to_come_)};
  }

  /// The first `count` slots of `room` are values now.
  void commit(std::size_t count) {
    held_ += count;
    to_come_ -= count;
    if (to_come_ == 0) close_dataset(expected_);
  }

  void take_value(double value) {
    room().front() = value;
    commit(1);
  }

  void take_mark(Mark mark) {
    if (mark == stop_counting) {
      to_come_ = stop_counting;
    } else {
      close_dataset(mark);
    }
  }

  bool has_partial() const { return first_ != last_; }
  const Partial& partial() const { return partials_[first_ % partials_.size()]; }
  void drop_partial() { ++first_; }

 private:
  Partial& close_block() {
    Partial& partial = partials_[last_++ % partials_.size()] = {.count = held_};
    if (held_ > 0) {
      partial.sum = sum_({block_.data(), std::exchange(held_, 0)});
      partial.shift = block_.front();
    }
    return partial;
  }

  void close_dataset(Mark length) {
    Partial& partial = close_block();
    partial.length = length;
    partial.is_last = true;
    expected_ = length;
    to_come_ = counts_ && length > 0 ? length : stop_counting;
  }

  alignas(64) std::array<double, block_size> block_;
  std::array<Partial, 2> partials_;  // one run may end both a full block and its dataset
  std::size_t first_ = 0;
  std::size_t last_ = 0;
  Sum sum_;
  bool counts_;
  std::size_t held_ = 0;
  Mark expected_ = 0;
  std::uint64_t to_come_ = stop_counting;  // before the dataset ends unmarked
};

/// x: joins v's and w's view of each block.
class Combiner {
 public:
  explicit Combiner(std::uint64_t ddof) : ddof_(ddof) {}

  /// Returns the dataset's variance with its last block.
  std::optional<double> add(const Partial& sum, const Partial& squares) {
    if (sum.count > 0) moments_.merge({sum.count, sum.shift, {sum.sum, squares.sum}});
    if (!sum.is_last) return std::nullopt;
    moments_.merge(Moments::of_zeros(sum.length - moments_.count()));
    return std::exchange(moments_, {}).variance(ddof_);
  }

 private:
  std::uint64_t ddof_;
  Moments moments_;
};

}  // namespace weir::variance
