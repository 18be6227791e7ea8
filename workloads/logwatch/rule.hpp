// What the two rules share.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>

#include "workloads/logwatch/digest.hpp"

namespace weir::logwatch {

inline constexpr std::uint64_t most_attempts = 1000;
inline constexpr std::uint64_t most_seconds = 100'000'000;

/// Of each kind: hosts, users, processes, and suspects of the sample rule.
inline constexpr std::size_t most_keys = 100'000;

/// State outlives its use by this much, for lines that arrive out of order.
inline constexpr Time lateness = 3600 * second;

struct Thresholds {
  std::uint64_t attempts = 5;  ///< 1 to `most_attempts`
  Time span = 60 * second;

  /// Whether a login at `now` comes 0 to `span` after `then`.
  bool follows(Time then, Time now) const { return now >= then && now - then <= span; }

  /// Also for what lies far ahead, as after a clock was set back.
  bool expired(Time then, Time now) const { return std::abs(now - then) > span + lateness; }
};

struct Counters {
  std::uint64_t failures = 0;
  std::uint64_t successes = 0;
  std::uint64_t suspects = 0;
  std::uint64_t forgotten = 0;  ///< keys dropped at `most_keys` while they still mattered
};

/// The suspect host behind a login, if that login is a break-in.
using Verdict = std::optional<std::string>;

}  // namespace weir::logwatch
