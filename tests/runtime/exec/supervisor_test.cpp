// When the supervisor gives a job up.
#include "runtime/exec/supervisor.hpp"

#include <doctest/doctest.h>

#include <chrono>
#include <functional>

namespace weir::detail {
namespace {

/// After how many looks, `pause_ms` apart, two ranks are given up; or 0 if not after 100. The first
/// is asleep, and `second(look)` says how the other moves.
int looks_to_give_up(const std::function<Motion(unsigned)>& second, int pause_ms = 100) {
  const Shape shape;
  Supervisor supervisor(shape);
  for (int look = 1; look <= 100; ++look) {
    const Supervisor::Time now(std::chrono::milliseconds(look * pause_ms));
    const std::vector<Snapshot> parts{{.motion{.idle_epochs = 1}},
                                      {.motion = second(static_cast<unsigned>(look))}};
    if (supervisor.decide(parts, now).give_up) return look;
  }
  return 0;
}

TEST_CASE("a job is deadlocked once all its workers have slept for a second without waking") {
  CHECK(looks_to_give_up([](unsigned) { return Motion{.idle_epochs = 3}; }) == 11);
  CHECK(looks_to_give_up([](unsigned) { return Motion{.may_move = true}; }) == 0);
  CHECK(looks_to_give_up([](unsigned look) { return Motion{.idle_epochs = look / 5}; }) == 0);
}

TEST_CASE("a drain is given up after two seconds in which nothing moves or is being delivered") {
  const auto draining = [](Motion motion) {
    motion.failed = motion.may_move = true;
    return looks_to_give_up([=](unsigned look) {
      Motion now = motion;
      now.activity *= look / 15;
      return now;
    });
  };
  CHECK(draining({}) == 21);
  CHECK(draining({.activity = 1}) == 0);
  CHECK(draining({.is_delivering = true}) == 0);
  CHECK(draining({.activity = 1, .is_delivering = true, .has_lost_workers = true}) == 21);
}

TEST_CASE("the time for which a whole job was paused does not count against its drain") {
  CHECK(looks_to_give_up([](unsigned) { return Motion{.failed = true}; }, 60'000) == 5);
}

}  // namespace
}  // namespace weir::detail
