// The two ends of an edge: a data ring and a control ring, kept in step by credit. Nothing here
// waits. Channels add waiting, and the runtime's workers have their own.
//
// Item by item, an end runs freely up to `stop_`: the nearest of the end of its credit, the end of
// the lap, its next grant and the next signal. So the fast path is a single comparison, and all
// else happens in `refresh`.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include "weir/detail/balance.hpp"

namespace weir::detail {

template <class T, class S>
class EdgeSender {
 public:
  EdgeSender() = default;
  explicit EdgeSender(const EdgeView& edge)
      : stop_(edge.start), data_(edge), control_(edge.control_ring<S>()) {}

  /// The data ring itself, for a caller that runs a protocol of its own on it.
  RingSender<T>& ring() noexcept { return data_.ring(); }
  const RingSender<T>& ring() const noexcept { return data_.ring(); }

  /// Whether `emplace` may be called without a `refresh`.
  bool can_emplace() const noexcept { return ring().position() != stop_; }

  /// Tries to find room for `wanted` items, and says whether there is room for one.
  bool refresh(Effort effort, std::size_t wanted = 1) {
    data_.settle();
    if (ring().owned() < wanted) data_.hear(effort, wanted);
    stop_ = ring().position() + std::min(room().size(), data_.until_grant());
    // A part of the spare slots is far enough from the receiver to be won back as well.
    ring().prefetch(
        std::min(ring().owned() * sizeof(T) + ring().spare_bytes() / 4, max_prefetch / 2));
    return can_emplace();
  }

  template <class... Args>
  [[gnu::always_inline]] void emplace(Args&&... args) {
    ring().record(publish_one(std::forward<Args>(args)...));
  }

  /// `emplace`, but for recording the position that it returns.
  template <class... Args>
  [[gnu::always_inline]] Position publish_one(Args&&... args) {
    const Position next = ring().position() + 1;  // read first: the item may alias it
    prefetch_to_write<write_ahead>(ring().slot());
    // A waiting receiver holds both the slot and the position. Stores win their lines back one
    // after the other, and this makes it both at once.
    prefetch_to_write<0>(&words());
    std::construct_at(ring().slot(), std::forward<Args>(args)...);
    ring().publish(next);
    return next;
  }

  /// The free slots in one piece, as of the last `refresh`.
  std::span<T> room() noexcept {
    return {ring().slot(), std::min(ring().owned(), ring().rest_of_lap())};
  }

  /// The first `count` slots of `room` are items now.
  void commit(std::size_t count) noexcept {
    ring().move_to(ring().position() + count);
    data_.settle();
    halt();
  }

  bool can_signal() { return control_.ready(); }

  template <class From>
  void signal(From&& signal) {
    std::construct_at(control_.slot(), ring().position(), std::forward<From>(signal));
    control_.advance(1);
    data_.grant();
  }

  /// Whether the receiver has closed without taking the latest item.
  bool left_unread() {
    if (!peer_closed()) return false;
    halt();
    ring().look();
    return ring().owned() != ring().capacity();
  }

  bool peer_closed() const noexcept { return data_.peer_closed(); }
  EndWords& words() const noexcept { return data_.words(); }

  /// Shuts the fast path until the next `refresh`.
  void halt() noexcept { stop_ = ring().position(); }

  void close() noexcept {
    data_.close();
    halt();
  }

 private:
  // A line that the receiver has read takes a round trip to win back. Asking for it this many bytes
  // early hides that, and the spare slots keep it clear of the items still in flight.
  static constexpr std::size_t write_ahead = 512;

  Position stop_ = 0;
  Balance<T, Side::sender> data_;
  RingSender<PlacedSignal<S>> control_;
};

template <class T, class S>
class EdgeReceiver {
 public:
  EdgeReceiver() = default;
  explicit EdgeReceiver(const EdgeView& edge)
      : stop_(edge.start), data_(edge), control_(edge.control_ring<S>()) {}

  /// The data ring itself, for a caller that runs a protocol of its own on it.
  RingReceiver<T>& ring() noexcept { return data_.ring(); }
  const RingReceiver<T>& ring() const noexcept { return data_.ring(); }

  /// Whether `ring().slot()` may be used and `pop` called without a `refresh`.
  bool can_pop() const noexcept { return ring().position() != stop_; }

  /// Tries to find what comes next, and says whether an item or a signal does.
  bool refresh(Effort effort) {
    data_.settle();
    if (!has_next()) {
      // A lone item then crosses together with its position, not after it.
      if (data_.is_conversing()) __builtin_prefetch(ring().slot());
      // The horizon moves before the control ring is read. Every signal that was sent ahead of an
      // item inside the horizon is therefore known, and cannot be overrun.
      data_.hear(effort, 1);
      if constexpr (has_signals) control_.look();
    }
    credit_end_ = ring().position() + ring().owned();
    if (signal_known()) {
      credit_end_ = control_.slot()->at;  // read once: another process could change it
      ring().learn(credit_end_);
      if (balance() > ring().owned()) throw_damaged();
    }
    stop_ = ring().position() + std::min({items().size(), data_.until_grant(), longest_stretch});
    ring().prefetch(ring().owned() * sizeof(T));
    return has_next();
  }

  /// The items in one piece before the next signal. Valid from a `refresh` to the next `take`.
  std::span<T> items() noexcept {
    return {ring().slot(), std::min(balance(), ring().rest_of_lap())};
  }

  /// The signal that comes next, or null. Valid from a `refresh` to the next `take`.
  S* signal() noexcept {
    return signal_known() && balance() == 0 ? &control_.slot()->signal : nullptr;
  }

  void pop() noexcept { ring().record(publish_one()); }

  /// `pop`, but for recording the position that it returns.
  [[gnu::always_inline]] Position publish_one() noexcept {
    const Position next = ring().position() + 1;
    std::destroy_at(ring().slot());
    ring().publish(next);
    return next;
  }

  /// Destroys the first `count` of `items`.
  void take(std::size_t count) noexcept {
    std::destroy_n(ring().slot(), count);
    ring().move_to(ring().position() + count);
    data_.settle();
    halt();
  }

  void take_signal() noexcept { control_.pop(); }

  bool peer_closed() const noexcept { return data_.peer_closed(); }
  EndWords& words() const noexcept { return data_.words(); }

  /// Shuts the fast path until the next `refresh`.
  void halt() noexcept { stop_ = ring().position(); }

  /// Whether the sender has closed and all that it sent has been taken.
  bool ended() { return data_.peer_closed() && !refresh(Effort::look); }

  void close() noexcept {
    data_.close();
    halt();
  }

 private:
  static constexpr bool has_signals = !std::is_same_v<S, NoSignal>;
  // `pop` comes back to `refresh` this often, so that the prefetching stays ahead of it.
  static constexpr std::size_t longest_stretch =
      std::max<std::size_t>(max_prefetch / 2 / sizeof(T), 1);

  // The paper's RCB: how many items may be taken without a look at the control ring.
  std::size_t balance() const noexcept { return credit_end_ - ring().position(); }
  bool signal_known() const noexcept { return has_signals && control_.owned() != 0; }
  bool has_next() const noexcept { return ring().owned() != 0 || signal_known(); }

  Position stop_ = 0;
  Balance<T, Side::receiver> data_;
  RingReceiver<PlacedSignal<S>> control_;
  Position credit_end_ = 0;
};

/// Destroys the items and signals that were never taken. Both ends must be done with the edge.
template <class T, class S>
void destroy_leftovers(const EdgeView& edge) noexcept {
  destroy_leftovers(edge.data_ring<T>());
  destroy_leftovers(edge.control_ring<S>());
}

}  // namespace weir::detail
