#include "pinning/cpu_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <charconv>
#include <fstream>
#include <stdexcept>

#include "pinning/topology.hpp"
#include "weir/pinning.hpp"

namespace weir {
namespace {

class ListReader {
 public:
  explicit ListReader(std::string_view text) : text_(text) {}

  bool ended() {
    skip_blanks();
    return position_ == text_.size();
  }

  bool take(char expected) {
    if (ended() || text_[position_] != expected) return false;
    ++position_;
    return true;
  }

  unsigned number(std::string_view what, unsigned least) {
    skip_blanks();
    unsigned value = 0;
    const char* const start = text_.data() + position_;
    const auto [end, error] = std::from_chars(start, text_.data() + text_.size(), value);
    if (error != std::errc{} || value < least || value >= detail::max_cpus) {
      refuse(fmt::format("{} from {} to {}", what, least, detail::max_cpus - 1));
    }
    position_ += static_cast<std::size_t>(end - start);
    return value;
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    throw std::invalid_argument(fmt::format(
        "expected {} at character {} of a CPU list such as 0-3,8", expected, position_ + 1));
  }

 private:
  void skip_blanks() {
    position_ = std::min(text_.find_first_not_of(" \t\r\n", position_), text_.size());
  }

  std::string_view text_;
  std::size_t position_ = 0;
};

}  // namespace

std::vector<unsigned> parse_cpu_list(std::string_view text) {
  ListReader reader(text);
  std::bitset<detail::max_cpus> named;
  constexpr unsigned most_mentions = 8 * detail::max_cpus;  // so that a list is read quickly
  unsigned mentions = 0;
  do {
    const unsigned first = reader.number("a CPU", 0);
    const bool range = reader.take('-');
    const unsigned last = range ? reader.number("a CPU", first) : first;
    const unsigned stride = range && reader.take(':') ? reader.number("a stride", 1) : 1;
    mentions += (last - first) / stride + 1;
    if (mentions > most_mentions) {
      reader.refuse(fmt::format("an end within the limit of {} CPUs with repeats", most_mentions));
    }
    for (unsigned cpu = first; cpu <= last; cpu += stride) named[cpu] = true;
  } while (reader.take(','));
  if (!reader.ended()) reader.refuse("a comma");

  std::vector<unsigned> cpus;
  for (unsigned cpu = 0; cpu < detail::max_cpus; ++cpu) {
    if (named[cpu]) cpus.push_back(cpu);
  }
  return cpus;
}

std::string format_cpu_list(std::vector<unsigned> cpus) {
  std::sort(cpus.begin(), cpus.end());
  std::string text;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] - cpus[last] <= 1) ++last;
    text += fmt::format("{}{}", text.empty() ? "" : ",", cpus[first]);
    if (cpus[last] != cpus[first]) text += fmt::format("-{}", cpus[last]);
  }
  return text;
}

std::vector<unsigned> detail::isolated_cpus(const std::string& root) {
  std::string list;
  std::ifstream(root + "/sys/devices/system/cpu/isolated") >> list;
  if (list.empty() || list == "(null)") return {};  // as some kernels write an empty mask
  std::vector<unsigned> cpus = parse_cpu_list(list);
  for (const unsigned cpu : this_thread_cpus()) std::erase(cpus, cpu);
  return cpus;
}

std::string detail::how_to_reach(const std::vector<unsigned>& isolated,
                                 std::vector<unsigned> allowed) {
  allowed.insert(allowed.end(), isolated.begin(), isolated.end());
  return fmt::format("start the program under 'taskset -c {}'", format_cpu_list(allowed));
}

void detail::require_allowed(unsigned cpu, const std::vector<unsigned>& allowed,
                             const std::string& root) {
  if (std::binary_search(allowed.begin(), allowed.end(), cpu)) return;
  std::string message =
      fmt::format("CPU {} is not allowed; choose from {}", cpu, format_cpu_list(allowed));
  const std::vector<unsigned> isolated = isolated_cpus(root);
  if (std::binary_search(isolated.begin(), isolated.end(), cpu)) {
    message += ". It is isolated: to reach it, " + how_to_reach(isolated, allowed);
  } else if (const std::optional<std::string> cause = openmp_binding()) {
    message += ". " + *cause;
  }
  throw std::invalid_argument(message);
}

}  // namespace weir
