// What a sweep is asked to measure.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "bench/harness/pace.hpp"
#include "bench/sweep/pool.hpp"
#include "bench/sweep/schedule.hpp"
#include "weir/run_options.hpp"
#include "workloads/variance/input/options.hpp"
#include "workloads/variance/variant.hpp"

namespace weir::bench {

inline constexpr std::size_t most_points = 10'000;
inline constexpr std::size_t most_repeats = 1'000;
inline constexpr std::size_t most_slots = std::size_t{1} << 24;
inline constexpr double most_repeat_seconds = 60;
inline constexpr double most_work_ns = 100'000;
inline constexpr double default_load = 0.5;
inline constexpr std::uint64_t fewest_paced_datasets = 2;

/// The setting of the paper's Figure 2.
inline constexpr std::size_t paper_buffer = 64;
inline constexpr std::size_t paper_dataset_size = 1024;

/// A mode as a sweep knows it: one of the graph's, or `equalbytes`.
struct SweptMode {
  variance::Mode mode{};
  /// Has half the slots and half the threshold, so that tags make its rings no larger.
  bool equal_bytes = false;

  bool operator==(const SweptMode&) const = default;
};

/// Each mode of the graph, and then `equalbytes`.
std::vector<SweptMode> swept_modes();
std::string name_of(SweptMode swept);

struct Threshold {
  std::size_t items = 0;
  std::optional<double> share{};  ///< of each buffer, in place of `items`

  std::size_t in(std::size_t buffer) const;
  bool operator==(const Threshold&) const = default;
};

struct Placement {
  std::string pins{};  ///< the CPU of every node, as `--pin` takes them
  std::string word{};  ///< what chose them, if that was a word such as "nearest"

  bool operator==(const Placement&) const = default;
};

/// Every combination of these is a point. An empty list stands for its default.
struct Grid {
  std::vector<variance::Engine> engines{};   ///< both
  std::vector<SweptMode> modes{};            ///< the paper's three
  std::vector<double> zeros{};               ///< 0, 0.5 and 0.9
  std::vector<std::size_t> buffers{};        ///< the paper's
  std::vector<Threshold> thresholds{};       ///< a quarter of each buffer
  std::vector<std::size_t> dataset_sizes{};  ///< the paper's
  std::vector<double> clustering{};          ///< none
  std::vector<double> work_ns{};             ///< none
  std::vector<double> rates{};               ///< one load, which `Method::load` decides
  std::vector<Placement> placements{};
};

/// How each point is measured.
struct Method {
  std::size_t repeats = 15;
  double repeat_seconds = default_repeat_seconds;
  /// The paced load of a point that has no rate, as a share of its slowest rival's throughput.
  std::optional<double> load{};
  Arrivals arrivals = Arrivals::even;
  std::uint64_t seed = 1;
  /// Seconds after which no new round starts.
  std::optional<double> time_limit{};
  bool in_one_heat = false;  ///< all points take turns with each other, however many there are
  variance::InputOptions input{};               ///< real data, if it has a path
  std::optional<std::size_t> input_datasets{};  ///< how many of its first datasets are measured
  std::map<std::string, std::string> input_flags{};  ///< each that says how to read it, as given
  RunOptions placement{};                            ///< but for `--pin`
  std::vector<std::string> pins{};                   ///< each `--pin`, as it was given
};

/// Points with the same setting are rivals: they differ at most in mode, threshold and placement.
/// Rivals take turns in the same rounds, and are offered the same load.
using Setting = std::tuple<variance::Engine, std::size_t, Recipe, double, double>;

/// On the paper engine, only `credit` has credit.
bool has_threshold(variance::Engine engine, SweptMode swept);

struct Point {
  variance::Engine engine{};
  SweptMode swept{};
  std::size_t buffer = 0;
  Threshold threshold{};
  Recipe recipe{};
  Placement placement{};
  double work_ns = 0;
  double rate = 0;  ///< the offered load in values a second, or 0 if `Method::load` decides it
  bool for_all_thresholds = false;  ///< the sweep has several, and this mode has none
  double work_multiplications = 0;  ///< that take `work_ns`, once the sweep has calibrated them

  /// What the rings really get.
  std::size_t slots() const;
  std::size_t threshold_items() const;
  std::size_t slot_bytes() const;

  Setting setting() const { return {engine, buffer, recipe, work_ns, rate}; }

  /// How long a paced run should last. One whose load is not an axis is there only as a check.
  double paced_seconds(const Method& method) const {
    return rate > 0 ? method.repeat_seconds : method.repeat_seconds / 2;
  }

  bool operator==(const Point&) const = default;
};

/// The points, with rivals and those that share their input next to each other. Throws
/// std::invalid_argument for too many, for a threshold that would deadlock, and for axes that real
/// data does not have.
std::vector<Point> points_of(Grid grid, const Method& method);

/// Throws std::invalid_argument if the point's rate is so low that a repeat would never end.
void check_rate(const Point& point);

/// The paper's experiment: Figure 2, and buffer sizes at its highest share of zeros.
std::vector<Point> paper_points(const Method& method, const std::vector<Placement>& placements);

/// What a reviewer would add: other kinds of tagging, and buffer sizes with fewer zeros.
std::vector<Point> baseline_points(const Method& method, const std::vector<Placement>& placements);

}  // namespace weir::bench
