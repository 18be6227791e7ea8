// The machines whose lines a block holds, as in a central log.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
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
    if (current_ == nullptr || !same_text(current_->name, name)) current_ = &find(name);
    return *current_;
  }

  /// Null before the first.
  Machine* current() const { return current_; }
  const std::vector<Machine>& all() const { return machines_; }

 private:
  static constexpr int bucket_bits = 11;

  static std::size_t bucket_of(std::string_view name) {
    constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;
    std::uint64_t hash = 0;
    const auto mix = [&](std::size_t place) {
      std::uint32_t word = 0;
      std::memcpy(&word, name.data() + place, sizeof word);
      hash = (hash ^ word) * golden_ratio;
    };
    for (std::size_t place = 0; place + 4 < name.size(); place += 4) mix(place);
    if (name.size() >= 4) mix(name.size() - 4);
    if (name.size() < 4) hash = std::hash<std::string_view>()(name);
    return hash >> (64 - bucket_bits);
  }

  // A standard map would allocate for each machine in each block.
  Machine& find(std::string_view name) {
    std::uint32_t& first = buckets_[bucket_of(name)];
    for (std::uint32_t each = first; each != 0; each = machines_[each - 1].next_in_bucket) {
      if (same_text(machines_[each - 1].name, name)) return machines_[each - 1];
    }
    return add(name, first);
  }

  [[gnu::noinline]] Machine& add(std::string_view name, std::uint32_t& first) {
    machines_.push_back({.name = name, .next_in_bucket = first});
    first = static_cast<std::uint32_t>(machines_.size());
    return machines_.back();
  }

  std::vector<Machine> machines_;
  std::array<std::uint32_t, std::size_t{1} << bucket_bits> buckets_{};
  Machine* current_ = nullptr;
};

}  // namespace weir::logwatch
