// The loop of rounds, by which the contenders of a contest and the points of a sweep take turns.
// Whatever else the machine does over time then falls on all of them alike.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace weir::bench {

/// Before each round, `due` gives the entrants that take a turn in it, and none to end the loop.
/// Rounds count from 0. The first keeps the order given. Later ones are shuffled, so that nobody
/// always inherits the same caches. Returns the number of rounds.
std::size_t run_rounds(std::uint64_t seed,
                       const std::function<std::vector<std::size_t>(std::size_t round)>& due,
                       const std::function<void(std::size_t entrant, std::size_t round)>& turn);

}  // namespace weir::bench
