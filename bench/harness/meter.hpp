// What the machine did while a repeat ran. The meter looks on from outside, so it treats every
// contender alike, whatever threads or processes that one starts.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "bench/harness/threads.hpp"

namespace weir::bench {

/// Two CPUs are near if a flag goes from one to the other and back within this time.
inline constexpr double near_round_trip_ns = 250;

/// A hypervisor may move two virtual CPUs together and apart at any time.
enum class Distance : std::uint8_t { near, far, one_cpu, changed };

std::string_view name_of(Distance distance);

struct Conditions {
  Distance distance = Distance::one_cpu;
  double round_trip_ns = 0;  ///< the mean of before and after; 0 on one CPU
  double cpu_share = 0;      ///< CPU seconds a second, of this process and its reaped children
  double stolen_share = 0;   ///< seconds a second that the hypervisor reports taking
  bool rival = false;        ///< another program wanted one of the CPUs both before and after
};

/// For one thread at a time.
class Meter {
 public:
  /// Watches these CPUs. The distance is that between the first two different ones.
  explicit Meter(const std::vector<unsigned>& cpus);

  /// Runs one repeat, on the calling thread, between two probes of the CPUs.
  Conditions observe(const std::function<void()>& repeat);

 private:
  struct Probe {
    double round_trip_ns = 0;
    bool rival = false;
    Clock::time_point taken;
  };

  Probe probe() const;

  std::vector<unsigned> cpus_;
  std::optional<Probe> latest_;
};

}  // namespace weir::bench
