// The work of every contender: numbered items are made on one CPU and checked on the other.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "bench/harness/contest.hpp"

namespace weir::bench {

template <std::size_t bytes>
struct Numbered {
  std::array<std::uint64_t, bytes / sizeof(std::uint64_t)> words;

  static Numbered make(std::uint64_t number) {
    asm volatile("" : "+r"(number));  // or a fused chain would fold away to nothing
    Numbered item;
    item.words.fill(number);
    return item;
  }
};

/// Times the items from the first batch to the last, which leaves out setting up.
class Checker {
 public:
  template <class Item>
  void check(const Item& item) {
    wrong_ |= (item.words.front() ^ seen_) | (item.words.back() ^ seen_);
    ++seen_;
  }

  void between_batches() {
    if (untimed_ != 0) return;
    untimed_ = seen_;
    start_ = Clock::now();
  }

  Lap finish(std::uint64_t expected) const {
    if (wrong_ != 0 || seen_ != expected) throw std::runtime_error("items were lost or changed");
    return {static_cast<double>(seen_ - untimed_), seconds_since(start_)};
  }

 private:
  std::uint64_t seen_ = 0;
  std::uint64_t untimed_ = 0;
  Clock::time_point start_;
  std::uint64_t wrong_ = 0;
};

/// For the nodes "make" and "check".
inline std::string stream_pins() {
  const std::vector<unsigned> cpus = cpu_pair();
  return "check=" + std::to_string(cpus[0]) + ",make=" + std::to_string(cpus[1]);
}

/// Enough for several batches of any contender.
template <class Item>
std::uint64_t items_for(std::uint64_t work) {
  return work + (256 << 10) / sizeof(Item);
}

}  // namespace weir::bench
