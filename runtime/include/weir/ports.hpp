// The ends of an edge, for a node that works on whole runs of items (see `Graph::node`). They are
// for use during a step, on that thread, and never wait.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "weir/detail/port.hpp"
#include "weir/step.hpp"

namespace weir {

/// Whether more can come on an input.
enum class InputState {
  open,    ///< something is there, or may yet come
  ended,   ///< the sender has finished, and all that it sent has been taken
  failed,  ///< the run has failed, and all that was sent before has been taken
};

template <Item T>
class Input final : public detail::Port {
 public:
  explicit Input(const detail::PortSetup& setup)
      : Port(setup), edge_(setup.edge), gate_(setup.gate) {}

  ~Input() override { edge_.abandon(); }

  /// A run of items that come before any signal, or none. They may be changed or moved from. If
  /// none of them is taken, they come again with all that have followed.
  std::span<T> items() {
    if (edge_.is_signal_in_stretch()) return edge_.items();
    const detail::Position position = edge_.ring().position();
    const bool were_left = left_at_ == position;
    if (!edge_.refresh(effort(), were_left ? edge_.ring().owned() + 1 : 1)) return {};
    if (were_left) edge_.unwrap(edge_.run());
    edge_.ring().prefetch_burst(detail::port_burst_bytes);
    left_at_ = position;
    return edge_.items();
  }

  /// A run of `count` items or more, or none yet. It is shorter only if a signal or the end of the
  /// stream follows it. Throws std::length_error for more than the edge's buffer.
  std::span<T> items_at_least(std::size_t count) requires std::is_trivially_copyable_v<T> {
    const std::size_t capacity = edge_.ring().capacity();
    if (count > capacity) detail::throw_too_long("a block", count, "items", capacity);
    const bool is_last = edge_.stream.is_over();
    edge_.refresh(is_last ? detail::Effort::look : effort(), std::max<std::size_t>(count, 1));
    if (edge_.run() < count && !edge_.knows_signal() && !is_last) return {};
    edge_.unwrap(count);
    edge_.ring().prefetch_burst(detail::port_burst_bytes);
    return edge_.items();
  }

  /// Drops the first `count` of `items()`. Throws std::out_of_range if there are fewer.
  void take(std::size_t count) {
    if (count > edge_.items().size()) throw std::out_of_range("took more items than there were");
    if (count != 0) edge_.take(count);
  }

  /// Whether an item or a signal is already known to be there. Unlike `items` it never asks the
  /// sender's core, so false does not mean that nothing has been sent.
  bool has_next() { return edge_.has_next(); }

  /// The signal that comes next, or null if items or nothing do. At the place of a failure
  /// upstream, this and `ended` throw, which ends the node.
  const Signal* signal() {
    const Signal* next = any_signal();
    if (next != nullptr && next->stamp.kind == detail::SignalKind::failure)
      throw detail::UpstreamFailed{};
    return next;
  }

  /// Drops `signal()`. Throws std::out_of_range if there is none.
  void take_signal() {
    if (any_signal() == nullptr) throw std::out_of_range("took a signal where there was none");
    edge_.take_signal();
  }

  /// Whether the sender has finished, and all that it sent has been taken.
  bool ended() {
    const InputState now = state();
    return now == InputState::failed ? throw detail::UpstreamFailed{} : now == InputState::ended;
  }

  /// The same without throwing, for a node that has work left after a failure upstream.
  InputState state() {
    if (!edge_.stream.is_over()) return InputState::open;
    if (!edge_.refresh(detail::Effort::look)) return gate_->at_end();
    const Signal* next = edge_.signal();
    const bool failed = next != nullptr && next->stamp.kind == detail::SignalKind::failure;
    return failed ? InputState::failed : InputState::open;
  }

 private:
  friend struct detail::PortAccess;
  using Port::is_full, Port::note_full, Port::signals, Port::was_full;

  const Signal* any_signal() {
    if (!edge_.is_signal_in_stretch()) edge_.refresh(effort());
    return edge_.signal();
  }

  Step wind_down(bool /*failed*/) override {
    if (!edge_.refresh(detail::Effort::look)) return edge_.ended() ? Step::finished : Step::starved;
    edge_.signal() != nullptr ? edge_.take_signal() : edge_.take(edge_.items().size());
    return Step::progressed;
  }

  detail::EdgeReceiver<T, Signal> edge_;
  std::optional<detail::Position> left_at_;  // where the latest run began
  detail::EndGate* gate_;
};

template <Item T>
class Output final : public detail::Port {
 public:
  explicit Output(const detail::PortSetup& setup)
      : Port(setup), edge_(setup.edge), origin_(setup.origin) {}

  std::size_t capacity() const noexcept { return edge_.ring().capacity(); }

  /// How many pushes will now succeed, at least. Asks the receiver only if under `wanted`.
  std::size_t vacancy(std::size_t wanted = 1) {
    const std::size_t free = find_room(wanted);
    edge_.prefetch(detail::port_burst_bytes);
    return free;
  }

  /// False, with the item untouched, if there is no room.
  template <std::convertible_to<T> From = T>
  [[nodiscard]] bool try_push(From&& item) {
    if (detail::rarely(!edge_.can_emplace()) && refused()) return false;
    edge_.ring().move_to(edge_.emplace(edge_.ring().position(), 0, std::forward<From>(item)));
    return true;
  }

  /// Free slots to fill and `commit`, in one piece: `wanted` or more if so many are free.
  std::span<T> room(std::size_t wanted = 1) requires std::is_trivially_copyable_v<T> {
    if (wanted != 0 && wanted <= edge_.ring().stretch()) return edge_.lend(edge_.room());
    const bool fits = find_room(wanted) >= wanted;
    return lend(std::max(edge_.room(), fits ? wanted : 0));
  }

  /// `count` free slots in one piece, or none yet. Throws std::length_error for more than the
  /// capacity.
  std::span<T> room_exactly(std::size_t count) requires std::is_trivially_copyable_v<T> {
    if (count > capacity()) detail::throw_too_long("a block", count, "items", capacity());
    const bool fits = find_room(count) >= count;
    if (!fits) note_full();
    return lend(fits ? count : 0);
  }

  /// Makes items of the first `count` of `room()`. Throws std::out_of_range if there are fewer.
  void commit(std::size_t count) requires std::is_trivially_copyable_v<T> {
    if (count > edge_.lent()) throw std::out_of_range("committed more than there was room");
    if (count != 0) edge_.commit(count);
  }

  /// Whether `try_signal` will now succeed.
  bool can_signal() {
    if (edge_.can_signal() || edge_.refresh_signals(detail::Effort::look)) return true;
    note_full();
    return false;
  }

  /// Sends a signal after every item so far. A node forwards each signal that it gets.
  [[nodiscard]] bool try_signal(Signal signal) {
    if (!can_signal()) return false;
    if (signal.stamp.origin == 0) signal.stamp.origin = origin_;
    if (signal.stamp.kind == detail::SignalKind::user) ++signals;
    edge_.signal(signal);
    edge_.grant();
    return true;
  }

 private:
  friend struct detail::PortAccess;
  using Port::is_full, Port::note_full, Port::signals, Port::was_full;

  std::size_t find_room(std::size_t wanted) {
    if (!edge_.refresh(effort(), wanted)) note_full();
    return edge_.ring().owned();
  }

  std::span<T> lend(std::size_t count) noexcept {
    const std::span<T> slots = edge_.lend(count);
    edge_.prefetch(detail::port_burst_bytes);
    return slots;
  }

  [[gnu::noinline]] bool refused() {
    return (edge_.ring().prefetches_each() ? find_room(1) : vacancy()) == 0;
  }

  Step wind_down(bool failed) override {
    if (failed && !try_signal({.stamp{.kind = detail::SignalKind::failure}})) return Step::blocked;
    edge_.close();
    return Step::finished;
  }

  detail::EdgeSender<T, Signal> edge_;
  std::uint32_t origin_;
};

namespace detail {

/// Sends as many of `items` as there is room for, and returns how many. Items that are const are
/// copied, and others are moved.
template <class From, class T>
std::size_t send_some(std::span<From> items, Output<T>& output) {
  std::size_t sent = 0;
  if constexpr (std::is_trivially_copyable_v<T>) {
    output.vacancy(items.size());
    const std::span<T> room = output.room();
    sent = std::min(items.size(), room.size());
    std::uninitialized_move_n(items.data(), sent, room.data());
    output.commit(sent);
  } else {
    while (sent < items.size() && output.try_push(std::move(items[sent]))) ++sent;
  }
  return sent;
}

/// Passes on a run of items, as far as there is room.
template <class T>
Step forward_items(std::span<T> items, Input<T>& input, Output<T>& output) {
  const std::size_t sent = send_some(items, output);
  input.take(sent);
  return sent != 0 ? Step::progressed : Step::blocked;
}

}  // namespace detail
}  // namespace weir
