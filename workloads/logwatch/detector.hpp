// Applies one rule to the digests of a log, in order.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "workloads/logwatch/host_rule.hpp"
#include "workloads/logwatch/sample_rule.hpp"
#include "workloads/logwatch/timeline.hpp"

namespace weir::logwatch {

enum class Rule { host, sample };

struct BreakIn {
  std::uint64_t line = 0;  ///< counted through all inputs
  std::string time;
  std::string host;
  std::string user;

  bool operator==(const BreakIn&) const = default;
};

struct Summary {
  std::uint64_t lines = 0;
  std::uint64_t unparsed = 0;
  std::uint64_t first_unparsed = 0;
  std::uint64_t breakins = 0;
  Counters counters;
};

/// For one thread at a time. Its findings do not depend on where the blocks were cut.
class Detector {
 public:
  Detector(Rule rule, const Thresholds& thresholds);

  /// The break-ins in the next block.
  std::vector<BreakIn> take(const Digest& digest);

  Summary summary() const;

 private:
  using AnyRule = std::variant<HostRule, SampleRule>;

  AnyRule rule_;
  Timeline timeline_;
  Summary summary_;
};

}  // namespace weir::logwatch
