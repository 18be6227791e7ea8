// One end of the lock-free ring under every edge, as a view of memory that someone else owns.
//
// An end owns the slots from its position up to its horizon: the receiver's horizon is the sender's
// position, and the sender's is the receiver's plus the capacity. It runs freely up to its stop,
// which is the nearest of the horizon, the end of the lap, its next grant and its next prefetch. So
// an item costs one comparison, and all else is done at the stop.
//
// Behind the slots lies a tail, which stands for the first slots of the next lap, so that a block
// can cross the ring's end in one piece. In a mirrored ring the tail is a second mapping of the
// slots. In any other, the part of a block that lies in the tail is copied.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <type_traits>

#include "weir/detail/edge/prefetch.hpp"
#include "weir/detail/edge/words.hpp"
#include "weir/detail/errors.hpp"

namespace weir::detail {

/// A ring has this much memory beyond its capacity, so that even when it is full the two ends work
/// on different cache lines, and the sender has lines to fetch ahead.
inline constexpr std::size_t spare_bytes = 4096;

/// Stands for an item or a signal whose size is known only at run time. A span of them has the
/// address of the first and their number, and cannot be indexed.
struct Untyped {};

template <class T>
inline constexpr bool is_untyped = std::is_same_v<T, Untyped>;

struct RingView {
  /// A position alone says where its slot is, so any end can go on where another has stopped.
  std::byte* slot_at(Position position) const noexcept {
    __extension__ using Wide = unsigned __int128;
    return bytes == 0 ? slots : slots + Wide{position - start} * slot_size % bytes;
  }

  std::byte* slots = nullptr;
  std::size_t bytes = 0;  ///< of the slots: a whole number of them, unless the ring is mirrored
  std::size_t slot_size = 1;
  std::size_t capacity = 0;   ///< how many slots may hold items at once
  std::size_t threshold = 0;  ///< how many an end passes between two grants of credit
  Position start = 0;         ///< the position of the first slot
  bool mirrored = false;
};

/// For one thread. It indexes the slots by its own count alone, so nothing that the other end
/// writes can lead it outside them.
template <class T, Side side>
class RingEnd {
 public:
  RingEnd() = default;
  RingEnd(const RingView& view, Position position) noexcept
      : position_(position),
        stop_(position),
        horizon_(position),
        prefetched_(position * view.slot_size),
        prefetch_(chosen_prefetch()),
        view_(view) {
    start_lap(view.slot_at(position));
    note_grant();
  }

  const RingView& view() const noexcept { return view_; }
  Position position() const noexcept { return position_; }
  std::size_t capacity() const noexcept { return view_.capacity; }
  std::size_t slot_size() const noexcept { return is_untyped<T> ? view_.slot_size : sizeof(T); }
  T* slot() const noexcept { return slot(position_); }
  /// For a caller that has the position in a register.
  T* slot(Position position) const noexcept {
    return reinterpret_cast<T*>(origin_ + position * slot_size());  // NOLINT(*-int-to-ptr)
  }

  /// How many slots this end knows to be its own: room for a sender, items for a receiver.
  std::size_t owned() const noexcept { return horizon_ - position_; }
  /// How many of them lie before the stop.
  std::size_t stretch() const noexcept { return stop_ - position_; }
  bool is_at_stop() const noexcept { return position_ == stop_; }
  /// How many slots lie in one piece from `slot()` on. Call `turn` first.
  std::size_t rest_of_lap() const noexcept { return lap_end_ - position_ + in_tail_; }
  bool is_lap_over() const noexcept { return has_reached(position_, lap_end_); }

  /// Moves the horizon for a position that the other end has reached. An older one is ignored,
  /// unless it `is_current`, which makes it impossible.
  [[gnu::always_inline]] void learn(Position theirs, bool is_current = false) {
    const Position horizon = theirs + (side == Side::sender ? capacity() : 0);
    if (!is_current && has_reached(horizon_, horizon)) return;
    if (horizon - position_ > capacity()) throw_damaged();
    horizon_ = later(horizon_, horizon);
  }

  /// Moves on within the stretch. If this is the last access to memory in a caller's loop, the
  /// compiler keeps the position in a register, and no item waits for the last one's store.
  void move_to(Position position) noexcept { position_ = position; }
  [[gnu::always_inline]] void reload_position() noexcept { reload(position_); }

  /// Moves on by any number of owned slots, and says whether that has reached the stop.
  [[gnu::always_inline]] bool pass(std::size_t count) noexcept {
    const bool has_stopped = count >= stretch();
    position_ += count;
    if (has_stopped) halt();
    return has_stopped;
  }

  /// Puts the stop here, so that the next call takes its slow path.
  void halt() noexcept { stop_ = position_; }
  /// The same, and gives up the slots that this end knows of, until it learns of them again.
  void forget() noexcept { stop_ = horizon_ = position_; }

  /// Puts the stop as far ahead as it can be. The end must have turned and granted.
  void open() noexcept {
    const std::size_t prefetched = std::max<std::size_t>(burst_bytes / 2 / slot_size(), 1);
    stop_ =
        position_ + std::min({owned(), grant_at_ - position_, lap_end_ - position_, prefetched});
  }

  /// The same for an end that owned no slot, and has learned of one.
  void open_one() noexcept { stop_ = horizon_ = position_ + 1; }

  bool owes_credit() const noexcept { return has_reached(position_, grant_at_); }
  void note_grant() noexcept { grant_at_ = position_ + std::max<std::size_t>(view_.threshold, 1); }

  /// Begins the next lap if this one is over, and says whether it was.
  bool turn() noexcept {
    if (!rarely(is_lap_over())) return false;
    leave_tail();
    start_lap(address() - view_.bytes);
    return true;
  }

  /// Takes what was written to the tail, among the next `count` slots, to the ring's start.
  void wrap(std::size_t count) noexcept requires(side == Side::sender) {
    if (!rarely(!has_reached(lap_end_, position_ + count)) || view_.mirrored) return;
    std::byte* const from = std::max(address(), tail());
    std::memcpy(from - view_.bytes, from, address() + count * slot_size() - from);
  }

  /// Makes the next `count` items, which must be owned, lie in one piece.
  void unwrap(std::size_t count) noexcept requires(side == Side::receiver) {
    if (count <= rest_of_lap()) return;
    const std::size_t more = count - rest_of_lap();
    std::byte* const to = tail() + in_tail_ * slot_size();
    relocate(to - view_.bytes, to, more);
    in_tail_ += more;
  }

  /// Puts back the items that `unwrap` brought into the tail and that were not taken.
  void leave_tail() noexcept {
    if constexpr (side == Side::receiver) {
      const std::size_t taken = is_lap_over() ? position_ - lap_end_ : 0;
      if (in_tail_ > taken) {
        std::byte* const from = tail() + taken * slot_size();
        relocate(from, from - view_.bytes, in_tail_ - taken);
      }
      in_tail_ = 0;
    }
  }

  /// Whether an item or a message of this size is for `prefetch_item`, and needs no bursts.
  bool prefetches_each(std::size_t bytes = sizeof(T)) const noexcept {
    return bytes >= least_item_bytes && bytes <= burst_bytes && prefetch_ == Prefetch::each_item;
  }

  /// Fetches as many bytes as the item at `position` has, far ahead of it. A receiver leaves alone
  /// the lines that the sender may still want.
  [[gnu::always_inline]] void prefetch_item(Position position,
                                            std::size_t bytes = sizeof(T)) const noexcept {
    constexpr std::size_t ahead = round_up(item_distance, sizeof(T));
    if (!prefetches_each(bytes)) return;
    if (side == Side::receiver && horizon_ - position <= ahead / sizeof(T)) return;
    const std::byte* const item = around(reinterpret_cast<std::byte*>(slot(position)) + ahead);
    for (std::size_t done = 0; done < bytes; done += cache_line) fetch(item + done);
  }

  /// Fetches up to `most` bytes of the slots that are owned, each line once. A sender may store to
  /// them, but never to the first `lent` slots, which a caller may be filling.
  void prefetch_burst(std::size_t most = burst_bytes, std::size_t lent = 0) noexcept {
    // A ring of up to 512 bytes waits for credit and not for its slots. A ring whose slots are too
    // large for it to have spare ones has a whole burst in one free slot.
    const bool takes_spare = side == Side::sender && owned() != 0 && capacity() * slot_size() > 512;
    const std::size_t bytes = owned() * slot_size() + (takes_spare ? spare_bytes / 4 : 0);
    const std::uint64_t passed = position_ * slot_size();
    std::size_t done = later(prefetched_, passed) - passed;
    for (; done < std::min(bytes, most); done += cache_line) {
      std::byte* const line = around(address() + done);
      const bool stores =
          side == Side::sender && prefetch_ == Prefetch::stores && done >= lent * slot_size();
      stores ? store_to_win(*line) : fetch(line);
    }
    prefetched_ = passed + done;
  }

 private:
  static_assert(burst_bytes <= spare_bytes);

  static void fetch(const std::byte* line) noexcept {
    side == Side::sender ? prefetch_to_write(line) : __builtin_prefetch(line);
  }

  std::byte* address() const noexcept { return reinterpret_cast<std::byte*>(slot()); }
  std::byte* tail() const noexcept { return view_.slots + view_.bytes; }
  std::byte* around(std::byte* at) const noexcept { return at >= tail() ? at - view_.bytes : at; }

  void start_lap(std::byte* first) noexcept {
    origin_ = reinterpret_cast<std::uintptr_t>(first) - position_ * slot_size();
    lap_end_ = position_ + (tail() - first + slot_size() - 1) / slot_size();
  }

  void relocate(std::byte* from, std::byte* to, std::size_t count) const noexcept {
    if constexpr (std::is_trivially_copyable_v<T>) {
      if (!view_.mirrored) std::memcpy(to, from, count * slot_size());
    } else {
      std::uninitialized_move_n(reinterpret_cast<T*>(from), count, reinterpret_cast<T*>(to));
      std::destroy_n(reinterpret_cast<T*>(from), count);
    }
  }

  Position position_ = 0;
  Position stop_ = 0;
  std::uintptr_t origin_ = 0;  // where position 0 would lie on this lap: saves a load per item
  Position horizon_ = 0;
  Position lap_end_ = 0;
  Position grant_at_ = 0;         // the paper's SCB is the threshold less the way to here
  std::size_t in_tail_ = 0;       // items beyond `lap_end_` that `unwrap` has brought
  std::uint64_t prefetched_ = 0;  // in bytes since position 0
  Prefetch prefetch_ = Prefetch::bursts;
  RingView view_;
};

}  // namespace weir::detail
