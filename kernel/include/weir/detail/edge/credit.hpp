// One end's side of the credit protocol, on both rings. It is the same in both directions: the
// sender grants credit for items and signals, and the receiver grants credit for room.
//
// An end stores its position on every item and signal, so nothing ever needs a flush. But the other
// end reads that word only when it has polled for credit in vain, so under load the only control
// traffic is one cache line per threshold.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "weir/detail/edge/layout.hpp"

namespace weir::detail {

/// How often an end has written to the other, or read from it, besides the items themselves.
struct Traffic {
  std::uint64_t grants = 0;  ///< stores of credit
  std::uint64_t looks = 0;   ///< reads of the other end's position
};

/// Decides how many empty polls for credit come before a look at the position. A look that finds
/// many items has interrupted a stream, so the next one waits longer, and longer again for as long
/// as no look is in vain: between far cores, frequent looks stall the sender so much that credit
/// never comes. A look that finds a single item belongs to a conversation, so the next does not
/// wait at all. The benchmark's `push and pop` and `calls` need the first, and `round trip` the
/// second. A sender's ring is full when it looks, so it is always in a stream, as in `producers`.
template <Side side>
class Patience {
 public:
  /// Calls `learn` for the other end's credit and then, unless there is `enough()` or `effort` lets
  /// it go, for its positions. `learn` returns how many slots it has gained.
  template <class Enough, class Learn>
  [[gnu::always_inline]] void catch_up(Effort effort, std::size_t slot_size, Enough enough,
                                       Learn learn) {
    std::size_t more_polls = effort == Effort::patient ? std::min(limit_, max_polls_in_try) : 0;
    for (;; --more_polls) {
      if (learn(ReportKind::credit) != 0) polls_ = 0;
      if (enough()) return;
      if (more_polls == 0) break;
      relax();
    }
    if (effort == Effort::poll && ++polls_ <= limit_) return;
    const std::size_t found = learn(ReportKind::positions);
    if (found != 0) {
      // A few large items are as much of a stream as many small ones.
      const std::size_t words = (found - 1) * std::max<std::size_t>(slot_size / 8, 1);
      const bool streaming = effort == Effort::patient || polls_ == limit_ + 1;
      const std::size_t wanted = usual_polls + words / words_per_poll + (streaming ? limit_ : 0);
      limit_ = std::min({side == Side::sender ? max_polls : words, wanted, max_polls});
      polls_ = 0;
    } else if (effort == Effort::patient) {
      limit_ = 0;  // so that an idle try is short
    }
  }

 private:
  static constexpr std::size_t usual_polls = 8;
  static constexpr std::size_t words_per_poll = 16;
  static constexpr std::size_t max_polls = 128;  // a few microseconds
  static constexpr std::size_t max_polls_in_try = 64;

  std::size_t polls_ = 0;
  std::size_t limit_ = 0;
};

/// What the two ends of an edge have in common. Nothing here waits.
template <class T, class S, Side side>
class EdgeEnd {
 public:
  RingEnd<T, side>& ring() noexcept { return data_; }
  const RingEnd<T, side>& ring() const noexcept { return data_; }
  const RingEnd<PlacedSignal<S>, side>& control_ring() const noexcept { return control_; }
  EndWords& words() const noexcept { return *mine_; }
  const EndWords& their_words() const noexcept { return *theirs_; }
  Traffic& traffic() noexcept { return traffic_; }

  /// A constant, unless the signals are untyped.
  bool has_signals() const noexcept {
    return is_untyped<S> ? control_.capacity() != 0 : !std::is_same_v<S, NoSignal>;
  }

  /// Hands the slots before `position` to the other end.
  [[gnu::always_inline]] void publish(Position position) const noexcept {
    mine_->position.store(position, std::memory_order_release);  // pairs with `EndWords::read`
  }

  /// For an edge that has no home to close it.
  void close() noexcept {
    halt();
    mine_->state.fetch_or(state::closed,
                          std::memory_order_release);  // pairs with `StreamReader::latest`
  }

  /// Shuts the fast paths until the next `refresh`.
  void halt() noexcept {
    data_.halt();
    control_.halt();
  }

  /// See `reload`.
  [[gnu::always_inline]] void reload_positions() noexcept {
    data_.reload_position();
    if (has_signals()) control_.reload_position();
  }

 protected:
  EdgeEnd() = default;
  /// Goes on from the positions in `mine`.
  EdgeEnd(const EdgeView& edge, EndWords& mine)
      : mine_(&mine), theirs_(&edge.words().of(opposite(side))) {
    // Relaxed: whoever has stored these is gone, or is this thread.
    data_ = {edge.data_ring(), mine.position.load(std::memory_order_relaxed)};
    if (!edge.layout.has_signals()) return;
    control_ = {edge.control_ring(), mine.signals.load(std::memory_order_relaxed)};
    signal_offset_ = signal_offset(edge.layout.signal);
  }

  [[gnu::always_inline]] void publish_signal(Position position) const noexcept {
    mine_->signals.store(position, std::memory_order_release);  // pairs with `EndWords::read`
  }

  /// Hands the next `count` slots of the data ring over, and grants credit at once if it is due.
  [[gnu::always_inline]] void pass(std::size_t count) noexcept {
    const bool has_stopped = data_.pass(count);
    publish(data_.position());
    if (has_stopped) grant_if_due();
  }

  void grant_if_due() noexcept {
    if (data_.owes_credit() || (has_signals() && control_.owes_credit())) grant();
  }

  void grant() noexcept {
    ++traffic_.grants;
    // Each pairs with its acquire in `EndWords::read`.
    if (has_signals()) mine_->signal_credit.store(control_.position(), std::memory_order_release);
    mine_->credit.store(data_.position(), std::memory_order_release);
    data_.note_grant();
    if (has_signals()) control_.note_grant();
  }

  /// Extends both horizons until there is `enough()`, as far as `effort` allows. `read` gives the
  /// other side's report. Credit may lag behind an earlier look.
  template <class Enough, class Read>
  [[gnu::always_inline]] void catch_up(Effort effort, Enough enough, Read read) {
    const auto known = [&] { return data_.owned() + (has_signals() ? control_.owned() : 0); };
    const auto learn = [&](ReportKind report) __attribute__((always_inline)) {
      const std::size_t before = known();
      const bool is_look = report == ReportKind::positions;
      if (is_look) ++traffic_.looks;
      const Progress theirs = read(report);
      data_.learn(theirs.items, is_look);
      if (has_signals()) control_.learn(theirs.signals, is_look);
      return known() - before;
    };
    patience_.catch_up(effort, data_.slot_size(), enough, learn);
  }

  /// The signal in the control ring's next slot.
  S* signal_in_slot() const noexcept {
    if constexpr (!is_untyped<S>) return &control_.slot()->signal;
    return reinterpret_cast<S*>(reinterpret_cast<std::byte*>(control_.slot()) + signal_offset_);
  }

  EndWords* mine_ = nullptr;
  EndWords* theirs_ = nullptr;
  RingEnd<T, side> data_;
  Patience<side> patience_;
  Traffic traffic_;
  RingEnd<PlacedSignal<S>, side> control_;
  std::size_t signal_offset_ = 0;
};

}  // namespace weir::detail
