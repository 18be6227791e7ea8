#include "bench/sweep/heat.hpp"

#include <algorithm>

namespace weir::bench {
namespace {

constexpr std::size_t most_series = 128;

}  // namespace

Heat::Heat(const Method& method, const Pool* real)
    : method_(method), real_(real), random_(method.seed) {}

bool Heat::is_full() const {
  return !method_.in_one_heat && (series_.size() >= most_series || words_ >= most_pool_values);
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
  ceiling_of_.push_back(&ceilings_.try_emplace({&pool, cpu}, pool, cpu, method_).first->second);
  points_.push_back(point);
}

std::vector<std::size_t> Heat::due() const {
  std::vector<std::size_t> due;
  for (std::size_t i = 0; i < series_.size(); ++i) {
    if (series_[i].repeats() < method_.repeats) due.push_back(i);
  }
  return due;
}

bool Heat::run_round(std::size_t round, const std::function<void()>& after_repeat) {
  std::vector<std::size_t> order = due();
  // So that nobody always inherits the same caches. The first round keeps rivals together.
  if (rounds_++ > 0) std::shuffle(order.begin(), order.end(), random_);
  for (const std::size_t i : order) {
    ceiling_of_[i]->repeat(round);
    series_[i].repeat(round);
    after_repeat();
  }
  return !order.empty();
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
    rows[i].emplace(series_[i].row(distance)).one_core_rate = ceiling_of_[i]->rate();
  }
  return rows;
}

}  // namespace weir::bench
