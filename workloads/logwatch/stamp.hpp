// The timestamps that syslog daemons and the journal write.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "workloads/logwatch/cursor.hpp"

namespace weir::logwatch {

/// In microseconds.
using Time = std::int64_t;
inline constexpr Time second = 1'000'000;

struct Date {
  std::uint16_t year = 0;  ///< 0 where the log gives none
  std::uint8_t month = 0;
  std::uint8_t day = 0;

  bool operator==(const Date&) const = default;
};

struct Stamp {
  Time time_of_day = 0;
  Date date;
  std::int32_t zone_minutes = 0;  ///< east of Greenwich; 0 where the log gives none
};

/// Reads "Jun  8 10:44:36", "Jun 08 2026 10:44:36" and "2026-06-08T10:44:40.738197+01:00".
/// Most lines share their minute with the line before, so it remembers that much.
class StampReader {
 public:
  /// Moves `line` to the space that must follow the stamp. After false, `line` is anywhere.
  bool read(Cursor& line, Stamp& stamp) {
    const char* const seconds_start = in_same_minute(line) ? line.at + size_ : read_minute(line);
    if (seconds_start == nullptr) return false;
    line.at = seconds_start;
    constexpr int leap_second = 60;
    int seconds = 0;
    if (!line.read_digits(2, leap_second, seconds)) return false;
    stamp = minute_;
    stamp.time_of_day += seconds * second;
    if (line.peek() == ' ') return true;
    line.at = read_fraction_and_zone(line, stamp);
    return line.at != nullptr;
  }

 private:
  bool in_same_minute(const Cursor& line) const {
    return size_ != 0 && line.size() >= size_ && same_bytes(line.at, text_.data(), size_);
  }

  // Each gives where it stopped, or null.
  const char* read_minute(Cursor text);
  static const char* read_fraction_and_zone(Cursor text, Stamp& stamp);

  std::array<char, sizeof "Jun  08 2026 10:44:"> text_{};
  std::size_t size_ = 0;
  Stamp minute_;
};

struct AfterWeekday {
  const char* at = nullptr;  ///< the space after the stamp; null if there is no such stamp
  bool names_machine = true;
};

/// Reads "Mon 2026-06-08 10:44:36 UTC" of `journalctl -o short-full`, whose time is taken as local,
/// and "Mon Jun  8 10:44:36 2026" of OpenWrt's `logread`, which a facility follows and no machine.
AfterWeekday read_after_weekday(Cursor line, StampReader& reader, Stamp& stamp);

/// Whether a line starts with a word that is no English month, a day and a time. The journal
/// writes months in the reader's language.
bool has_foreign_month(Cursor line);

}  // namespace weir::logwatch
