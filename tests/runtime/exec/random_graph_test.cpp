#include "tests/runtime/exec/random_graph.hpp"

#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <numeric>
#include <random>
#include <string>

#include "runtime/exec/expand.hpp"
#include "runtime/exec/worker.hpp"
#include "runtime/transport/bridged_job.hpp"
#include "tests/runtime/exec/streams.hpp"

namespace weir::test {
namespace {

/// Every third graph fails.
class Specimen {
 public:
  Specimen(std::uint64_t seed, bool dawdles) : fails_(seed % 3 == 0) {
    const auto report = [this](const std::string& line) {
      const std::scoped_lock lock(mutex_);
      reports_ += line + ';';
    };
    RandomGraph{seed, fails_, dawdles, report}.add_to(graph);
  }

  /// Empty if all is as it should be.
  std::string fault(const std::string& failure) const {
    const bool is_right = fails_ ? failure.ends_with(planted_failure) && reports_.empty()
                                 : failure.empty() && reports_ == "whole;whole;";
    return is_right ? "" : "reports: " + reports_ + " failure: " + failure;
  }

  Graph graph;

 private:
  bool fails_;
  std::mutex mutex_;
  std::string reports_;
};

/// Steps the nodes in random order on this thread, some far more often than others, with no clock
/// and no deadlock check. Returns the failure, if any.
std::string run_shuffled(Graph& graph, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const detail::Blueprint& blueprint = detail::blueprint_of(graph);
  const detail::ScalableShape scalable = detail::scalable_shape_of(blueprint);
  detail::Plan plan;
  for (std::size_t i = 0; i < scalable.regions.size(); ++i) plan.widths.push_back(1 + random() % 7);
  plan.shape = scalable.at_widths(plan.widths);
  plan.hosts = {"here"};
  plan.workers.resize(1);
  plan.workers[0].nodes.resize(plan.shape.nodes.size());
  std::iota(plan.workers[0].nodes.begin(), plan.workers[0].nodes.end(), 0);

  detail::BridgedJob whole(detail::expand(blueprint, plan), plan, nullptr, false);
  detail::Worker worker(whole.job(), 0);
  detail::Supervisor supervisor(plan.shape);
  const auto moves = [&](std::size_t task) {
    const Step step = worker.step(task);
    return step == Step::progressed || step == Step::finished;
  };
  for (int idle_rounds = 0; worker.size() != 0;) {
    const std::size_t favourite = random(), favourites = 1 + random() % 4;
    for (std::size_t steps = random() % 16; steps > 0 && worker.size() != 0; --steps) {
      moves((favourite + random() % favourites) % worker.size());
    }
    bool moved = false;
    for (std::size_t left = worker.size(); left > 0 && worker.size() != 0; --left) {
      moved |= moves((favourite + left) % worker.size());
    }
    idle_rounds = moved ? 0 : idle_rounds + 1;
    if (idle_rounds == 20) return "stuck";
    if (!moved || random() % 64 == 0) whole.obey(supervisor.decide({whole.snapshot()}, {}));
  }
  return whole.job().failure().value_or("");
}

TEST_CASE("a random graph, stepped in random order, finishes and equals a sequential run") {
  CHECK(rc::check([] {
    const auto seed = *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>());
    Specimen specimen(seed, false);
    RC_ASSERT(specimen.fault(run_shuffled(specimen.graph, seed)) == "");
  }));
}

TEST_CASE("a random graph on real workers equals a sequential run") {
  const char* count = std::getenv("WEIR_RANDOM_GRAPHS");
  for (std::uint64_t seed = 0; seed < std::stoull(count != nullptr ? count : "60"); ++seed) {
    CAPTURE(seed);
    Specimen specimen(seed, true);
    const doctest::String failure = failure_of<std::runtime_error>(
        [&] { specimen.graph.run({.width = 1 + seed % allowed_cpus().size()}); });
    CHECK(specimen.fault(failure.c_str()) == "");
  }
}

}  // namespace
}  // namespace weir::test
