// Claiming an end of a segment. A name has one ring for all its life, and a newcomer goes on from
// the positions that its predecessor left. Each change to an end's state is one
// store, so a process may die at any point in here.
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "weir/detail/end/heap_home.hpp"
#include "weir/detail/segment/agreement.hpp"
#include "weir/detail/segment/earlier_versions.hpp"
#include "weir/detail/segment/home.hpp"

namespace weir::detail {

enum class Role { sender, receiver, tap };

inline constexpr unsigned owner_only = 0600;

[[noreturn]] inline void refuse_claimed(const SegmentHome& home, std::size_t end,
                                        const std::string& noun) {
  const std::uint32_t holder = home.body().words_of(end).process.load();
  refuse_segment(home.file().name(),
                 "its " + noun + " is already claimed" +
                     (holder == 0 ? "" : ", by process " + std::to_string(holder)));
}

/// Claims an end of a segment that has no name. Each can be claimed once.
inline Claim claim_inherited(const SegmentFile& inherited, const SegmentHeader& header,
                             bool resident, Side side) {
  const auto home = std::make_shared<SegmentHome>(inherited.reopen(),
                                                  SegmentBody(inherited, header), false, resident);
  const std::size_t end = side == Side::sender ? end_number::sender : end_number::receiver;
  EndState absent = 0;
  if (!home->hold(end) ||
      !home->body().words_of(end).state.compare_exchange_strong(absent, state::present)) {
    refuse_claimed(*home, end, side == Side::sender ? "sender" : "receiver");
  }
  home->wake(opposite(side));
  return {home, home->seat(0)};
}

/// The number of the seat that is kept for `id`.
inline std::optional<std::size_t> find_kept_seat(const SegmentBody& body, std::string_view id) {
  std::optional<std::size_t> found;
  body.for_each_reader([&](std::size_t end) {
    const bool is_kept = (body.words_of(end).state.load() & state::kept) != 0;
    if (is_kept && body.broadcast().ids[end - end_number::first_seat].str() == id) found = end;
  });
  return found;
}

/// Holds a name's set-up lock from its construction, which makes the claim, to its destruction.
class Opening {
 public:
  Opening(const std::string& name, SegmentHeader wanted, const ChannelOptions& options,
          mode_t permissions, Role role)
      : wanted_(wanted), role_(role), id_(StoredText::of_option("id", options.id)) {
    if (!options.id.empty() && (role == Role::tap || wanted.is_broadcast == 0)) {
      throw std::invalid_argument(
          segment_message(name, "this end has no id: only a subscriber has one"));
    }
    const bool is_reader = role != Role::sender;
    takes_any_capacity_ = options.any_capacity || (is_reader && wanted.is_broadcast != 0);
    wanted_.has_rings = is_reader && takes_any_capacity_ ? 0 : 1;

    std::optional<SegmentHeader> found;
    while (!file_ || file_->status().st_nlink == 0) {
      lock(name, permissions);
      found = find_body();
    }
    try {
      SegmentBody body(*file_, found ? *found : start_afresh(permissions));
      if (!is_reader) make_rings(body);
      home_ = std::make_shared<SegmentHome>(file_, std::move(body), true, options.resident);
      claim_end();
    } catch (const ChannelError&) {
      if (!found) unlink_segment(*file_);
      throw;
    }
  }

  Opening(const Opening&) = delete;
  Opening& operator=(const Opening&) = delete;
  ~Opening() { file_->release_setup_lock(); }

  const Claim& claim() const noexcept { return claim_; }

 private:
  void lock(const std::string& name, mode_t permissions) {
    file_ = lock_name(
        name, [&](const std::string& path) { return open_or_create(path, permissions); },
        [&](const SegmentFile& file) {
          if (file.status().st_uid != ::geteuid() && (permissions & (S_IRWXG | S_IRWXO)) == 0) {
            refuse_segment(name, "it belongs to another user");
          }
        });
    if (!file_) refuse_segment(name, "cannot create it: there is no /dev/shm");
  }

  // The header of the file's body, if this end is to join that. Otherwise the body is retired.
  std::optional<SegmentHeader> find_body() const {
    if (file_->status().st_size == 0) return std::nullopt;
    std::optional<SegmentHeader> found = file_->read_header();
    const SegmentHeader stored = *found;
    if (stored.complete == 0) {
      found.reset();
    } else if (stored.version != segment_version) {
      found = migrate_segment(*file_, stored, wanted_, takes_any_capacity_, role_ == Role::sender);
    } else {
      const SegmentBody body(*file_, stored, SegmentBody::Use::read);
      const Occupancy occupancy(*file_, body);
      if (occupancy.has_live_end() || occupancy.holds_stream(role_ == Role::sender)) {
        check_agreement(stored, wanted_, takes_any_capacity_ || stored.has_rings == 0,
                        file_->name());
      } else {
        found.reset();
      }
    }
    if (!found) retire_segment(*file_, stored);
    return found;
  }

  // The file is new, or another user's. In that case somebody may still have an older body mapped.
  SegmentHeader start_afresh(mode_t permissions) const {
    SegmentHeader header = wanted_;
    const auto size = static_cast<std::size_t>(file_->status().st_size);
    header.body_offset = std::max(round_up(size, header.page_size), header.page_size);
    if (!file_->is_in_use())
      file_->release(header.page_size, header.body_offset - header.page_size);
    file_->set_permissions(permissions);
    create_segment(*file_, header);
    return header;
  }

  // For readers that came first, and left the capacities to the sender.
  void make_rings(SegmentBody& body) const {
    SegmentHeader& header = body.header;
    if (header.has_rings == 0) {
      if (!takes_any_capacity_ || header.is_broadcast != 0) header.capacities = wanted_.capacities;
      header.has_rings = 1;
      file_->allocate(header.body_offset, header.body_bytes());
      file_->write_header(header, true);
    }
    if (body.front().has_rings.load() != 0) return;
    body.front().capacities = header.capacities;
    body.front().has_rings.store(1);
  }

  void claim_end() {
    if (role_ == Role::sender) {
      claim_sender();
    } else if (wanted_.is_broadcast == 0) {
      resume(end_number::receiver, "receiver");
    } else {
      join_broadcast();
    }
    // Whoever comes next must agree with this end too.
    SegmentHeader header = body().header;
    if (header.item_type.size == 0) header.item_type = wanted_.item_type;
    if (header.signal_type.size == 0) header.signal_type = wanted_.signal_type;
    file_->write_header(header, true);
    home_->wake(opposite(claim_.seat.side));
  }

  void claim_sender() {
    const bool is_free = home_->hold(end_number::sender);  // first: its holder may be dying
    const Presence last = presence(end_number::sender);
    if (last != Presence::open) check_room_for_stream(last);
    if (!is_free && !home_->take_over(end_number::sender)) {
      refuse_claimed(*home_, end_number::sender,
                     wanted_.is_broadcast != 0 ? "publisher" : "sender");
    }
    // It may fill the ring for the next receiver, as it may for the first.
    Atomic<EndState>& receiver = words().receiver.state;
    if (wanted_.is_broadcast == 0 && has_left(presence(end_number::receiver))) {
      receiver = state::generation(receiver) + state::one_generation;
    }
    if (has_left(last)) start_next_stream(home_->edge, state::present);
    if (last == Presence::absent) words().sender.state |= state::present;
    claim_ = {home_, home_->seat(state::generation(receiver))};
  }

  // Takes the place of a receiver, or of a subscriber with an id.
  void resume(std::size_t end, const std::string& noun) {
    EndWords& reader = body().words_of(end);
    if (!home_->hold(end)) {
      if (!home_->take_over(end)) refuse_claimed(*home_, end, noun);
      pass_ended_streams(reader);
    }
    // Its predecessor has been told that the last sender has left, so it waits for the next.
    if (streams_between(reader.stream, latest_stream()) < 0) await_next_sender();
    const EndState last = reader.state;
    const EndState earlier_holders = (last & state::present) != 0 ? state::one_generation : 0;
    reader.state =
        (state::generation(last) + earlier_holders) | (last & state::kept) | state::present;
    claim_ = {home_, home_->seat(reader.stream)};
  }

  // A program that opens its receiver again knows that the stream has ended.
  void pass_ended_streams(EndWords& reader) const {
    const Progress taken = home_->edge.progress_of(reader);
    for (; streams_between(reader.stream, latest_stream()) >= 0;
         reader.stream += state::one_generation) {
      const bool is_latest = reader.stream == latest_stream();
      if (is_latest && !has_left(presence(end_number::sender))) return;
      const Progress end = is_latest ? home_->edge.progress_of(words().sender)
                                     : home_->edge.endings->end_of(reader.stream);
      if (end != taken) return;
      reader.first_signal = taken.signals;
    }
  }

  void join_broadcast() {
    const std::string id = id_.str();
    if (const auto kept = id.empty() ? std::nullopt : find_kept_seat(body(), id)) {
      return resume(*kept, "subscriber '" + id + "'");
    }
    if (has_left(presence(end_number::sender))) await_next_sender();
    if (role_ == Role::tap) {
      home_->hold(end_number::taps);
      claim_ = {home_, home_->seat(0)};
      return;
    }
    for (std::size_t index = 0; index != Audience::most; ++index) {
      EndWords& seat = home_->edge.audience->seats[index];
      if ((seat.state & state::kept) != 0 || !home_->hold(end_number::first_seat + index)) continue;
      take_seat(home_->edge, index);
      body().broadcast().ids[index] = id_;
      if (!id.empty()) seat.state |= state::kept;
      claim_ = {home_, home_->seat(seat.stream)};
      return;
    }
    refuse_segment(file_->name(), too_many_subscribers());
  }

  void await_next_sender() const {
    check_room_for_stream(Presence::closed);
    start_next_stream(home_->edge, 0);
  }

  // A reader that has been told of an end may still read that ending, so one stays unused.
  void check_room_for_stream(Presence last) const {
    body().for_each_reader([&](std::size_t end) {
      const EndWords& reader = body().words_of(end);
      const bool counts = end == end_number::receiver || presence(end) == Presence::open ||
                          (reader.state & state::kept) != 0;
      const int waiting = streams_between(reader.stream, latest_stream()) + 1;
      if (!has_left(last) || !counts || waiting < static_cast<int>(Endings::most)) return;
      refuse_segment(file_->name(), "the streams of " + std::to_string(waiting) +
                                        " senders wait in it, which is the limit: receive them, "
                                        "unsubscribe an id that is away, or "
                                        "discard them with remove_channel");
    });
  }

  const SegmentBody& body() const noexcept { return home_->body(); }
  EdgeWords& words() const noexcept { return home_->edge.words(); }
  Presence presence(std::size_t end) const { return Occupancy(*file_, body()).of(end); }
  EndState latest_stream() const noexcept { return state::generation(words().sender.state); }

  SegmentHeader wanted_;
  Role role_;
  StoredText id_;
  bool takes_any_capacity_ = false;
  std::shared_ptr<SegmentFile> file_;
  std::shared_ptr<SegmentHome> home_;
  Claim claim_;
};

/// An `End` is made once the lock has gone, since it takes that again to close.
template <class End>
End open_end(const std::string& name, const SegmentHeader& header, const ChannelOptions& options,
             mode_t permissions, Role role) {
  const Claim claim = Opening(name, header, options, permissions, role).claim();
  return Access::make<End>(claim, options.wait);
}

inline Claim SegmentHome::subscribe() {
  if (!has_name()) refuse_segment(file_->name(), "its name has been removed, so nobody can join");
  const mode_t permissions = file_->status().st_mode & 0777;
  return Opening(file_->name(), body_.header, {.resident = is_resident_}, permissions,
                 Role::receiver)
      .claim();
}

/// False if no place was kept for `id`.
inline bool give_up_place(const std::string& name, std::string_view id) {
  const std::shared_ptr<SegmentFile> file = lock_existing_name(name);
  if (!file || file->status().st_size == 0) return false;
  const SegmentHeader header = file->read_header();
  if (header.complete == 0 || header.is_broadcast == 0) return false;
  SegmentHome home(file, SegmentBody(*file, header), true, false);
  const std::optional<std::size_t> end = find_kept_seat(home.body(), id);
  if (!end) return false;
  mark_if_dead(*file, home.body(), *end, [] { return false; });
  home.body().words_of(*end).state &= ~state::kept;
  home.wake(Side::sender);
  retire_if_unused(*file, home.body());
  return true;
}

}  // namespace weir::detail
