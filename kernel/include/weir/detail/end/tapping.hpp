// A tap as an end that can wait, with the memory for its copies.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "weir/detail/edge/tap.hpp"
#include "weir/detail/end/pages.hpp"
#include "weir/detail/end/reading.hpp"

namespace weir::detail {

class TappingEnd : public ReadingEnd<EdgeTap> {
 public:
  TappingEnd() = default;
  /// `edge` was made while nobody could start a stream.
  TappingEnd(const Claim& claim, const EdgeTap& made, const ChannelOptions& options,
             bool has_messages)
      : ReadingEnd(claim, options.wait, made),
        is_resident_(options.resident),
        has_messages_(has_messages) {
    if (home()->has_rings) use_rings();
  }

  TappingEnd(TappingEnd&& other) noexcept : ReadingEnd() { *this = std::move(other); }
  TappingEnd& operator=(TappingEnd&& other) noexcept {
    if (this == &other) return *this;
    move_from(other);
    copies_ = std::move(other.copies_);
    is_resident_ = other.is_resident_;
    has_messages_ = other.has_messages_;
    return *this;
  }
  virtual ~TappingEnd() { close(); }

  /// Waits until `edge` holds a gap, items or a signal.
  bool find(Deadline deadline) {
    return find_next(deadline, 1, [this](Effort effort) { return has(1, effort); });
  }

  /// In messages, if it has those.
  Position position() const noexcept {
    return has_messages_ ? edge.taken().signals : edge.taken().items;
  }
  Gap gap() const noexcept {
    return has_messages_ ? Gap{edge.gap().signals, 0} : Gap{edge.gap().items, edge.gap().signals};
  }

  /// The message that `edge` holds after any gap.
  std::span<const std::byte> message() const {
    const std::uint64_t size = reinterpret_cast<const MessageHeader*>(edge.signal())->size;
    if (size > edge.run()) throw_damaged();
    return {edge.items() + (edge.run() - size), size};
  }
  void take_message() noexcept {
    edge.take(edge.run());
    edge.take_signal();
  }

  /// The items that have been sent and not handed over, as far as they are still there.
  std::size_t size() const noexcept {
    if (!is_open()) return 0;
    const Position sent = home()->edge.progress_of(home()->edge.words().sender).items;
    return std::min<std::size_t>(later(sent, edge.taken().items) - edge.taken().items, capacity());
  }

 private:
  bool has(std::size_t /*count*/, Effort effort) final {
    // What a dead sender left of a message is no message.
    while (edge.refresh(effort, has_messages_)) {
      if (!edge.has_gap() || gap() != Gap{}) return true;
      edge.take_gap();
    }
    return false;
  }

  void use_rings() final {
    const EdgeLayout& layout = home()->edge.layout;
    copies_ = {round_up(EdgeTap::copy_bytes(layout), page_size()), layout.alignment};
    make_writable(copies_.span());
    if (is_resident_) make_resident(copies_.span());
    edge.use_rings(home()->edge, copies_.span().data());
  }

  AlignedAddresses copies_;
  bool is_resident_ = false;
  bool has_messages_ = false;
};

}  // namespace weir::detail
