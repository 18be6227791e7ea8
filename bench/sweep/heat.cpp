#include "bench/sweep/heat.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace weir::bench {
namespace {

constexpr std::size_t most_series = 128;
constexpr std::size_t most_series_with_rivals = 1024;

double with_two_digits(double rate) {
  const double unit = std::max(std::pow(10, std::floor(std::log10(rate)) - 1), 1.0);
  return std::max(std::floor(rate / unit), 1.0) * unit;
}

}  // namespace

Heat::Heat(const Method& method, const Pool* real, Loads& loads)
    : method_(method), real_(real), loads_(loads) {}

bool Heat::has_room_for(const Point& point) const {
  if (method_.in_one_heat || (series_.size() < most_series && words_ < most_pool_values))
    return true;
  return series_.size() < most_series_with_rivals &&
         point.setting() == series_.back().point().setting();
}

const Pool& Heat::pool_of(const Recipe& recipe) {
  if (real_ != nullptr) return *real_;
  for (const auto& [made_by, pool] : pools_) {
    if (made_by == recipe) return pool;
  }
  const Pool& pool = pools_.emplace_back(recipe, recipe).second;
  words_ += pool.values().size() + 3 * pool.size();  // each dataset has three words
  return pool;
}

void Heat::add(const Point& point, std::vector<Sample> earlier) {
  const Pool& pool = pool_of(point.recipe);
  const unsigned cpu = series_.emplace_back(point, pool, method_, std::move(earlier)).first_cpu();
  ceiling_of_.push_back(
      point.work_ns > 0 ? nullptr
                        : &ceilings_.try_emplace({&pool, cpu}, pool, cpu, method_).first->second);
}

double Heat::load_of(const Point& point) {
  if (point.rate > 0) return point.rate;
  double& load = loads_[point.setting()];
  if (load > 0) return load;
  double slowest = std::numeric_limits<double>::max();
  for (Series& rival : series_) {
    if (rival.point().setting() == point.setting())
      slowest = std::min(slowest, rival.calibrated_rate());
  }
  return load = with_two_digits(method_.load.value_or(default_load) * slowest);
}

std::vector<std::size_t> Heat::due() const {
  std::vector<std::size_t> due;
  for (std::size_t i = 0; i < series_.size(); ++i) {
    if (series_[i].repeats() < method_.repeats) due.push_back(i);
  }
  return due;
}

void Heat::repeat(std::size_t point, std::size_t round) {
  if (ceiling_of_[point] != nullptr) ceiling_of_[point]->repeat(round);
  series_[point].repeat(round, load_of(series_[point].point()));
}

// The distance at which most points have a repeat that counts, and then most repeats count.
Distance Heat::usual_distance() const {
  const auto support = [&](Distance distance) {
    std::pair<std::size_t, std::size_t> points_and_repeats;
    for (const Series& series : series_) {
      const std::size_t kept = kept_at(series.samples(), distance);
      points_and_repeats.first += kept > 0 ? 1 : 0;
      points_and_repeats.second += kept;
    }
    return points_and_repeats;
  };
  return support(Distance::far) > support(Distance::near) ? Distance::far : Distance::near;
}

std::vector<std::optional<Row>> Heat::rows() const {
  const Distance distance = usual_distance();
  std::vector<std::optional<Row>> rows(series_.size());
  for (std::size_t i = 0; i < series_.size(); ++i) {
    if (!series_[i].has_run()) continue;
    Row& row = rows[i].emplace(series_[i].row(distance));
    if (ceiling_of_[i] != nullptr) row.one_core_rate = ceiling_of_[i]->rate();
  }
  return rows;
}

}  // namespace weir::bench
