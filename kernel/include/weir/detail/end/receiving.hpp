// How a receiver or a subscriber finds what comes next, and lends it to the user's code.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include "weir/detail/edge/lone_item.hpp"
#include "weir/detail/edge/receiver.hpp"
#include "weir/detail/end/reading.hpp"

namespace weir::detail {

template <class T, class S>
class ReceivingEnd : public ReadingEnd<EdgeReceiver<T, S>> {
  using Base = ReadingEnd<EdgeReceiver<T, S>>;

 public:
  using Base::edge;

  ReceivingEnd() = default;
  ReceivingEnd(const Claim& claim, Wait how)
      : Base(claim, how, {claim.home->edge, *claim.seat.words}),
        is_alone_(claim.home->edge.audience == nullptr),
        drops_(!is_alone_ && edge.has_signals() && is_before_first_signal()) {}

  ReceivingEnd(ReceivingEnd&& other) noexcept : Base() { *this = std::move(other); }
  ReceivingEnd& operator=(ReceivingEnd&& other) noexcept {
    if (this == &other) return *this;
    this->move_from(other);
    left_ = other.left_;
    is_alone_ = other.is_alone_;
    drops_ = other.drops_;
    lone_ = other.lone_;
    return *this;
  }
  virtual ~ReceivingEnd() { this->close(this->is_unwinding()); }

  // Item by item.

  bool knows_item() const noexcept { return !edge.ring().is_at_stop(); }

  [[gnu::always_inline]] std::optional<T> take_item(Deadline deadline) {
    // g++ 12 builds a small named optional in memory, and a caller's const copy then takes 20 ns.
    std::conditional_t<std::is_scalar_v<T>, std::nullopt_t, std::optional<T>> item = std::nullopt;
    T* next = nullptr;
    if (rarely(!knows_item())) {
      next = find_item(deadline);
      edge.ring().reload_position();
      if (next == nullptr) return item;
    } else {
      next = edge.ring().slot();
    }
    const Position position = edge.ring().position() + 1;  // first: the item may alias it
    edge.ring().prefetch_item(position - 1);
    if constexpr (std::is_scalar_v<T>) {
      const T value = *next;
      free_slot_before(position);
      return value;
    } else {
      item.emplace(std::move(*next));
      std::destroy_at(next);
      free_slot_before(position);
      return item;
    }
  }

  [[gnu::always_inline]] T* peek() {
    const bool is_known = edge.has_signals() ? edge.is_signal_in_stretch() : knows_item();
    if (rarely(!is_known) && find_item(at_once) == nullptr) return nullptr;
    return edge.signal() == nullptr ? edge.ring().slot() : nullptr;
  }

  // Run by run.

  /// Waits for a signal, or for `count` items in one piece. At the stream's end, fewer will do.
  /// Gives the run, which is empty before a signal, or nothing.
  [[gnu::always_inline]] std::optional<std::span<T>> next(Deadline deadline,
                                                          std::size_t count = 1) {
    if (count == 1 && edge.is_signal_in_stretch()) return std::span(edge.ring().slot(), edge.run());
    const std::span<T> run = find_run(deadline, count);
    edge.reload_positions();
    return run.data() != nullptr ? std::optional(run) : std::nullopt;
  }

  /// Lends what `next` has found to a handler, as `Seen<T>`s or a `Seen<S>`, and takes it.
  template <template <class> class Seen, class OnItems, class OnSignal>
  [[gnu::always_inline]] bool hand_over(std::optional<std::span<T>> run, OnItems& on_items,
                                        OnSignal& on_signal) {
    if (!run) return false;
    const typename Base::Loan loan(*this);
    if (edge.has_signals() && run->empty()) {
      on_signal(static_cast<Seen<S>&>(*edge.next_signal()));
      edge.take_signal();
    } else {
      Lent lent{*this, *run};
      lent.taken = hand_items_to(on_items, std::span<Seen<T>>(*run));
    }
    this->notify();
    return true;
  }

  // For a range-for loop, whose body is the handler.

  /// The first item of the next run, or null.
  [[gnu::noinline]] T* begin_run() {
    const std::span<T> run = find_run(never, 1);
    if (run.data() == nullptr) return nullptr;
    this->begin_loan();
    run_in_loop_ = run.first(std::min(run.size(), this->run_of(short_run_bytes)));
    loop_end_ = run_in_loop_.data() + run_in_loop_.size();
    return run.data();
  }

  T* loop_end() const noexcept { return loop_end_; }
  /// Makes the loop leave its run after this item.
  void cut_loop_short() noexcept { loop_end_ = run_in_loop_.data(); }

  /// Takes the run's items before `unseen`.
  [[gnu::noinline]] void end_run(T* unseen) noexcept {
    if (this->home()->is_ours()) {  // a child that was forked in the loop leaves it too
      const auto taken = static_cast<std::size_t>(unseen - run_in_loop_.data());
      take(run_in_loop_.first(std::max<std::size_t>(taken, 1)), taken);
      this->notify();
    }
    this->end_loan();
  }

 protected:
  bool has(std::size_t count, Effort effort) override {
    if (count <= 1) return knows_item() || has_items(1, effort);
    const bool found = has_items(std::min(count, this->capacity()), effort);
    edge.halt();  // so that the next call can ask for less
    return found;
  }

  /// Whether there are `count` items, or a signal.
  [[gnu::always_inline]] bool has_items(std::size_t count, Effort effort) {
    if (rarely(drops_) && !drop_to_first_signal(effort)) return false;
    return edge.refresh(effort, count) && (edge.ring().owned() >= count || edge.knows_signal());
  }

 private:
  // What the last handler left of its run.
  enum class Left : unsigned char { nothing, some, all };

  // Takes what a handler says that it has taken, or nothing if it throws.
  struct Lent {
    [[gnu::always_inline]] ~Lent() { end.take(run, taken); }

    ReceivingEnd& end;
    std::span<T> run;
    std::size_t taken = 0;
  };

  [[gnu::always_inline]] void free_slot_before(Position position) noexcept {
    edge.publish(position);
    this->notify();
    edge.ring().move_to(position);
  }

  [[gnu::always_inline]] void take(std::span<T> run, std::size_t count) noexcept {
    if (rarely(count != run.size())) leave_items(run.data(), count);
    edge.take(count);
  }

  [[gnu::noinline]] void leave_items(T* first, std::size_t taken) noexcept {
    left_ = taken == 0 ? Left::all : Left::some;
    if constexpr (is_copied_when_alone<T, S>) {
      // An item that was not taken comes again as the handler left it.
      if (lone_.holds(first)) std::memcpy(static_cast<void*>(edge.ring().slot()), first, sizeof(T));
    }
  }

  // The next item or a copy of it, or null.
  [[gnu::noinline]] T* find_item(Deadline deadline) {
    if (const auto caught = catch_lone_item(deadline)) return *caught;
    const bool was_empty = !edge.has_next();
    if (!this->find_next(deadline, 1, [this](Effort effort) { return has_items(1, effort); })) {
      return nullptr;
    }
    if (T* const copy = was_empty ? note_arrival() : nullptr) return copy;
    if (!edge.ring().prefetches_each()) {
      edge.ring().prefetch_burst();
    } else if (was_empty) {
      edge.ring().prefetch_burst(item_distance);
    }
    return edge.ring().slot();
  }

  // As `next`, with a null span for nothing.
  [[gnu::noinline]] std::span<T> find_run(Deadline deadline, std::size_t count) {
    count = std::max<std::size_t>(count, 1);
    if (const auto caught = count == 1 ? catch_lone_item(deadline) : std::nullopt) {
      return {*caught, *caught != nullptr ? 1U : 0U};
    }
    const bool was_empty = !edge.has_next();
    // A handler that has left items may need more before it can take them.
    if (rarely(left_ != Left::nothing) && !was_empty) edge.refresh(Effort::look, SIZE_MAX);
    const auto ready = [this, count](Effort effort) {
      return count == 1 ? has_items(1, effort) : has_block(count, effort);
    };
    if (!this->find_next(deadline, count, ready)) return edge.halt(), std::span<T>();
    if (T* const copy = was_empty ? note_arrival() : nullptr) return {copy, 1};
    // Items whose move may throw are moved only for a handler that cannot go on without that.
    const Left left = std::exchange(left_, Left::nothing);
    const bool joins =
        left == Left::all || (left == Left::some && std::is_nothrow_move_constructible_v<T>);
    if (joins || count > 1) edge.unwrap(joins ? edge.run() : count);
    edge.ring().prefetch_burst();
    return edge.items();
  }

  bool has_block(std::size_t count, Effort effort) {
    if (count > this->capacity()) throw_too_long("a block", count, "items", this->capacity());
    if (this->is_over()) return has_items(count, Effort::look) || edge.has_next();
    if (has_items(count, effort)) return true;
    if (is_alone_) this->end_peers_nap();
    return false;
  }

  // In a conversation, every instruction between an item's arrival and the answer is latency. So
  // this watches the line with the sender's position alone, before the general wait. It gives a
  // copy of the item, or null for a try that has looked in vain, or nothing if it cannot tell.
  [[gnu::always_inline]] std::optional<T*> catch_lone_item(Deadline deadline) {
    if (!lone_.are_copied() || edge.has_next() || !this->is_open() || this->needs_block()) {
      return std::nullopt;
    }
    edge.settle();
    for (std::size_t polls = deadline == at_once ? 0 : this->idle_policy().polls_in_glance();
         edge.is_level_with_sender(); --polls) {
      if (deadline == at_once && !this->is_over()) return nullptr;
      if (polls == 0) return std::nullopt;
      relax();
    }
    T* const copy = lone_.copy_of(edge.their_words(), edge.ring().position());
    return copy != nullptr && edge.accept_lone_item() ? std::optional(copy) : std::nullopt;
  }

  // An empty ring has got something. If that is a lone item, this may return a copy.
  [[gnu::always_inline]] T* note_arrival() noexcept {
    if (!is_copied_when_alone<T, S> || !is_alone_ || edge.signal() != nullptr) return nullptr;
    lone_.count(edge.words(), edge.ring().owned());
    return lone_.are_copied() ? lone_.copy_of(edge.their_words(), edge.ring().position()) : nullptr;
  }

  // Relaxed, here and below: the word is this end's own.
  bool is_before_first_signal() const noexcept {
    return !has_reached(edge.control_ring().position(),
                        edge.words().first_signal.load(std::memory_order_relaxed));
  }

  // A subscriber that has joined between two signals never sees half a frame.
  [[gnu::noinline]] bool drop_to_first_signal(Effort effort) {
    while (drops_ && edge.refresh(effort)) {
      drops_ = edge.signal() == nullptr;
      drops_ ? edge.take(edge.items().size()) : edge.take_signal();
      this->notify();
    }
    return !drops_;
  }

  void leave_stream() noexcept final {
    if (!std::exchange(drops_, false)) return;
    edge.words().first_signal.store(edge.control_ring().position(), std::memory_order_relaxed);
  }

  void use_rings() final { edge = {this->home()->edge, *this->seat().words}; }
  void abandon() noexcept final { edge.abandon(); }

  Left left_ = Left::nothing;
  bool is_alone_ = true;  // it is no subscriber
  bool drops_ = false;    // see `drop_to_first_signal`
  T* loop_end_ = nullptr;
  std::span<T> run_in_loop_;
  LoneItems<T, S> lone_;
};

}  // namespace weir::detail
