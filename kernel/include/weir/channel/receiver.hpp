// The receiving end of a channel. Include weir/channel.hpp for it.
#pragma once

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include "weir/channel/handlers.hpp"
#include "weir/channel_types.hpp"
#include "weir/detail/end/receiving.hpp"

namespace weir {
namespace detail {

/// The calls of a `Receiver` and of a `Subscriber`, whose items and signals are `Seen` as const.
/// Every call fails once the stream has ended and is drained. If a handler or an item's move
/// throws, nothing is taken: the same items or signal come again.
template <class T, class S, template <class> class Seen>
class ReceiverCalls {
  static constexpr bool has_signals = !std::same_as<S, NoSignal>;
  static constexpr bool has_spans = std::is_trivially_copyable_v<T>;
  template <class Rep, class Period>
  using Timeout = std::chrono::duration<Rep, Period>;

 public:
  class Iterator;

  /// An end that is closed, as one is after a move.
  ReceiverCalls() = default;

  /// The next item. Only a channel without signals has `pop`, since it could not deliver one.
  [[gnu::always_inline]] std::optional<T> pop() requires(!has_signals) {
    return end_.take_item(never);
  }

  [[nodiscard, gnu::always_inline]] std::optional<T> try_pop() requires(!has_signals) {
    return end_.take_item(at_once);
  }

  template <class Rep, class Period>
  [[nodiscard]] std::optional<T> try_pop_for(Timeout<Rep, Period> timeout) requires(!has_signals) {
    return end_.take_item(end_.knows_item() ? at_once : deadline_after(timeout));
  }

  /// Hands over either a run of items or one signal, which a receiver's handler may change or move
  /// from. Items that it leaves come again, with all that have followed. A handler may close this
  /// end, but not receive from it.
  template <ItemHandler<Seen<T>> OnItems, Handler<Seen<S>&> OnSignal = NoHandler>
  [[gnu::always_inline]] bool receive(OnItems&& on_items, OnSignal&& on_signal = {}) {
    return end_.template hand_over<Seen>(end_.next(never), on_items, on_signal);
  }

  template <ItemHandler<Seen<T>> OnItems, Handler<Seen<S>&> OnSignal = NoHandler>
  [[nodiscard, gnu::always_inline]] bool try_receive(OnItems&& on_items,
                                                     OnSignal&& on_signal = {}) {
    return end_.template hand_over<Seen>(end_.next(at_once), on_items, on_signal);
  }

  template <class Rep, class Period, ItemHandler<Seen<T>> OnItems,
            Handler<Seen<S>&> OnSignal = NoHandler>
  [[nodiscard]] bool try_receive_for(Timeout<Rep, Period> timeout, OnItems&& on_items,
                                     OnSignal&& on_signal = {}) {
    const Deadline deadline = end_.edge.has_next() ? at_once : deadline_after(timeout);
    return end_.template hand_over<Seen>(end_.next(deadline), on_items, on_signal);
  }

  /// As `receive`, but a run has `count` items or more, unless a signal or the end of the stream
  /// follows it. Throws std::length_error for more than the capacity.
  template <ItemHandler<Seen<T>> OnItems, Handler<Seen<S>&> OnSignal = NoHandler>
  bool receive_at_least(std::size_t count, OnItems&& on_items,
                        OnSignal&& on_signal = {}) requires has_spans {
    return end_.template hand_over<Seen>(end_.next(never, count), on_items, on_signal);
  }

  template <ItemHandler<Seen<T>> OnItems, Handler<Seen<S>&> OnSignal = NoHandler>
  [[nodiscard]] bool try_receive_at_least(std::size_t count, OnItems&& on_items,
                                          OnSignal&& on_signal = {}) requires has_spans {
    return end_.template hand_over<Seen>(end_.next(at_once, count), on_items, on_signal);
  }

  template <class Rep, class Period, ItemHandler<Seen<T>> OnItems,
            Handler<Seen<S>&> OnSignal = NoHandler>
  [[nodiscard]] bool try_receive_at_least_for(std::size_t count, Timeout<Rep, Period> timeout,
                                              OnItems&& on_items,
                                              OnSignal&& on_signal = {}) requires has_spans {
    return end_.template hand_over<Seen>(end_.next(deadline_after(timeout), count), on_items,
                                         on_signal);
  }

  /// The item that comes next, which stays in the channel, or null. Does not wait.
  [[gnu::always_inline]] Seen<T>* peek() { return end_.peek(); }

  /// For `for (T& item : rx)`, which goes on to the end of the stream. The body is a handler. If
  /// the loop is left early, the items that it has not seen stay in the channel.
  Iterator begin() requires(!has_signals) { return Iterator(end_); }
  std::default_sentinel_t end() const noexcept { return {}; }

  /// Tells the sender to stop, as does the destructor.
  void close() noexcept {
    end_.cut_loop_short();
    end_.close();
  }

#if defined(__cpp_lib_jthread)
  /// Once `token` fires, from any thread, a call that waits or would wait fails.
  void stop_on(std::stop_token token) { end_.stop_on(std::move(token)); }
#endif

  /// `Status::open` until all that was sent has been taken. Once this has told how a stream ended,
  /// the next call goes on with that of a later sender, if one has come.
  Status status() { return end_.status(); }
  /// Whether a sender is attached and alive.
  bool connected() const { return end_.connected(); }
  /// The items in the channel, those that a handler has in hand included.
  std::size_t size() const noexcept { return end_.size(); }
  std::size_t capacity() const noexcept { return end_.capacity(); }
  /// The items that have been taken since the ring was made, also by earlier receivers. In a
  /// handler, that is the number of the run's first item.
  std::uint64_t position() const noexcept { return end_.edge.ring().position(); }
  /// The same for signals.
  std::uint64_t signal_position() const noexcept { return end_.edge.control_ring().position(); }

  // Mistakes get one error, which quotes the result's name.
  using LosesSignals = this_channel_has_signals_so_use_receive_with_a_signal_handler;
  LosesSignals* pop() requires has_signals = delete;
  LosesSignals* try_pop() requires has_signals = delete;
  LosesSignals* try_pop_for(auto) requires has_signals = delete;
  LosesSignals* begin() requires has_signals = delete;
#define WEIR_REFUSE_WRONG_HANDLERS(call, ...)                               \
  template <ItemHandler<Seen<T>> F>                                         \
  LosesSignals* call(__VA_ARGS__ F&&) requires has_signals = delete;        \
  template <class F, class... G>                                            \
  an_item_handler_takes_a_span_of_items_and_returns_void_or_a_count* call(  \
      __VA_ARGS__ F&&, G&&...) requires(!ItemHandler<F, Seen<T>>) = delete; \
  template <ItemHandler<Seen<T>> F, class G>                                \
  a_signal_handler_takes_the_signal_and_returns_void* call(                 \
      __VA_ARGS__ F&&, G&&) requires(!Handler<G, Seen<S>&>) = delete
  WEIR_REFUSE_WRONG_HANDLERS(receive, );
  WEIR_REFUSE_WRONG_HANDLERS(try_receive, );
  WEIR_REFUSE_WRONG_HANDLERS(try_receive_for, auto, );
  WEIR_REFUSE_WRONG_HANDLERS(receive_at_least, std::size_t, );
  WEIR_REFUSE_WRONG_HANDLERS(try_receive_at_least, std::size_t, );
  WEIR_REFUSE_WRONG_HANDLERS(try_receive_at_least_for, std::size_t, auto, );
#undef WEIR_REFUSE_WRONG_HANDLERS

 protected:
  friend struct Access;
  using End = ReceivingEnd<T, S>;

  ReceiverCalls(const Claim& claim, Wait wait) : end_(claim, wait) {}

  End end_;
};

/// Takes the items of a run together, when it reaches the run's end or is destroyed.
template <class T, class S, template <class> class Seen>
class ReceiverCalls<T, S, Seen>::Iterator {
 public:
  using value_type = T;
  using difference_type = std::ptrdiff_t;

  Iterator(Iterator&& other) noexcept
      : end_(other.end_), next_(std::exchange(other.next_, nullptr)), seen_(other.seen_) {}
  Iterator& operator=(Iterator&& other) noexcept {
    std::swap(end_, other.end_);
    std::swap(next_, other.next_);
    std::swap(seen_, other.seen_);
    return *this;
  }
  [[gnu::always_inline]] ~Iterator() {
    if (next_ != nullptr) end_->end_run(next_ + (seen_ ? 1 : 0));
  }

  Seen<T>& operator*() const noexcept {
    seen_ = true;
    return *next_;
  }

  [[gnu::always_inline]] Iterator& operator++() {
    seen_ = false;
    if (rarely(++next_ >= end_->loop_end())) {
      end_->end_run(std::exchange(next_, nullptr));
      next_ = end_->begin_run();
    }
    return *this;
  }
  void operator++(int) { ++*this; }

  bool operator==(std::default_sentinel_t /*end*/) const noexcept { return next_ == nullptr; }

 private:
  friend ReceiverCalls;
  explicit Iterator(End& end) : end_(&end), next_(end.begin_run()) {}

  End* end_;
  T* next_;
  mutable bool seen_ = false;
};

}  // namespace detail

template <Item T, Item S = NoSignal>
class Receiver : public detail::ReceiverCalls<T, S, std::type_identity_t> {
 public:
  Receiver() = default;

 private:
  friend struct detail::Access;
  Receiver(const detail::Claim& claim, Wait wait) : Receiver::ReceiverCalls(claim, wait) {}
};

}  // namespace weir
