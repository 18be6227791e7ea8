#include "bench/harness/rounds.hpp"

#include <algorithm>
#include <random>

namespace weir::bench {

std::size_t run_rounds(std::uint64_t seed,
                       const std::function<std::vector<std::size_t>(std::size_t round)>& due,
                       const std::function<void(std::size_t entrant, std::size_t round)>& turn) {
  std::mt19937_64 random(seed);
  for (std::size_t round = 0;; ++round) {
    std::vector<std::size_t> order = due(round);
    if (order.empty()) return round;
    if (round > 0) std::shuffle(order.begin(), order.end(), random);
    for (const std::size_t entrant : order) turn(entrant, round);
  }
}

}  // namespace weir::bench
