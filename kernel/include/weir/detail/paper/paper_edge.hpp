// Algorithms 1 and 2 of Li and Buhler (PACT 2014), one item per operation, on two plain rings.
// It draws the paper's figure, and is the reference that the library's edge is tested against.
//
// Where the paper waits, these return false and go on from the same place at the next call.
#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "weir/detail/paper/plain_ring.hpp"

namespace weir::detail {

/// What travels on the paper's channel q': credit, a signal, or both.
template <class S>
struct ControlMessage {
  std::size_t credit = 0;
  std::optional<S> signal{};
};

/// Algorithm 2.
template <class T, class S>
class PaperSender {
 public:
  /// The paper's proof allows a threshold equal to the capacity, but the ring is then full before
  /// any credit is due. Throws std::invalid_argument for such a threshold.
  PaperSender(RingSender<T> data, RingSender<ControlMessage<S>> control, std::size_t threshold)
      : data_(data), control_(control), threshold_(threshold) {
    if (threshold < data.capacity()) return;
    throw std::invalid_argument("a threshold of " + std::to_string(threshold) +
                                " would deadlock: it must be from 0 to " +
                                std::to_string(data.capacity() - 1));
  }

  template <class From>
  bool try_push(From&& item) {
    if (!try_grant_above(threshold_) || !data_.try_emplace(std::forward<From>(item))) return false;
    ++balance_;
    try_grant_above(threshold_);
    return true;
  }

  bool try_signal(const S& signal) { return try_send(signal); }

  /// Not in the paper. Without it, a sender that goes idle strands up to a threshold of items.
  bool try_flush() { return try_grant_above(0); }

 private:
  bool try_grant_above(std::size_t limit) { return balance_ <= limit || try_send(std::nullopt); }

  bool try_send(std::optional<S> signal) {
    if (!control_.try_emplace(ControlMessage<S>{balance_, std::move(signal)})) return false;
    balance_ = 0;
    return true;
  }

  RingSender<T> data_;
  RingSender<ControlMessage<S>> control_;
  std::size_t threshold_;
  std::size_t balance_ = 0;  // SCB
};

/// Algorithm 1. As printed, its indentation lets an item overtake the second of two adjacent
/// signals: the item belongs after the loop, not inside it.
template <class T, class S>
class PaperReceiver {
 public:
  PaperReceiver(RingReceiver<T> data, RingReceiver<ControlMessage<S>> control)
      : data_(data), control_(control) {}

  /// Hands over one item or one signal. False if neither has come.
  template <class OnItem, class OnSignal>
  bool try_receive(OnItem&& on_item, OnSignal&& on_signal) {
    while (balance_ == 0) {
      ControlMessage<S>* message = control_.front();
      if (message == nullptr) return false;
      if (message->credit == 0 && message->signal) {
        on_signal(*message->signal);
        control_.pop();
        return true;
      }
      // Detach the credit. A signal that came with it stays at the head until the credit is spent.
      balance_ = std::exchange(message->credit, 0);
      if (!message->signal) control_.pop();
    }
    T* item = data_.front();
    if (item == nullptr) return false;
    on_item(*item);
    data_.pop();
    --balance_;
    return true;
  }

 private:
  RingReceiver<T> data_;
  RingReceiver<ControlMessage<S>> control_;
  std::size_t balance_ = 0;  // RCB
};

}  // namespace weir::detail
