// `RunOptions` as the runtime uses them: parsed, within their limits, and with the plan file read.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/plan/measurements.hpp"
#include "runtime/plan/plan_file.hpp"
#include "weir/run_options.hpp"

namespace weir::detail {

struct Pin {
  std::string node;
  unsigned cpu = 0;
};

/// The words that `--pin` takes in place of a list.
enum class PinRule : std::uint8_t {
  same_core,
  same_cache,
  other_cache,
  other_package,
  nearest,
  farthest
};

/// In the order of the enumeration.
std::vector<std::string> pin_rule_names();
std::string name_of(PinRule rule);

/// Whether the rule goes by the topology, and not by a measurement.
inline bool is_relation(PinRule rule) { return rule < PinRule::nearest; }

/// An empty member leaves the choice to the plan file, and then to the planner.
struct Settings {
  std::vector<unsigned> cpus{};  ///< ascending
  std::vector<Pin> pins{};
  std::optional<PinRule> pin_rule{};
  std::optional<std::size_t> buffer{};
  std::optional<std::size_t> width{};
  std::optional<std::size_t> processes{};
  std::vector<std::size_t> cluster{};  ///< the number of CPUs of each host of a dry run
  std::optional<Topology> topology{};  ///< of a dry run for another machine
  bool dry_run = false;
  std::string profile{};
  std::optional<Measurements> measurements{};  ///< of `--learn`
  PlanFile file{};
  std::optional<std::chrono::seconds> rank_timeout{};
  std::stop_token stop{};
};

/// A bad option throws std::invalid_argument with its flag, and a bad file std::runtime_error.
Settings read_settings(const RunOptions& options);

/// The values of `--pin` and of `--cluster`. A rule has no pins.
std::optional<PinRule> parse_pin_rule(std::string_view text);
std::vector<Pin> parse_pins(std::string_view text);
std::vector<std::size_t> parse_cluster(std::string_view text);

/// Calls `work`, and puts the flag's name before the message of a std::invalid_argument.
template <class Work>
auto for_flag(const std::string& flag, Work work) {
  try {
    return work();
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(flag + ": " + error.what());
  }
}

}  // namespace weir::detail
