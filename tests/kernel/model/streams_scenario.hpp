// Two senders follow one another on a ring, as they do under a name, and so may receivers.
#pragma once

#include "tests/kernel/model/scenario.hpp"

namespace weir::model {

template <class T, int most_length>
class StreamsScenario final : public Scenario {
 public:
  StreamsScenario() { home_->edge.endings = &endings_; }

  void run(unsigned thread) override {
    if (thread == 0) send_both();
    if (thread == 1) receive_both();
  }

 private:
  using Tx = Sender<T, Plain>;
  using Rx = Receiver<T, Plain>;

  void send_both() {
    Tx tx = make_end<Tx>(sender_);
    send(tx, 0, second_start_);
    auto& end = detail::Access::end_of(tx);
    if (ending_ == Ending::closes || ending_ == Ending::fails) end.close(ending_ == Ending::fails);
    if (ending_ == Ending::closes_edge) end.edge.close();
    end.yield_to_successor();

    // A reader that opens the name first starts a stream that has no sender yet.
    const bool is_awaited = one_in(3);
    start_next_stream(home_->edge, is_awaited ? 0 : detail::state::present);
    if (is_awaited) sender_.seat.words->state.word.update(with_present, rl::mo_acq_rel);
    home_->wake(detail::Side::receiver);
    tx = make_end<Tx>(sender_);
    send(tx, second_start_, script_.length);
  }

  static detail::EndState with_present(detail::EndState state) {
    return state | detail::state::present;
  }

  void send(Tx& tx, int next, int end) {
    while (next != end) {
      RL_ASSERT(send_some(tx, script_, next, end, true));
      if (converses_ && !one_in(4)) taken_.await(next);
    }
  }

  void receive_both() {
    Rx rx = make_end<Rx>(receiver_);
    int next = 0;
    const auto receive = [&] {
      const bool is_taken = receive_some(rx, true, Takes::some, [&](int number, bool is_signal) {
        RL_ASSERT(number == next++ && is_signal == script_.is_signal(number));
      });
      taken_.reach(next);
      return is_taken;
    };
    const auto receive_rest = [&] {
      while (receive()) {
        if (!one_in(8)) continue;
        detail::Access::end_of(rx).yield_to_successor();
        rx = make_end<Rx>(receiver_);
      }
    };

    receive_rest();
    const bool is_clean = ending_ == Ending::closes || ending_ == Ending::closes_edge;
    do {
      RL_ASSERT(next == second_start_);
      RL_ASSERT(rx.status() == (is_clean ? Status::closed : Status::peer_died));
      detail::yield_cpu();
    } while (!receive());
    receive_rest();
    RL_ASSERT(next == script_.length && rx.status() == Status::closed);
  }

  detail::Endings endings_;
  std::shared_ptr<detail::HeapHome> home_ = any_home<T, Plain>(false);
  Slots slots_{home_->edge};
  const detail::Claim sender_ = home_->claim(detail::Side::sender);
  const detail::Claim receiver_ = home_->claim(detail::Side::receiver);

  const Script script_{any_from(most_length - 5, most_length), true};
  const int second_start_ = any_from(0, script_.length - 1);
  // How the first sender goes. The runtime's edges have no home to close them.
  enum class Ending { closes, closes_edge, fails, dies } const ending_{any_from(0, 3)};
  const bool converses_ = one_in(2);
  Milestone taken_;
};

}  // namespace weir::model
