// One end's side of the credit protocol. It is the same in both directions: the sender grants
// credit for items, and the receiver grants credit for room.
//
// An end stores its position on every item, so nothing ever needs a flush. But the other end reads
// that word only when it has polled for credit in vain, so under load the only control traffic is
// one cache line per threshold.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "weir/detail/edge_layout.hpp"
#include "weir/detail/ring.hpp"

namespace weir::detail {

/// How hard an end tries to hear from the other.
enum class Effort {
  poll,  ///< reads its credit, and its position only once patience runs out: for wait loops
  look,  ///< reads its position: sees all that it has done, and slows it down
};

/// Decides how many empty polls for credit come before a look at the position. A look that finds
/// many items has interrupted a stream, so the next one waits longer, and longer again for as long
/// as no look is in vain: between far cores, frequent looks stall the sender so much that credit
/// never comes. A look that finds a single item belongs to a conversation, so the next does not
/// wait at all.
class Patience {
 public:
  bool has_run_out() noexcept { return ++polls_ > limit_; }

  void found_by_credit() noexcept { polls_ = 0; }

  void found_by_look(std::size_t items) noexcept {
    const bool streaming = polls_ == limit_ + 1;  // no look was in vain
    const std::size_t wanted = usual_polls + items / items_per_poll + (streaming ? limit_ : 0);
    limit_ = std::min({items - 1, wanted, max_polls});
    polls_ = 0;
  }

  bool is_conversing() const noexcept { return limit_ == 0; }

 private:
  static constexpr std::size_t usual_polls = 8;
  static constexpr std::size_t items_per_poll = 16;
  static constexpr std::size_t max_polls = 128;  // a few microseconds

  std::size_t polls_ = 0;
  std::size_t limit_ = 0;
};

template <class T, Side side>
class Balance {
 public:
  Balance() = default;
  explicit Balance(const EdgeView& edge)
      : ring_(edge.data_ring<T>()),
        theirs_(side == Side::sender ? &edge.words().receiver : &edge.words().sender),
        granted_(edge.start),
        threshold_(std::max<std::size_t>(edge.layout.threshold, 1)) {}

  RingEnd<T, side>& ring() noexcept { return ring_; }
  const RingEnd<T, side>& ring() const noexcept { return ring_; }

  /// This end's words, which start with its position.
  EndWords& words() const noexcept { return reinterpret_cast<EndWords&>(ring_.published()); }

  /// How many more items this end may pass before a grant is due. Positive after `settle`.
  std::size_t until_grant() const noexcept { return threshold_ - ungranted(); }

  void grant() noexcept {
    granted_ = ring_.position();
    words().credit.store(granted_, std::memory_order_release);  // pairs with the acquire in `hear`
  }

  /// Does what `move_to` left undone.
  void settle() noexcept {
    ring_.turn();
    if (ungranted() >= threshold_) grant();
  }

  /// Extends the ring's horizon by credit and, if fewer than `wanted` slots are known then, by a
  /// look.
  void hear(Effort effort, std::size_t wanted) {
    const std::size_t before = ring_.owned();
    // Pairs with the release in `grant`. Credit may lag behind an earlier look: `learn` ignores it.
    ring_.learn(theirs_->credit.load(std::memory_order_acquire));
    const std::size_t credited = ring_.owned();
    if (credited != before) patience_.found_by_credit();
    if (credited >= wanted || (effort == Effort::poll && !patience_.has_run_out())) return;
    ring_.look();
    if (ring_.owned() != credited) patience_.found_by_look(ring_.owned() - credited);
  }

  bool is_conversing() const noexcept { return patience_.is_conversing(); }

  void close() noexcept {
    grant();
    // Pairs with the acquire in `peer_closed`.
    theirs_->notices.fetch_or(peer_has_closed, std::memory_order_release);
  }

  bool peer_closed() const noexcept {
    // Pairs with the release in `close`: the last grant and the last signal are visible.
    return (words().notices.load(std::memory_order_acquire) & peer_has_closed) != 0;
  }

 private:
  // The paper's SCB, on the sender's side.
  std::size_t ungranted() const noexcept { return ring_.position() - granted_; }

  RingEnd<T, side> ring_;
  EndWords* theirs_ = nullptr;
  Position granted_ = 0;
  std::size_t threshold_ = 1;
  Patience patience_;
};

}  // namespace weir::detail
