// From sums to a variance.
//
// The paper's Equation 1, the mean square less the squared mean, cancels every digit when the mean
// is large. So values are summed in blocks, each shifted by its own first value: what cancels is
// then at most `block_size` times the result, however long the dataset and whatever its outliers.
// Blocks are joined by the update of Chan, Golub and LeVeque, in which nothing cancels. They start
// at fixed positions in the dataset, so the bits do not depend on how it arrived.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "workloads/variance/kernels.hpp"

namespace weir::variance {

inline constexpr std::size_t block_size = 1024;

/// All that a variance needs of some consecutive values. Trivially copyable.
class Moments {
 public:
  /// Of no values.
  Moments() = default;

  /// Of a block of `count` values, at least one, that begins with `shift`.
  Moments(std::uint64_t count, double shift, ShiftedSums sums);

  /// Of the zeros that a filter dropped.
  static Moments of_zeros(std::uint64_t count);

  /// Takes in the values that follow these.
  void merge(const Moments& next);

  std::uint64_t count() const { return count_; }

  /// NaN if a value is NaN or infinite, or if there are no more than `ddof` values.
  double variance(std::uint64_t ddof = 0) const;

 private:
  std::uint64_t count_ = 0;
  double shift_ = 0;  // the mean is shift_ + offset_, kept apart to spare the offset's digits
  Wide offset_ = 0;
  Wide spread_ = 0;  // the sum of squared distances from the mean
};

inline Moments::Moments(std::uint64_t count, double shift, ShiftedSums sums)
    : count_(count),
      shift_(shift),
      offset_(sums.sum / static_cast<Wide>(count)),
      spread_(sums.squares - sums.sum * offset_) {}

inline Moments Moments::of_zeros(std::uint64_t count) {
  Moments zeros;
  zeros.count_ = count;
  return zeros;
}

inline void Moments::merge(const Moments& next) {
  if (next.count_ == 0) return;
  if (count_ == 0) {
    // Member by member: a copy of the whole would stall on the narrower stores that made it.
    count_ = next.count_;
    shift_ = next.shift_;
    offset_ = next.offset_;
    spread_ = next.spread_;
    return;
  }
  const Wide gap = (Wide{next.shift_} - shift_) + (next.offset_ - offset_);
  const Wide step = gap * static_cast<Wide>(next.count_) / static_cast<Wide>(count_ + next.count_);
  spread_ += next.spread_ + gap * step * static_cast<Wide>(count_);
  offset_ += step;
  count_ += next.count_;
}

inline double Moments::variance(std::uint64_t ddof) const {
  if (count_ <= ddof || std::isnan(spread_)) return std::numeric_limits<double>::quiet_NaN();
  // Squares that underflowed can leave the spread a hair below zero.
  return spread_ > 0 ? static_cast<double>(spread_ / static_cast<Wide>(count_ - ddof)) : 0;
}

/// The fused loop over a dataset.
///
/// To spread one dataset over threads, cut it at fixed positions, such as every 64 blocks, and
/// merge the pieces' moments in order: the result depends on those positions alone.
Moments moments_of(std::span<const double> values);

/// The fused loop for a dataset that arrives in runs. The same bits as `moments_of` on the whole.
/// For one thread at a time.
class Accumulator {
 public:
  void add(std::span<const double> run);

  /// Adds the last run, returns the dataset's moments, and starts the next dataset.
  Moments finish(std::span<const double> last_run = {});

 private:
  std::span<const double> top_up(std::span<const double> run);

  Moments moments_;
  std::size_t held_ = 0;
  std::array<double, block_size> block_;  // the first `held_` values of an unfinished block
};

}  // namespace weir::variance
