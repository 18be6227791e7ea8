// The same host fails many times, then gets in.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "workloads/logwatch/rule.hpp"
#include "workloads/logwatch/table.hpp"

namespace weir::logwatch {

class HostRule {
 public:
  explicit HostRule(const Thresholds& thresholds) : thresholds_(thresholds) {}

  void take_failure(const Event& event, const Digest& digest, Time now);
  Verdict take_login(const Event& event, const Digest& digest, Time now);
  Counters counters() const;

 private:
  // The latest failures of one kind from one host: no more than it takes to make `attempts`.
  class Window {
   public:
    // Whether these make `attempts` within less than the span. The cost is the same for any count.
    bool add(Time now, std::uint64_t count, const Thresholds& thresholds);

   private:
    struct Failures {
      Time time;
      std::uint64_t count;
    };
    void grow();

    std::vector<Failures> ring_;  // its size is a power of two
    std::uint32_t first_ = 0;
    std::uint32_t size_ = 0;
    std::uint64_t total_ = 0;
  };

  struct Host {
    Window pam;  // one attempt often logs both kinds
    Window password;
    Time latest = 0;
    std::optional<Time> mark;
  };

  struct Mark {
    Time time = 0;
    std::string host;
  };

  Thresholds thresholds_;
  Counters counters_;
  Table<Host> hosts_;
  Table<Mark> marks_by_user_;
  Table<std::monostate> excused_processes_;
};

}  // namespace weir::logwatch
