// One thread that steps its nodes in turn, and sleeps when none of them can progress. No step
// waits, so any graph runs on any number of workers.
#pragma once

#include <poll.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/exec/job.hpp"
#include "runtime/exec/meter.hpp"
#include "runtime/exec/task.hpp"
#include "weir/detail/wait/idle_policy.hpp"

namespace weir::detail {

class Worker final : private Context {
 public:
  Worker(Job& job, std::size_t index);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  /// Returns when all its nodes have finished, or the job has been abandoned.
  void run();

  /// How many of its nodes have not finished.
  std::size_t size() const noexcept { return tasks_.size(); }
  /// Steps one of them, as `run` does in turn. A test can choose any order.
  Step step(std::size_t task);

 private:
  void wake_when_readable(int descriptor) override;
  void wake_when_writable(int descriptor) override;
  void wake_when_closed(int descriptor) override;
  void wake_at(Clock::time_point time) override;
  bool will_sleep() override;
  void stop() override { job_.stop(); }
  void stop_without_reader() override;
  bool stopping() const override { return job_.stopping(); }
  bool interrupted() const override { return job_.interrupted(); }
  bool failed() const override { return job_.failed(); }

  Step step(Task& task);
  bool round(Effort effort);
  void idle();
  void sleep();
  bool is_idle();
  bool wait_for_events(Clock::duration limit);
  void note_between_rounds();

  Job& job_;
  Doorbell& doorbell_;
  bool shares_cpu_;  // with another worker
  bool reports_waits_;
  bool polls_memory_ = false;  // an edge to another worker, or a channel
  bool will_sleep_ = false;
  IdlePolicy idle_;
  Sleeper sleeper_;
  Effort effort_ = Effort::look;
  std::vector<Task> tasks_;
  std::optional<WorkerMeter> meter_;
  std::vector<pollfd> awaited_;  // what the nodes asked for in the last round
  Clock::time_point alarm_ = Clock::time_point::max();
  std::uint64_t rounds_ = 0;
  bool others_progressed_ = false;  // in the last round, a node that is no replica did
  bool waits_outside_ = false;      // in its last step, a node asked for a descriptor or a time
  bool waits_for_reader_ = false;   // in the last round, a node had output that it could not write
  std::uint64_t activity_when_idle_ = 0;
};

}  // namespace weir::detail
