// The input of a measurement: datasets held in memory, with their right answers.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "workloads/variance/datasets.hpp"

namespace weir::bench {

/// A pool holds at most this many values (128 MiB), and this many datasets.
inline constexpr std::size_t most_pool_values = std::size_t{1} << 24;
inline constexpr std::size_t most_pool_datasets = std::size_t{1} << 20;

struct Recipe {
  double zeros = 0;  ///< the share of values that are zero
  std::size_t dataset_size = 1024;
  /// From 0, where each value is zero or not by itself, towards 1: the chance that a value is of
  /// the same kind as the one before it without a new draw.
  double clustering = 0;
  std::uint64_t seed = 1;

  auto operator<=>(const Recipe&) const = default;
};

/// Never changes once made, so any thread may read it.
class Pool {
 public:
  /// The same values for the same recipe on every machine.
  explicit Pool(const Recipe& recipe);

  /// Reads all datasets, or the `first` so many. Throws std::runtime_error with `name` if that
  /// gives no value, or more than a pool holds.
  Pool(variance::Datasets& source, const std::string& name,
       std::optional<std::size_t> first = std::nullopt);

  std::size_t size() const { return variances_.size(); }
  std::span<const double> values() const { return values_; }
  std::span<const double> dataset(std::size_t index) const {
    return values().subspan(starts_[index], starts_[index + 1] - starts_[index]);
  }

  /// The values in the first `datasets` of the pool, repeated as often as it takes.
  std::uint64_t values_in(std::uint64_t datasets) const;

  double zeros() const;

  /// Throws std::runtime_error unless `variance` is that of the dataset, to 1e-9.
  void check(std::size_t index, double variance) const {
    const Answer& right = variances_[index];
    if (!(variance >= right.least && variance <= right.most)) check_closely(index, variance);
  }

 private:
  struct Answer {
    double least;
    double most;
  };

  void end_dataset();
  void check_closely(std::size_t index, double variance) const;

  std::vector<double> values_;
  std::vector<std::size_t> starts_{0};
  std::vector<Answer> variances_;
};

}  // namespace weir::bench
