// Who owns the memory of a channel, and how one of its ends wakes the other.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "weir/detail/edge/audience.hpp"
#include "weir/detail/wait/notices.hpp"

namespace weir::detail {

class End;
class Poller;

/// What one side of a channel says of its waiting. A broadcast's readers share it.
struct Waiting {
  alignas(line_pair) Notices notices{notice::fence};  ///< the other side reads it after every call
  alignas(line_pair) Atomic<std::int32_t> cpu{-1};    ///< where it last waited, or woke the other
};

/// All that the ends of a channel share, besides the rings.
struct ChannelWords {
  explicit ChannelWords(Position start = 0) : edge(start) {}

  Waiting& waiting_of(Side side) noexcept { return waiting[static_cast<std::size_t>(side)]; }

  EdgeWords edge;
  std::array<Waiting, 2> waiting;
};

/// Which end of its home an end is.
struct Seat {
  Side side = Side::sender;
  EndWords* words = nullptr;  ///< null for a tap
};

class Home;

/// What an end is made from.
struct Claim {
  std::shared_ptr<Home> home;
  Seat seat;
};

/// On the heap, where all ends share it, or in a segment, where each end has its own.
class Home {
 public:
  Home(const Home&) = delete;
  Home& operator=(const Home&) = delete;
  virtual ~Home() = default;

  /// Marks the peers whose process is gone, or can no longer come, as dead. Unless `now`, it does
  /// nothing if it was called some milliseconds ago.
  virtual void check_peers(bool /*now*/) {}
  /// False in a forked child of the process that claimed the end.
  virtual bool is_ours() const noexcept { return true; }
  /// The segment's file, or -1.
  virtual int descriptor() const noexcept { return -1; }
  /// Empty unless the channel was opened by a name.
  virtual std::string name() const { return {}; }
  virtual std::size_t capacity() const noexcept { return edge.layout.capacity; }
  /// Makes `edge` whole, if a reader came first and the sender has made the rings since.
  virtual bool find_rings() { return true; }
  /// On the heap, says what to ring while `seat` waits for a descriptor.
  virtual void set_poller(Seat /*seat*/, const std::shared_ptr<Poller>& /*poller*/) {}

  /// Seats a subscriber of a broadcast, from any thread.
  virtual Claim subscribe() = 0;

  /// Closes `seat` with the flags `how`. A reader gives the `stream` that it is in.
  virtual void leave(Seat seat, EndState how, EndState /*stream*/) noexcept {
    if (seat.words == nullptr) return;
    // Pairs with the acquires in `StreamReader::latest` and `slowest_seat`.
    seat.words->state.fetch_or(how, std::memory_order_release);
    wake(opposite(seat.side));
  }

  /// Wakes `side` in the ways that `claim_wake_up` has returned.
  void wake(Side side, Notice waiting) noexcept {
    if ((waiting & (notice::asleep | notice::napping)) != 0) {
      futex_wake(words->waiting_of(side).notices, scope);
    }
    if ((waiting & notice::polling) != 0) ring_pollers(side);
  }
  /// With a barrier, however `side` waits.
  void wake(Side side) noexcept { wake(side, claim_wake_up(words->waiting_of(side).notices)); }

  /// How many receivers or subscribers are attached, as far as `check_peers` has found.
  std::size_t count_receivers() const noexcept {
    const auto count = [](const EndWords& end) -> std::size_t {
      // Pairs with the last release in `take_seat`: the subscriber gets all that is sent from now.
      const EndState now = end.state.load(std::memory_order_acquire);
      return state::is_attached(now) && (now & state::joining) == 0 ? 1 : 0;
    };
    if (edge.audience == nullptr) return count(edge.words().receiver);
    std::size_t attached = 0;
    for_each_seat(edge.audience->used.load(std::memory_order_relaxed),
                  [&](std::size_t index) { attached += count(edge.audience->seats[index]); });
    return attached;
  }

  EdgeView edge;
  ChannelWords* words = nullptr;
  Scope scope = Scope::threads;
  bool has_rings = true;          ///< see `find_rings`
  bool admits_receivers = false;  ///< another may yet come, as far as `check_peers` has found
  End* holder = nullptr;          ///< of a segment

 protected:
  Home() = default;

 private:
  virtual void ring_pollers(Side side) noexcept = 0;
};

}  // namespace weir::detail
