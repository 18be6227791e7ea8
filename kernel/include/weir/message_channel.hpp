// Byte messages of any length up to the capacity, on a channel between threads or processes. A
// message is a signal with its length, then its bytes. It arrives whole or not at all.
//
//   weir::MessageSender tx(weir::open_sender<std::byte, weir::MessageHeader>("name"));
//
// Calls fail, wait and belong to a thread as those of channel.hpp do.
#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "weir/channel.hpp"

namespace weir {

struct MessageHeader {
  std::uint64_t size = 0;
};

class MessageSender {
 public:
  explicit MessageSender(Sender<std::byte, MessageHeader> sender) : sender_(std::move(sender)) {}

  /// Throws std::length_error for a message longer than the capacity.
  bool send(std::span<const std::byte> message) {
    return end().await(detail::never, room_for(message)) && put(message);
  }

  bool try_send(std::span<const std::byte> message) {
    return end().check(room_for(message)) && put(message);
  }

  template <class Rep, class Period>
  bool try_send_for(std::span<const std::byte> message,
                    std::chrono::duration<Rep, Period> timeout) {
    return end().await(detail::deadline_after(timeout), room_for(message)) && put(message);
  }

  void close() noexcept { sender_.close(); }
  Status status() { return sender_.status(); }

 private:
  using Edge = detail::EdgeSender<std::byte, MessageHeader>;

  struct HasRoom {
    bool operator()(detail::Effort effort) const {
      edge.refresh(effort, size);
      return edge.ring().owned() >= size && edge.can_signal();
    }

    Edge& edge;
    std::size_t size;
  };

  detail::ChannelEnd<Edge, detail::Side::sender>& end() { return detail::Access::end_of(sender_); }

  HasRoom room_for(std::span<const std::byte> message) {
    if (message.size() <= sender_.capacity() || !end().is_open()) {
      return {end().edge, message.size()};
    }
    throw std::length_error("a message of " + std::to_string(message.size()) +
                            " bytes is longer than the capacity, " +
                            std::to_string(sender_.capacity()));
  }

  bool put(std::span<const std::byte> message) {
    Edge& edge = end().edge;
    end().publish([&] {
      edge.signal(MessageHeader{message.size()});
      while (!message.empty()) {  // twice where the ring wraps
        const std::size_t count = std::min(message.size(), edge.room().size());
        std::memcpy(edge.room().data(), message.data(), count);
        edge.commit(count);
        message = message.subspan(count);
      }
    });
    return true;
  }

  Sender<std::byte, MessageHeader> sender_;
};

class MessageReceiver {
 public:
  explicit MessageReceiver(Receiver<std::byte, MessageHeader> receiver)
      : receiver_(std::move(receiver)), pieces_(receiver_.capacity()) {}

  /// Hands over one message, in the channel's own memory unless it wraps around the ring. If the
  /// handler throws, the message comes again.
  template <std::invocable<std::span<const std::byte>> OnMessage>
  bool receive(OnMessage&& on_message) {
    return receive_until(detail::never, on_message);
  }

  template <std::invocable<std::span<const std::byte>> OnMessage>
  bool try_receive(OnMessage&& on_message) {
    return receive_until(std::nullopt, on_message);
  }

  template <class Rep, class Period, std::invocable<std::span<const std::byte>> OnMessage>
  bool try_receive_for(std::chrono::duration<Rep, Period> timeout, OnMessage&& on_message) {
    return receive_until(detail::deadline_after(timeout), on_message);
  }

  void close() noexcept { receiver_.close(); }
  /// `Status::open` until every whole message has been taken.
  Status status() { return has_gathered() && end().is_open() ? Status::open : receiver_.status(); }

 private:
  using Edge = detail::EdgeReceiver<std::byte, MessageHeader>;

  detail::ChannelEnd<Edge, detail::Side::receiver>& end() {
    return detail::Access::end_of(receiver_);
  }

  // Stays true after a handler has thrown, though the ring holds nothing of the message.
  bool has_gathered() const noexcept { return size_ == gathered_; }

  template <class OnMessage>
  bool receive_until(std::optional<detail::Deadline> deadline, OnMessage& on_message) {
    if (!end().is_open()) return false;
    bool handled = false;
    const auto on_header = [&](const MessageHeader& header) {
      const std::uint64_t size = header.size;  // read once: another process could change it
      if (size_ || size > pieces_.size()) detail::throw_damaged();
      size_ = size;
    };
    const auto on_bytes = [&](std::span<std::byte> bytes) {
      if (!size_) detail::throw_damaged();
      bytes = bytes.first(std::min(bytes.size(), *size_ - gathered_));
      if (bytes.size() == *size_) {
        on_message(std::span<const std::byte>(bytes));
        handled = true;
      } else {
        std::memcpy(pieces_.data() + gathered_, bytes.data(), bytes.size());
        gathered_ += bytes.size();
      }
      return bytes.size();
    };

    const auto anything = [&](detail::Effort effort) { return end().edge.refresh(effort); };
    while (!handled && !has_gathered()) {
      if (!(deadline ? end().await(*deadline, anything) : end().check(anything))) return false;
      receiver_.try_receive(on_bytes, on_header);
    }
    if (!handled) on_message(std::span<const std::byte>(pieces_.data(), gathered_));
    size_.reset();
    gathered_ = 0;
    return true;
  }

  Receiver<std::byte, MessageHeader> receiver_;
  std::vector<std::byte> pieces_;
  std::optional<std::size_t> size_;  // of the message under way
  std::size_t gathered_ = 0;
};

}  // namespace weir
