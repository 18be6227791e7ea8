// What was measured at one point of a sweep, and the record in which that is saved.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bench/harness/meter.hpp"
#include "bench/sweep/grid.hpp"
#include "support/json.hpp"

namespace weir::bench {

/// One timed repeat.
struct Sample {
  std::size_t round = 0;  ///< is the same only for repeats that took turns with each other
  Distance distance = Distance::one_cpu;
  double round_trip_ns = 0;
  double rate = 0;  ///< input values a second, counted before filtering
  bool kept = false;
};

/// How many of them were kept at `distance`.
std::size_t kept_at(const std::vector<Sample>& samples, Distance distance);

/// An edge whose two nodes are on different CPUs.
struct Crossing {
  std::string sender;
  std::string receiver;
  double round_trip_ns = 0;
};

/// What an untimed repeat counts. The last four are the processor's own counts.
inline constexpr std::array<std::string_view, 9> count_names{
    "sender_stalls", "receiver_stalls", "credit_messages", "position_reads", "ring_lines",
    "cycles",        "instructions",    "cache_misses",    "branch_misses"};

/// For each dataset, in the order of `count_names`.
using DatasetCounts = std::array<std::optional<double>, count_names.size()>;

/// From when a dataset is offered to u until its variance leaves x.
struct Latency {
  std::optional<double> median_ns;
  std::optional<double> p99_ns;
};

/// What depends on the distance, beside the rate.
struct Details {
  Latency latency;
  std::optional<double> paced_rate;
  Latency paced_latency;
  DatasetCounts counts;
};

struct Row {
  Point point;
  std::vector<Sample> samples;
  Distance distance = Distance::one_cpu;  ///< that the row speaks for; some sample has it
  Details details{};
  Details other_details{};  ///< at the other of near and far
  std::vector<Crossing> edges{};
  std::optional<double>
      one_core_rate{};  ///< of the fused loop on the same input, if there is no work
  double bytes_per_value = 0;
  double load = 0;        ///< the values a second that its paced runs were offered
  std::size_t moved = 0;  ///< samples during which a worker's affinity was changed
};

/// A row as it is saved: an object of numbers and text, and the lists `edges` and `repeats`.
using Record = detail::Json;

/// The members of a record that say what was measured and how, and so tell it from any other.
Record identity_of(const Point& point, const Method& method);

/// `started` is when the sweep began.
Record record_of(const Row& row, const Method& method, const std::string& started);

/// Throws if the record has no list of repeats, or a damaged one.
std::vector<Sample> samples_in(const Record& record);

}  // namespace weir::bench
