// The alternative that Li and Buhler compare with: items and signals share one ring, and a tag
// beside each says which it is. Order is free, but every item is wider and a signal takes a slot.
#pragma once

#include <cstdint>

#include "weir/detail/paper/plain_ring.hpp"

namespace weir::detail {

template <class T>
struct Tagged {
  static constexpr std::uint64_t item = 0;

  std::uint64_t tag;  ///< `item`, or one more than the signal that stands here
  T value;
};

template <class T>
class TaggedSender {
 public:
  explicit TaggedSender(RingSender<Tagged<T>> ring) : ring_(ring) {}

  bool try_push(const T& item) { return ring_.try_emplace(Tagged<T>{Tagged<T>::item, item}); }

  /// `signal` may be any number but the largest.
  bool try_signal(std::uint64_t signal) { return ring_.try_emplace(Tagged<T>{signal + 1, T{}}); }

 private:
  RingSender<Tagged<T>> ring_;
};

template <class T>
class TaggedReceiver {
 public:
  explicit TaggedReceiver(RingReceiver<Tagged<T>> ring) : ring_(ring) {}

  /// Hands over one item or one signal. False if neither has come.
  template <class OnItem, class OnSignal>
  bool try_receive(OnItem&& on_item, OnSignal&& on_signal) {
    Tagged<T>* token = ring_.front();
    if (token == nullptr) return false;
    if (token->tag == Tagged<T>::item) {
      on_item(token->value);
    } else {
      on_signal(token->tag - 1);
    }
    ring_.pop();
    return true;
  }

 private:
  RingReceiver<Tagged<T>> ring_;
};

}  // namespace weir::detail
