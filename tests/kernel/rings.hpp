// The plain ring and the paper's edge, with memory of their own.
#pragma once

#include <vector>

#include "weir/detail/paper/paper_edge.hpp"

namespace weir::test {

/// Has no spare slots, so it turns as often as a ring can.
template <class T>
struct PlainRing {
  explicit PlainRing(std::size_t capacity, detail::Position first = 0)
      : slots(capacity), start(first), sent(first), taken(first) {}

  detail::RingView view() {
    return {.slots = reinterpret_cast<std::byte*>(slots.data()),
            .bytes = slots.size() * sizeof(T),
            .slot_size = sizeof(T),
            .capacity = slots.size(),
            .start = start};
  }

  std::vector<T> slots;
  detail::Position start;
  detail::Atomic<detail::Position> sent;
  detail::Atomic<detail::Position> taken;
  std::uint64_t looks = 0;
  detail::RingEnd<T, detail::Side::sender> sending{view(), start};
  detail::RingEnd<T, detail::Side::receiver> receiving{view(), start};
  detail::RingSender<T> tx{sending, sent, taken, looks};
  detail::RingReceiver<T> rx{receiving, taken, sent, looks};
};

template <class T>
struct PaperEdge {
  PaperEdge(std::size_t capacity, std::size_t control_capacity, std::size_t threshold,
            detail::Position start = 0)
      : data(capacity, start),
        control(control_capacity, start),
        tx(data.tx, control.tx, threshold) {}

  PlainRing<T> data;
  PlainRing<detail::ControlMessage<int>> control;
  detail::PaperSender<T, int> tx;
  detail::PaperReceiver<T, int> rx{data.rx, control.rx};
};

}  // namespace weir::test
