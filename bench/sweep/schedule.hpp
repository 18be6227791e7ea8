// When the datasets of a paced run are due.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace weir::bench {

enum class Arrivals : std::uint8_t { even, poisson };

/// In the order of the enumerators.
inline std::vector<std::string> arrivals_names() { return {"even", "poisson"}; }

/// The load that a run is offered.
struct Offer {
  double values_per_second = 0;  ///< or 0 for as many as the graph takes
  Arrivals arrivals = Arrivals::even;
  std::uint64_t seed = 0;  ///< of the gaps, and of where in the pool the run begins
};

/// Is fixed before the run, so that nothing which the graph does can delay an arrival.
class Schedule {
 public:
  /// The rate must be above 0.
  Schedule(const Offer& offer, std::uint64_t datasets);

  /// The nanoseconds from the start until the next dataset, of so many values, is due.
  double next_due_ns(std::size_t values) {
    due_ns_ += static_cast<double>(values) * ns_per_value_[next_];
    if (++next_ == ns_per_value_.size()) next_ = 0;
    return due_ns_;
  }

 private:
  std::vector<double> ns_per_value_;  // for each dataset in turn
  std::size_t next_ = 0;
  double due_ns_ = 0;
};

}  // namespace weir::bench
