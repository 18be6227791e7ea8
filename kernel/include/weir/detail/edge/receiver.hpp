// The receiving end of an edge, or one subscriber's. Nothing here waits. Channels and the runtime's
// workers add that.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>

#include "weir/detail/edge/credit.hpp"
#include "weir/detail/edge/stream.hpp"

namespace weir::detail {

template <class T, class S>
class EdgeReceiver : public EdgeEnd<T, S, Side::receiver> {
  using Base = EdgeEnd<T, S, Side::receiver>;
  using Base::control_;
  using Base::data_;

 public:
  EdgeReceiver() = default;
  explicit EdgeReceiver(const EdgeView& edge) : EdgeReceiver(edge, edge.words().receiver) {}
  EdgeReceiver(const EdgeView& edge, EndWords& mine)
      : Base(edge, mine), stream(edge, mine.stream.load(std::memory_order_relaxed)) {}

  /// Whether an item or a signal is known to come next, without asking the sender.
  bool has_next() const noexcept { return data_.owned() != 0 || knows_signal(); }
  bool knows_signal() const noexcept { return this->has_signals() && control_.owned() != 0; }

  /// Does what falls due at a stop.
  [[gnu::always_inline]] void settle() noexcept {
    data_.turn();
    if (this->has_signals()) control_.turn();
    this->grant_if_due();
  }

  /// Whether a look would find nothing more than has been taken, at a fraction of its cost.
  [[gnu::always_inline]] bool is_level_with_sender() const noexcept {
    // Relaxed: this gives no right to any slot.
    return this->theirs_->position.load(std::memory_order_relaxed) == data_.position() &&
           !has_new_signal();
  }

  /// All that `refresh` has to do once the next item is known to have been sent, and to be the last
  /// so far. False if a signal or the end of the stream may come before it.
  [[gnu::always_inline]] bool accept_lone_item() noexcept {
    if (rarely(has_new_signal()) || rarely(stream.is_over())) return false;
    data_.open_one();
    return true;
  }

  /// Tries to find `wanted` items or a signal, and says whether anything comes next.
  [[gnu::always_inline]] bool refresh(Effort effort, std::size_t wanted = 1) {
    settle();
    const auto enough = [&] { return data_.owned() >= wanted || knows_signal(); };
    if (!enough()) {
      this->catch_up(
          effort, enough, [this](ReportKind report) __attribute__((always_inline)) {
            return stream.read(report, this->has_signals());
          });
      if (!has_next()) return false;
    }
    if (knows_signal()) {
      if (items_before_signal() > data_.owned()) data_.learn(control_.slot()->place, true);
      control_.open();
      control_.prefetch_burst();
    }
    data_.open();
    return true;
  }

  /// Whether a signal and the items before it can be taken without a `refresh`.
  [[gnu::always_inline]] bool is_signal_in_stretch() const noexcept {
    return this->has_signals() && !control_.is_at_stop() &&
           items_before_signal() <= data_.stretch();
  }

  // What follows is valid after that, or after a `refresh`.

  /// The paper's RCB: how many items may be taken without a look at the control ring.
  std::size_t run() const noexcept {
    return knows_signal() ? std::min(items_before_signal(), data_.owned()) : data_.owned();
  }

  /// Those of them that lie in one piece.
  std::span<T> items() const noexcept {
    return {data_.slot(), std::min(run(), data_.rest_of_lap())};
  }

  /// Makes `items` cross the ring's end, if that is needed for it to have `count`. It moves items,
  /// and ends the program if a move throws.
  void unwrap(std::size_t count) noexcept { data_.unwrap(std::min(count, run())); }

  /// The signal that comes after the run. One must be known.
  S* next_signal() const noexcept { return this->signal_in_slot(); }
  /// The signal that comes next, or null.
  S* signal() const noexcept {
    return knows_signal() && items_before_signal() == 0 ? next_signal() : nullptr;
  }

  /// Destroys the first `count` of `items`.
  [[gnu::always_inline]] void take(std::size_t count) noexcept {
    if constexpr (!std::is_trivially_destructible_v<T>) std::destroy_n(data_.slot(), count);
    this->pass(count);
  }

  [[gnu::always_inline]] void take_signal() noexcept {
    std::destroy_at(control_.slot());
    const bool has_stopped = control_.pass(1);
    this->publish_signal(control_.position());
    if (rarely(has_stopped)) this->grant_if_due();
  }

  /// Whether the stream is over and all of it has been taken.
  bool ended() { return stream.is_over() && !refresh(Effort::look); }

  /// Leaves every item that was not taken in its own slot, and shuts every fast path.
  void abandon() noexcept {
    data_.leave_tail();
    data_.forget();
    control_.forget();
  }

  StreamReader stream;

 private:
  bool has_new_signal() const noexcept {
    return this->has_signals() &&
           this->theirs_->signals.load(std::memory_order_relaxed) != control_.position();
  }

  // Another process could change the place, so no caller may trust two readings to agree.
  std::size_t items_before_signal() const noexcept {
    return control_.slot()->place - data_.position();
  }
};

}  // namespace weir::detail
