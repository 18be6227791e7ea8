#include "runtime/exec/worker.hpp"

#include <algorithm>
#include <chrono>
#include <functional>

#include "runtime/exec/interrupt.hpp"

namespace weir::detail {
namespace {

using namespace std::chrono_literals;

// A busy worker still finds the items that a neighbour sent without credit.
constexpr std::uint64_t rounds_between_looks = 64;
constexpr std::uint64_t rounds_a_replica_waits = 3;  // at most
// Well within the time after which the supervisor takes sleeping workers for a deadlock.
constexpr Clock::duration reader_check_period = 500ms;
constexpr Clock::time_point no_alarm = Clock::time_point::max();

bool shares_cpu(const Plan& plan, const Plan::Worker& worker) {
  return std::count_if(plan.workers.begin(), plan.workers.end(), [&](const Plan::Worker& other) {
           return other.cpu == worker.cpu &&
                  plan.hosts[other.process] == plan.hosts[worker.process];
         }) > 1;
}

}  // namespace

Worker::Worker(Job& job, std::size_t index)
    : job_(job),
      doorbell_(job.doorbells()[index]),
      shares_cpu_(shares_cpu(job.plan(), job.plan().workers[index])),
      reports_waits_(job.graph().has_fan_in) {
  for (const std::size_t node : job.plan().workers[index].nodes) {
    polls_memory_ |= tasks_.emplace_back(job, node, effort_).has_neighbours();
  }
  if (job.profiled()) meter_.emplace(job);
}

Worker::~Worker() { doorbell_.ended = true; }

void Worker::run() {
  while (!tasks_.empty() && !job_.abandoned()) {
    note_between_rounds();
    if (InterruptScope::interrupted()) job_.interrupt();
    if (!round(Effort::poll)) idle();
  }
}

Step Worker::step(std::size_t task) {
  const Step outcome = step(tasks_[task]);
  if (outcome == Step::finished) std::erase_if(tasks_, std::mem_fn(&Task::has_finished));
  return outcome;
}

Step Worker::step(Task& task) {
  const bool reports = reports_waits_ && effort_ == Effort::look;
  if (reports) task.begin_wait_report();
  waits_outside_ = false;
  doorbell_.node.store(task.index(), std::memory_order_relaxed);
  Step step = task.step(*this);
  if (meter_) meter_->stepped(task, step);
  waits_for_reader_ |= waits_outside_ && step == Step::blocked && task.is_sink();
  if (reports || (reports_waits_ && step == Step::progressed)) {
    step = task.end_wait_report(step, waits_outside_);
  }
  return step;
}

bool Worker::round(Effort effort) {
  effort_ = ++rounds_ % rounds_between_looks == 0 ? Effort::look : effort;
  awaited_.clear();
  alarm_ = no_alarm;
  const bool waited_for_reader = std::exchange(waits_for_reader_, false);
  const bool others_are_busy =
      std::exchange(others_progressed_, false) && rounds_ % rounds_a_replica_waits != 0;
  bool progressed = others_are_busy, any_finished = false;
  for (Task& task : tasks_) {
    // A region can give a replica's work to another, so a replica takes only the time that its
    // worker has to spare. Otherwise the nodes beside it fall behind and hold up every replica.
    if (task.is_replica() && others_are_busy) continue;
    const Step outcome = step(task);
    others_progressed_ |= !task.is_replica() && outcome == Step::progressed;
    progressed |= outcome == Step::progressed;
    any_finished |= outcome == Step::finished;
  }
  if (waits_for_reader_ != waited_for_reader) {
    doorbell_.waits_for_reader_since = waited_for_reader ? Clock::time_point::max() : Clock::now();
  }
  if (any_finished) std::erase_if(tasks_, std::mem_fn(&Task::has_finished));
  if (!progressed && !any_finished && meter_) meter_->idle();
  return progressed || any_finished;
}

void Worker::idle() {
  if (!polls_memory_) return sleep();
  bool has_slept = false;
  const auto done = [&](Effort effort) {
    if (meter_ && shares_cpu_) meter_->idle();  // the time of a yield is no node's
    return has_slept || round(effort);
  };
  idle_.set_edges(tasks_.size());
  idle_.wait(never, shares_cpu_, done, [&](Clock::duration /*limit*/) {
    sleep();
    has_slept = true;
  });
}

void Worker::sleep() {
  sleeper_.arm(doorbell_.notices, notice::polling);
  const Clock::duration limit = sleeper_.may_sleep_for();
  will_sleep_ = true;
  if (is_idle()) {
    if (limit == Clock::duration::max() && alarm_ == no_alarm &&
        std::ranges::none_of(awaited_, &pollfd::events)) {
      ++doorbell_.idle_epoch;
      while (!wait_for_events(limit) && is_idle()) continue;
      ++doorbell_.idle_epoch;
    } else {
      wait_for_events(std::min(limit, alarm_ - Clock::now()));
    }
  }
  if (meter_) meter_->idle();
  will_sleep_ = false;
  Sleeper::disarm(doorbell_.notices, notice::polling);
}

// A node may have moved items for another on this worker in a step that it did not call progress.
bool Worker::is_idle() {
  if (meter_) meter_->idle();
  if (round(Effort::look)) return false;
  std::uint64_t activity = 0;
  for (const Task& task : tasks_) activity += task.activity();
  return std::exchange(activity_when_idle_, activity) == activity;
}

bool Worker::wait_for_events(Clock::duration limit) {
  std::vector<pollfd> events = awaited_;
  events.push_back({doorbell_.descriptor, POLLIN, 0});
  if (!job_.interrupted()) events.push_back({InterruptScope::descriptor(), POLLIN, 0});
  const bool polls_for_reader = std::ranges::count(awaited_, no_descriptor, &pollfd::fd) != 0;
  limit = std::clamp<Clock::duration>(limit, 0s, polls_for_reader ? reader_check_period : 1h);
  const timespec timeout{limit / 1s, limit % 1s / 1ns};
  if (job_.failed()) doorbell_.between_rounds_at = Clock::time_point::max();
  const bool woken = ::ppoll(events.data(), events.size(), &timeout, nullptr) != 0;
  note_between_rounds();
  if (events[awaited_.size()].revents != 0) doorbell_.clear();
  return woken;
}

// After a failure, this tells the supervisor a worker in a long step from one that gets nowhere.
void Worker::note_between_rounds() {
  if (job_.failed()) doorbell_.between_rounds_at = Clock::now();
}

void Worker::stop_without_reader() {
  job_.graph().has_several_sinks ? job_.interrupt() : job_.stop();
}

bool Worker::will_sleep() {
  polls_memory_ = true;
  return will_sleep_;
}

void Worker::wake_when_readable(int descriptor) {
  awaited_.push_back({descriptor, POLLIN, 0});
  waits_outside_ = true;
}

void Worker::wake_when_writable(int descriptor) {
  awaited_.push_back({descriptor, POLLOUT, 0});
  waits_outside_ = waits_for_reader_ = true;
}

void Worker::wake_when_closed(int descriptor) {
  awaited_.push_back({descriptor, 0, 0});
  NodeStatus& status = job_.node_status(doorbell_.node.load(std::memory_order_relaxed));
  if (!status.has_reader) status.has_reader = true;  // a store would take the line from others
}

void Worker::wake_at(Clock::time_point time) {
  alarm_ = std::min(alarm_, time);
  waits_outside_ = true;
}

}  // namespace weir::detail
