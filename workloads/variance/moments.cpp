#include "workloads/variance/moments.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace weir::variance {
namespace {

void merge_blocks(Moments& moments, std::span<const double> values, double cut) {
  while (!values.empty()) {
    const auto block = values.first(std::min(values.size(), block_size));
    const double shift = is_kept(block.front(), cut) ? block.front() : 0;
    moments.merge({block.size(), shift, shifted_sums(block, cut)});
    values = values.subspan(block.size());
  }
}

}  // namespace

Moments::Moments(std::uint64_t count, double shift, ShiftedSums sums)
    : count_(count),
      shift_(shift),
      offset_(sums.sum / static_cast<Wide>(count)),
      spread_(sums.squares - sums.sum * offset_) {}

Moments Moments::of_zeros(std::uint64_t count) {
  Moments zeros;
  zeros.count_ = count;
  return zeros;
}

void Moments::merge(const Moments& next) {
  if (next.count_ == 0) return;
  if (count_ == 0) {
    *this = next;
    return;
  }
  const Wide gap = (Wide{next.shift_} - shift_) + (next.offset_ - offset_);
  const Wide step = gap * static_cast<Wide>(next.count_) / static_cast<Wide>(count_ + next.count_);
  spread_ += next.spread_ + gap * step * static_cast<Wide>(count_);
  offset_ += step;
  count_ += next.count_;
}

double Moments::variance(std::uint64_t ddof) const {
  if (count_ <= ddof || std::isnan(spread_)) return std::numeric_limits<double>::quiet_NaN();
  // Squares that underflowed can leave the spread a hair below zero.
  return spread_ > 0 ? static_cast<double>(spread_ / static_cast<Wide>(count_ - ddof)) : 0;
}

Moments moments_of(std::span<const double> values, double cut) {
  Moments moments;
  merge_blocks(moments, values, cut);
  return moments;
}

// Adds to an unfinished block, if there is one, and returns what is left of the run.
std::span<const double> Accumulator::top_up(std::span<const double> run) {
  if (held_ == 0) return run;
  const std::size_t count = std::min(run.size(), block_size - held_);
  std::copy_n(run.begin(), count, block_.begin() + held_);
  held_ += count;
  if (held_ == block_size) merge_blocks(moments_, {block_.data(), std::exchange(held_, 0)}, cut_);
  return run.subspan(count);
}

void Accumulator::add(std::span<const double> run) {
  run = top_up(run);
  const auto rest = run.last(run.size() % block_size);
  merge_blocks(moments_, run.first(run.size() - rest.size()), cut_);
  std::copy(rest.begin(), rest.end(), block_.begin());
  held_ += rest.size();
}

Moments Accumulator::finish(std::span<const double> last_run) {
  merge_blocks(moments_, top_up(last_run), cut_);
  merge_blocks(moments_, {block_.data(), std::exchange(held_, 0)}, cut_);
  return std::exchange(moments_, {});
}

}  // namespace weir::variance
