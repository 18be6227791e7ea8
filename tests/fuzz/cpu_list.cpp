#include "tests/fuzz/targets.hpp"

#include <algorithm>
#include <functional>
#include <vector>

#include "weir/pinning.hpp"

namespace weir::fuzz {

void cpu_list(std::string_view input) {
  std::vector<unsigned> cpus;
  try {
    cpus = parse_cpu_list(input);
  } catch (const std::invalid_argument&) {
    return;
  }
  require(!cpus.empty(), "a list names a CPU");
  require(std::adjacent_find(cpus.begin(), cpus.end(), std::greater_equal<>()) == cpus.end(),
          "CPUs ascend without repeats");
  require(parse_cpu_list(format_cpu_list(cpus)) == cpus, "a list reads back as it was written");
}

}  // namespace weir::fuzz
