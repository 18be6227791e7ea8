// The repeats of one point of a sweep.
#pragma once

#include <cstddef>
#include <vector>

#include "bench/harness/pace.hpp"
#include "bench/harness/summary.hpp"
#include "bench/sweep/results.hpp"
#include "bench/sweep/trial.hpp"

namespace weir::bench {

/// The repeats of the one-core loop on one input. The pool must outlive it.
class Ceiling {
 public:
  Ceiling(const Pool& pool, unsigned cpu, const Method& method);

  void repeat();
  double rate() const;

 private:
  const Pool& pool_;
  unsigned cpu_;
  Meter meter_;
  Pace pace_;
  std::vector<Repeat> repeats_;
};

/// All that it is given must outlive it.
class Series {
 public:
  Series(const Point& point, const detail::Plan& plan, const Pool& pool, const Method& method);

  /// One run at saturation, then one at a paced load.
  void repeat();

  std::size_t repeats() const { return saturated_.repeats.size(); }
  std::size_t kept_at(Distance distance) const;

  /// From the repeats at `distance` or, if none of them counts, from the best that there are.
  Row row(Distance distance) const;

 private:
  struct Runs {
    std::vector<Repeat> repeats;
    std::vector<std::vector<double>> latencies_ns;  // of each repeat

    void add(const Trial& trial, const Conditions& conditions, std::size_t planned);
    Latency latency(const Summary& summary) const;
  };

  const Point& point_;
  const detail::Plan& plan_;
  const Pool& pool_;
  const Method& method_;
  Meter meter_;
  Pace pace_;
  double bytes_per_value_ = 0;
  Runs saturated_;
  Runs paced_;
};

}  // namespace weir::bench
