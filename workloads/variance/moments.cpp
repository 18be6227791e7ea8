#include "workloads/variance/moments.hpp"

#include <algorithm>
#include <utility>

namespace weir::variance {
namespace {

void merge_blocks(Moments& moments, std::span<const double> values) {
  while (!values.empty()) {
    const auto block = values.first(std::min(values.size(), block_size));
    moments.merge({block.size(), block.front(), shifted_sums(block)});
    values = values.subspan(block.size());
  }
}

}  // namespace

Moments moments_of(std::span<const double> values) {
  Moments moments;
  merge_blocks(moments, values);
  return moments;
}

// Adds to an unfinished block, if there is one, and returns what is left of the run.
std::span<const double> Accumulator::top_up(std::span<const double> run) {
  if (held_ == 0) return run;
  const std::size_t count = std::min(run.size(), block_size - held_);
  std::copy_n(run.begin(), count, block_.begin() + held_);
  held_ += count;
  if (held_ == block_size) merge_blocks(moments_, {block_.data(), std::exchange(held_, 0)});
  return run.subspan(count);
}

void Accumulator::add(std::span<const double> run) {
  run = top_up(run);
  const auto rest = run.last(run.size() % block_size);
  merge_blocks(moments_, run.first(run.size() - rest.size()));
  std::copy(rest.begin(), rest.end(), block_.begin());
  held_ += rest.size();
}

Moments Accumulator::finish(std::span<const double> last_run) {
  merge_blocks(moments_, top_up(last_run));
  merge_blocks(moments_, {block_.data(), std::exchange(held_, 0)});
  return std::exchange(moments_, {});
}

}  // namespace weir::variance
