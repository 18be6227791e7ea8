// A publisher that laps a tap, which may join late. The publisher may die, and another follow.
#pragma once

#include "tests/kernel/model/scenario.hpp"
#include "weir/channel/tap.hpp"

namespace weir::model {

template <class S>
class TapScenario final : public Scenario {
 public:
  TapScenario() { home_->edge.endings = &endings_; }

  void run(unsigned thread) override {
    if (thread == 0) publish();
    if (thread == 1) read_all();
  }

 private:
  using T = Unguarded;

  void publish() {
    if (has_two_streams_ || one_in(2)) accounted_.await(has_joined);
    if (has_two_streams_) {
      send(0, last_start_);
      detail::Access::end_of(tx_).yield_to_successor();
      start_next_stream(home_->edge, detail::state::present);
      home_->wake(detail::Side::receiver);
      tx_ = make_end<Sender<T, S>>(sender_);
    }
    send(last_start_, script_.length);
    // A tap that has been lapped says nothing until the frame is over.
    const bool is_whole = !is_signal_type<S> || script_.is_signal(script_.length - 1);
    if (is_whole && one_in(2)) accounted_.await(script_.length + has_joined);
    tx_.close();
  }

  void send(int next, int end) {
    while (next != end) RL_ASSERT(send_some(tx_, script_, next, end, false));
  }

  void read_all() {
    const detail::EdgeTap edge(home_->edge);
    auto tap = detail::Access::make<Tap<T, S>>(detail::TappingEnd(
        {home_, {detail::Side::receiver, nullptr}}, edge, ChannelOptions{}, false));
    items_ = static_cast<int>(edge.taken().items - home_->edge.start);
    if (is_signal_type<S>) signals_ = static_cast<int>(edge.taken().signals - home_->edge.start);

    const auto on_items = [&](std::span<const T> run) {
      run = run.first(1 + rl::rand(run.size()));
      for (const T& item : run) see(item.read(), false);
      return run.size();
    };
    const auto on_signal = [&](const S& signal) {
      if constexpr (is_signal_type<S>) see(signal.read(), true);
    };
    const auto on_gap = [&](Gap gap) {
      items_ += static_cast<int>(gap.items);
      signals_ += static_cast<int>(gap.signals);
      starts_frame_ = true;
    };
    const auto receive = [&](bool waits) {
      return waits ? tap.receive(on_items, on_signal, on_gap)
                   : tap.try_receive(on_items, on_signal, on_gap);
    };
    Waiter waiter(tap);
    const auto read_stream = [&](int end, Status ending) {
      do {
        accounted_.reach(items_ + signals_ + has_joined);
      } while (waiter.call(false, receive));
      RL_ASSERT(tap.status() == ending);
      RL_ASSERT(items_ == script_.items_before(end) && signals_ == script_.signals_before(end));
    };
    if (has_two_streams_) read_stream(last_start_, Status::peer_died);
    read_stream(script_.length, Status::closed);
  }

  void see(int number, bool is_signal) {
    RL_ASSERT(number == items_ + signals_ && number < script_.length);
    RL_ASSERT(is_signal == script_.is_signal(number) && items_ == script_.items_before(number));
    if (is_signal_type<S> && starts_frame_) {
      RL_ASSERT(number == last_start_ || number == script_.next_frame(number));
    }
    starts_frame_ = false;
    ++(is_signal ? signals_ : items_);
  }

  static constexpr int has_joined = 1;

  detail::Endings endings_;
  std::shared_ptr<detail::HeapHome> home_ = any_home<T, S>(true);
  const detail::Claim sender_ = home_->claim(detail::Side::sender);
  Sender<T, S> tx_ = make_end<Sender<T, S>>(sender_);

  const Script script_{any_from(2, 9), is_signal_type<S>};
  const bool has_two_streams_ = one_in(3);
  const int last_start_ = has_two_streams_ ? any_from(0, script_.length - 1) : 0;
  Milestone accounted_;  // for so many items and signals, plus `has_joined`
  int items_ = 0;
  int signals_ = 0;
  bool starts_frame_ = true;
};

}  // namespace weir::model
