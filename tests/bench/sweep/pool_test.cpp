#include "bench/sweep/pool.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "bench/sweep/feed.hpp"
#include "workloads/variance/moments.hpp"

using namespace weir::bench;
using weir::variance::moments_of;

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
