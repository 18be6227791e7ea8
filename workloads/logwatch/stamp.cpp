#include "workloads/logwatch/stamp.hpp"

#include <array>
#include <chrono>

namespace weir::logwatch {
namespace {

bool make_date(int year, int month, int day, Date& date) {
  constexpr int any_leap_year = 2000;
  date = {static_cast<std::uint16_t>(year), static_cast<std::uint8_t>(month),
          static_cast<std::uint8_t>(day)};
  return (std::chrono::year(year != 0 ? year : any_leap_year) / month / day).ok();
}

bool read_month(Cursor& text, int& month) {
  constexpr std::array<std::string_view, 12> names{"jan", "feb", "mar", "apr", "may", "jun",
                                                   "jul", "aug", "sep", "oct", "nov", "dec"};
  if (text.size() < 3) return false;
  const auto lower = [&](int place) { return static_cast<char>(text.at[place] | ' '); };
  const std::array<char, 3> name{lower(0), lower(1), lower(2)};
  const auto* found = std::find(names.begin(), names.end(), std::string_view(name.data(), 3));
  if (found == names.end()) return false;
  month = static_cast<int>(found - names.begin()) + 1;
  text.at += 3;
  return true;
}

bool read_bsd_date(Cursor& text, Date& date) {
  int year = 0;
  int month = 0;
  int day = 0;
  if (!read_month(text, month) || !text.skip(' ')) return false;
  text.skip(' ');
  if (!(text.read_digits(2, 31, day) || text.read_digits(1, 9, day))) return false;
  if (!text.skip(' ') || (text.read_digits(4, 9999, year) && !text.skip(' '))) return false;
  return make_date(year, month, day, date);
}

bool read_iso_date(Cursor& text, Date& date) {
  int year = 0;
  int month = 0;
  int day = 0;
  return text.read_digits(4, 9999, year) && year != 0 && text.skip('-') &&
         text.read_digits(2, 12, month) && text.skip('-') && text.read_digits(2, 31, day) &&
         (text.skip('T') || text.skip(' ') || text.skip('t')) && make_date(year, month, day, date);
}

bool read_hour_and_minute(Cursor& text, Time& time) {
  int hours = 0;
  int minutes = 0;
  const bool valid = text.read_digits(2, 23, hours) && text.skip(':') &&
                     text.read_digits(2, 59, minutes) && text.skip(':');
  time = (hours * 60 + minutes) * 60 * second;
  return valid;
}

bool read_fraction(Cursor& text, Time& time) {
  if (!text.skip('.') && !text.skip(',')) return true;
  if (!is_digit(text.peek())) return false;
  for (Time unit = second / 10; is_digit(text.peek()); unit /= 10)
    time += (*text.at++ - '0') * unit;
  return true;
}

bool read_zone(Cursor& text, std::int32_t& zone_minutes) {
  if (text.skip('Z') || text.skip('z')) return true;
  const bool west = text.skip('-');
  if (!west && !text.skip('+')) return true;
  int hours = 0;
  int minutes = 0;
  if (!text.read_digits(2, 23, hours)) return false;
  const bool has_minutes = text.skip(':') || is_digit(text.peek());
  if (has_minutes && !text.read_digits(2, 59, minutes)) return false;
  zone_minutes = (west ? -1 : 1) * (hours * 60 + minutes);
  return true;
}

}  // namespace

AfterWeekday read_after_weekday(Cursor line, StampReader& reader, Stamp& stamp) {
  constexpr std::array<std::string_view, 7> days{"Mon ", "Tue ", "Wed ", "Thu ",
                                                 "Fri ", "Sat ", "Sun "};
  const auto skip = [&](std::string_view day) { return line.skip(day); };
  if (std::ranges::none_of(days, skip) || !reader.read(line, stamp)) return {};
  line.skip(' ');
  if (stamp.date.year != 0) return {line.skip_past(" ") ? line.at - 1 : nullptr};
  int year = 0;
  const bool dated = line.read_digits(4, 9999, year) && line.peek() == ' ' &&
                     make_date(year, stamp.date.month, stamp.date.day, stamp.date);
  return {dated ? line.at : nullptr, false};
}

bool has_foreign_month(Cursor line) {
  if (line.peek() == '\x1b') return false;  // a terminal's colour
  int number = 0;
  if ((read_month(line, number) && line.skip(' ')) || !line.skip_past(" ")) return false;
  while (line.skip(' ')) continue;
  Time time = 0;
  return (line.read_digits(2, 31, number) || line.read_digits(1, 9, number)) && line.skip(' ') &&
         read_hour_and_minute(line, time);
}

const char* StampReader::read_minute(Cursor text) {
  const char* const start = text.at;
  Stamp minute;
  const bool dated =
      is_digit(text.peek()) ? read_iso_date(text, minute.date) : read_bsd_date(text, minute.date);
  if (!dated || !read_hour_and_minute(text, minute.time_of_day)) return nullptr;
  minute_ = minute;
  size_ = static_cast<std::size_t>(text.at - start);
  std::copy(start, text.at, text_.begin());
  return text.at;
}

const char* StampReader::read_fraction_and_zone(Cursor text, Stamp& stamp) {
  const bool valid = read_fraction(text, stamp.time_of_day) && read_zone(text, stamp.zone_minutes);
  return valid && text.peek() == ' ' ? text.at : nullptr;
}

}  // namespace weir::logwatch
