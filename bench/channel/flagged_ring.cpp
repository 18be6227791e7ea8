// A well-known design that no packaged library has. Each slot starts a cache line and holds the
// number of its item, so the receiver polls the very line that brings the item. The sender reads
// the receiver's position only when its own copy says that the ring is full.
#include <atomic>

#include "bench/channel/contests.hpp"

namespace weir::bench {
namespace {

template <class T, std::size_t capacity>
class FlaggedRing {
 public:
  using Item = T;

  bool try_push(const T& item) {
    if (sent_ - known_taken_ == capacity) {
      known_taken_ = taken_.load(std::memory_order_acquire);  // pairs with the release in try_pop
      if (sent_ - known_taken_ == capacity) return false;
    }
    Slot& slot = slots_[sent_ % capacity];
    slot.item = item;
    slot.number.store(++sent_, std::memory_order_release);
    return true;
  }

  bool try_pop(T& item) {
    const Slot& slot = slots_[next_ % capacity];
    // Pairs with the release in try_push.
    if (slot.number.load(std::memory_order_acquire) != next_ + 1) return false;
    item = slot.item;
    taken_.store(++next_, std::memory_order_release);
    return true;
  }

 private:
  struct alignas(64) Slot {
    std::atomic<Number> number = 0;
    T item{};
  };

  alignas(line_pair) Number sent_ = 0;
  Number known_taken_ = 0;
  alignas(line_pair) Number next_ = 0;  // the receiver's own copy of `taken_`
  alignas(line_pair) std::atomic<Number> taken_ = 0;
  alignas(line_pair) std::array<Slot, capacity> slots_;
};

}  // namespace

void enter_flagged_ring() {
  enter_spinning_peer<FlaggedRing>("flagged ring");
  enter_paced<Spinning<FlaggedRing<Number, usual_capacity>, Retry::after_pause>>(
      "flagged ring, pause");
}

}  // namespace weir::bench
