// The lock-free single-producer, single-consumer ring under every edge.
//
// A ring is a view of memory that someone else owns: some slots, and one position for each end.
// A position counts the items that its end has passed. Positions may wrap, so they are only ever
// subtracted. Each end owns the slots from its position up to its horizon: the receiver's horizon
// is the sender's position, and the sender's is the receiver's plus the capacity.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "weir/channel_types.hpp"
#include "weir/detail/platform.hpp"

namespace weir::detail {

using Position = std::uint64_t;

inline constexpr std::size_t cache_line = 64;
/// Keeps data apart even from a prefetcher that takes lines in pairs.
inline constexpr std::size_t line_pair = 2 * cache_line;

/// How many bytes ahead of its position an end fetches slots, at most.
inline constexpr std::size_t max_prefetch = 4096;

enum class Side { sender, receiver };

constexpr Side opposite(Side side) { return side == Side::sender ? Side::receiver : Side::sender; }

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_damaged() {
  throw ChannelError("the channel is damaged: the other end's position is impossible");
}

/// Where a ring lives.
template <class T>
struct RingView {
  T* slots = nullptr;
  std::size_t slot_count = 0;
  std::size_t capacity = 0;  ///< how many slots may hold items at once
  Atomic<Position>* sent = nullptr;
  Atomic<Position>* taken = nullptr;
  Position start = 0;  ///< both positions, before the first item
};

/// One end of a ring, for one thread. It indexes the slots by its own count alone, so nothing
/// that the other end writes can lead it outside them.
template <class T, Side side>
class RingEnd {
 public:
  RingEnd() = default;
  explicit RingEnd(const RingView<T>& view) noexcept
      : position_(view.start),
        origin_(origin_for(view.slots, view.start)),
        mine_(side == Side::sender ? view.sent : view.taken),
        slots_(view.slots),
        lap_end_(view.start + view.slot_count),
        theirs_(side == Side::sender ? view.taken : view.sent),
        horizon_(view.start + (side == Side::sender ? view.capacity : 0)),
        slot_count_(view.slot_count),
        capacity_(view.capacity) {}

  Position position() const noexcept { return position_; }
  std::size_t capacity() const noexcept { return capacity_; }

  /// How many slots this end knows to be its own: room for a sender, items for a receiver.
  std::size_t owned() const noexcept { return horizon_ - position_; }
  /// How many slots lie between `slot()` and the end of the array.
  std::size_t rest_of_lap() const noexcept { return lap_end_ - position_; }
  T* slot() const noexcept {
    return reinterpret_cast<T*>(origin_ + position_ * sizeof(T));  // NOLINT(*-int-to-ptr)
  }
  Atomic<Position>& published() const noexcept { return *mine_; }

  /// Moves the horizon for a position that the other end has reached. An older one is ignored.
  void learn(Position theirs) {
    const Position horizon = theirs + (side == Side::sender ? capacity_ : 0);
    if (static_cast<std::int64_t>(horizon - horizon_) <= 0) return;
    if (horizon - position_ > capacity_) throw_damaged();
    horizon_ = horizon;
  }

  /// Reads the other end's position, which takes that cache line away from it.
  void look() {
    // Pairs with the release in `publish`: the other end is done with the slots it passed.
    const Position theirs = theirs_->load(std::memory_order_acquire);
    const Position owned = theirs + (side == Side::sender ? capacity_ : 0) - position_;
    if (owned > capacity_) throw_damaged();
    learn(theirs);
  }

  /// Hands the slots before `position` to the other end. They must be owned and in this lap, and
  /// `turn` must follow a lap's last slot.
  void move_to(Position position) noexcept {
    publish(position);
    record(position);
  }

  /// The halves of `move_to`. If `record` is the last access to memory in a caller's loop, the
  /// compiler keeps the position in a register, and one item need not wait for the last one's
  /// store.
  void publish(Position position) noexcept {
    mine_->store(position, std::memory_order_release);  // pairs with the acquire in `look`
  }
  void record(Position position) noexcept { position_ = position; }

  void turn() noexcept {
    if (position_ != lap_end_) return;
    origin_ = origin_for(slots_, position_);
    lap_end_ += slot_count_;
  }

  void advance(std::size_t count) noexcept {
    move_to(position_ + count);
    turn();
  }

  /// Starts to fetch this many bytes of slots from `slot()` on, around the end of the array too,
  /// and each line once. The hardware's own prefetching is too shallow for lines in another core.
  void prefetch(std::size_t bytes) noexcept {
    const std::uint64_t passed = position_ * sizeof(T);
    std::size_t done = prefetched_ - passed;
    if (done > 2 * max_prefetch) done = 0;  // the position has overtaken it
    const std::size_t rest = rest_of_lap() * sizeof(T);
    for (; done < std::min(bytes, max_prefetch); done += cache_line) {
      const void* line = done < rest ? bytes_of(slot()) + done : bytes_of(slots_) + (done - rest);
      side == Side::sender ? prefetch_to_write<0>(line) : __builtin_prefetch(line);
    }
    prefetched_ = passed + done;
  }

  /// The bytes of the slots that neither end owns.
  std::size_t spare_bytes() const noexcept { return (slot_count_ - capacity_) * sizeof(T); }

  /// Whether `slot()` is this end's. Looks only when what it knows has run out.
  bool ready() {
    if (owned() == 0) look();
    return owned() != 0;
  }

  /// Builds an item in the next slot. False, with the arguments untouched, if the ring is full.
  template <class... Args>
  bool try_emplace(Args&&... args) requires(side == Side::sender) {
    if (!ready()) return false;
    std::construct_at(slot(), std::forward<Args>(args)...);
    advance(1);
    return true;
  }

  /// The oldest item, or null if the ring is empty.
  T* front() requires(side == Side::receiver) { return ready() ? slot() : nullptr; }

  /// Destroys the oldest item, which must be there.
  void pop() noexcept requires(side == Side::receiver) {
    std::destroy_at(slot());
    advance(1);
  }

 private:
  static const char* bytes_of(const T* slot) noexcept {
    return reinterpret_cast<const char*>(slot);
  }

  static std::uintptr_t origin_for(T* slots, Position lap_start) noexcept {
    return reinterpret_cast<std::uintptr_t>(slots) - lap_start * sizeof(T);
  }

  Position position_ = 0;
  std::uintptr_t origin_ = 0;  // where position 0 would lie on this lap: saves a load per item
  Atomic<Position>* mine_ = nullptr;
  T* slots_ = nullptr;
  Position lap_end_ = 0;
  const Atomic<Position>* theirs_ = nullptr;
  Position horizon_ = 0;
  std::size_t slot_count_ = 0;
  std::size_t capacity_ = 0;
  std::uint64_t prefetched_ = 0;  // in bytes since position 0
};

template <class T>
using RingSender = RingEnd<T, Side::sender>;
template <class T>
using RingReceiver = RingEnd<T, Side::receiver>;

/// Destroys the items that were never taken. Both ends must be done with the ring.
template <class T>
void destroy_leftovers(const RingView<T>& ring) noexcept {
  if constexpr (!std::is_trivially_destructible_v<T>) {
    // Relaxed: whatever told the caller that both ends are done has ordered their stores.
    const Position sent = ring.sent->load(std::memory_order_relaxed);
    for (Position at = ring.taken->load(std::memory_order_relaxed); at != sent; ++at) {
      std::destroy_at(ring.slots + (at - ring.start) % ring.slot_count);
    }
  }
}

}  // namespace weir::detail
