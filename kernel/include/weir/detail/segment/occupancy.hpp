// Who has come to a segment and who has left, and so whether its name must stay. The manual's table
// of the life of a name is this file, and the claims in open.hpp.
#pragma once

#include <algorithm>
#include <cstddef>

#include "weir/detail/segment/body.hpp"

namespace weir::detail {

enum class Presence {
  absent,  ///< nobody has claimed the end
  open,
  closed,
  failed,  ///< it was closed by an exception
  died,
};

constexpr bool has_left(Presence end) { return end != Presence::absent && end != Presence::open; }

/// `is_held` says whether a live process holds the end's lock.
constexpr Presence presence_of(EndState end, bool is_held) {
  if ((end & state::present) == 0) return Presence::absent;
  if ((end & state::closed) != 0) {
    return (end & state::died) != 0 ? Presence::failed : Presence::closed;
  }
  return is_held && (end & state::died) == 0 ? Presence::open : Presence::died;
}

/// A view of the ends that other descriptions than `file` hold. It changes nothing.
class Occupancy {
 public:
  Occupancy(const SegmentFile& file, const SegmentBody& body) : file_(file), body_(body) {}

  Presence of(std::size_t end) const {
    const EndState state = body_.words_of(end).state.load();
    return presence_of(state, (state & state::present) != 0 && is_held(end));
  }

  bool has_live_end() const {
    bool lives = of(end_number::sender) == Presence::open || is_held(end_number::taps);
    body_.for_each_reader([&](std::size_t end) { lives |= of(end) == Presence::open; });
    return lives;
  }

  /// With no live end: whether a subscriber's place is kept, or a stream waits for a receiver. The
  /// mere end of a stream does not count if the one who asks `is_sender`, and so starts another.
  bool holds_stream(bool is_sender) const {
    if (body_.edge.audience == nullptr) {
      return (!is_sender || backlog(body_.edge) != Progress{}) && awaits_receiver();
    }
    bool is_kept = false;
    body_.for_each_reader(
        [&](std::size_t end) { is_kept |= (body_.words_of(end).state.load() & state::kept) != 0; });
    return is_kept;
  }

 private:
  bool is_held(std::size_t end) const { return file_.is_locked(lock_of(end, body_.header)); }

  // Whether a sender has closed a stream whose end the receiver has not seen, nor given up.
  bool awaits_receiver() const {
    const EndWords& reader = body_.edge.words().receiver;
    const Presence presence = of(end_number::receiver);
    if (presence == Presence::closed) return false;
    const EndState latest = state::generation(body_.edge.words().sender.state.load());
    const int earlier_streams = streams_between(reader.stream.load(), latest);
    if (earlier_streams < 0) return false;
    const Presence sender = of(end_number::sender);
    if (sender == Presence::closed) return true;
    if (sender == Presence::failed) return presence != Presence::failed;
    // A sender that died takes its own stream with it, but not those that waited before it came.
    if (sender == Presence::died && presence != Presence::absent) return false;
    for (int back = 1; back <= std::min<int>(earlier_streams, Endings::most); ++back) {
      const EndState last =
          body_.edge.endings->last_state_of(latest - back * state::one_generation);
      if ((last & state::closed) != 0) return true;
    }
    return false;
  }

  const SegmentFile& file_;
  const SegmentBody& body_;
};

/// Marks an end as dead if no process holds it, unless it is absent and `may_come()`. An end that
/// is claimed meanwhile has another state, and so is spared.
template <class MayCome>
void mark_if_dead(const SegmentFile& file, const SegmentBody& body, std::size_t end,
                  MayCome may_come) {
  Atomic<EndState>& word = body.words_of(end).state;
  EndState seen = word.load();
  if ((seen & state::gone) != 0) return;
  if ((seen & state::present) != 0 ? file.is_locked(lock_of(end, body.header)) : may_come()) return;
  // Pairs with the acquire in `StreamReader::latest`. The dead end's stores came before its lock
  // went.
  word.compare_exchange_strong(seen, seen | state::died);
}

}  // namespace weir::detail
