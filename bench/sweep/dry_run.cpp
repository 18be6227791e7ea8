#include "bench/sweep/dry_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <string>

#include "bench/sweep/placement.hpp"
#include "support/output_file.hpp"

namespace weir::bench {
namespace {

// Follows `Series`, whose runs are never shorter than a few datasets.
double seconds_for(const Point& point, const Method& method) {
  constexpr double around_a_run = 1e-3;  // to start the workers, and to probe their CPUs
  constexpr double with_warm_up = 1.125;
  const auto size = static_cast<double>(point.recipe.dataset_size);
  const double whole_dataset = size * 2 * point.work_ns / 1e9;  // if v and w share a CPU
  const bool filters = point.swept.mode != variance::Mode::nofilter;
  const double dataset = whole_dataset * (filters ? 1 - point.recipe.zeros : 1);
  const double gap =
      point.rate > 0 ? size / point.rate : whole_dataset / method.load.value_or(default_load);
  const double saturated =
      std::max(with_warm_up * method.repeat_seconds, 2 * dataset) + around_a_run;
  const double paced =
      std::max(point.paced_seconds(method), fewest_paced_datasets * std::max(gap, dataset)) +
      dataset + around_a_run;
  const double calibrating_and_counting = 2 * saturated + 5 * around_a_run;
  return static_cast<double>(method.repeats) * (saturated + paced) + calibrating_and_counting;
}

double seconds_for(const std::vector<Point>& points, const Method& method) {
  double seconds = 0;
  std::set<Recipe> with_ceiling;
  for (const Point& point : points) {
    seconds += seconds_for(point, method);
    if (point.work_ns == 0) with_ceiling.insert(point.recipe);
  }
  seconds +=
      static_cast<double>(with_ceiling.size() * (method.repeats + 1)) * method.repeat_seconds;
  return std::min(seconds, method.time_limit.value_or(seconds));
}

std::string counted(std::size_t count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string time_text(double seconds) {
  if (seconds < 120) return counted(std::max(std::lround(seconds), 1L), "second");
  if (seconds < 7200) return counted(std::lround(seconds / 60), "minute");
  return fmt::format("{:.1f} hours", seconds / 3600);
}

}  // namespace

void print_dry_run(const std::vector<Point>& points, const Method& method) {
  std::string text = fmt::format(
      "# {} with {}{} each: about {}{}.\n", counted(points.size(), "point"),
      method.time_limit ? "up to " : "", counted(method.repeats, "repeat"),
      time_text(seconds_for(points, method)),
      method.input.path.empty() ? "" : ", or more if one pass over the input outlasts --duration");
  std::vector<Placement> shown;
  for (Point point : points) {
    if (std::ranges::count(shown, point.placement) > 0) continue;
    shown.push_back(point.placement);
    // The tuned graph has the edges that every variant has, so that its plan suits all points.
    point.engine = variance::Engine::tuned;
    point.swept.equal_bytes = false;
    if (!point.placement.word.empty()) text += fmt::format("# --pin {}\n", point.placement.word);
    text += detail::plan_text(plan_of(point, method));
  }
  detail::replace_file("-", text);
}

}  // namespace weir::bench
