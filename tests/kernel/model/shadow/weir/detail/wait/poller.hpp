// Stands in for kernel/include/weir/detail/wait/poller.hpp: an eventfd, as a flag that is read and
// written under the kernel's lock, and a timerfd.
#pragma once

#include <array>

#include "weir/detail/errors.hpp"
#include "weir/detail/platform.hpp"

namespace weir::detail {

/// A thread has one at most.
class Poller {
 public:
  static constexpr int any_file = -1;
  static inline std::array<Poller*, model::threads> by_descriptor{};

  Poller() { by_descriptor[descriptor_] = this; }

  int descriptor() const noexcept { return descriptor_; }
  static int watch(int /*file*/, Side /*side*/) { return 0; }
  void unwatch(int /*file*/) noexcept {}
  void add_timer() {}

  void set_alarm(Clock::time_point time, model::Place place = {}) noexcept {
    has_alarm_ = time != Clock::time_point::max() &&
                 !model::sites.is_weakened("time limit", "set_alarm", place);
  }

  void ring() noexcept {
    set_rung(1);
    rung_.wake_all();
  }

  void wait(Clock::duration limit, model::Place place = {}) noexcept {
    rl::ctx().sched();
    if (rung_.latest() == 0) rung_.wait(is_timed(limit, "wait", place) || has_alarm_, place);
  }

  template <class OnDeparture>
  void drain(OnDeparture /*on_departure*/) {
    set_rung(0);
  }

 private:
  void set_rung(int value) {
    rung_.update([value](int) { return value; }, rl::mo_acq_rel);
  }

  int descriptor_ = static_cast<int>(rl::thread_index());
  model::Word<int> rung_;
  bool has_alarm_ = false;
};

}  // namespace weir::detail
