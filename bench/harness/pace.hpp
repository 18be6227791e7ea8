// How much work makes a repeat last as long as it should.
#pragma once

#include <algorithm>
#include <cstdint>

namespace weir::bench {

/// Short enough that a fair share of repeats runs undisturbed on a shared host.
inline constexpr double default_repeat_seconds = 0.01;

/// Sizes repeats by the best rate so far, which a disturbed repeat cannot lower.
class Pace {
 public:
  Pace(double seconds, std::uint64_t least_work) : seconds_(seconds), work_(least_work) {}

  std::uint64_t work() const { return work_; }

  /// Takes in a repeat. Returns whether it was much too short, and a longer one is worth a try.
  bool record(double work, double seconds) {
    constexpr double most_growth = 32;
    const auto before = static_cast<double>(work_);
    const double fitting = work * std::min(seconds_ / seconds, most_growth);
    work_ = std::max(work_, static_cast<std::uint64_t>(fitting));
    return fitting > 2 * before;
  }

 private:
  double seconds_;
  std::uint64_t work_;
};

}  // namespace weir::bench
