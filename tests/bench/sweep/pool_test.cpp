#include "bench/sweep/pool.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "bench/sweep/feed.hpp"
#include "workloads/variance/moments.hpp"

using namespace weir::bench;
using weir::variance::moments_of;
using weir::variance::Piece;

namespace {

double changes_per_value(const Pool& pool) {
  const auto values = pool.values();
  double changes = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    changes += (values[i] == 0) != (values[i - 1] == 0) ? 1 : 0;
  }
  return changes / static_cast<double>(values.size());
}

}  // namespace

TEST_CASE("a pool has the share of zeros asked for, however they cluster") {
  CHECK(Pool({.zeros = 0}).zeros() == 0);
  CHECK(Pool({.zeros = 1}).zeros() == 1);
  const Pool scattered({.zeros = 0.5});
  const Pool bunched({.zeros = 0.5, .clustering = 0.9});
  CHECK(std::abs(scattered.zeros() - 0.5) < 0.01);
  CHECK(std::abs(bunched.zeros() - 0.5) < 0.02);
  CHECK(std::abs(changes_per_value(scattered) - 0.5) < 0.01);
  CHECK(std::abs(changes_per_value(bunched) - 0.05) < 0.01);
}

TEST_CASE("the seed alone decides a pool's values") {
  const auto first_of = [](std::uint64_t seed) { return Pool({.seed = seed}).values().front(); };
  CHECK(first_of(5) == first_of(5));
  CHECK(first_of(5) != first_of(6));
}

TEST_CASE("a variance that is slightly off, or NaN, fails the run") {
  const Pool pool({.zeros = 0.5});
  const double right = moments_of(pool.dataset(3)).variance();
  CHECK_NOTHROW(pool.check(3, right));
  CHECK_THROWS(pool.check(3, right * (1 + 1e-8)));
  CHECK_THROWS(pool.check(3, NAN));
  CHECK_THROWS(Feed(pool, 1).judge()->put(right));
}

TEST_CASE("a feed times nothing until its warm-up has drained, and keeps to its pace") {
  const Pool pool({.dataset_size = 100});
  constexpr double values_per_second = 1e5;
  Feed feed(pool, 7, values_per_second);
  const auto source = feed.source();
  const auto judge = feed.judge();
  const Piece warm_up = source->next();
  CHECK(source->next().kind == Piece::Kind::waiting);
  judge->put(moments_of(warm_up.values).variance());
  for (Piece piece = source->next(); piece.kind != Piece::Kind::end; piece = source->next()) {
    CHECK_FALSE(feed.complete());
    if (piece.kind == Piece::Kind::values) judge->put(moments_of(piece.values).variance());
  }
  CHECK(feed.complete());
  CHECK(feed.timed_values() == 700);
  CHECK(feed.seconds() >= 599 / values_per_second);
  const std::vector<double> latencies = feed.latencies_ns();
  CHECK(latencies.size() == 7);
  CHECK(*std::min_element(latencies.begin(), latencies.end()) > 0);
}
