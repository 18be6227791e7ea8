// Applies one rule to the digests of a log, in order.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <variant>
#include <vector>

#include "workloads/logwatch/host_rule.hpp"
#include "workloads/logwatch/sample_rule.hpp"
#include "workloads/logwatch/timeline.hpp"

namespace weir::logwatch {

enum class Rule { host, sample };

/// How much older than an earlier line one may be before the user is told.
inline constexpr Time usual_disorder = 60 * second;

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
  std::uint64_t first_out_of_order = 0;  ///< the line, if one is too late for its place
  bool any_event = false;                ///< a failure or a login, of any kind
  std::uint64_t breakins = 0;
  Counters counters;
};

/// How time runs through the failures and logins of a part of the log.
struct Order {
  std::uint64_t events = 0;
  Time first = 0;
  Time last = 0;
  std::uint64_t steps_forward = 0;
  std::uint64_t steps_back = 0;

  void append(const Order& next) {
    if (next.events == 0) return;
    if (events == 0) first = last = next.first;
    events += next.events;
    steps_forward += next.steps_forward + (next.first > last ? 1 : 0);
    steps_back += next.steps_back + (next.first < last ? 1 : 0);
    last = next.last;
  }
};

/// For one thread at a time. Its findings do not depend on where the blocks were cut.
class Detector {
 public:
  Detector(Rule rule, const Thresholds& thresholds);

  /// The break-ins in the next block.
  std::vector<BreakIn> take(const Digest& digest);

  Summary summary() const;

  /// Of the block that was taken last.
  const Order& order() const { return order_; }

 private:
  using AnyRule = std::variant<HostRule, SampleRule>;

  void take_context(HostRule& rule, const Event& event, const Digest& digest, Time now);
  void keep_for_repeats(const Digest& digest);

  AnyRule rule_;
  Timeline timeline_;
  Time newest_ = std::numeric_limits<Time>::min();
  Summary summary_;
  Order order_;
  // By machine, the failure that "last message repeated" may mean in a later block.
  Table<Digest> repeatable_;
  std::string last_machine_;
};

}  // namespace weir::logwatch
