#include "bench/sweep/pool.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <stdexcept>

namespace weir::bench {
namespace {

// Far more branches than a predictor can learn, in 2 MiB.
constexpr std::size_t generated_values = std::size_t{1} << 18;
constexpr double tolerance = 1e-9;

// Two passes in extended precision, which share nothing with the code that they check.
double reference_variance(std::span<const double> values) {
  if (values.empty()) return std::numeric_limits<double>::quiet_NaN();
  const auto count = static_cast<long double>(values.size());
  const long double first = values.front();
  long double offset = 0;
  for (const double value : values) offset += value - first;
  offset /= count;
  long double squares = 0;
  for (const double value : values) squares += (value - first - offset) * (value - first - offset);
  return static_cast<double>(squares / count);
}

[[noreturn]] void refuse_as_too_large(const std::string& name, std::size_t fitting) {
  if (fitting == 0) {
    throw std::runtime_error(fmt::format(
        "{}: the first dataset is over the limit of {} values for a sweep: use --dataset-size",
        name, most_pool_values));
  }
  throw std::runtime_error(
      fmt::format("{}: a sweep holds at most {} values and {} datasets: measure those that fit "
                  "with --datasets {}",
                  name, most_pool_values, most_pool_datasets, fitting));
}

}  // namespace

Pool::Pool(const Recipe& recipe) {
  std::mt19937_64 random(recipe.seed);
  // The standard's distributions differ between libraries; its engines do not.
  const auto uniform = [&] { return static_cast<double>(random() >> 11) * 0x1p-53; };
  const std::size_t datasets = (generated_values - 1) / recipe.dataset_size + 1;
  values_.reserve(datasets * recipe.dataset_size);
  bool zero = uniform() < recipe.zeros;
  while (size() < datasets) {
    for (std::size_t i = 0; i < recipe.dataset_size; ++i) {
      if (uniform() >= recipe.clustering) zero = uniform() < recipe.zeros;
      values_.push_back(zero ? 0 : 1 + 99 * uniform());
    }
    end_dataset();
  }
}

Pool::Pool(variance::Datasets& source, const std::string& name, std::optional<std::size_t> first) {
  using Kind = variance::Piece::Kind;
  while (size() != first) {
    const variance::Piece piece = source.next();
    if (piece.kind == Kind::end) break;
    if (piece.kind == Kind::waiting) {
      pollfd readable{piece.descriptor, POLLIN, 0};
      if (piece.descriptor >= 0) poll(&readable, 1, -1);
      continue;
    }
    if (values_.size() + piece.values.size() > most_pool_values || size() == most_pool_datasets) {
      refuse_as_too_large(name, size());
    }
    values_.insert(values_.end(), piece.values.begin(), piece.values.end());
    if (piece.ends_dataset) end_dataset();
  }
  if (values_.empty()) throw std::runtime_error(name + ": no values to measure");
}

void Pool::end_dataset() {
  starts_.push_back(values_.size());
  const double variance = reference_variance(dataset(size()));
  const bool subnormal = std::fpclassify(variance) == FP_SUBNORMAL;
  const double slack = subnormal ? tolerance * std::numeric_limits<double>::min() : 0;
  variances_.push_back({variance * (1 - tolerance) - slack, variance * (1 + tolerance) + slack});
}

std::uint64_t Pool::values_in(std::uint64_t datasets) const {
  return datasets / size() * values_.size() + starts_[datasets % size()];
}

double Pool::zeros() const {
  return static_cast<double>(std::count(values_.begin(), values_.end(), 0.0)) /
         static_cast<double>(values_.size());
}

void Pool::check_closely(std::size_t index, double variance) const {
  if (std::isnan(variance) && std::isnan(variances_[index].least)) return;
  throw std::runtime_error(fmt::format("dataset {} gave the variance {}, but {} is right",
                                       index + 1, variance, reference_variance(dataset(index))));
}

}  // namespace weir::bench
