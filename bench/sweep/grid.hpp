// What a sweep is asked to measure.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "bench/harness/pace.hpp"
#include "bench/sweep/pool.hpp"
#include "weir/run_options.hpp"
#include "workloads/variance/input/options.hpp"
#include "workloads/variance/variant.hpp"

namespace weir::bench {

inline constexpr std::size_t most_points = 10'000;
inline constexpr std::size_t most_repeats = 1'000;
inline constexpr std::size_t most_slots = std::size_t{1} << 24;
inline constexpr double most_repeat_seconds = 60;

/// The setting of the paper's Figure 2.
inline constexpr std::size_t paper_buffer = 64;
inline constexpr std::size_t paper_dataset_size = 1024;

/// Every combination of these is a point. An empty list stands for its default.
struct Grid {
  std::vector<variance::Engine> engines{};   ///< both
  std::vector<variance::Mode> modes{};       ///< all three
  std::vector<double> zeros{};               ///< 0, 0.5 and 0.9
  std::vector<std::size_t> buffers{};        ///< the paper's
  std::vector<std::size_t> thresholds{};     ///< a quarter of each buffer
  std::vector<std::size_t> dataset_sizes{};  ///< the paper's
  std::vector<double> clustering{};          ///< none
};

/// How each point is measured.
struct Method {
  std::size_t repeats = 15;
  double repeat_seconds = default_repeat_seconds;
  double load = 0.5;  ///< of a paced repeat, as a share of the rate at saturation
  std::uint64_t seed = 1;
  std::optional<double> time_limit{};  ///< seconds after which no new round starts
  variance::InputOptions input{};      ///< real data, if it has a path
  RunOptions placement{};
};

struct Point {
  variance::Engine engine{};
  variance::Mode mode{};
  std::size_t buffer = 0;
  std::size_t threshold = 0;
  Recipe recipe{};

  bool operator==(const Point&) const = default;
};

/// The points, with those that share their input next to each other. Throws std::invalid_argument
/// for too many, for a threshold that would deadlock, and for axes that real data does not have.
std::vector<Point> points_of(Grid grid, const Method& method);

/// The points of the report: Figure 2, and buffer sizes at its highest share of zeros.
std::vector<Point> paper_points(const Method& method);

}  // namespace weir::bench
