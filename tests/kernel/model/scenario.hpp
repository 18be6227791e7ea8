// What the scenarios have in common. Each execution draws its own sizes, script and calls.
#pragma once

#include <algorithm>
#include <bit>
#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>

#include "tests/kernel/model/items.hpp"
#include "weir/wait_set.hpp"

namespace weir::model {

class Scenario {
 public:
  Scenario() = default;
  Scenario(const Scenario&) = delete;
  Scenario& operator=(const Scenario&) = delete;
  virtual ~Scenario() = default;

  virtual void run(unsigned thread) = 0;
};

template <class S>
inline constexpr bool is_signal_type = !std::is_same_v<S, NoSignal>;

/// Items and signals, numbered in one sequence.
class Script {
 public:
  Script(int count, bool has_signals)
      : length(count), signals_(has_signals ? rl::rand(1U << count) : 0) {
    if (one_in(2)) signals_ &= rl::rand(1U << count);  // for longer frames
  }

  bool is_signal(int number) const { return (signals_ >> number & 1) != 0; }
  int signals_before(int number) const { return std::popcount(signals_ & ((1U << number) - 1)); }
  int items_before(int number) const { return number - signals_before(number); }

  /// Where the first frame from `number` on begins, or else the script's end.
  int next_frame(int number) const {
    while (number != 0 && number != length && !is_signal(number - 1)) ++number;
    return number;
  }

  const int length;

 private:
  unsigned signals_;
};

/// How far a thread has come. Another that waits for this makes no call meanwhile, so no later call
/// can cover for a wake-up that was lost. Only a wait orders anything.
class Milestone {
 public:
  static constexpr int finished = 1000;

  void reach(int value) {
    word_.store(value, rl::mo_release);
    word_.wake_all();
  }

  void await(int value) {
    while (word_.latest() < value) word_.wait(false);
    word_.update([](int same) { return same; }, rl::mo_acquire);
  }

  /// The same, and orders nothing.
  void spin_until(int value) const {
    while (word_.latest() < value) rl::ctx().sched();
  }

 private:
  Word<int> word_;
};

/// Held to the end of an execution, since Relacy cannot see how a shared_ptr orders its last
/// owner's work. The ring is not mirrored, and the positions are about to wrap.
template <class T, class S>
std::shared_ptr<detail::HeapHome> any_home(bool is_broadcast) {
  const unsigned capacity = 1 + rl::rand(is_broadcast ? 3 : 4);
  const ChannelOptions options{
      .capacity = capacity, .signal_capacity = 1 + rl::rand(2), .threshold = rl::rand(capacity)};
  return std::make_shared<detail::HeapHome>(
      detail::cargo_of<T, S>.layout(options),
      detail::HeapHome::Setup{.is_broadcast = is_broadcast,
                              .destroy_leftovers = detail::destroy_leftovers<T, S>,
                              .start = -detail::Position{rl::rand(4)}});
}

template <class End>
End make_end(const detail::Claim& claim) {
  return detail::Access::make<End>(claim, Wait::sleep);
}

/// The ways for one thread to wait on its end.
class Waiter {
 public:
  template <class End>
  explicit Waiter(End& end) {
    if (one_in(2)) set_.emplace().add(end);
  }

  /// Makes a call, as `call(waits)`: at once if the end `is_ready`, and else in any way that waits.
  template <class Call>
  bool call(bool is_ready, Call call) {
    if (is_ready) return call(false);
    if (!set_ || one_in(4)) return (one_in(3) && call(false)) || call(true);
    wait_in_set();
    return call(false);
  }

  /// For a block, which a set waits for only after a try has failed.
  template <class Call>
  bool call_for_block(Call call) {
    if (!set_) return call(true);
    return call(false) || (wait_in_set(), call(false));
  }

 private:
  void wait_in_set() { polls_ ? poll_descriptor() : static_cast<void>(set_->wait()); }

  // As a user's own loop does: nothing but the descriptor can wake it.
  void poll_descriptor() {
    detail::Poller& poller = *detail::Poller::by_descriptor[set_->descriptor()];
    while (!set_->try_wait()) poller.wait(std::chrono::hours(1));
  }

  std::optional<WaitSet> set_;
  const bool polls_ = one_in(2);
};

/// Sends the script's `next`, and perhaps one more that lies before `end`. Moves `next` on.
template <class T, class S>
bool send_some(Sender<T, S>& tx, const Script& script, int& next, int end, bool waits) {
  const auto count = [&](bool is_sent) { return next += is_sent ? 1 : 0, is_sent; };
  if constexpr (is_signal_type<S>) {
    if (script.is_signal(next)) return count(waits ? tx.signal(+next) : tx.try_signal(+next));
  }
  if constexpr (std::is_trivially_copyable_v<T>) {
    if (one_in(sizeof(T) > sizeof(Lone) ? 3 : 16)) {
      const std::size_t most = next + 1 != end && !script.is_signal(next + 1) ? 2 : 1;
      const std::span<T> room = waits ? tx.reserve(most) : tx.try_reserve(most);
      for (T& slot : room) std::construct_at(&slot, next++);
      tx.commit(room.size());
      return !room.empty();
    }
  }
  return count(waits ? tx.emplace(next) : tx.try_emplace(next));
}

/// How many items a handler wants and takes, on an edge with signals.
enum class Takes { all, some, some_of_a_pair };

/// Calls `see` with the number of a signal, or of each item that it takes.
template <class T, class S, class See>
bool receive_some(Receiver<T, S>& rx, bool waits, Takes takes, See see) {
  if constexpr (is_signal_type<S>) {
    const auto on_items = [&](std::span<T> run) {
      if (takes != Takes::all) run = run.first(1 + rl::rand(run.size()));
      for (const T& item : run) see(item.read(), false);
      return run.size();
    };
    const auto on_signal = [&](const S& signal) { see(signal.read(), true); };
    if (takes == Takes::some_of_a_pair) {
      return waits ? rx.receive_at_least(2, on_items, on_signal)
                   : rx.try_receive_at_least(2, on_items, on_signal);
    }
    return waits ? rx.receive(on_items, on_signal) : rx.try_receive(on_items, on_signal);
  } else {
    const std::optional<T> item = waits ? rx.pop() : rx.try_pop();
    if (item) see(item->read(), false);
    return item.has_value();
  }
}

}  // namespace weir::model
