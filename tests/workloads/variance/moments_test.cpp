#include "workloads/variance/moments.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "tests/workloads/variance/targets.hpp"

using namespace weir::variance;

namespace {

using Values = std::vector<double>;

Values noise(std::size_t count, double mean, double deviation) {
  std::mt19937_64 random(count);
  Values values(count);
  for (double& value : values) {
    value = mean + deviation * (static_cast<double>(random() >> 11) * 0x1p-52 - 1);
  }
  return values;
}

// The corrected two-pass formula, in extended precision.
double reference(const Values& values) {
  const auto count = static_cast<Wide>(values.size());
  Wide mean = 0;
  for (const double value : values) mean += value;
  mean /= count;
  Wide sum = 0;
  Wide squares = 0;
  for (const double value : values) {
    sum += value - mean;
    squares += (value - mean) * (value - mean);
  }
  return static_cast<double>((squares - sum * sum / count) / count);
}

double error_of(const Values& values) {
  return std::abs(moments_of(values).variance() / reference(values) - 1);
}

}  // namespace

TEST_CASE("small whole numbers give the exact variance") {
  const Values values{2, 4, 4, 4, 5, 5, 7, 9};
  CHECK(moments_of(values).variance() == 4);
  CHECK(moments_of(values).variance(1) == 32.0 / 7);
}

TEST_CASE("a large mean costs no digits") {
  CHECK(error_of(noise(100'000, 1e7, 0.1)) < 1e-12);
  CHECK(error_of(noise(100'000, 1e15, 1)) < 1e-12);
}

TEST_CASE("an outlier first among millions of values costs few digits") {
  Values values = noise(8'000'000, 1, 0.5);
  for (const double outlier : {1e3, 1e9 + 0.1, -1e150}) {
    values.front() = outlier;
    CHECK(error_of(values) < 1e-11);
  }
}

TEST_CASE("a variance that a double can hold is found, however large or small") {
  on_every_target([] {
    CHECK(error_of(noise(5000, 0, 1e154)) < 1e-12);
    CHECK(error_of(noise(5000, 1e165, 1e153)) < 1e-12);
    CHECK(error_of(noise(5000, 1e-150, 1e-153)) < 1e-12);
    Values spike(5000, 1);
    spike[77] = 3e155;
    CHECK(error_of(spike) < 1e-12);
    CHECK(shifted_sum(Values{-0x1p1023, 0x1p1023}) == 0x1p1024L);
    CHECK(shifted_squares(Values{0, 0x1p1000}) == 0x1p2000L);
    CHECK(moments_of(Values{-1.7e308, 1.7e308}).variance() == INFINITY);
    CHECK(moments_of(Values{1e-200, 3e-200}).variance() == 0);
  });
}

TEST_CASE("a constant dataset has a variance of exactly zero") {
  for (const double value : {0.0, 0.1, -1e7 - 0.1, 1.7e308, 5e-324}) {
    for (const std::size_t count : {1, 3, 1024, 5001}) {
      CHECK(moments_of(Values(count, value)).variance() == 0);
    }
  }
}

TEST_CASE("NaN or infinity gives NaN for its own dataset alone") {
  Accumulator accumulator;
  for (const double bad : {NAN, INFINITY, -INFINITY}) {
    for (const std::size_t position : {0, 5, 1024, 2999}) {
      Values values = noise(3000, 0, 1);
      values[position] = bad;
      accumulator.add(values);
      CHECK(std::isnan(accumulator.finish().variance()));
      CHECK(accumulator.finish(Values{1, 3}).variance() == 1);
    }
  }
}

TEST_CASE("too few values for the degrees of freedom give NaN") {
  CHECK(std::isnan(Moments().variance()));
  CHECK(std::isnan(moments_of(Values{1, 2}).variance(2)));
}

TEST_CASE("zeros that were dropped count as if they had been summed") {
  Values values = noise(3000, 50, 1);
  Moments moments = moments_of(values);
  moments.merge(Moments::of_zeros(7000));
  values.resize(10'000);
  CHECK(moments.variance() == doctest::Approx(reference(values)).epsilon(1e-13));
}

TEST_CASE("the bits are the same on every target, however a dataset is cut into runs") {
  const Values values = noise(10'000, 3, 5);
  const double whole = moments_of(values).variance();
  on_every_target([&] {
    std::mt19937 random(7);
    Accumulator accumulator;
    for (const std::size_t longest_run : {1, 7, 64, 1024, 3000, 20'000}) {
      std::span<const double> rest = values;
      for (std::size_t run = 0; run < rest.size(); run = random() % (longest_run + 1)) {
        accumulator.add(rest.first(run));
        rest = rest.subspan(run);
      }
      CHECK(accumulator.finish(rest).variance() == whole);
    }
  });
}

TEST_CASE("pieces summed apart merge into the dataset's variance") {
  Values values = noise(100'000, 1e7, 1);
  values.front() = 0;
  Moments moments;
  for (std::size_t at = 0; at < values.size(); at += 8192) {
    const std::size_t count = std::min<std::size_t>(8192, values.size() - at);
    moments.merge(moments_of(std::span(values).subspan(at, count)));
  }
  CHECK(moments.count() == values.size());
  CHECK(moments.variance() == doctest::Approx(reference(values)).epsilon(1e-11));
}
