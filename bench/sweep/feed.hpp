// The two ends of a timed run: the source that offers a pool's datasets, and the judge of the
// variances that come out.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "bench/harness/threads.hpp"
#include "bench/sweep/pool.hpp"
#include "bench/sweep/schedule.hpp"
#include "workloads/variance/graph.hpp"

namespace weir::bench {

/// Some datasets go through first and drain, so that every worker is up and every ring is warm
/// before the clock starts. Must outlive the run, and is read only after it.
class Feed {
 public:
  Feed(const Pool& pool, std::uint64_t datasets, const Offer& offer = {});

  /// For the thread of u.
  std::unique_ptr<variance::Datasets> source();
  /// For the thread of x. Throws std::runtime_error at a wrong variance.
  std::unique_ptr<variance::Variances> judge();

  /// Whether every variance came out.
  bool complete() const { return complete_; }
  /// Of a paced run, without the shortest latency, so that one which keeps up shows its load.
  double seconds() const;
  std::uint64_t timed_values() const {
    return pool_.values_in(first_ + datasets_) - pool_.values_in(first_);
  }
  std::uint64_t all_datasets() const { return datasets_ + warm_up_; }
  std::uint64_t all_values() const { return timed_values() + pool_.values_in(warm_up_); }

  /// Of evenly spaced datasets. A paced one counts from when it was due, even if u was late.
  std::vector<double> latencies_ns() const;

 private:
  class Cursor;
  class Source;
  class Judge;

  const Pool& pool_;
  std::uint64_t warm_up_;
  std::uint64_t datasets_;
  std::size_t first_;                 // the pool's index of the first timed dataset
  std::uint64_t stride_;              // between the datasets whose latency is taken
  std::optional<Schedule> schedule_;  // of a paced run
  std::vector<Clock::time_point> offered_;
  std::vector<Clock::time_point> finished_;
  Clock::time_point start_;
  Clock::time_point end_;
  bool complete_ = false;
  std::atomic<bool> warm_ = false;
};

}  // namespace weir::bench
