#include "bench/sweep/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

#include "workloads/variance/kernels.hpp"

namespace weir::bench {
namespace {

using variance::Engine;
using variance::Mode;

// Fills in the default, and drops repeats.
template <class T>
void settle_axis(std::vector<T>& axis, std::vector<T> fallback) {
  std::vector<T> distinct;
  for (const T& value : axis) {
    if (std::find(distinct.begin(), distinct.end(), value) == distinct.end()) {
      distinct.push_back(value);
    }
    if (distinct.size() > most_points) break;
  }
  axis = distinct.empty() ? std::move(fallback) : std::move(distinct);
}

void check_thresholds(const Grid& grid) {
  const std::size_t smallest = *std::min_element(grid.buffers.begin(), grid.buffers.end());
  for (const Threshold& threshold : grid.thresholds) {
    if (threshold.in(smallest) < smallest) continue;
    throw std::invalid_argument(
        fmt::format("--thresholds: {} would deadlock a buffer of {}: choose from 0 to {}",
                    threshold.in(smallest), smallest, smallest - 1));
  }
}

// Two shares of a small buffer may come to the same.
std::vector<Threshold> distinct_thresholds(const Grid& grid, std::size_t buffer) {
  std::vector<Threshold> distinct;
  std::set<std::size_t> seen;
  for (const Threshold& threshold : grid.thresholds) {
    if (seen.insert(threshold.in(buffer)).second) distinct.push_back(threshold);
  }
  return distinct;
}

void add_rivals(const Grid& grid, Point point, std::vector<Point>& points) {
  const std::vector<Threshold> thresholds = distinct_thresholds(grid, point.buffer);
  for (const Threshold& threshold : thresholds) {
    point.threshold = threshold;
    for (const Placement& placement : grid.placements) {
      point.placement = placement;
      for (const SweptMode swept : grid.modes) {
        point.swept = swept;
        point.for_all_thresholds = thresholds.size() > 1 && !has_threshold(point.engine, swept);
        if (point.for_all_thresholds && threshold != thresholds.front()) continue;
        if (points.size() == most_points) {
          throw std::invalid_argument(
              fmt::format("this grid has more than the limit of {} points: split it into several",
                          most_points));
        }
        points.push_back(point);
      }
    }
  }
}

void add_points(const Grid& grid, const Recipe& recipe, std::vector<Point>& points) {
  for (const double work_ns : grid.work_ns) {
    for (const std::size_t buffer : grid.buffers) {
      for (const Engine engine : grid.engines) {
        for (const double rate : grid.rates) {
          add_rivals(grid,
                     {.engine = engine,
                      .buffer = buffer,
                      .recipe = recipe,
                      .work_ns = work_ns,
                      .rate = rate},
                     points);
        }
      }
    }
  }
}

std::vector<Point> points_of_all(std::vector<Grid> grids, const Method& method,
                                 const std::vector<Placement>& placements) {
  std::vector<Point> points;
  for (Grid& grid : grids) {
    grid.placements = placements;
    for (const Point& point : points_of(grid, method)) points.push_back(point);
  }
  return points;
}

std::vector<std::size_t> other_buffers() { return {16, 256, 1024, 4096}; }

}  // namespace

std::vector<SweptMode> swept_modes() {
  return {{Mode::nofilter}, {Mode::tagging}, {Mode::credit}, {Mode::inband}, {Mode::tagging, true}};
}

std::string name_of(SweptMode swept) {
  return swept.equal_bytes ? "equalbytes" : name_of(swept.mode);
}

std::size_t Threshold::in(std::size_t buffer) const {
  // In doubles, 29% of 100 is a hair under 29.
  return share ? static_cast<std::size_t>(*share * static_cast<double>(buffer) + 1e-6) : items;
}

std::size_t Point::slots() const { return swept.equal_bytes ? (buffer + 1) / 2 : buffer; }

std::size_t Point::threshold_items() const {
  return threshold.in(buffer) / (swept.equal_bytes ? 2 : 1);
}

std::size_t Point::slot_bytes() const {
  return swept.mode == Mode::tagging ? sizeof(variance::Token) : sizeof(double);
}

bool has_threshold(Engine engine, SweptMode swept) {
  return engine == Engine::tuned || swept.mode == Mode::credit;
}

void check_rate(const Point& point) {
  const std::size_t size = point.recipe.dataset_size;
  const double least =
      std::ceil(static_cast<double>(fewest_paced_datasets * size) / most_repeat_seconds);
  if (point.rate == 0 || point.rate >= least) return;
  throw std::invalid_argument(
      fmt::format("--rates: at {} values a second, a repeat with datasets of {} would take over {} "
                  "seconds: choose {} or more",
                  point.rate, size, most_repeat_seconds, least));
}

std::vector<Point> points_of(Grid grid, const Method& method) {
  if (!method.input.path.empty()) {
    if (!grid.zeros.empty() || !grid.dataset_sizes.empty() || !grid.clustering.empty()) {
      throw std::invalid_argument(
          "--zeros, --dataset-sizes and --clustering describe generated data: leave them out with "
          "--input, or use --cut and --dataset-size");
    }
    grid.zeros = {0};  // one input, whose share is counted once it is read
  }
  if (method.load && !grid.rates.empty()) {
    throw std::invalid_argument("give --rates or --load, not both");
  }
  settle_axis(grid.engines, {Engine::paper, Engine::tuned});
  settle_axis(grid.modes, {{Mode::nofilter}, {Mode::tagging}, {Mode::credit}});
  settle_axis(grid.zeros, {0, 0.5, 0.9});
  settle_axis(grid.buffers, {paper_buffer});
  settle_axis(grid.thresholds, {{.share = 0.25}});
  settle_axis(grid.dataset_sizes, {paper_dataset_size});
  settle_axis(grid.clustering, {0});
  settle_axis(grid.work_ns, {0});
  settle_axis(grid.rates, {0});
  settle_axis(grid.placements, {Placement{}});
  check_thresholds(grid);

  std::vector<Point> points;
  for (const std::size_t size : grid.dataset_sizes) {
    for (const double clustering : grid.clustering) {
      for (const double zeros : grid.zeros) {
        add_points(grid, {zeros, size, clustering, method.seed}, points);
      }
    }
  }
  if (method.input.path.empty()) std::ranges::for_each(points, check_rate);
  return points;
}

std::vector<Point> paper_points(const Method& method, const std::vector<Placement>& placements) {
  return points_of_all({{.zeros = {0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9}},
                        {.zeros = {0.9}, .buffers = other_buffers()}},
                       method, placements);
}

std::vector<Point> baseline_points(const Method& method, const std::vector<Placement>& placements) {
  const std::vector<SweptMode> others{{Mode::inband}, {Mode::tagging, true}};
  const std::vector<SweptMode> claimed{{Mode::tagging}, {Mode::credit}};
  return points_of_all({{.modes = others, .zeros = {0, 0.5, 0.9}},
                        {.modes = others, .zeros = {0.9}, .buffers = other_buffers()},
                        {.modes = claimed, .zeros = {0, 0.5}, .buffers = other_buffers()}},
                       method, placements);
}

}  // namespace weir::bench
