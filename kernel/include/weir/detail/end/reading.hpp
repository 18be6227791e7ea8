// What a receiver, a subscriber and a tap have in common: they read one sender's stream to its end,
// are told how it ended, and only then go on to the next sender's.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "weir/detail/end/end.hpp"

namespace weir::detail {

/// Calls an item handler, and returns how many items it has taken.
template <class OnItems, class Items>
[[gnu::always_inline]] inline std::size_t hand_items_to(OnItems& on_items, Items items) {
  if constexpr (std::is_void_v<decltype(on_items(items))>) {
    on_items(items);
    return items.size();
  } else {
    const auto taken = static_cast<std::size_t>(on_items(items));
    if (taken > items.size())
      throw_error<std::out_of_range>("a handler took more items than it got");
    return taken;
  }
}

/// `Edge` has a `stream`.
template <class Edge>
class ReadingEnd : public End {
 public:
  /// A receiver that `has_failed` leaves what it has not taken for the next one, as if it had died.
  void close(bool has_failed = false) noexcept {
    if (loan_ != LoanState::none) {
      loan_ = LoanState::closes;  // afterwards, so that what the handler has got is taken
      return;
    }
    if (!is_open()) return;
    if (ending_ == Ending::met) note_told();
    if (stop_reading()) {
      home()->leave(seat(), has_failed ? state::gone : state::closed, edge.stream.number());
    }
  }

  bool yield_to_successor() noexcept final {
    if (loan_ != LoanState::none) return false;
    return stop_reading(), true;
  }

  bool is_over() const noexcept final { return edge.stream.is_over(); }

  bool is_ready(Effort effort) final {
    if (!is_open() || is_stopped()) return true;
    if (ending_ == Ending::told) move_on();
    return is_over() || (has_rings() && has(needed(), effort));
  }

  /// `Status::open` until all of the stream has been taken.
  Status status() {
    if (!is_open()) return Status::closed;
    home()->check_peers(false);
    if (!is_over() || (has_rings() && has_more())) return Status::open;
    note_told();
    return edge.stream.ending();
  }

  /// Lasts while the user's code has something of the channel's in hand.
  class Loan {
   public:
    [[gnu::always_inline]] explicit Loan(ReadingEnd& end) noexcept : end_(end) { end.begin_loan(); }
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    [[gnu::always_inline]] ~Loan() { end_.end_loan(); }

   private:
    ReadingEnd& end_;
  };

  Edge edge;

 protected:
  ReadingEnd() = default;
  ReadingEnd(const Claim& claim, Wait how, Edge made) : End(claim, how), edge(std::move(made)) {}
  ~ReadingEnd() = default;

  void move_from(ReadingEnd& other) noexcept {
    close();
    End::move_from(other);
    edge = std::exchange(other.edge, {});
    ending_ = other.ending_;
  }

  /// Whether `count` items, or whatever may come instead of them, can be handed over.
  virtual bool has(std::size_t count, Effort effort) = 0;
  /// Whether a stream that is over has anything left.
  virtual bool has_more() { return has(1, Effort::look); }
  /// The home has found its rings.
  virtual void use_rings() = 0;
  virtual void abandon() noexcept {}
  /// Runs before this end counts as being in the next stream.
  virtual void leave_stream() noexcept {}

  /// The slow path of every call that receives. If `ready` fails, a wait set waits for `count`.
  template <class Ready>
  [[gnu::always_inline]] bool find_next(Deadline deadline, std::size_t count, Ready ready) {
    if (!is_open()) return false;
    if (rarely(ending_ == Ending::told)) move_on();
    set_needed(1);
    const auto is_there = [this, ready](Effort effort) { return has_rings() && ready(effort); };
    if (await(deadline, is_there, [this] { return is_over(); })) return true;
    if (ending_ == Ending::ahead && is_over() && !(has_rings() && has_more())) {
      ending_ = Ending::met;
    }
    set_needed(count);
    return false;
  }

  [[gnu::always_inline]] void begin_loan() noexcept { loan_ = LoanState::open; }
  [[gnu::always_inline]] void end_loan() noexcept {
    if (rarely(std::exchange(loan_, LoanState::none) == LoanState::closes)) close();
  }

  [[gnu::always_inline]] bool has_rings() {
    if (!rarely(!home()->has_rings)) return true;
    if (home()->find_rings()) use_rings();
    return home()->has_rings;
  }

 private:
  enum class LoanState : unsigned char { none, open, closes };
  // A call that fails has met the stream's end, and `status` tells how it ended.
  enum class Ending : unsigned char { ahead, met, told };

  bool stop_reading() noexcept {
    abandon();
    return shut();
  }

  // The next holder of this seat starts with the next stream.
  void note_told() noexcept {
    ending_ = Ending::told;
    if (seat().words == nullptr || !home()->is_ours()) return;
    leave_stream();
    // Relaxed: it is read once this end has left, or to count the streams that wait.
    seat().words->stream.store(edge.stream.next_number(), std::memory_order_relaxed);
  }

  void move_on() noexcept {
    if (edge.stream.move_on()) ending_ = Ending::ahead;
  }

  LoanState loan_ = LoanState::none;
  Ending ending_ = Ending::ahead;
};

}  // namespace weir::detail
