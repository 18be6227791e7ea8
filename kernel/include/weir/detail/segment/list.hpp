// The named segments of this host, found without taking a lock or writing a byte.
#pragma once

#include <fcntl.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "weir/detail/segment/earlier_versions.hpp"

namespace weir::detail {

struct ListedEnd {
  Presence presence = Presence::absent;
  std::uint32_t process = 0;  ///< 0 if it is not known
  Progress progress;
  std::string id{};
};

struct ListedSegment {
  std::string name;
  SegmentHeader header;
  std::pair<ino_t, std::uint64_t> identity;  ///< changes when the name starts afresh
  ListedEnd sender{};
  /// The receiver, or the subscribers that hold the publisher up. They were read first, so none is
  /// ahead of the sender.
  std::vector<ListedEnd> readers{};
  bool has_taps = false;
};

inline ListedSegment examine_segment(const SegmentFile& file, const SegmentHeader& header) {
  ListedSegment segment{file.name(), header, {file.status().st_ino, header.body_offset}};
  if (header.version != segment_version) {
    const EarlierSegment old(file, header);
    segment.sender = {old.sender.presence, old.sender.process, old.sender.progress};
    segment.readers = {{old.receiver.presence, old.receiver.process, old.receiver.progress}};
    return segment;
  }
  const SegmentBody body(file, header, SegmentBody::Use::read);
  const auto examine = [&](std::size_t end) {
    const EndWords& words = body.words_of(end);
    return ListedEnd{Occupancy(file, body).of(end), words.process, body.edge.progress_of(words)};
  };
  body.for_each_reader([&](std::size_t end) {
    ListedEnd reader = examine(end);
    const bool is_kept = header.is_broadcast != 0 && (body.words_of(end).state & state::kept) != 0;
    if (is_kept) reader.id = body.broadcast().ids[end - end_number::first_seat].str();
    if (header.is_broadcast == 0 || is_kept || reader.presence == Presence::open) {
      segment.readers.push_back(reader);
    }
  });
  segment.sender = examine(end_number::sender);
  segment.has_taps = file.is_locked(lock_of(end_number::taps, header));
  return segment;
}

/// By name. Passes over whatever cannot be read, is foreign or damaged, or is still being made.
inline std::vector<ListedSegment> list_segments() {
  std::vector<ListedSegment> segments;
  for (const auto& entry : std::filesystem::directory_iterator("/dev/shm")) {
    std::error_code vanished;
    if (!std::filesystem::is_regular_file(entry.symlink_status(vanished))) continue;
    try {
      const SegmentFile file(entry.path().filename(), SegmentFile::Children::close, [&] {
        return ::open(entry.path().c_str(), O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
      });
      const SegmentHeader header = file.read_header();
      if (header.complete != 0) segments.push_back(examine_segment(file, header));
    } catch (const ChannelError&) {
      continue;
    }
  }
  std::ranges::sort(segments, {}, &ListedSegment::name);
  return segments;
}

}  // namespace weir::detail
