// When a rank dies, the launcher ends the job and names it.
#include "runtime/transport/ranks.hpp"

#include <algorithm>
#include <future>
#include <thread>

#include "runtime/exec/interrupt.hpp"
#include "runtime/transport/backoff.hpp"
#include "runtime/transport/coordinator.hpp"

namespace weir::detail {
namespace {

constexpr std::chrono::milliseconds shortest_pause{1};

}  // namespace

Report run_ranks(World& world, BridgedJob& share, const Plan& plan, const Settings& settings) {
  Job& job = share.job();
  Coordinator coordinator(world, share, plan, settings.rank_timeout);
  const auto poll = [&] {
    if (InterruptScope::interrupted()) job.interrupt();
    return coordinator.poll();
  };

  std::promise<void> ran;
  std::thread polling([&, over = ran.get_future()] {
    // A stop takes four notes, one after the other, so a rank polls more often after each.
    auto pause = coordinator.period();
    while (over.wait_for(pause) == std::future_status::timeout) {
      pause = poll() ? shortest_pause : std::min(2 * pause, coordinator.period());
    }
  });
  job.run(world.rank());
  ran.set_value();
  polling.join();

  poll();
  Report mine{.interrupted = job.interrupted(), .counts = share.counts()};
  if (job.failure() != failed_elsewhere) mine.failure = job.failure();
  coordinator.hand_in(mine);
  for (Backoff backoff; !coordinator.result();) {
    if (poll()) {
      backoff.reset();
    } else {
      backoff.found_nothing(Clock::now());
      std::this_thread::sleep_until(
          std::min(backoff.wake_time(), Clock::now() + coordinator.period()));
    }
  }
  world.close();
  return coordinator.result().value();
}

}  // namespace weir::detail
