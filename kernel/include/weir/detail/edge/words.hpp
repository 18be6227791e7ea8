// The words that the ends of an edge share. They lie in shared-memory segments too, so a change
// here changes the version in segment/header.hpp.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "weir/detail/platform.hpp"

namespace weir::detail {

/// Counts the slots that an end has passed. Positions may wrap, so they are only ever subtracted.
using Position = std::uint64_t;

constexpr bool has_reached(Position position, Position goal) noexcept {
  return static_cast<std::int64_t>(position - goal) >= 0;
}
constexpr Position later(Position a, Position b) noexcept { return has_reached(a, b) ? a : b; }
constexpr Position earlier(Position a, Position b) noexcept { return has_reached(a, b) ? b : a; }

/// An end's positions in the data ring and in the control ring.
struct Progress {
  bool operator==(const Progress&) const = default;

  Position items = 0;
  Position signals = 0;
};

/// Which of an end's two reports of its progress is read.
enum class ReportKind { credit, positions };

/// The life of an end, in one word, so that it changes at once however a process dies.
using EndState = std::uint32_t;

namespace state {
inline constexpr EndState present = 1;  ///< somebody has claimed the end
inline constexpr EndState closed = 2;
inline constexpr EndState died = 4;          ///< with `closed`: it was closed because of a failure
inline constexpr EndState wants_copies = 8;  ///< of a receiver: see lone_item.hpp
inline constexpr EndState kept = 16;         ///< of a subscriber: its place outlives it
inline constexpr EndState joining = 32;      ///< of a subscriber: its start is not yet fixed

inline constexpr EndState gone = closed | died;
/// The bits from here up count the end's earlier holders. For a sender that numbers its stream.
inline constexpr EndState one_generation = 256;

constexpr EndState generation(EndState state) noexcept { return state & ~(one_generation - 1); }
constexpr bool is_attached(EndState state) noexcept {
  return (state & (present | gone)) == present;
}
}  // namespace state

/// What one end says of itself, grouped by how often it changes.
struct EndWords {
  explicit EndWords(Position start = 0)
      : position(start),
        copied(start),
        signals(start),
        credit(start),
        signal_credit(start),
        first_signal(start) {}

  /// The data ring is read first, and the control ring is reported first. So whoever knows of an
  /// item knows of every signal before it.
  [[gnu::always_inline]] Progress read(ReportKind report, bool has_signals) const noexcept {
    Progress progress;
    if (report == ReportKind::credit) {
      // Each pairs with its release in `EdgeEnd::grant`.
      progress.items = credit.load(std::memory_order_acquire);
      if (has_signals) progress.signals = signal_credit.load(std::memory_order_acquire);
    } else {
      // Each pairs with its release in `EdgeEnd::publish` or `publish_signal`: the end is done
      // with the slots that it has passed.
      progress.items = position.load(std::memory_order_acquire);
      if (has_signals) progress.signals = signals.load(std::memory_order_acquire);
    }
    return progress;
  }

  // Stored on every item or signal. Under load the other end never reads this line.
  alignas(line_pair) Atomic<Position> position;
  Atomic<Position> copied;  // the position after the item that `copy` holds
  std::array<Atomic<std::uint64_t>, 5> copy{};
  Atomic<Position> signals;  // on an edge without signals, one more word of `copy`

  // Stored once per threshold. The other end polls this line.
  alignas(line_pair) Atomic<Position> credit;  // the sum of all grants so far
  Atomic<Position> signal_credit;

  // Rarely stored, so both ends keep this line in their caches.
  alignas(line_pair) Atomic<EndState> state{0};
  Atomic<EndState> stream{0};     // of a receiver: the first whose end it has not been told of
  Atomic<Position> first_signal;  // of a subscriber: it drops all that comes before this position
  Atomic<std::uint32_t> process{0};
};

struct EdgeWords {
  explicit EdgeWords(Position start = 0) : sender(start), receiver(start) {}

  EndWords& of(Side side) noexcept { return side == Side::sender ? sender : receiver; }

  EndWords sender;
  EndWords receiver;  ///< unused in a broadcast, where each subscriber has words of its own
};

/// Where and how the streams of an edge's earlier senders ended.
class Endings {
 public:
  static constexpr std::size_t most = 256;

  // Relaxed: the sender's `state` publishes an ending.
  void record(EndState last, Progress end) noexcept {
    Ending& ending = endings_[index_of(last)];
    ending.items.store(end.items, std::memory_order_relaxed);
    ending.signals.store(end.signals, std::memory_order_relaxed);
    ending.state.store((last & state::gone) != 0 ? last : last | state::died,
                       std::memory_order_relaxed);
  }

  Progress end_of(EndState stream) const noexcept {
    const Ending& ending = endings_[index_of(stream)];
    return {ending.items.load(std::memory_order_relaxed),
            ending.signals.load(std::memory_order_relaxed)};
  }

  EndState last_state_of(EndState stream) const noexcept {
    return endings_[index_of(stream)].state.load(std::memory_order_relaxed);
  }

 private:
  struct Ending {
    Atomic<Position> items{0};
    Atomic<Position> signals{0};
    Atomic<EndState> state{0};
  };

  static std::size_t index_of(EndState stream) noexcept {
    return stream / state::one_generation % most;
  }

  std::array<Ending, most> endings_;
};

/// The further words of an edge with many readers. See audience.hpp.
struct Audience {
  static constexpr std::size_t most = 64;

  alignas(line_pair) Atomic<std::uint64_t> used{0};  ///< a bit for each seat that was ever taken
  /// For taps: the sender may be writing to the slots before these positions.
  alignas(line_pair) Atomic<Position> announced_items{0};
  Atomic<Position> announced_signals{0};
  std::array<EndWords, most> seats;
};

}  // namespace weir::detail
