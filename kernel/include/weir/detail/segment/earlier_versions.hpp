// All that reads a body of version 1 (release 0.1) or 2 (release 0.2).
//
// A stream that a sender left in one is stored data. Whoever opens the name sends it again into a
// new body in the same file, and changes the header last, so a crash loses nothing.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "weir/detail/end/messages.hpp"
#include "weir/detail/segment/agreement.hpp"
#include "weir/detail/segment/occupancy.hpp"

namespace weir::detail {

[[noreturn]] inline void refuse_version(const std::string& name, const SegmentHeader& header) {
  const std::string version = std::to_string(header.version);
  refuse_segment(name, "its layout has version " + version + ", and this program knows version " +
                           std::to_string(segment_version) +
                           ": the program at its other end was built with weir 0." + version);
}

class EarlierSegment {
 public:
  struct End {
    Presence presence = Presence::absent;
    std::uint32_t process = 0;  ///< 0 in version 1
    Progress progress;
  };

  EarlierSegment(const SegmentFile& file, const SegmentHeader& header)
      : file_(file), header_(header) {
    receiver = read_end(end_number::receiver);  // first, so that it is never ahead of the sender
    sender = read_end(end_number::sender);
  }

  /// The sender has closed before any receiver came. So nothing has wrapped.
  bool awaits_receiver() const {
    return (sender.presence == Presence::closed || sender.presence == Presence::failed) &&
           receiver.presence == Presence::absent;
  }

  /// Calls `on_items(offset, count)` and `on_signal(bytes)` for that stream, in order.
  template <class OnItems, class OnSignal>
  void replay(OnItems on_items, OnSignal on_signal) const {
    const auto [items, signals] = ring_offsets();
    const std::size_t payload = std::max<std::size_t>(sizeof(Position), header_.signal_alignment);
    check(sender.progress.items <= header_.capacities.items &&
          sender.progress.signals <= header_.capacities.signals &&
          (sender.progress.signals == 0 || payload < header_.signal_size));
    Position done = 0;
    std::uint64_t padding = 0;
    const auto items_until = [&, first = items](Position until) {
      check(done <= until && until <= sender.progress.items);
      on_items(first + done * header_.item_size + padding, until - done);
      done = until;
    };
    std::vector<std::byte> signal(sender.progress.signals == 0 ? 0 : header_.signal_size - payload);
    for (Position i = 0; i < sender.progress.signals; ++i) {
      // In version 2 the low four bits say how much padding follows, in a ring of bytes.
      const auto place = file_.read<Position>(signals + i * header_.signal_size);
      items_until(is_first() ? place : place / 16);
      if (!is_first()) padding += place % 16;
      file_.read(signal, signals + i * header_.signal_size + payload);
      on_signal(std::span<const std::byte>(signal));
    }
    items_until(sender.progress.items);
  }

  void check(bool is_possible) const {
    if (!is_possible) refuse_segment(file_.name(), "its stream is damaged");
  }

  End sender;
  End receiver;

 private:
  bool is_first() const { return header_.version == 1; }
  std::uint64_t words_offset() const { return header_.body_offset + header_.page_size; }

  End read_end(std::size_t end) const {
    const auto words_of = [&](std::size_t whose) {
      return words_offset() + whose * (is_first() ? 256 : 384);
    };
    const std::uint64_t claims =
        is_first() ? offsetof(SegmentHeader, page_size) : header_.body_offset;
    const auto claimed_by = file_.read<std::uint32_t>(claims + 4 * end);
    // An end says that it has closed in the other end's words.
    const auto said = file_.read<std::uint32_t>(words_of(1 - end) + (is_first() ? 8 : 256));
    const EndState state = (claimed_by != 0 ? state::present : 0) |
                           ((said & 1) != 0 ? state::closed : 0) |
                           (!is_first() && (said & 128) != 0 ? state::died : 0);
    return {presence_of(state, file_.is_locked(lock_of(end, header_))),
            is_first() ? 0 : claimed_by,
            {file_.read<Position>(words_of(end)),
             file_.read<Position>(words_of(end) + (is_first() ? 136 : 8))}};
  }

  // Of the items, and of the signals. Each ring has 4 KiB of spare slots.
  std::array<std::uint64_t, 2> ring_offsets() const {
    const auto ring_bytes = [](std::size_t slots, std::size_t size) {
      return size == 0 ? 0 : (slots + 4096 / size) * size;
    };
    const std::size_t signal_alignment = std::max<std::size_t>(128, header_.signal_alignment);
    const std::size_t alignment = std::max<std::size_t>(signal_alignment, header_.item_alignment);
    if (is_first()) {
      const std::size_t items = words_offset() + round_up(512, alignment);
      const std::size_t end = items + ring_bytes(header_.capacities.items, header_.item_size);
      return {items, round_up(end, alignment)};
    }
    const std::size_t signals = words_offset() + round_up(768, signal_alignment);
    const std::size_t end = signals + ring_bytes(header_.capacities.signals, header_.signal_size);
    return {round_up(end, header_.page_size), signals};
  }

  const SegmentFile& file_;
  SegmentHeader header_;
};

inline void copy_items(const SegmentFile& file, const EarlierSegment& old, const EdgeView& edge) {
  EdgeSender<Untyped, Untyped> out(edge);
  old.replay(
      [&](std::uint64_t offset, std::size_t count) {
        auto* const room = reinterpret_cast<std::byte*>(out.lend(count).data());
        file.read({room, count * edge.layout.item.size}, offset);
        out.commit(count);
      },
      [&](std::span<const std::byte> signal) {
        old.check(out.refresh_signals(Effort::look));
        out.signal(signal);
      });
}

/// A message was a signal with its size, and then its bytes.
inline void copy_messages(const SegmentFile& file, const EarlierSegment& old,
                          const EdgeView& edge) {
  ByteSender out(edge);
  std::optional<std::uint64_t> size;
  old.replay(
      [&](std::uint64_t offset, std::size_t count) {
        old.check(count == size.value_or(0) && (!size || out.refresh_signals(Effort::look)));
        if (!size) return;
        file.read({out.ring().slot() + padding_before_message(out), count}, offset);
        commit_message(out, count);
      },
      [&](std::span<const std::byte> header) {
        std::memcpy(&size.emplace(), header.data(), sizeof *size);
      });
}

/// Call under the set-up lock, on a complete segment of an earlier version. Returns its new header,
/// or nothing if it is of no more use. Throws ChannelError if one of its ends lives.
inline std::optional<SegmentHeader> migrate_segment(const SegmentFile& file,
                                                    const SegmentHeader& stored,
                                                    const SegmentHeader& wanted, bool any_capacity,
                                                    bool is_sender) {
  const EarlierSegment old(file, stored);
  if (old.sender.presence == Presence::open || old.receiver.presence == Presence::open) {
    refuse_version(file.name(), stored);
  }
  if (!old.awaits_receiver() || (is_sender && old.sender.progress == Progress{})) return {};

  // Those versions do not say whether they hold messages, whose default was a signal for each byte.
  SegmentHeader header = stored;
  header.has_messages = wanted.has_messages;
  if (wanted.has_messages != 0 && stored.capacities.signals == stored.capacities.items) {
    ChannelOptions options{.capacity = stored.capacities.items};
    const std::size_t usual = cargo_of<std::byte, MessageHeader>.layout(options).signal_capacity;
    if (wanted.capacities.signals != stored.capacities.signals) header.capacities.signals = usual;
  }
  check_agreement(header, wanted, any_capacity, file.name());
  header.capacities.signals = std::max(
      header.capacities.signals, std::min(old.sender.progress.signals, stored.capacities.signals));
  header.version = segment_version;
  header.page_size = page_size();
  header.body_offset = round_up(static_cast<std::size_t>(file.status().st_size), page_size());
  try {
    SegmentBody body = SegmentBody::create(file, header);
    body.map_rings(file);
    (header.has_messages != 0 ? copy_messages : copy_items)(file, old, body.edge);
    body.edge.words().sender.state =
        state::present | (old.sender.presence == Presence::failed ? state::gone : state::closed);
  } catch (const ChannelError&) {
    file.release(header.body_offset, header.body_bytes());
    throw;
  }
  file.write_header(header, true);
  // A sender that has closed its end and not yet destroyed it still reads the old body.
  if (!file.is_in_use()) file.release(page_size(), header.body_offset - page_size());
  return header;
}

}  // namespace weir::detail
