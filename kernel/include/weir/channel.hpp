// A lock-free channel from one thread to another, whose signals arrive at exactly their place among
// its items. Whatever is sent is visible at once: there is no flush.
//
// Each end belongs to one thread at a time. A full, empty or closed channel is a return value, and
// `status` tells the cases apart. A call that waits has a `try_` form that does not, and a
// `try_..._for` form that waits for a given time at most.
#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "weir/channel_types.hpp"
#include "weir/detail/channel_end.hpp"

namespace weir {

/// Is given a run of items. Returns nothing to take them all, or how many of the first it takes.
template <class F, class T>
concept ItemHandler = std::invocable<F&, std::span<T>> &&
    (std::is_void_v<std::invoke_result_t<F&, std::span<T>>> ||
     std::integral<std::invoke_result_t<F&, std::span<T>>>)&&!std::
        same_as<std::invoke_result_t<F&, std::span<T>>, bool>;

/// The sending end. Every call fails once the receiver is gone, and a call that fails or throws
/// has sent nothing and moved from nothing.
template <Item T, Item S = NoSignal>
class Sender {
  static constexpr bool has_signals = !std::same_as<S, NoSignal>;
  static constexpr bool has_spans = std::is_trivially_copyable_v<T>;
  template <class Rep, class Period>
  using Timeout = std::chrono::duration<Rep, Period>;

 public:
  /// An end that is closed, as one is after a move.
  Sender() = default;

  /// Builds an item in its slot.
  template <class... Args>
  requires std::constructible_from<T, Args...>
  [[gnu::always_inline]] bool emplace(Args&&... args) {
    return (has_room() || end_.await(detail::never, room_for(1))) &&
           put(std::forward<Args>(args)...);
  }

  template <class... Args>
  requires std::constructible_from<T, Args...>
  [[gnu::always_inline]] bool try_emplace(Args&&... args) {
    return (has_room() || end_.check(room_for(1))) && put(std::forward<Args>(args)...);
  }

  template <std::convertible_to<T> From = T>
  [[gnu::always_inline]] bool push(From&& item) {
    return emplace(std::forward<From>(item));
  }

  template <std::convertible_to<T> From = T>
  [[gnu::always_inline]] bool try_push(From&& item) {
    return try_emplace(std::forward<From>(item));
  }

  template <std::convertible_to<T> From = T, class Rep, class Period>
  bool try_push_for(From&& item, Timeout<Rep, Period> timeout) {
    return (has_room() || end_.await(detail::deadline_after(timeout), room_for(1))) &&
           put(std::forward<From>(item));
  }

  /// From 1 to `count` free slots to fill and `commit`, or none on failure.
  std::span<T> reserve(std::size_t count) requires has_spans {
    return reserved(count != 0 && end_.await(detail::never, room_for(count)), count);
  }

  std::span<T> try_reserve(std::size_t count) requires has_spans {
    return reserved(end_.check(room_for(count)), count);
  }

  template <class Rep, class Period>
  std::span<T> try_reserve_for(std::size_t count, Timeout<Rep, Period> timeout) requires has_spans {
    return reserved(count != 0 && end_.await(detail::deadline_after(timeout), room_for(count)),
                    count);
  }

  /// Makes items of the first `count` reserved slots. Throws std::out_of_range if there are fewer.
  void commit(std::size_t count) requires has_spans {
    if (count == 0 || !end_.is_open()) return;
    const auto left = static_cast<std::int64_t>(reserved_until_ - end_.edge.ring().position());
    if (left < 0 || count > static_cast<std::size_t>(left)) {
      throw std::out_of_range("commit of more slots than were reserved");
    }
    end_.publish([&] { end_.edge.commit(count); });
  }

  /// Sends a signal that arrives after every item so far, and before every later one.
  template <std::convertible_to<S> From = S>
  bool signal(From&& signal) requires has_signals {
    return (has_signal_room() || end_.await(detail::never, signal_room())) &&
           put_signal(std::forward<From>(signal));
  }

  template <std::convertible_to<S> From = S>
  bool try_signal(From&& signal) requires has_signals {
    return has_signal_room() && put_signal(std::forward<From>(signal));
  }

  template <std::convertible_to<S> From = S, class Rep, class Period>
  bool try_signal_for(From&& signal, Timeout<Rep, Period> timeout) requires has_signals {
    return end_.await(detail::deadline_after(timeout), signal_room()) &&
           put_signal(std::forward<From>(signal));
  }

  /// Ends the stream, as does the destructor. All that was sent is still delivered.
  void close() noexcept { end_.close(); }

  Status status() { return end_.status(); }
  std::size_t capacity() const noexcept { return end_.edge.ring().capacity(); }

 private:
  friend struct detail::Access;
  Sender(std::shared_ptr<detail::Home> home, Wait wait) : end_(std::move(home), wait) {}

  // A refused item must not be moved from, so the receiver's departure is checked beforehand.
  // Where a move is a copy, the check that follows every item does for both.
  [[gnu::always_inline]] bool has_room() const noexcept {
    return !detail::rarely(!end_.edge.can_emplace() || (!has_spans && end_.edge.peer_closed()));
  }

  bool has_signal_room() { return end_.usable() && end_.edge.can_signal(); }

  auto room_for(std::size_t count) {
    return [this, count](detail::Effort effort) { return end_.edge.refresh(effort, count); };
  }

  auto signal_room() {
    return [this](detail::Effort /*always a look*/) { return end_.edge.can_signal(); };
  }

  template <class... Args>
  [[gnu::always_inline]] bool put(Args&&... args) {
    return end_.pass_item(std::forward<Args>(args)...) || !has_spans;
  }

  template <class From>
  bool put_signal(From&& signal) {
    end_.publish([&] { end_.edge.signal(std::forward<From>(signal)); });
    return true;
  }

  std::span<T> reserved(bool has_room, std::size_t count) {
    std::span<T> room = has_room ? end_.edge.room() : std::span<T>{};
    room = room.first(std::min(count, room.size()));
    end_.edge.ring().prefetch(room.size_bytes());
    reserved_until_ = end_.edge.ring().position() + room.size();
    return room;
  }

  detail::ChannelEnd<detail::EdgeSender<T, S>, detail::Side::sender> end_;
  detail::Position reserved_until_ = end_.edge.ring().position();
};

/// The receiving end. Every call fails once the stream has ended and is drained. If a handler or
/// an item's move throws, nothing is taken: the same items or signal come again.
template <Item T, Item S = NoSignal>
class Receiver {
  static constexpr bool has_signals = !std::same_as<S, NoSignal>;
  template <class Rep, class Period>
  using Timeout = std::chrono::duration<Rep, Period>;

  struct NoHandler {
    void operator()(NoSignal& /*never sent*/) const noexcept {}
  };

 public:
  /// An end that is closed, as one is after a move.
  Receiver() = default;

  /// The next item. Only a channel without signals has `pop`, since it could not deliver one.
  [[gnu::always_inline]] std::optional<T> pop() requires(!has_signals) {
    return popped(has_item() || end_.await(detail::never, anything()));
  }

  [[gnu::always_inline]] std::optional<T> try_pop() requires(!has_signals) {
    return popped(has_item() || end_.check(anything()));
  }

  template <class Rep, class Period>
  std::optional<T> try_pop_for(Timeout<Rep, Period> timeout) requires(!has_signals) {
    return popped(has_item() || end_.await(detail::deadline_after(timeout), anything()));
  }

  /// Hands over either a run of items or one signal. Both stay in the channel's memory, where the
  /// handler may change or move from them. A handler may close this end, but not receive from it.
  template <ItemHandler<T> OnItems, std::invocable<S&> OnSignal = NoHandler>
  bool receive(OnItems&& on_items, OnSignal&& on_signal = {}) {
    return end_.await(detail::never, anything()) && hand_over(on_items, on_signal);
  }

  template <ItemHandler<T> OnItems, std::invocable<S&> OnSignal = NoHandler>
  bool try_receive(OnItems&& on_items, OnSignal&& on_signal = {}) {
    return end_.check(anything()) && hand_over(on_items, on_signal);
  }

  template <class Rep, class Period, ItemHandler<T> OnItems,
            std::invocable<S&> OnSignal = NoHandler>
  bool try_receive_for(Timeout<Rep, Period> timeout, OnItems&& on_items,
                       OnSignal&& on_signal = {}) {
    return end_.await(detail::deadline_after(timeout), anything()) &&
           hand_over(on_items, on_signal);
  }

  /// Tells the sender to stop, as does the destructor. What is left goes with the last end.
  void close() noexcept {
    if (handling_ != nullptr) {
      handling_->closes = true;
    } else {
      end_.close();
    }
  }

  /// `Status::open` until all that was sent has been taken.
  Status status() { return end_.status(); }
  std::size_t capacity() const noexcept { return end_.edge.ring().capacity(); }

 private:
  friend struct detail::Access;
  Receiver(std::shared_ptr<detail::Home> home, Wait wait) : end_(std::move(home), wait) {}

  [[gnu::always_inline]] bool has_item() const noexcept {
    return !detail::rarely(!end_.edge.can_pop());
  }

  auto anything() {
    return [this](detail::Effort effort) { return end_.edge.refresh(effort); };
  }

  [[gnu::always_inline]] std::optional<T> popped(bool has_item) {
    std::optional<T> item;
    if (has_item) {
      item.emplace(std::move(*end_.edge.ring().slot()));
      end_.pass_item();
    }
    return item;
  }

  // Puts off a handler's `close` until its items are taken, or the sender would think them refused.
  struct Handling {
    explicit Handling(Receiver& owner) : receiver(owner) { owner.handling_ = this; }
    Handling(const Handling&) = delete;
    Handling& operator=(const Handling&) = delete;
    ~Handling() {
      receiver.handling_ = nullptr;
      if (closes) receiver.close();
    }

    Receiver& receiver;
    bool closes = false;
  };

  template <class OnItems, class OnSignal>
  bool hand_over(OnItems& on_items, OnSignal& on_signal) {
    Handling handling(*this);
    if (S* signal = end_.edge.signal()) {
      on_signal(*signal);
      end_.publish([&] { end_.edge.take_signal(); });
    } else {
      const std::span<T> items = end_.edge.items();
      std::size_t taken = items.size();
      if constexpr (std::is_void_v<decltype(on_items(items))>) {
        on_items(items);
      } else {
        taken = static_cast<std::size_t>(on_items(items));
        if (taken > items.size()) throw std::out_of_range("a handler took more items than it got");
      }
      end_.publish([&] { end_.edge.take(taken); });
    }
    return true;
  }

  detail::ChannelEnd<detail::EdgeReceiver<T, S>, detail::Side::receiver> end_;
  Handling* handling_ = nullptr;
};

/// Makes a channel of items `T` and signals `S`; nothing is allocated afterwards. Throws
/// std::invalid_argument, with the limit, if an option is out of range.
template <Item T, Item S = NoSignal>
std::pair<Sender<T, S>, Receiver<T, S>> make_channel(const ChannelOptions& options = {}) {
  const auto home = std::make_shared<detail::HeapHome<T, S>>(options);
  return {detail::Access::make<Sender<T, S>>(home, options.wait),
          detail::Access::make<Receiver<T, S>>(home, options.wait)};
}

}  // namespace weir
