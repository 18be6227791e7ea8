// A publisher and two subscribers, which may join late and leave early. The second may get the seat
// of the first.
#pragma once

#include <array>

#include "tests/kernel/model/scenario.hpp"

namespace weir::model {

class BroadcastScenario final : public Scenario {
 public:
  BroadcastScenario() {
    if (one_in(2)) subscribers_[0] = make_end<Subscriber>(home_->subscribe());
  }

  void run(unsigned thread) override { thread == 0 ? publish() : subscribe(thread - 1); }

 private:
  using Publisher = Sender<Plain, Plain>;
  using Subscriber = Receiver<Plain, Plain>;

  void publish() {
    Waiter waiter(tx_);
    if (awaits_both_) RL_ASSERT(tx_.wait_for_receivers(2));
    for (int next = 0; next != script_.length;) {
      const auto send = [&](bool waits) {
        begun_ = std::min(next + 2, script_.length);
        return send_some(tx_, script_, next, script_.length, waits);
      };
      RL_ASSERT(waiter.call(false, send));
      begun_ = next;
      sent_.reach(next);
    }
    if (!follows_first_ && one_in(2)) {
      for (Milestone& seen : seen_) seen.await(script_.length);
    }
    tx_.close();
  }

  void subscribe(unsigned index) {
    Subscriber& rx = subscribers_[index];
    if (rx.capacity() == 0) {
      if (!awaits_both_) sent_.spin_until(any_from(0, script_.length - 1));
      if (index == 1 && follows_first_) seen_[0].spin_until(Milestone::finished);
      rx = make_end<Subscriber>(home_->subscribe());
    }
    const int latest_start = awaits_both_ ? 0 : script_.next_frame(begun_);
    read(rx, seen_[index], latest_start, (index == 0 && follows_first_) || one_in(4));
    rx.close();
    seen_[index].reach(Milestone::finished);
  }

  // It must get an exact stretch of the script, which starts with a frame.
  void read(Subscriber& rx, Milestone& seen, int latest_start, bool leaves) {
    Waiter waiter(rx);
    int next = -1;
    const auto receive = [&](bool waits) {
      // Items that were left might be moved to the ring's tail, which only a mirror can share.
      return receive_some(rx, waits, Takes::all, [&](int number, bool is_signal) {
        if (next < 0) next = script_.next_frame(std::clamp(number, 0, latest_start));
        RL_ASSERT(number == next++ && is_signal == script_.is_signal(number));
      });
    };
    if (latest_start == script_.length) seen.reach(script_.length);
    while (waiter.call(false, receive)) {
      seen.reach(std::max(next, latest_start));
      if (leaves && one_in(2)) return;
    }
    RL_ASSERT(rx.status() == Status::closed && (next < 0 ? latest_start : next) == script_.length);
  }

  std::shared_ptr<detail::HeapHome> home_ = any_home<Plain, Plain>(true);
  Slots slots_{home_->edge};
  Publisher tx_ = make_end<Publisher>(home_->claim(detail::Side::sender));
  std::array<Subscriber, 2> subscribers_;

  const Script script_{any_from(2, 7), true};
  const bool awaits_both_ = one_in(5);
  const bool follows_first_ = !awaits_both_ && one_in(3);
  int begun_ = 0;  // nothing from here on has been sent
  Milestone sent_;
  std::array<Milestone, 2> seen_;
};

}  // namespace weir::model
