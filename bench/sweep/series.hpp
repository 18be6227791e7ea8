// The repeats of one point of a sweep.
#pragma once

#include <cstddef>
#include <vector>

#include "bench/harness/pace.hpp"
#include "bench/harness/summary.hpp"
#include "bench/sweep/edge_meter.hpp"
#include "bench/sweep/row.hpp"
#include "bench/sweep/trial.hpp"

namespace weir::bench {

/// The repeats of the one-core loop on one input. The pool must outlive it.
class Ceiling {
 public:
  Ceiling(const Pool& pool, unsigned cpu, const Method& method);

  /// Does nothing if it has run in this round.
  void repeat(std::size_t round);
  double rate() const;

 private:
  const Pool& pool_;
  unsigned cpu_;
  Meter meter_;
  Pace pace_;
  std::vector<Repeat> repeats_;
  std::size_t latest_round_ = 0;
};

/// The point, the pool and the method must outlive it.
class Series {
 public:
  /// Goes on from the `earlier` samples, which an interrupted sweep saved.
  Series(const Point& point, const Pool& pool, const Method& method, std::vector<Sample> earlier);

  /// The throughput of the runs that size the repeats. Makes them at the first call.
  double calibrated_rate();

  /// One run at saturation, then one at `load`, and at first one that counts. `load` is in values
  /// a second, and is the same at every call.
  void repeat(std::size_t round, double load);

  const Point& point() const { return point_; }
  unsigned first_cpu() const { return plan_.workers.front().cpu; }
  std::size_t repeats() const { return earlier_.size() + rounds_.size(); }
  bool has_run() const { return !rounds_.empty(); }
  std::vector<Sample> samples() const;

  /// From the repeats at `distance` or, if none of them counts, from the best that there are.
  /// Must have run.
  Row row(Distance distance) const;

 private:
  struct Runs {
    std::vector<Repeat> repeats;
    std::vector<std::vector<double>> latencies_ns;  // of each repeat

    void add(const Trial& trial, const Conditions& conditions, std::size_t planned);
    Latency latency(const Summary& summary) const;
  };

  struct Counted {
    Distance distance;
    DatasetCounts counts;
  };

  Trial run_paced(std::size_t round) const;
  void count(Distance distance);
  Details details_at(Distance distance) const;
  std::vector<Crossing> edges_at(Distance distance) const;

  const Point& point_;
  detail::Plan plan_;
  const Pool& pool_;
  const Method& method_;
  EdgeMeter meter_;
  Pace pace_;
  std::vector<Sample> earlier_;
  Runs saturated_;
  std::vector<std::size_t> rounds_;               // of each of those
  std::vector<std::vector<Crossing>> crossings_;  // likewise
  Runs paced_;
  std::vector<Counted> counted_;
  double bytes_per_value_ = 0;
  double calibrated_rate_ = 0;
  double load_ = 0;
  std::size_t moved_ = 0;  // repeats
};

}  // namespace weir::bench
