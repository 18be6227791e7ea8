// A stream is what one sender sends. When senders follow one another on a ring, a reader is kept
// within its stream until it moves on to the next.
#pragma once

#include <cstdint>

#include "weir/detail/edge/layout.hpp"

namespace weir::detail {

/// How many streams lie from `first` up to `last`. Negative if `first` is the later one.
constexpr int streams_between(EndState first, EndState last) noexcept {
  return static_cast<std::int32_t>(last - first) / static_cast<int>(state::one_generation);
}

/// Ends the stream of a sender that has left, and starts the next with `flags`. Nobody else may be
/// doing so. A process that dies in here has changed nothing.
inline void start_next_stream(const EdgeView& edge, EndState flags) noexcept {
  EndWords& sender = edge.words().sender;
  const EndState last = sender.state.load(std::memory_order_relaxed);
  edge.endings->record(last, edge.progress_of(sender));
  // Pairs with the acquire in `StreamReader::latest`. The next sender's items all come after this.
  sender.state.store((state::generation(last) + state::one_generation) | flags,
                     std::memory_order_release);
}

/// Where the latest stream began.
inline Progress start_of_stream(const EdgeView& edge) noexcept {
  // Relaxed: the caller holds the lock under which streams start.
  const EndState stream =
      state::generation(edge.words().sender.state.load(std::memory_order_relaxed));
  if (stream != 0) return edge.endings->end_of(stream - state::one_generation);
  return {edge.start, edge.layout.has_signals() ? edge.start : 0};
}

/// One reader's view of its stream.
class StreamReader {
 public:
  StreamReader() = default;
  StreamReader(const EdgeView& edge, EndState number)
      : sender_(&edge.words().sender), endings_(edge.endings), number_(number) {}

  EndState number() const noexcept { return number_; }
  EndState next_number() const noexcept { return number_ + state::one_generation; }

  /// The sender's report, but never beyond the end of this stream.
  [[gnu::always_inline]] Progress read(ReportKind report, bool has_signals) const noexcept {
    const Progress progress = sender_->read(report, has_signals);
    return rarely(is_followed(latest())) ? endings_->end_of(number_) : progress;
  }

  /// Whether nothing more will be sent. Ask this first: all that was sent is then visible.
  bool is_over() const noexcept {
    const EndState now = latest();
    return (now & state::gone) != 0 || is_followed(now);
  }

  /// How a stream that is over has ended.
  Status ending() const noexcept {
    const EndState now = latest();
    const EndState last = is_followed(now) ? endings_->last_state_of(number_) : now;
    return (last & state::died) != 0 ? Status::peer_died : Status::closed;
  }

  /// How many streams have begun since this one.
  int later_streams() const noexcept {
    return streams_between(number_, state::generation(latest()));
  }

  /// Moves on to the next stream if its sender has come, and says whether it did.
  bool move_on() noexcept {
    const EndState now = latest();
    const bool awaits_sender =
        state::generation(now) == next_number() && (now & state::present) == 0;
    if (!is_followed(now) || awaits_sender) return false;
    number_ = next_number();
    return true;
  }

 private:
  // Pairs with the release of a close, and with that in `start_next_stream`.
  EndState latest() const noexcept { return sender_->state.load(std::memory_order_acquire); }
  bool is_followed(EndState now) const noexcept { return state::generation(now) != number_; }

  const EndWords* sender_ = nullptr;
  const Endings* endings_ = nullptr;
  EndState number_ = 0;
};

}  // namespace weir::detail
