// A ring without the library's credit, one item per operation: what the paper's edges are made of.
// An end reads the other's position whenever what it knows has run out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "weir/detail/edge/ring.hpp"

namespace weir::detail {

/// A handle on one end of a ring. Its copies are the same end.
template <class T, Side side>
class PlainRingEnd {
 public:
  PlainRingEnd(RingEnd<T, side>& ring, Atomic<Position>& mine, const Atomic<Position>& theirs,
               std::uint64_t& looks)
      : ring_(ring), mine_(mine), theirs_(theirs), looks_(looks) {}

  Position position() const noexcept { return ring_.position(); }
  std::size_t capacity() const noexcept { return ring_.capacity(); }
  std::size_t owned() const noexcept { return ring_.owned(); }

  /// Builds an item in the next slot. False, with the arguments untouched, if the ring is full.
  template <class... Args>
  [[nodiscard]] bool try_emplace(Args&&... args) requires(side == Side::sender) {
    if (!owns_slot()) return false;
    std::construct_at(ring_.slot(), std::forward<Args>(args)...);
    advance();
    return true;
  }

  /// The oldest item, or null if the ring is empty.
  T* front() requires(side == Side::receiver) { return owns_slot() ? ring_.slot() : nullptr; }

  /// Destroys the oldest item, which must be there.
  void pop() noexcept requires(side == Side::receiver) {
    std::destroy_at(ring_.slot());
    advance();
  }

 private:
  bool owns_slot() {
    if (ring_.owned() != 0) return true;
    ++looks_;
    // Pairs with the release in `advance`: the other end is done with the slots that it passed.
    ring_.learn(theirs_.load(std::memory_order_acquire), true);
    return ring_.owned() != 0;
  }

  void advance() noexcept {
    const Position next = ring_.position() + 1;
    mine_.store(next, std::memory_order_release);
    ring_.move_to(next);
    ring_.turn();
  }

  RingEnd<T, side>& ring_;
  Atomic<Position>& mine_;
  const Atomic<Position>& theirs_;
  std::uint64_t& looks_;
};

template <class T>
using RingSender = PlainRingEnd<T, Side::sender>;
template <class T>
using RingReceiver = PlainRingEnd<T, Side::receiver>;

/// The data ring under an end of the library's edge, which must not pass items itself afterwards.
template <class Edge>
auto plain_ring_of(Edge& edge) {
  return PlainRingEnd(edge.ring(), edge.words().position, edge.their_words().position,
                      edge.traffic().looks);
}

}  // namespace weir::detail
