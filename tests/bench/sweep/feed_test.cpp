#include "bench/sweep/feed.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <thread>

#include "bench/harness/summary.hpp"
#include "bench/sweep/trial.hpp"
#include "runtime/run.hpp"
#include "workloads/variance/moments.hpp"

using namespace weir::bench;
using weir::variance::moments_of;
using weir::variance::Piece;

namespace {

// Holds x up for 5 ms, once.
class Staller : public weir::variance::Variances {
 public:
  Staller(Feed& feed, int at) : judge_(feed.judge()), to_go_(at) {}

  void put(double variance) override {
    if (--to_go_ == 0) {
      for (const Clock::time_point start = Clock::now(); seconds_since(start) < 5e-3;) {
        std::this_thread::yield();
      }
    }
    judge_->put(variance);
  }

  bool settle(weir::Context& /*context*/, bool /*ending*/) override { return true; }

 private:
  std::unique_ptr<Variances> judge_;
  int to_go_;
};

std::vector<double> gaps_of(const Offer& offer, std::size_t datasets) {
  Schedule schedule(offer, datasets);
  std::vector<double> gaps;
  for (double before = 0; gaps.size() < datasets; before += gaps.back()) {
    gaps.push_back(schedule.next_due_ns(100) - before);
  }
  return gaps;
}

}  // namespace

TEST_CASE("a feed times nothing until its warm-up has drained, and keeps to its pace") {
  const Pool pool({.dataset_size = 100});
  constexpr double values_per_second = 1e5;
  Feed feed(pool, 7, {values_per_second});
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
  CHECK(feed.seconds() >= 699 / values_per_second);
  const std::vector<double> latencies = feed.latencies_ns();
  CHECK(latencies.size() == 7);
  CHECK(*std::min_element(latencies.begin(), latencies.end()) > 0);
}

// A dataset is due every 0.1 ms. The 50 behind the stall wait 5.0, 4.9, 4.8 ms and so on, so the
// slowest 1% of 1,000 wait 4 ms or more. The rings are too small to hold them: timed from when u
// could send them, only a few would be late. A busy machine can only add to these waits.
TEST_CASE("a stall counts against every dataset that was due during it") {
  const Pool pool({.dataset_size = 100});
  Feed feed(pool, 1000, {.values_per_second = 1e6});
  weir::Graph graph;
  weir::variance::add_variance_graph(
      graph, {}, [&] { return feed.source(); },
      [&] { return std::make_unique<Staller>(feed, 500); });
  weir::detail::run_planned(graph,
                            plan_of({.engine = weir::variance::Engine::tuned, .buffer = 4}, {}));
  REQUIRE(feed.complete());
  const std::vector<double> latencies = feed.latencies_ns();
  CHECK(quantile(latencies, 0.99) >= 3.99e6);
  CHECK(std::ranges::count_if(latencies, [](double ns) { return ns > 1e6; }) >= 40);
}

TEST_CASE("even arrivals have equal gaps, and Poisson ones exponential gaps at the same load") {
  for (const double gap : gaps_of({1e6}, 10)) CHECK(gap == doctest::Approx(1e5));
  for (const std::size_t datasets : {2, 10'000}) {
    const std::vector<double> gaps = gaps_of({1e6, Arrivals::poisson, 1}, datasets);
    CHECK(std::accumulate(gaps.begin(), gaps.end(), 0.0) ==
          doctest::Approx(1e5 * static_cast<double>(datasets)));
  }
  const std::vector<double> gaps = gaps_of({1e6, Arrivals::poisson, 1}, 10'000);
  CHECK(quantile(gaps, 0.5) == doctest::Approx(1e5 * std::log(2)).epsilon(0.05));
  CHECK(quantile(gaps, 0.99) == doctest::Approx(1e5 * std::log(100)).epsilon(0.05));
  CHECK(gaps == gaps_of({1e6, Arrivals::poisson, 1}, 10'000));
  CHECK(gaps != gaps_of({1e6, Arrivals::poisson, 2}, 10'000));
}
