// A sender and a receiver. Either may be in a wait set, and the receiver may leave early.
#pragma once

#include "tests/kernel/model/scenario.hpp"

namespace weir::model {

template <class T, class S, int least_length = 1>
class ChannelScenario final : public Scenario {
 public:
  void run(unsigned thread) override {
    if (thread == 0) send_all();
    if (thread == 1) receive_all();
  }

 private:
  void send_all() {
    Waiter waiter(tx_);
    int next = 0;
    for (bool has_room = true; next != script_.length;) {
      const auto send = [&](bool waits) {
        return send_some(tx_, script_, next, script_.length, waits);
      };
      if (!waiter.call(has_room, send)) break;
      sent_.reach(next);
      has_room = pauses_ == Pauses::sender && (next == script_.length || !one_in(3));
      if (has_room) taken_.await(next);
    }
    RL_ASSERT(next == script_.length || (next >= wanted_ && tx_.status() == Status::closed));
    tx_.close();
  }

  void receive_all() {
    Waiter waiter(rx_);
    int next = 0;
    const auto see = [&](int number, bool is_signal) {
      RL_ASSERT(number == next++ && is_signal == script_.is_signal(number));
    };
    const auto receive = [&](bool waits) { return receive_some(rx_, waits, Takes::some, see); };
    const auto receive_pair = [&](bool waits) {
      return receive_some(rx_, waits, Takes::some_of_a_pair, see);
    };
    const bool has_pairs = is_signal_type<S> && pauses_ != Pauses::sender && rx_.capacity() > 1;
    while (next < std::min(wanted_, script_.length)) {
      if (one_in(4)) RL_ASSERT(rx_.status() == Status::open);
      const bool is_sent = pauses_ == Pauses::receiver && !one_in(3);
      if (is_sent) sent_.await(end_of_room(next));
      RL_ASSERT(has_pairs && one_in(4) ? waiter.call_for_block(receive_pair)
                                       : waiter.call(is_sent, receive));
      taken_.reach(next);
    }
    if (wanted_ > script_.length) {
      RL_ASSERT(!waiter.call(false, receive) && rx_.status() == Status::closed);
    }
    rx_.close();
    taken_.reach(Milestone::finished);
  }

  // How far the sender gets once `taken` are taken, if it waits for room in both rings.
  int end_of_room(int taken) const {
    const detail::EdgeLayout& layout = home_->edge.layout;
    int end = taken;
    for (std::size_t items = 0, signals = 0;
         end != script_.length && items != layout.capacity && signals != layout.signal_capacity;) {
      ++(script_.is_signal(end++) ? signals : items);
    }
    return end;
  }

  std::shared_ptr<detail::HeapHome> home_ = any_home<T, S>(false);
  Slots slots_{home_->edge};
  Sender<T, S> tx_ = make_end<Sender<T, S>>(home_->claim(detail::Side::sender));
  Receiver<T, S> rx_ = make_end<Receiver<T, S>>(home_->claim(detail::Side::receiver));

  const Script script_{any_from(least_length, 6), is_signal_type<S>};
  // The receiver closes its end after this many, or else reads to the end of the stream.
  const int wanted_ = one_in(4) ? any_from(0, script_.length) : script_.length + 1;
  // Who now and then makes no call until the other has done all that it can.
  enum class Pauses { nobody, sender, receiver } const pauses_{any_from(0, 2)};
  Milestone sent_;
  Milestone taken_;
};

}  // namespace weir::model
