#include "bench/sweep/lists.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "support/flags.hpp"

namespace weir::bench {
namespace {

// Fewer digits than a double has, so that three steps of 0.1 give the 0.3 that a user would type.
std::string decimal(double value) { return fmt::format("{:.12g}", value); }

// Adds at most one entry more than `most`.
void expand_range(std::string range, std::size_t most, NumberParser number,
                  std::vector<std::string>& entries) {
  const std::string given = range;
  const auto refuse = [&] {
    detail::refuse("a rising range such as 0:0.9:0.1, 10%:50%:10% or 16:4096:x2", given);
  };
  const bool in_percent = std::erase(range, '%') > 0;
  std::replace(range.begin(), range.end(), ':', ',');
  double first = 0;
  double last = 0;
  double step = 0;
  bool multiplies = false;
  try {
    const std::vector<std::string> parts = detail::split_list(range);
    if (parts.size() != 3) refuse();
    multiplies = parts[2].starts_with('x');
    first = number(parts[0]);
    last = number(parts[1]);
    step = multiplies ? parse_amount(parts[2].substr(1)) : number(parts[2]);
  } catch (const std::invalid_argument&) {
    refuse();
  }
  if (last < first || (multiplies ? step <= 1 || first == 0 : step <= 0)) refuse();

  for (int steps = 0; entries.size() <= most; ++steps) {
    const double value = multiplies ? first * std::pow(step, steps) : first + step * steps;
    if (value > last * (1 + 1e-12)) return;
    entries.push_back(decimal(value) + (in_percent ? "%" : ""));
  }
}

}  // namespace

double parse_amount(std::string_view text) { return detail::parse_number(text, 0); }

std::vector<std::string> expand_list(std::string_view text, std::size_t most, NumberParser number) {
  std::vector<std::string> entries;
  for (const std::string& entry : detail::split_list(text)) {
    if (entry.find(':') == std::string::npos) {
      entries.push_back(entry);
      continue;
    }
    expand_range(entry, most, number, entries);
    if (entries.size() > most) detail::refuse(fmt::format("at most {} values", most), entry);
  }
  return entries;
}

double parse_rate(std::string_view text) {
  const double unit = text.ends_with('k') || text.ends_with('K') ? 1e3
                      : text.ends_with('M')                      ? 1e6
                      : text.ends_with('G')                      ? 1e9
                                                                 : 1;
  try {
    const std::string_view digits = text.substr(0, text.size() - (unit > 1 ? 1 : 0));
    return detail::parse_number(decimal(parse_amount(digits) * unit), 1, 1e12);
  } catch (const std::invalid_argument&) {
    detail::refuse("values a second from 1 to 1000G, as in 500k or 2.5M", text);
  }
}

double parse_share(std::string_view text, double most) {
  if (!text.ends_with('%')) return detail::parse_number(text, 0, most) + 0.0;  // no "-0"
  text.remove_suffix(1);
  return detail::parse_number(decimal(detail::parse_number(text, 0, 100 * most) / 100)) + 0.0;
}

}  // namespace weir::bench
