// An edge with many readers. Each subscriber has a seat, which is a receiver's words, and the
// sender's room ends at the slowest of them.
//
// The sender reads the seats only when its room has run out, so it may be using room that it found
// before a subscriber came. That room ends a capacity after the position that it had then. So the
// subscriber takes its seat first, and then starts at the sender's position. Both change the word
// `used`, so either the sender sees the seat, or the subscriber sees that position.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "weir/detail/edge/stream.hpp"

namespace weir::detail {

/// Whether the sender must wait for a seat in this state.
constexpr bool holds_sender(EndState seat) noexcept {
  return state::is_attached(seat) || (seat & state::kept) != 0;
}

/// Calls `visit` with the index of each seat in `used`.
template <class Visit>
void for_each_seat(std::uint64_t used, Visit visit) {
  for (; used != 0; used &= used - 1) visit(static_cast<std::size_t>(std::countr_zero(used)));
}

/// The least that any of the `used` seats reports, or `sent` if none holds the sender.
inline Progress slowest_seat(const Audience& audience, std::uint64_t used, Progress sent,
                             ReportKind report, bool has_signals) noexcept {
  Progress slowest = sent;
  for_each_seat(used, [&](std::size_t index) {
    const EndWords& seat = audience.seats[index];
    // Pairs with the release of a close: a subscriber that has left is done with its slots.
    if (!holds_sender(seat.state.load(std::memory_order_acquire))) return;
    const Progress taken = seat.read(report, has_signals);
    slowest = {earlier(slowest.items, taken.items), earlier(slowest.signals, taken.signals)};
  });
  return slowest;
}

/// The seats that the sender has to read before it takes more room.
inline std::uint64_t seats_to_ask(Audience& audience) noexcept {
  return audience.used.fetch_or(0, std::memory_order_acq_rel);  // pairs with `take_seat`
}

/// Tells the taps that the slots before `position` may be written from now on.
inline void announce_to_taps(Atomic<Position>& announced, Position position) noexcept {
  if (has_reached(announced.load(std::memory_order_relaxed), position)) return;
  announced.store(position, std::memory_order_relaxed);
  thread_fence(std::memory_order_release);  // pairs with the fence in `EdgeTap::oldest_intact`
}

/// Seats a new subscriber. It starts just after a signal, so if the sender is between two, it drops
/// all up to the next. Nobody else may be taking a seat or starting a stream.
inline void take_seat(const EdgeView& edge, std::size_t index) noexcept {
  EndWords& seat = edge.audience->seats[index];
  const EndWords& sender = edge.words().sender;
  const auto move_to = [&](Progress at) {
    // Each pairs with its acquire in `EndWords::read`: this thread is done with earlier slots.
    for (auto* word : {&seat.signals, &seat.signal_credit, &seat.position, &seat.credit}) {
      const bool is_for_items = word == &seat.position || word == &seat.credit;
      word->store(is_for_items ? at.items : at.signals, std::memory_order_release);
    }
  };
  // Relaxed, here and below: the sender reads the seat after `used`, and the rest is this end's.
  move_to(edge.progress_of(sender));
  const EndState last = state::generation(seat.state.load(std::memory_order_relaxed));
  seat.state.store((last + state::one_generation) | state::present | state::joining,
                   std::memory_order_relaxed);
  edge.audience->used.fetch_or(std::uint64_t{1} << index, std::memory_order_acq_rel);

  Progress at = edge.progress_of(sender);
  const Progress first = start_of_stream(edge);
  bool is_at_boundary = !edge.layout.has_signals() || at == first;
  if (edge.layout.has_signals() && at.signals != first.signals) {
    const auto* last_signal = edge.control_ring().slot_at(at.signals - 1);
    const Position place = *reinterpret_cast<const Position*>(last_signal);
    is_at_boundary = has_reached(place, at.items);
    if (is_at_boundary) at.items = place;
  }
  seat.first_signal.store(at.signals + (is_at_boundary ? 0 : 1), std::memory_order_relaxed);
  seat.stream.store(state::generation(sender.state.load(std::memory_order_relaxed)),
                    std::memory_order_relaxed);
  move_to(at);
  // Pairs with the acquire in `Home::count_receivers`.
  seat.state.fetch_and(~state::joining, std::memory_order_release);
}

/// The items and signals that `reader` had not taken a moment ago. If it is null, that is the
/// receiver, or the slowest subscriber.
inline Progress backlog(const EdgeView& edge, const EndWords* reader = nullptr) noexcept {
  const EdgeLayout& layout = edge.layout;
  const Progress sent = edge.progress_of(edge.words().sender);
  const Progress taken =
      reader == nullptr && edge.audience != nullptr
          ? slowest_seat(*edge.audience, edge.audience->used.load(std::memory_order_relaxed), sent,
                         ReportKind::positions, layout.has_signals())
          : edge.progress_of(reader != nullptr ? *reader : edge.words().receiver);
  return {sent.items - earlier(sent.items, taken.items),
          sent.signals - earlier(sent.signals, taken.signals)};
}

}  // namespace weir::detail
