// Contenders that need two MPI ranks. Rank 0 holds the contests and receives; rank 1 sends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "bench/harness/contest.hpp"

namespace weir::bench {

class TwoRanks {
 public:
  /// Starts MPI, which the destructor ends.
  TwoRanks();
  TwoRanks(const TwoRanks&) = delete;
  TwoRanks& operator=(const TwoRanks&) = delete;
  ~TwoRanks();

  /// Whether the program was started by a launcher, and so should make one of these.
  static bool launched();

  bool sends() const { return rank_ == 1; }

  /// The same contender, but run on both ranks at once. Both must add the same in the same order.
  Contender on_both(const Contender& contender);

  /// On rank 1: takes its part in each turn, until rank 0 is destroyed.
  void serve();

  using OnBatch = std::function<void(std::span<std::byte>)>;
  /// A bare loop over `bytes` in batches, with `window` sends and receives under way. `on_batch`
  /// fills each batch on rank 1 and reads it on rank 0.
  void stream(std::size_t bytes, std::size_t window, const OnBatch& on_batch) const;

 private:
  int rank_ = 0;
  std::vector<Contender> contenders_;
};

}  // namespace weir::bench
