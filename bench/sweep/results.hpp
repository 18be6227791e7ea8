// The results of a sweep, and the three forms in which they are written.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bench/harness/machine.hpp"
#include "bench/harness/summary.hpp"
#include "bench/sweep/grid.hpp"

namespace weir::bench {

/// From when a dataset is offered to u until its variance leaves x.
struct Latency {
  double median_ns = 0;
  double p99_ns = 0;
};

struct Row {
  Point point;
  std::string input;      ///< the file of real data, if any
  std::string placement;  ///< as `--pin` takes it
  Summary rate;           ///< input values a second, counted before filtering
  std::size_t repeats = 0;
  std::optional<double> near_rate;
  std::optional<double> far_rate;
  double one_core_rate = 0;  ///< of the fused loop on the same input
  double bytes_per_value = 0;
  Latency latency;
  double paced_rate = 0;
  Latency paced_latency;
};

struct Results {
  Facts machine;
  Facts build;
  std::vector<Row> rows;
};

enum class Format : std::uint8_t { table, csv, json };

/// CSV and JSON hold the same facts; the table is for reading and has fewer.
std::string results_text(const Results& results, Format format);

}  // namespace weir::bench
