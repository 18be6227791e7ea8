// The sending end of an edge: a data ring and a control ring, kept in step by credit. Nothing here
// waits. Channels and the runtime's workers add that.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <utility>

#include "weir/detail/edge/audience.hpp"
#include "weir/detail/edge/credit.hpp"
#include "weir/detail/edge/lone_item.hpp"

namespace weir::detail {

template <class T, class S>
class EdgeSender : public EdgeEnd<T, S, Side::sender> {
  using Base = EdgeEnd<T, S, Side::sender>;
  using Base::control_;
  using Base::data_;

 public:
  EdgeSender() = default;
  explicit EdgeSender(const EdgeView& edge)
      : Base(edge, edge.words().sender),
        audience_(edge.audience),
        lent_until_(data_.position()),
        ever_lent_until_(data_.position()) {}

  /// The receiver's. Relaxed: it gives no right to any slot.
  EndState peer_state() const noexcept {
    return this->theirs_->state.load(std::memory_order_relaxed);
  }

  /// Asks the readers for room until there is `enough()`, as far as `effort` allows.
  template <class Enough>
  [[gnu::always_inline]] void ask_for_room(Effort effort, Enough enough) {
    this->grant_if_due();
    if (enough()) return;
    this->catch_up(
        effort, enough, [this](ReportKind report) __attribute__((always_inline)) {
          if (rarely(audience_ != nullptr)) return slowest_subscriber(report);
          return this->theirs_->read(report, this->has_signals());
        });
  }

  /// Tries to find room for `wanted` items, and says whether there is room for one.
  [[gnu::always_inline]] bool refresh(Effort effort, std::size_t wanted = 1) {
    if (data_.turn()) lent_until_ = data_.position();
    ask_for_room(effort, [&] { return data_.owned() >= wanted; });
    data_.open();
    if (rarely(audience_ != nullptr)) {
      const std::size_t count = std::max(data_.stretch(), std::min(wanted, data_.owned()));
      announce_to_taps(audience_->announced_items, data_.position() + count);
    }
    return can_emplace();
  }

  /// Follows `refresh`, and the `lend` that it was for.
  void prefetch(std::size_t most = burst_bytes) noexcept {
    const Position position = data_.position();
    data_.prefetch_burst(most, later(ever_lent_until_, position) - position);
  }

  // Item by item.

  /// Whether `emplace` may be called without a `refresh`.
  bool can_emplace() const noexcept { return !data_.is_at_stop(); }

  /// Builds the item at the ring's `position` and publishes it, with a copy if the `peer` state
  /// asks for one. Returns the next position, to which the caller must move the ring.
  template <class... Args>
  [[gnu::always_inline]] Position emplace(Position position, EndState peer, Args&&... args) {
    const Position next = position + 1;
    data_.prefetch_item(position);
    [[maybe_unused]] const T* const item =
        std::construct_at(data_.slot(position), std::forward<Args>(args)...);
    const auto publish = [&] { this->publish(next); };
    if constexpr (is_copied_when_alone<T, S>) {
      if (rarely((peer & state::wants_copies) != 0)) {
        publish_with_copy(this->words(), item, next, publish, each_word<T>);
        return next;
      }
    }
    publish();
    return next;
  }

  // Slots in place.

  /// How many free slots lie in one piece without the tail. Call `refresh` first.
  std::size_t room() const noexcept { return std::min(data_.owned(), data_.rest_of_lap()); }

  /// The next `count` slots, which must be free, in place of any earlier loan. They reach into the
  /// tail if need be. weir never stores to them again before they have been sent.
  std::span<T> lend(std::size_t count) noexcept {
    lent_until_ = data_.position() + count;
    ever_lent_until_ = later(ever_lent_until_, lent_until_);
    return {data_.slot(), count};
  }

  /// How many slots are lent and not yet committed.
  std::size_t lent() const noexcept {
    return later(lent_until_, data_.position()) - data_.position();
  }

  /// The next `count` slots are items now.
  [[gnu::always_inline]] void commit(std::size_t count) noexcept {
    data_.wrap(count);
    this->pass(count);
  }

  // Signals.

  /// Whether `signal` may be called without a `refresh_signals`.
  bool can_signal() const noexcept { return !control_.is_at_stop(); }

  /// Tries to find room for a signal, and says whether there is any.
  bool refresh_signals(Effort effort) {
    control_.turn();
    ask_for_room(effort, [&] { return control_.owned() != 0; });
    control_.open();
    if (!control_.prefetches_each()) control_.prefetch_burst();
    if (rarely(audience_ != nullptr)) {
      announce_to_taps(audience_->announced_signals, control_.position() + control_.stretch());
    }
    return can_signal();
  }

  /// An untyped signal is a span of its bytes.
  template <class From>
  [[gnu::always_inline]] void signal(From&& signal) {
    const Position next = control_.position() + 1;
    control_.prefetch_item(control_.position());
    if constexpr (is_untyped<S>) {
      std::construct_at(&control_.slot()->place, data_.position());
      std::memcpy(static_cast<void*>(this->signal_in_slot()), signal.data(), signal.size());
    } else {
      std::construct_at(control_.slot(), data_.position(), std::forward<From>(signal));
    }
    this->publish_signal(next);
    control_.move_to(next);
  }

  /// For a signal that ends a node's batch, so that the receiver need not run out of patience for
  /// the batch's last items. The experiment needs this with a small buffer.
  using Base::grant;

 private:
  // A subscriber that is just taking its seat may report a position from long ago.
  [[gnu::noinline]] Progress slowest_subscriber(ReportKind report) noexcept {
    const Progress sent{data_.position(), control_.position()};
    const Progress slowest =
        slowest_seat(*audience_, seats_to_ask(*audience_), sent, report, this->has_signals());
    return {later(slowest.items, sent.items - data_.capacity()),
            later(slowest.signals, sent.signals - control_.capacity())};
  }

  Audience* audience_ = nullptr;
  Position lent_until_ = 0;
  Position ever_lent_until_ = 0;  // a caller may still be filling an earlier, longer loan
};

}  // namespace weir::detail
