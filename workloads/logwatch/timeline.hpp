// Puts the stamps of one log, which may lack a year, on one axis.
#pragma once

#include <optional>

#include "workloads/logwatch/stamp.hpp"

namespace weir::logwatch {

/// A date without a year is the one nearest to the date before it, and its year has a 29 February
/// only if the log shows one. Only differences between the times mean anything.
class Timeline {
 public:
  /// Wants the stamps in log order, and among them each change of date.
  Time place(const Stamp& stamp) {
    if (stamp.date != date_) turn_to(stamp);
    const Time zone = stamp.date.year != 0 ? stamp.zone_minutes - first_zone_minutes_ : 0;
    return day_ * 86'400 * second + stamp.time_of_day - zone * 60 * second;
  }

 private:
  void turn_to(const Stamp& stamp);

  Date date_;
  std::int64_t day_ = 0;
  std::int64_t leaf_ = 0;  // the date's place in a calendar whose every year has 366 leaves
  std::optional<std::int64_t> leap_leaf_;  // the latest 29 February that the log showed
  // Set by the first stamp with a year, so that a log may change its format without a jump.
  std::optional<std::int64_t> day_of_1970_;
  std::int32_t first_zone_minutes_ = 0;
};

}  // namespace weir::logwatch
