// The sending end of a channel. Include weir/channel.hpp for it.
#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <ranges>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "weir/channel_types.hpp"
#include "weir/detail/end/sending.hpp"

namespace weir {

/// Every call fails while the receiver is gone, and a call that fails or throws has sent nothing
/// and moved from nothing. If an exception destroys it, its stream ends as `Status::peer_died`.
template <Item T, Item S = NoSignal>
class Sender {
  static constexpr bool has_signals = !std::same_as<S, NoSignal>;
  static constexpr bool has_spans = std::is_trivially_copyable_v<T>;
  using Payload = std::conditional_t<detail::is_untyped<S>, std::span<const std::byte>, S>;
  template <class Rep, class Period>
  using Timeout = std::chrono::duration<Rep, Period>;

 public:
  class Batch;

  /// An end that is closed, as one is after a move.
  Sender() = default;

  /// Builds an item in its slot.
  template <class... Args>
  requires std::constructible_from<T, Args...>
  [[gnu::always_inline]] bool emplace(Args&&... args) {
    return end_.put(detail::never, std::forward<Args>(args)...);
  }

  template <class... Args>
  requires std::constructible_from<T, Args...>
  [[nodiscard, gnu::always_inline]] bool try_emplace(Args&&... args) {
    return end_.put(detail::at_once, std::forward<Args>(args)...);
  }

  template <std::convertible_to<T> From = T>
  [[gnu::always_inline]] bool push(From&& item) {
    return emplace(std::forward<From>(item));
  }

  template <std::convertible_to<T> From = T>
  [[nodiscard, gnu::always_inline]] bool try_push(From&& item) {
    return try_emplace(std::forward<From>(item));
  }

  template <std::convertible_to<T> From = T, class Rep, class Period>
  [[nodiscard]] bool try_push_for(From&& item, Timeout<Rep, Period> timeout) {
    return end_.put(end_.knows_room() ? detail::at_once : detail::deadline_after(timeout),
                    std::forward<From>(item));
  }

  /// Sends copies of `items`, and returns how many: all of them, unless a call would have failed.
  template <std::ranges::contiguous_range Range>
  requires std::convertible_to<std::ranges::range_reference_t<Range>, T> std::size_t push_range(
      Range&& items) {
    const std::span all(std::ranges::data(items), std::ranges::size(items));
    std::size_t sent = 0;
    if constexpr (has_spans && std::same_as<std::ranges::range_value_t<Range>, T>) {
      while (sent != all.size()) {
        const std::span<T> room =
            reserve(std::min(all.size() - sent, end_.run_of(detail::long_run_bytes)));
        if (room.empty()) break;
        std::memcpy(static_cast<void*>(room.data()), all.data() + sent, room.size_bytes());
        end_.commit(room.size());
        sent += room.size();
      }
    } else {
      while (sent != all.size() && emplace(all[sent])) ++sent;
    }
    return sent;
  }

  /// Sends item by item at the speed of spans. See `Batch`.
  Batch batch() noexcept requires has_spans { return Batch(end_); }

  /// From 1 to `count` free slots to fill and `commit`, or none on failure.
  std::span<T> reserve(std::size_t count) requires has_spans {
    return end_.reserve(detail::never, 1, count);
  }

  [[nodiscard]] std::span<T> try_reserve(std::size_t count) requires has_spans {
    return end_.reserve(detail::at_once, 1, count);
  }

  template <class Rep, class Period>
  [[nodiscard]] std::span<T> try_reserve_for(std::size_t count,
                                             Timeout<Rep, Period> timeout) requires has_spans {
    return end_.reserve(detail::deadline_after(timeout), 1, count);
  }

  /// `count` free slots in one piece, or none on failure. Throws std::length_error for more than
  /// the capacity.
  std::span<T> reserve_exactly(std::size_t count) requires has_spans {
    return end_.reserve(detail::never, count, count);
  }

  [[nodiscard]] std::span<T> try_reserve_exactly(std::size_t count) requires has_spans {
    return end_.reserve(detail::at_once, count, count);
  }

  template <class Rep, class Period>
  [[nodiscard]] std::span<T> try_reserve_exactly_for(
      std::size_t count, Timeout<Rep, Period> timeout) requires has_spans {
    return end_.reserve(detail::deadline_after(timeout), count, count);
  }

  /// Makes items of the first `count` reserved slots. Throws std::out_of_range if there are fewer.
  void commit(std::size_t count) requires has_spans {
    if (count == 0 || !end_.is_open()) return;
    if (count > end_.edge.lent()) {
      detail::throw_error<std::out_of_range>("commit of more slots than were reserved");
    }
    end_.commit(count);
  }

  /// Sends a signal that arrives after every item so far, and before every later one.
  template <std::convertible_to<Payload> From = S>
  [[gnu::always_inline]] bool signal(From&& signal) requires has_signals {
    return end_.put_signal(detail::never, std::forward<From>(signal));
  }

  template <std::convertible_to<Payload> From = S>
  [[nodiscard, gnu::always_inline]] bool try_signal(From&& signal) requires has_signals {
    return end_.put_signal(detail::at_once, std::forward<From>(signal));
  }

  template <std::convertible_to<Payload> From = S, class Rep, class Period>
  [[nodiscard]] bool try_signal_for(From&& signal,
                                    Timeout<Rep, Period> timeout) requires has_signals {
    return end_.put_signal(detail::deadline_after(timeout), std::forward<From>(signal));
  }

  /// Waits until `count` receivers are attached: 1 for a channel, or a publisher's subscribers.
  /// False if so many cannot come.
  bool wait_for_receivers(std::size_t count) {
    return end_.wait_for_receivers(detail::never, count);
  }

  [[nodiscard]] bool try_wait_for_receivers(std::size_t count) {
    return end_.wait_for_receivers(detail::at_once, count);
  }

  template <class Rep, class Period>
  [[nodiscard]] bool try_wait_for_receivers_for(std::size_t count, Timeout<Rep, Period> timeout) {
    return end_.wait_for_receivers(detail::deadline_after(timeout), count);
  }

  /// Ends the stream, as does the destructor. All that was sent is still delivered.
  void close() noexcept { end_.close(); }

#if defined(__cpp_lib_jthread)
  /// Once `token` fires, from any thread, a call that waits or would wait fails.
  void stop_on(std::stop_token token) { end_.stop_on(std::move(token)); }
#endif

  Status status() { return end_.status(); }
  /// Whether the receiver is attached and alive.
  bool connected() const { return end_.connected(); }
  /// The items in the channel.
  std::size_t size() const noexcept { return end_.size(); }
  std::size_t capacity() const noexcept { return end_.capacity(); }
  /// The items that have been sent since the ring was made, also by earlier senders.
  std::uint64_t position() const noexcept { return end_.edge.ring().position(); }

 protected:
  friend struct detail::Access;
  using End = detail::SendingEnd<T, S>;

  Sender(const detail::Claim& claim, Wait wait) : end_(claim, wait) {}

  End end_;
};

/// Gathers items into runs. They become visible when a run is full, at `flush`, when the batch is
/// destroyed, and before anything else that its sender sends. It must not outlive the sender.
template <Item T, Item S>
class Sender<T, S>::Batch {
 public:
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch() { flush(); }

  /// Waits for room. A receiver that has gone is noticed when the next run begins.
  template <std::convertible_to<T> From = T>
  [[gnu::always_inline]] bool push(From&& item) {
    return end_.gather(std::forward<From>(item));
  }

  void flush() noexcept { end_.flush(); }

 private:
  friend Sender;
  explicit Batch(End& end) noexcept : end_(end) {}

  End& end_;
};

}  // namespace weir
