#include "bench/sweep/grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace weir::bench {
namespace {

using variance::Engine;
using variance::Mode;

// Fills in the default, drops repeats, and multiplies `count` by what is left.
template <class T>
void settle_axis(std::vector<T>& axis, std::vector<T> fallback, double& count) {
  std::vector<T> distinct;
  for (const T& value : axis) {
    if (std::find(distinct.begin(), distinct.end(), value) == distinct.end()) {
      distinct.push_back(value);
    }
    if (distinct.size() > most_points) break;
  }
  axis = distinct.empty() ? std::move(fallback) : std::move(distinct);
  count *= static_cast<double>(std::max<std::size_t>(axis.size(), 1));
}

void check_thresholds(const Grid& grid) {
  const std::size_t smallest = *std::min_element(grid.buffers.begin(), grid.buffers.end());
  for (const std::size_t threshold : grid.thresholds) {
    if (threshold < smallest) continue;
    throw std::invalid_argument(
        fmt::format("--thresholds: {} would deadlock a buffer of {}: choose from 0 to {}",
                    threshold, smallest, smallest - 1));
  }
}

void add_points(const Grid& grid, const Recipe& recipe, std::vector<Point>& points) {
  for (const std::size_t buffer : grid.buffers) {
    const auto thresholds = grid.thresholds.empty() ? std::vector{buffer / 4} : grid.thresholds;
    for (const std::size_t threshold : thresholds) {
      for (const Engine engine : grid.engines) {
        for (const Mode mode : grid.modes)
          points.push_back({engine, mode, buffer, threshold, recipe});
      }
    }
  }
}

}  // namespace

std::vector<Point> points_of(Grid grid, const Method& method) {
  if (!method.input.path.empty()) {
    if (!grid.zeros.empty() || !grid.dataset_sizes.empty() || !grid.clustering.empty()) {
      throw std::invalid_argument(
          "--zeros, --dataset-sizes and --clustering describe generated data: leave them out with "
          "--input, or use --cut and --dataset-size");
    }
    grid.zeros = {0};  // one input, whose share is counted once it is read
  }
  double count = 1;
  settle_axis(grid.engines, {Engine::paper, Engine::tuned}, count);
  settle_axis(grid.modes, {Mode::nofilter, Mode::tagging, Mode::credit}, count);
  settle_axis(grid.zeros, {0, 0.5, 0.9}, count);
  settle_axis(grid.buffers, {paper_buffer}, count);
  settle_axis(grid.thresholds, {}, count);
  settle_axis(grid.dataset_sizes, {paper_dataset_size}, count);
  settle_axis(grid.clustering, {0}, count);
  if (count > most_points) {
    throw std::invalid_argument(fmt::format(
        "this grid has more than the limit of {} points: split it into several", most_points));
  }
  check_thresholds(grid);

  std::vector<Point> points;
  for (const std::size_t size : grid.dataset_sizes) {
    for (const double clustering : grid.clustering) {
      for (const double zeros : grid.zeros) {
        add_points(grid, {zeros, size, clustering, method.seed}, points);
      }
    }
  }
  return points;
}

std::vector<Point> paper_points(const Method& method) {
  std::vector<Point> points =
      points_of({.zeros = {0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9}}, method);
  for (const Point& point : points_of({.zeros = {0.9}, .buffers = {16, 256, 1024, 4096}}, method)) {
    points.push_back(point);
  }
  return points;
}

}  // namespace weir::bench
