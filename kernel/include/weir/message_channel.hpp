// Byte messages of any length up to the capacity, on a channel or a broadcast. A message arrives
// whole or not at all, in one piece that starts at a multiple of 16.
//
//   weir::MessageSender tx(weir::open_sender<std::byte, weir::MessageHeader>("name"));
//
// Calls fail, wait and belong to a thread as those of channel.hpp do. Positions count messages.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

#include "weir/channel.hpp"
#include "weir/channel/tap.hpp"
#include "weir/detail/end/messages.hpp"

namespace weir {

namespace detail {
template <class F>
concept MessageHandler = Handler<F, std::span<const std::byte>>;
}

class MessageSender {
  template <class Rep, class Period>
  using Timeout = std::chrono::duration<Rep, Period>;

 public:
  MessageSender() = default;
  /// Takes a sender or a publisher.
  explicit MessageSender(Sender<std::byte, MessageHeader> sender)
      : end_(std::move(detail::Access::end_of(sender))) {}

  /// Throws std::length_error for a message longer than the capacity.
  bool send(std::span<const std::byte> message) { return send_until(detail::never, message); }
  [[nodiscard]] bool try_send(std::span<const std::byte> message) {
    return send_until(detail::at_once, message);
  }

  template <class Rep, class Period>
  [[nodiscard]] bool try_send_for(std::span<const std::byte> message,
                                  Timeout<Rep, Period> timeout) {
    return send_until(detail::deadline_after(timeout), message);
  }

  /// Room to write a message of up to `size` bytes in place and `commit` it, or none on failure.
  /// Throws std::length_error for more than the capacity.
  std::span<std::byte> reserve(std::size_t size) { return reserve_until(detail::never, size); }
  [[nodiscard]] std::span<std::byte> try_reserve(std::size_t size) {
    return reserve_until(detail::at_once, size);
  }

  template <class Rep, class Period>
  [[nodiscard]] std::span<std::byte> try_reserve_for(std::size_t size,
                                                     Timeout<Rep, Period> timeout) {
    return reserve_until(detail::deadline_after(timeout), size);
  }

  /// Sends the first `size` reserved bytes as one message, and gives up the rest. Throws
  /// std::out_of_range if fewer were reserved.
  [[gnu::always_inline]] void commit(std::size_t size) { end_.commit(size); }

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

  void close() noexcept { end_.close(); }
#if defined(__cpp_lib_jthread)
  void stop_on(std::stop_token token) { end_.stop_on(std::move(token)); }
#endif
  Status status() { return end_.status(); }
  bool connected() const { return end_.connected(); }
  std::uint64_t position() const noexcept { return end_.edge.control_ring().position(); }

 private:
  friend struct detail::Access;

  bool send_until(detail::Deadline deadline, std::span<const std::byte> message) {
    std::byte* const room = end_.reserve(deadline, message.size());
    if (room == nullptr) return false;
    std::ranges::copy(message, room);
    commit(message.size());
    return true;
  }

  [[gnu::always_inline]] std::span<std::byte> reserve_until(detail::Deadline deadline,
                                                            std::size_t size) {
    std::byte* const room = end_.reserve(deadline, size);
    return {room, room != nullptr ? size : 0};
  }

  detail::MessageSendingEnd end_;
};

class MessageReceiver {
 public:
  MessageReceiver() = default;
  /// Takes a receiver or a subscriber.
  template <template <class> class Seen>
  explicit MessageReceiver(detail::ReceiverCalls<std::byte, MessageHeader, Seen>&& receiver)
      : end_(std::move(detail::Access::end_of(receiver))) {}

  /// Hands over one message, in the channel's own memory. If the handler throws, the message comes
  /// again.
  bool receive(detail::MessageHandler auto&& on_message) {
    return receive_until(detail::never, on_message);
  }

  [[nodiscard]] bool try_receive(detail::MessageHandler auto&& on_message) {
    return receive_until(detail::at_once, on_message);
  }

  template <class Rep, class Period>
  [[nodiscard]] bool try_receive_for(std::chrono::duration<Rep, Period> timeout,
                                     detail::MessageHandler auto&& on_message) {
    return receive_until(detail::deadline_after(timeout), on_message);
  }

  void close() noexcept { end_.close(); }
#if defined(__cpp_lib_jthread)
  void stop_on(std::stop_token token) { end_.stop_on(std::move(token)); }
#endif
  /// `Status::open` until every whole message has been taken.
  Status status() { return end_.status(); }
  bool connected() const { return end_.connected(); }
  std::uint64_t position() const noexcept { return end_.edge.control_ring().position(); }

  using Misuse = detail::a_message_handler_takes_a_span_of_bytes_and_returns_void;
  template <class F>
  Misuse* receive(F&&) requires(!detail::MessageHandler<F>) = delete;
  template <class F>
  Misuse* try_receive(F&&) requires(!detail::MessageHandler<F>) = delete;
  template <class F>
  Misuse* try_receive_for(auto, F&&) requires(!detail::MessageHandler<F>) = delete;

 private:
  friend struct detail::Access;

  [[gnu::always_inline]] bool receive_until(detail::Deadline deadline, auto& on_message) {
    const std::span<const std::byte> message = end_.next(deadline);
    if (message.data() == nullptr) return false;
    const detail::MessageReceivingEnd::Loan loan(end_);
    detail::ShortMessage copy;
    on_message(copy.aligned(message));
    end_.take();
    return true;
  }

  detail::MessageReceivingEnd end_;
};

/// A `Tap` for messages. A gap's `items` are the messages that it has missed.
class MessageTap {
 public:
  MessageTap() = default;
  explicit MessageTap(Tap<std::byte, MessageHeader> tap)
      : end_(std::move(detail::Access::end_of(tap))) {}

  bool receive(detail::MessageHandler auto&& on_message, detail::Handler<Gap> auto&& on_gap) {
    return end_.find(detail::never) && hand_over(on_message, on_gap);
  }

  [[nodiscard]] bool try_receive(detail::MessageHandler auto&& on_message,
                                 detail::Handler<Gap> auto&& on_gap) {
    return end_.find(detail::at_once) && hand_over(on_message, on_gap);
  }

  template <class Rep, class Period>
  [[nodiscard]] bool try_receive_for(std::chrono::duration<Rep, Period> timeout,
                                     detail::MessageHandler auto&& on_message,
                                     detail::Handler<Gap> auto&& on_gap) {
    return end_.find(detail::deadline_after(timeout)) && hand_over(on_message, on_gap);
  }

  void close() noexcept { end_.close(); }
#if defined(__cpp_lib_jthread)
  void stop_on(std::stop_token token) { end_.stop_on(std::move(token)); }
#endif
  Status status() { return end_.status(); }
  bool connected() const { return end_.connected(); }
  std::uint64_t position() const noexcept { return end_.position(); }

 private:
  friend struct detail::Access;

  bool hand_over(auto& on_message, auto& on_gap) {
    const detail::TappingEnd::Loan loan(end_);
    if (end_.edge.has_gap()) {
      on_gap(end_.gap());
      end_.edge.take_gap();
    } else {
      detail::ShortMessage copy;
      on_message(copy.aligned(end_.message()));
      end_.take_message();
    }
    return true;
  }

  detail::TappingEnd end_;
};

}  // namespace weir
