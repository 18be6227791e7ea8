#include "bench/sweep/schedule.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace weir::bench {

Schedule::Schedule(const Offer& offer, std::uint64_t datasets) : ns_per_value_{1} {
  if (offer.arrivals == Arrivals::poisson) {
    constexpr std::uint64_t most_gaps = 65'536;  // a longer run goes through them again
    std::mt19937_64 random(offer.seed);
    std::exponential_distribution<double> exponential;
    ns_per_value_.resize(std::min(datasets, most_gaps));
    for (double& gap : ns_per_value_) gap = exponential(random);
  }
  // Scaled by their own mean, so that even a short run is offered exactly its load.
  const double mean = std::accumulate(ns_per_value_.begin(), ns_per_value_.end(), 0.0) /
                      static_cast<double>(ns_per_value_.size());
  for (double& gap : ns_per_value_) gap *= 1e9 / offer.values_per_second / mean;
}

}  // namespace weir::bench
