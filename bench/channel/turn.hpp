// Runs a trial's two ends on pinned threads or in pinned processes, and times them.
#pragma once

#include <cstdint>
#include <functional>

#include "bench/channel/trial.hpp"
#include "bench/harness/contest.hpp"

namespace weir::bench {

struct Cpus {
  unsigned sender = 0;
  unsigned receiver = 0;
};

using Turn = std::function<Lap(std::uint64_t items)>;

/// Every turn has a new queue, since its place in memory can change its speed. The clock starts
/// after a quarter as many items again have warmed it up.
Turn on_threads(const MakeTrial& make, Cpus cpus);
/// Several `receivers` share their CPU, and the clock stops when the last has finished.
Turn on_processes(const MakeTrial& make, Cpus cpus, unsigned receivers = 1);

}  // namespace weir::bench
