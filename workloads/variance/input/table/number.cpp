#include "workloads/variance/input/table/number.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <string>
#include <utility>

#include "workloads/variance/input/limits.hpp"

namespace weir::variance {
namespace {

constexpr std::string_view no_break_space = "\xC2\xA0";
constexpr std::string_view narrow_no_break_space = "\xE2\x80\xAF";
constexpr std::string_view thin_space = "\xE2\x80\x89";
constexpr std::string_view typographic_minus = "\xE2\x88\x92";
constexpr std::string_view typographic_apostrophe = "\xE2\x80\x99";
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";  // inside, where files were joined

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

std::size_t leading_digits(std::string_view text) {
  return std::find_if_not(text.begin(), text.end(), is_digit) - text.begin();
}

// Removes whichever of `prefixes` the text starts with, and returns it.
std::string_view strip(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (!text.starts_with(prefix)) continue;
    text.remove_prefix(prefix.size());
    return prefix;
  }
  return {};
}

// What `rounded` lacks of `text`, if that is an integer of up to 64 bits.
double remainder_of(std::string_view text, double rounded) {
  const bool negative = !strip(text, {"-"}).empty();
  std::uint64_t exact = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), exact);
  const std::string_view rest = text.substr(end - text.data());
  if (error != std::errc{} || rest.find_first_not_of(".,0") != std::string_view::npos) return 0;
  // Each half is a double, and so is each difference.
  const std::uint64_t low = exact & 0xFFFFFFFF;
  const double lacking =
      (static_cast<double>(exact - low) - std::abs(rounded)) + static_cast<double>(low);
  return negative ? -lacking : lacking;
}

// Where the number at `first` ends, or null. From version 4 on, fast_float calls 1e999 and 1e-400
// out of range, but still gives the nearest double.
const char* read_double(const char* first, const char* last, char point, double& value) {
  const fast_float::parse_options options(fast_float::chars_format::general, point);
  const auto result = fast_float::from_chars_advanced(first, last, value, options);
  return result.ec == std::errc::invalid_argument ? nullptr : result.ptr;
}

std::optional<TableValue> parse_as_c(std::string_view text, DecimalMark mark) {
  const char* last = text.data() + text.size();
  double value = 0;
  const char* end = read_double(text.data(), last, static_cast<char>(mark), value);
  if (end == nullptr || end != last) return std::nullopt;
  return TableValue{value, std::abs(value) >= 0x1p53 ? remainder_of(text, value) : 0};
}

// Moves the leading digits to `plain`, without the marks between their groups of three.
void ungroup(std::string_view& text, DecimalMark mark, std::string& plain) {
  const std::size_t digits = leading_digits(text);
  if (digits == 0 || digits > 3 || text.front() == '0') return;
  plain += text.substr(0, digits);
  text.remove_prefix(digits);
  std::string_view rest = text;
  const std::string_view group_mark =
      strip(rest, {mark == DecimalMark::point ? "," : ".", " ", "'", no_break_space,
                   narrow_no_break_space, thin_space, typographic_apostrophe});
  while (!group_mark.empty() && text.starts_with(group_mark) &&
         leading_digits(text.substr(group_mark.size())) == 3) {
    plain += text.substr(group_mark.size(), 3);
    text.remove_prefix(group_mark.size() + 3);
  }
}

std::optional<TableValue> parse_as_typed(std::string_view text, DecimalMark mark) {
  while (!strip(text, {no_break_space, byte_order_mark}).empty()) continue;
  while (text.ends_with(no_break_space)) text.remove_suffix(no_break_space.size());
  const std::string_view sign = strip(text, {"+", "-", typographic_minus});
  if (text.starts_with('-')) return std::nullopt;
  std::string plain = sign.empty() || sign == "+" ? "" : "-";
  ungroup(text, mark, plain);
  plain += text;
  // Fortran's 1.5D+03. Without the sign, the likes of 1D3 are more often names.
  const std::size_t exponent = plain.find_first_of("dD");
  if (exponent != std::string::npos && plain.find_first_of("+-", exponent) == exponent + 1) {
    plain[exponent] = 'e';
  }
  return parse_as_c(plain, mark);
}

bool means_missing(std::string_view text) {
  constexpr std::array<std::string_view, 6> marks{"na", "n/a", "#n/a", "<na>", "null", "none"};
  const auto lower = [](char byte) { return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte; };
  return std::ranges::any_of(marks, [&](std::string_view mark) {
    return std::ranges::equal(text, mark, {}, lower, lower);
  });
}

bool is_jumble(std::string_view text) {
  std::size_t numbers = 0;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find_first_of(",;| \t"));
    if (!part.empty() && !means_missing(part)) {
      if (!parse_number(part, DecimalMark::point)) return false;
      ++numbers;
    }
    text.remove_prefix(std::min(part.size() + 1, text.size()));
  }
  return numbers > 0;
}

}  // namespace

std::optional<TableValue> parse_number(std::string_view text, DecimalMark mark) {
  if (const std::optional<TableValue> value = parse_as_c(text, mark)) return value;
  return parse_as_typed(text, mark);
}

std::size_t take_bare_numbers(std::string_view& text, char separator,
                              std::optional<DecimalMark> mark, std::size_t most,
                              std::vector<TableValue>& values) {
  constexpr std::ptrdiff_t exact_digits = 15;
  const char point = static_cast<char>(mark.value_or(DecimalMark::point));
  const char* taken = text.data();
  const char* const last = taken + std::min(text.size(), max_cell_bytes);
  const auto ends_cell = [&](char byte) {
    return byte == separator || byte == '\n' || byte == '\r';
  };
  std::size_t count = 0;
  for (; count < most; ++count) {
    const char* start = taken;
    while (start != last && *start == ' ') ++start;
    const char* end = start;
    std::uint64_t digits = 0;
    for (; end != last && is_digit(*end); ++end) digits = digits * 10 + (*end - '0');
    if (end == last) break;
    auto value = static_cast<double>(static_cast<std::int64_t>(digits));
    if (!ends_cell(*end) || end == start || end - start > exact_digits) {
      if (point == separator) break;
      end = read_double(start, last, point, value);
      if (end == nullptr || end == last || !ends_cell(*end)) break;
      if (std::abs(value) >= 0x1p53 || (!mark && std::find(start, end, point) != end)) break;
    }
    values.push_back({value, 0});
    taken = *end == '\n' || *end == '\r' ? end : end + 1;
  }
  text.remove_prefix(taken - text.data());
  return count;
}

CellKind kind_of(std::string_view text) {
  if (text.empty()) return CellKind::empty;
  const bool with_point = parse_number(text, DecimalMark::point).has_value();
  const std::size_t mark = text.find_first_of(".,");
  if (mark == std::string_view::npos) {
    if (with_point) return CellKind::plain;
  } else if (parse_number(text, DecimalMark::comma)) {
    if (!with_point) return CellKind::comma;
    return text[mark] == '.' ? CellKind::point_or_group : CellKind::comma_or_group;
  } else if (with_point) {
    return CellKind::point;
  }
  if (means_missing(text)) return CellKind::missing;
  return is_jumble(text) ? CellKind::jumble : CellKind::word;
}

bool has_currency(std::string_view text) {
  std::string rest(text);
  // The euro, the pound and the yen in UTF-8, then in the one-byte encodings of Windows.
  for (const std::string_view sign :
       {"$", "%", "\xE2\x82\xAC", "\xC2\xA3", "\xC2\xA5", "\x80", "\xA3", "\xA5"}) {
    const std::size_t at = rest.find(sign);
    if (at == std::string::npos) continue;
    rest.erase(at, sign.size());
    const std::size_t start = std::min(rest.find_first_not_of("( "), rest.size());
    return is_number(kind_of(rest.substr(start, rest.find_last_not_of(") \xA0\xC2") + 1 - start)));
  }
  return false;
}

bool has_unit(std::string_view text) {
  const bool qualified = !strip(text, {"<", ">", "~", "("}).empty();
  const std::string_view number = text.substr(0, text.find_first_not_of("+-0123456789.,"));
  const std::string_view unit = text.substr(number.size());
  const CellKind kind = kind_of(number);
  // 12A and 3rd are labels.
  const bool stands_apart = kind != CellKind::plain || unit.starts_with(' ') || unit == "*";
  return is_number(kind) && unit.size() <= 5 && std::ranges::none_of(unit, is_digit) &&
         (qualified || (!unit.empty() && stands_apart));
}

MissingMarks::MissingMarks(std::vector<std::string> marks) : texts_(std::move(marks)) {
  for (const std::string& text : texts_) {
    if (const auto number = parse_number(text, DecimalMark::point)) numbers_.push_back(*number);
  }
}

bool MissingMarks::has(std::string_view text) const {
  return std::ranges::find(texts_, text) != texts_.end();
}

bool MissingMarks::has(TableValue value) const {
  return std::ranges::any_of(numbers_, [&](TableValue mark) {
    return (mark.rounded == value.rounded && mark.remainder == value.remainder) ||
           (std::isnan(mark.rounded) && std::isnan(value.rounded));
  });
}

}  // namespace weir::variance
