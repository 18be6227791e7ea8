// Time as the windows see it: where they lie, how far a stream has come, and what is late.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "weir/detail/late_items.hpp"

namespace weir::detail {

inline constexpr std::int64_t start_of_time = std::numeric_limits<std::int64_t>::min();
inline constexpr std::int64_t end_of_time = std::numeric_limits<std::int64_t>::max();

template <class TimeOf, class T>
concept TimeFunctionOf =
    std::is_integral_v<std::remove_cvref_t<std::invoke_result_t<TimeOf&, const T&>>>;

template <class TimeOf, class T>
std::int64_t event_time(TimeOf& time_of, const T& item) {
  static_assert(TimeFunctionOf<TimeOf, T>,
                "a time function must take this stream's items and return an integer: for a "
                "std::chrono time, return its count()");
  if constexpr (TimeFunctionOf<TimeOf, T>) {
    return static_cast<std::int64_t>(std::invoke(time_of, item));
  } else {
    return 0;
  }
}

[[noreturn, gnu::cold]] inline void throw_late_item(std::int64_t time, std::int64_t latest) {
  const std::string lateness = std::to_string(time_between(time, latest));
  throw std::runtime_error("an item is late by " + lateness + ": its time is " +
                           std::to_string(time) + ", and an earlier item's was " +
                           std::to_string(latest) +
                           ". If both times are right, put reorder(time_of, lateness) before this "
                           "operator, with a lateness of at least " +
                           lateness);
}

/// Orders the items that go into an aggregate, and the results that come out of it.
struct StreamPosition {
  std::int64_t time = 0;    ///< that an item counts as of, or at which a result's window ends
  std::uint64_t index = 0;  ///< of the item in its stream, or of the item that ranks the result

  bool operator<(const StreamPosition& other) const {
    return time != other.time ? time < other.time : index < other.index;
  }
};

/// Windows of `size` that start at the multiples of `slide`, from `origin` on.
struct WindowGrid {
  /// The start of the oldest window that contains `time`.
  std::int64_t oldest_start(std::int64_t time) const {
    if (time > end_of_time - size - slide || time < start_of_time + size) {
      throw std::runtime_error("the time " + std::to_string(time) + " is out of a window's range");
    }
    const std::int64_t earliest = time - size + 1;
    return std::max(origin, earliest + (slide - earliest % slide) % slide);
  }

  /// The start of the newest.
  std::int64_t newest_start(std::int64_t time) const {
    const std::int64_t rest = time % slide;
    return time - (rest < 0 ? rest + slide : rest);
  }

  std::int64_t size = 1;
  std::int64_t slide = 1;
  std::int64_t origin = start_of_time;
};

/// Follows a stream's time from pane to pane. A pane is a stretch in which no window starts or
/// ends, so all the times in it belong to the same windows, and one of them can stand for all.
class Timeline {
 public:
  explicit Timeline(const WindowGrid& grid) : grid_{grid.size, grid.slide} {}

  /// The time that stands for the current pane.
  std::int64_t now() const noexcept { return now_; }

  /// Says whether `time` lies in a new pane. Throws if it lies in an earlier one.
  bool advance(std::int64_t time) {
    latest_ = std::max(latest_, time);
    if (time < pane_start_) throw_late_item(time, latest_);
    if (time < pane_end_) return false;
    enter_pane(time);
    return true;
  }

 private:
  void enter_pane(std::int64_t time) {
    const std::int64_t next_end = grid_.oldest_start(time) + grid_.size;
    const std::int64_t last_start = grid_.newest_start(time);
    pane_start_ = std::max(last_start, next_end - grid_.slide);
    pane_end_ = std::min(last_start + grid_.slide, next_end);
    now_ = time;
  }

  WindowGrid grid_;
  std::int64_t now_ = start_of_time;
  std::int64_t latest_ = start_of_time;
  std::int64_t pane_start_ = start_of_time;
  std::int64_t pane_end_ = start_of_time;
};

}  // namespace weir::detail
