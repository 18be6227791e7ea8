// Byte messages on a ring of bytes. A message is its bytes, and then a signal with its size. Any
// earlier bytes since the last signal are padding, which aligns it. So a message is whole as soon
// as its signal is there, and what a dead sender left of one is only padding.
#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <span>
#include <stdexcept>
#include <utility>

#include "weir/detail/end/cargo.hpp"
#include "weir/detail/end/receiving.hpp"
#include "weir/detail/end/sending.hpp"

namespace weir::detail {

using ByteSender = EdgeSender<std::byte, MessageHeader>;

inline std::size_t padding_before_message(const ByteSender& edge) noexcept {
  return -reinterpret_cast<std::uintptr_t>(edge.ring().slot()) % message_alignment;
}

/// Sends the first `size` bytes that were lent after the padding.
[[gnu::always_inline]] inline void commit_message(ByteSender& edge, std::size_t size) noexcept {
  std::size_t padding = padding_before_message(edge);
  // Padding that is longer than its message would need room beyond the ring's.
  if (rarely(size < message_alignment)) {
    std::memmove(edge.ring().slot(), edge.ring().slot() + std::exchange(padding, 0), size);
  }
  edge.commit(padding + size);
  edge.signal(MessageHeader{size});
}

/// Room for an aligned copy of a message that was sent without padding.
struct alignas(message_alignment) ShortMessage {
  std::span<const std::byte> aligned(std::span<const std::byte> message) noexcept {
    if (!rarely(message.size() < bytes.size())) return message;
    std::byte* copy = bytes.data();
    std::memcpy(copy, message.data(), message.size());
    reload(copy);  // or g++ warns of a handler that expects only longer messages
    return {copy, message.size()};
  }

  std::array<std::byte, message_alignment> bytes;
};

class MessageSendingEnd final : public SendingEnd<std::byte, MessageHeader> {
 public:
  MessageSendingEnd() = default;
  explicit MessageSendingEnd(SendingEnd&& bytes) : SendingEnd(std::move(bytes)) {
    if (!is_open()) return;
    // An earlier sender's messages may still be in the ring.
    edge.refresh_signals(Effort::look);
    refunded_ = first_unread();
    free_ = capacity();
    for (Position at = refunded_; at != edge.control_ring().position(); ++at) free_ -= size_at(at);
    oldest_ = header_at(refunded_);
  }

  /// Null on failure.
  [[gnu::always_inline]] std::byte* reserve(Deadline deadline, std::size_t size) {
    if (rarely(size > free_) || rarely(size + message_alignment > edge.ring().stretch()) ||
        rarely(!edge.can_signal()) || rarely(is_over())) {
      return find_message_room(deadline, size);
    }
    return lend(size);
  }

  [[gnu::always_inline]] void commit(std::size_t size) {
    if (rarely(size >= beyond_reserved_) || rarely(!is_open())) {
      if (size == 0 || !is_open()) return;
      throw_error<std::out_of_range>("commit of more bytes than were reserved");
    }
    beyond_reserved_ = 0;
    free_ -= size;
    commit_message(edge, size);
    notify();
  }

 private:
  using Header = PlacedSignal<MessageHeader>;

  [[gnu::always_inline]] std::byte* lend(std::size_t size) noexcept {
    beyond_reserved_ = size + 1;
    edge.ring().prefetch_item(edge.ring().position(), size);
    return edge.ring().slot() + padding_before_message(edge);
  }

  [[gnu::noinline]] std::byte* find_message_room(Deadline deadline, std::size_t size) {
    beyond_reserved_ = 0;
    if (is_open() && size > capacity()) throw_too_long("a message", size, "bytes", capacity());
    const auto ready = [this, size](Effort effort) { return has_room_for(size, effort); };
    if (!find_room(deadline, size, ready)) return nullptr;
    edge.lend(padding_before_message(edge) + size);  // so that no prefetch stores there
    if (!edge.ring().prefetches_each(size)) edge.prefetch();
    return lend(size);
  }

  // The capacity counts the messages without their padding, and the ring counts both.
  bool has_room_for(std::size_t size, Effort effort) override {
    const std::size_t bytes = padding_before_message(edge) + size;
    const auto enough = [&] {
      refund();
      return size <= free_ && bytes <= edge.ring().owned() && edge.control_ring().owned() != 0;
    };
    edge.ask_for_room(effort, enough);
    if (!enough()) return false;
    edge.refresh(effort, bytes);
    return edge.refresh_signals(effort);
  }

  Position first_unread() const noexcept {
    const auto& control = edge.control_ring();
    return control.position() + control.owned() - control.capacity();
  }

  const Header* header_at(Position at) const noexcept {
    return reinterpret_cast<const Header*>(edge.control_ring().view().slot_at(at));
  }
  std::size_t size_at(Position at) const noexcept { return header_at(at)->signal.size; }

  // Gives back the bytes of the messages that have been taken, before their headers are reused.
  void refund() noexcept {
    const RingView& ring = edge.control_ring().view();
    const auto* const first = reinterpret_cast<const Header*>(ring.slots);
    const auto* const last = reinterpret_cast<const Header*>(ring.slots + ring.bytes);
    const Header* header = oldest_;
    std::size_t bytes = 0;
    for (std::size_t count = first_unread() - refunded_; count != 0; --count) {
      bytes += header->signal.size;
      if (rarely(++header == last)) header = first;
    }
    free_ += bytes;
    oldest_ = header;
    refunded_ = first_unread();
  }

  std::size_t beyond_reserved_ = 0;  // one more than the bytes that are reserved, or 0
  std::size_t free_ = 0;
  Position refunded_ = 0;
  const Header* oldest_ = nullptr;  // the one at `refunded_`
};

class MessageReceivingEnd final : public ReceivingEnd<std::byte, MessageHeader> {
 public:
  MessageReceivingEnd() = default;
  explicit MessageReceivingEnd(ReceivingEnd&& bytes) : ReceivingEnd(std::move(bytes)) {
    // The last receiver may have died when it had taken a message's bytes, but not its signal.
    const bool has_resumed = is_open() && home()->has_rings && edge.ring().position() != 0;
    if (!has_resumed || !has_items(1, Effort::look) || edge.signal() == nullptr) return;
    if (edge.signal()->size != 0) take();
  }

  /// Waits for a message, which stays in the ring until `take`. Its data is null on failure.
  [[gnu::always_inline]] std::span<const std::byte> next(Deadline deadline) {
    if (rarely(!edge.is_signal_in_stretch()) && !find_message(deadline)) return {};
    // Each is read once, since another process could change it.
    const std::span<std::byte> run = edge.items();
    const std::uint64_t size = edge.next_signal()->size;
    if (size > run.size()) throw_damaged();
    edge.ring().prefetch_item(edge.ring().position(), size);
    return run.last(size);
  }

  [[gnu::always_inline]] void take() noexcept {
    edge.take(edge.items().size());
    edge.take_signal();
    notify();
  }

 private:
  bool has(std::size_t /*count*/, Effort effort) override {
    const bool was_over = is_over();
    if (has_items(SIZE_MAX, was_over ? Effort::look : effort)) return true;
    // What a dead sender left of a message must make room for the next sender's.
    for (; was_over && edge.refresh(Effort::look); notify()) edge.take(edge.items().size());
    return false;
  }

  [[gnu::noinline]] bool find_message(Deadline deadline) {
    if (!find_next(deadline, 1, [this](Effort effort) { return has(1, effort); })) return false;
    edge.unwrap(edge.run());
    edge.ring().prefetch_burst(edge.ring().prefetches_each(edge.run()) ? item_distance
                                                                       : burst_bytes);
    return true;
  }
};

}  // namespace weir::detail
