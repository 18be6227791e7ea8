// One-way latency under a steady load, and what the receiver's waiting costs.
#pragma once

#include <algorithm>
#include <chrono>
#include <ctime>
#include <vector>

#include "bench/channel/trial.hpp"

namespace weir::bench {

/// The share of a CPU that the calling thread has used since it made this.
class ThreadCpuMeter {
 public:
  double percent() const { return 100 * (cpu_seconds() - used_) / seconds_since(start_); }

 private:
  static double cpu_seconds() {
    timespec time{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  }

  Clock::time_point start_ = Clock::now();
  double used_ = cpu_seconds();
};

/// The sender spins on the clock and pushes at even gaps. An item's latency runs from just before
/// its push, or from when it was due if the sender was behind: a slow push hides no delay.
template <class Queue>
class Paced final : public Trial {
 public:
  explicit Paced(Number per_second) : gap_(Clock::duration(std::chrono::seconds(1)) / per_second) {
    // A turn is too short to go round the ring, and no item should be the first to touch a page.
    for (Number i = 1; i <= usual_capacity; ++i) {
      queue_.push(i);
      queue_.pop();
    }
  }

  [[gnu::flatten]] void send(Number first, Number last) override {
    sent_.assign(last - first, {});
    Clock::time_point due = Clock::now() + head_start;
    for (Clock::time_point& sent : sent_) {
      due += gap_;
      Clock::time_point now = std::min(Clock::now(), due);
      while (now < due) now = Clock::now();
      queue_.push(first++);
      sent = now;
    }
  }

  [[gnu::flatten]] Number receive(Number first, Number last) override {
    arrived_.assign(last - first, {});
    const ThreadCpuMeter cpu;
    Number error = 0;
    for (Clock::time_point& arrived : arrived_) {
      error |= queue_.pop() ^ first++;
      arrived = Clock::now();
    }
    cpu_percent_ = cpu.percent();
    return error;
  }

  void add_readings(Lap& lap) const override {
    for (std::size_t i = 0; i < sent_.size(); ++i) {
      lap.latencies_ns.push_back(
          std::chrono::duration<double, std::nano>(arrived_[i] - sent_[i]).count());
    }
    lap.readings = {{"receiver_cpu_percent", cpu_percent_}};
  }

 private:
  // For the receiver to make its list and begin to wait.
  static constexpr std::chrono::microseconds head_start{100};

  Clock::duration gap_;
  std::vector<Clock::time_point> sent_;
  alignas(line_pair) std::vector<Clock::time_point> arrived_;
  double cpu_percent_ = 0;
  alignas(line_pair) Queue queue_;
};

}  // namespace weir::bench
