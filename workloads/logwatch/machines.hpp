// The machines whose lines a block holds, as in a central log.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "workloads/logwatch/digest.hpp"

namespace weir::logwatch {

class Machines {
 public:
  struct Machine {
    std::string_view name;
    std::int32_t last_failure = LastLine::only_repeats;
    std::uint32_t next_in_bucket = 0;  // counted from 1
  };

  /// Makes it the current one. A block of one machine costs a comparison for each line.
  Machine& turn_to(std::string_view name) {
    if (current_ == nullptr || !same_text(current_->name, name)) [[unlikely]]
      current_ = &find(name);
    return *current_;
  }

  /// Null before the first.
  Machine* current() const { return current_; }
  const std::vector<Machine>& all() const { return machines_; }

 private:
  // A standard map would allocate for each machine in each block.
  [[gnu::noinline]] Machine& find(std::string_view name) {
    std::uint32_t& first = buckets_[std::hash<std::string_view>()(name) % buckets_.size()];
    for (std::uint32_t each = first; each != 0; each = machines_[each - 1].next_in_bucket) {
      if (same_text(machines_[each - 1].name, name)) return machines_[each - 1];
    }
    machines_.push_back({.name = name, .next_in_bucket = first});
    first = static_cast<std::uint32_t>(machines_.size());
    return machines_.back();
  }

  std::vector<Machine> machines_;
  std::array<std::uint32_t, 1024> buckets_{};
  Machine* current_ = nullptr;
};

}  // namespace weir::logwatch
