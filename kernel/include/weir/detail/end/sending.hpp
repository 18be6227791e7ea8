// How a channel's sending end finds room, fills it, and tells the receiver.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include "weir/detail/edge/sender.hpp"
#include "weir/detail/end/end.hpp"

namespace weir::detail {

template <class T, class S>
class SendingEnd : public End {
 public:
  SendingEnd() = default;
  SendingEnd(const Claim& claim, Wait how) : End(claim, how), edge(claim.home->edge) {}

  SendingEnd(SendingEnd&& other) noexcept : End() { *this = std::move(other); }
  SendingEnd& operator=(SendingEnd&& other) noexcept {
    if (this == &other) return *this;
    close();
    other.flush();
    move_from(other);
    edge = std::exchange(other.edge, {});
    return *this;
  }
  virtual ~SendingEnd() { close(is_unwinding()); }

  /// A stream that `has_failed` ends as if the process had died.
  void close(bool has_failed = false) noexcept {
    if (stop_sending()) home()->leave(seat(), has_failed ? state::gone : state::closed, 0);
  }

  bool yield_to_successor() noexcept override { return stop_sending(), true; }
  bool is_over() const noexcept final { return (edge.peer_state() & state::gone) != 0; }

  Status status() {
    if (!is_open()) return Status::closed;
    home()->check_peers(false);
    const EndState peer = edge.peer_state() & state::gone;
    return peer == 0 ? Status::open : peer == state::died ? Status::peer_died : Status::closed;
  }

  bool is_ready(Effort effort) override {
    if (!is_open() || is_over() || is_stopped()) return true;
    flush();
    // To look for room would end a loan that has been committed past the ring's end.
    if (edge.lent() != 0 && edge.ring().is_lap_over()) return true;
    const bool has_room = has_room_for(needed(), effort);
    if (needs_block()) edge.halt();  // so that the next call can ask for less
    return has_room;
  }

  bool wait_for_receivers(Deadline deadline, std::size_t count) {
    if (!is_open() || count > (home()->edge.audience != nullptr ? Audience::most : 1)) return false;
    flush();
    home()->check_peers(true);
    return await(
        deadline, [&](Effort /*effort*/) { return home()->count_receivers() >= count; },
        [&] { return !home()->admits_receivers; });
  }

  // Item by item.

  [[gnu::always_inline]] bool knows_room() const noexcept {
    return edge.can_emplace() && !is_over();
  }

  /// The receiver's departure is checked first, so that a call that fails has sent nothing.
  template <class... Args>
  [[gnu::always_inline]] bool put(Deadline deadline, Args&&... args) {
    Position position = edge.ring().position();
    EndState peer = rarely(!edge.can_emplace()) ? state::gone : edge.peer_state();
    if (rarely((peer & state::gone) != 0)) {
      const bool found = find_slot(deadline);
      edge.ring().reload_position();
      if (!found) return false;
      position = edge.ring().position();
      peer = edge.peer_state();
    }
    const Position next = edge.emplace(position, peer, std::forward<Args>(args)...);
    notify();
    edge.ring().move_to(next);
    return true;
  }

  template <class From>
  [[gnu::always_inline]] bool put_signal(Deadline deadline, From&& signal) {
    if (rarely(!edge.can_signal()) || rarely(is_over())) {
      const bool found = find_signal_slot(deadline);
      edge.reload_positions();
      if (!found) return false;
    }
    const Position position = edge.ring().position();
    edge.signal(std::forward<From>(signal));
    notify();
    edge.ring().move_to(position);  // the same, so that it stays in a register
    return true;
  }

  // Run by run.

  /// From `least` to `most` slots in one piece, or none.
  [[gnu::always_inline]] std::span<T> reserve(Deadline deadline, std::size_t least,
                                              std::size_t most) {
    if (most != 0 && most <= edge.ring().stretch() && !is_over()) return edge.lend(most);
    return find_slots(deadline, least, most);
  }

  [[gnu::always_inline]] void commit(std::size_t count) noexcept {
    edge.commit(count);
    notify();
  }

  // For a batch. The fast paths are shut while it has slots, so every other call comes by `flush`.

  template <class From>
  [[gnu::always_inline]] bool gather(From&& item) {
    if (rarely(batch_next_ == nullptr)) {
      begin_batch();
      reload(batch_next_);
      if (batch_next_ == nullptr) return false;
    }
    T* const slot = batch_next_;
    std::construct_at(slot, std::forward<From>(item));
    batch_next_ = slot + 1;
    if (rarely(slot + 1 == batch_end_)) {
      end_batch();
      reload(batch_next_);
    }
    return true;
  }

  void flush() noexcept {
    if constexpr (std::is_trivially_copyable_v<T>) {
      if (rarely(batch_next_ != nullptr)) end_batch();
    }
  }

  EdgeSender<T, S> edge;

 protected:
  /// Whether `count` items and, if the edge has signals, one of those would fit.
  virtual bool has_room_for(std::size_t count, Effort effort) {
    edge.refresh(effort, count);
    return edge.ring().owned() >= count && (!edge.has_signals() || edge.refresh_signals(effort));
  }

  /// The slow path of every call that sends. If `ready` fails, a wait set waits for `count` slots.
  template <class Ready>
  [[gnu::always_inline]] bool find_room(Deadline deadline, std::size_t count, Ready ready) {
    if (!is_open()) return false;
    flush();
    set_needed(1);
    const auto is_gone = [this] { return is_over(); };
    if (!is_gone() && await(deadline, ready, is_gone) && !is_gone()) return true;
    // A publisher that never waits must not be held up by a dead subscriber for good.
    if (home()->edge.audience != nullptr) home()->check_peers(false);
    set_needed(count);
    edge.halt();
    return false;
  }

 private:
  bool stop_sending() noexcept {
    flush();
    edge.halt();
    return shut();
  }

  [[gnu::noinline]] bool find_slot(Deadline deadline) {
    if (!find_room(deadline, 1, [this](Effort effort) { return edge.refresh(effort); }))
      return false;
    if (!edge.ring().prefetches_each()) edge.prefetch();
    return true;
  }

  [[gnu::noinline]] bool find_signal_slot(Deadline deadline) {
    return find_room(deadline, 1, [this](Effort effort) { return edge.refresh_signals(effort); });
  }

  [[gnu::noinline]] std::span<T> find_slots(Deadline deadline, std::size_t least,
                                            std::size_t most) {
    if (is_open() && least > capacity()) throw_too_long("a block", least, "items", capacity());
    const auto ready = [this, least, most](Effort effort) {
      return edge.refresh(effort, most) && edge.ring().owned() >= least;
    };
    if (most == 0 || !find_room(deadline, least, ready)) return edge.lend(0), std::span<T>();
    const std::span<T> slots = edge.lend(std::clamp(edge.room(), least, most));
    edge.prefetch();
    return slots;
  }

  [[gnu::noinline]] void begin_batch() {
    const std::size_t most = run_of(short_run_bytes);
    const auto ready = [this, most](Effort effort) { return edge.refresh(effort, most); };
    edge.lend(0);
    if (!find_room(never, 1, ready)) return;
    edge.prefetch();
    edge.halt();
    batch_next_ = edge.ring().slot();
    batch_end_ = batch_next_ + std::min(edge.room(), most);
  }

  [[gnu::noinline]] void end_batch() noexcept {
    const T* const end = std::exchange(batch_next_, nullptr);
    if (home()->is_ours()) commit(static_cast<std::size_t>(end - edge.ring().slot()));
  }

  T* batch_next_ = nullptr;
  T* batch_end_ = nullptr;
};

}  // namespace weir::detail
