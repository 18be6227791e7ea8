#include "workloads/logwatch/timeline.hpp"

#include <algorithm>
#include <chrono>

namespace weir::logwatch {
namespace {

constexpr std::int64_t leaves = 366;
constexpr std::int64_t leap_day = 59;
// However often a log goes round the calendar, the difference of two times must fit in a Time.
constexpr std::int64_t farthest_day = 100'000 * leaves;

std::int64_t days_since_1970(int year, Date date) {
  return std::chrono::sys_days(std::chrono::year(year) / date.month / date.day)
      .time_since_epoch()
      .count();
}

std::int64_t leaf_in_year(Date date) {
  constexpr int any_leap_year = 2000;
  return days_since_1970(any_leap_year, date) - days_since_1970(any_leap_year, {0, 1, 1});
}

// From leaf `from` forward to the next leaf that is `target` within its year.
std::int64_t leaves_until(std::int64_t from, std::int64_t target) {
  return ((target - from) % leaves + leaves) % leaves;
}

}  // namespace

void Timeline::turn_to(const Stamp& stamp) {
  date_ = stamp.date;
  std::int64_t step = leaves_until(leaf_, leaf_in_year(date_));
  if (step > leaves / 2) step -= leaves;
  const std::int64_t earlier = std::min(leaf_, leaf_ + step);
  const std::int64_t later = std::max(leaf_, leaf_ + step);
  const std::int64_t next_leap_leaf = earlier + leaves_until(earlier, leap_day);
  const bool skips_leap_leaf =
      earlier < next_leap_leaf && next_leap_leaf < later && next_leap_leaf != leap_leaf_;
  leaf_ += step;
  day_ += skips_leap_leaf ? step - (step > 0 ? 1 : -1) : step;
  day_ = std::clamp(day_, -farthest_day, farthest_day);
  if (leaf_in_year(date_) == leap_day) leap_leaf_ = leaf_;

  if (date_.year == 0) return;
  const std::int64_t days = days_since_1970(date_.year, date_);
  if (!day_of_1970_) {
    day_of_1970_ = day_ - days;
    first_zone_minutes_ = stamp.zone_minutes;
  }
  day_ = *day_of_1970_ + days;
}

}  // namespace weir::logwatch
