// The rule of IBM's LogWatch sample: tumbling windows of failures, joined with logins by user.
#pragma once

#include <map>
#include <string>
#include <utility>

#include "workloads/logwatch/rule.hpp"
#include "workloads/logwatch/table.hpp"

namespace weir::logwatch {

class SampleRule {
 public:
  explicit SampleRule(const Thresholds& thresholds) : thresholds_(thresholds) {}

  void take_failure(const Event& event, const Digest& digest, Time now);
  Verdict take_login(const Event& event, const Digest& digest, Time now);
  Counters counters() const;

 private:
  // It never expires: however old its failures are, they decide where the next window starts.
  struct Window {
    std::uint64_t failures = 0;
    Time earliest = 0;
    Time latest = 0;
    std::string greatest_user;
  };

  using UserAndTime = std::pair<std::string, Time>;
  using Suspects = std::multimap<UserAndTime, std::string>;

  void add_suspect(const Window& window, std::string_view host, Time now);

  Thresholds thresholds_;
  Counters counters_;
  Table<Window> windows_;
  Suspects suspects_;  // to their hosts
  Suspects::size_type next_sweep_ = 0;
};

}  // namespace weir::logwatch
