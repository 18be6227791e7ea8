// Points that take turns with each other. A large sweep is several such heats, one after another,
// so that its memory stays flat.
#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "bench/sweep/series.hpp"

namespace weir::bench {

/// The load that the rivals of each setting are offered, in values a second, once that is known.
using Loads = std::map<Setting, double>;

class Heat {
 public:
  /// `real` is the input, unless that is generated. All arguments must outlive the heat, which adds
  /// to `loads`.
  Heat(const Method& method, const Pool* real, Loads& loads);

  /// A full heat still takes the rivals of its last point, up to a larger limit.
  bool has_room_for(const Point& point) const;

  /// The point must outlive the heat.
  void add(const Point& point, std::vector<Sample> earlier);

  /// The points that lack a repeat, by their places in the order of `add`.
  std::vector<std::size_t> due() const;

  /// Gives one of them a repeat.
  void repeat(std::size_t point, std::size_t round);

  /// In the order of `add`. Empty for a point that has not run.
  std::vector<std::optional<Row>> rows() const;

 private:
  double load_of(const Point& point);
  Distance usual_distance() const;
  const Pool& pool_of(const Recipe& recipe);

  const Method& method_;
  const Pool* real_;
  Loads& loads_;
  std::list<std::pair<Recipe, Pool>> pools_;
  std::size_t words_ = 0;  // in the pools
  std::map<std::pair<const Pool*, unsigned>, Ceiling> ceilings_;
  std::vector<Series> series_;
  std::vector<Ceiling*> ceiling_of_;  // each series, or null
};

}  // namespace weir::bench
