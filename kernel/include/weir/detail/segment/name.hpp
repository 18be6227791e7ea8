// A segment's name in /dev/shm: finding the file behind it, and taking it away.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "weir/detail/segment/occupancy.hpp"

namespace weir::detail {

/// As `shm_open` wants it. Throws std::invalid_argument for an impossible name.
inline std::string shm_path(const std::string& name) {
  constexpr std::size_t max_name = 200;
  const std::string bare = name.substr(name.starts_with('/') ? 1 : 0);
  if (bare.empty() || bare.size() > max_name || bare == "." || bare == ".." ||
      bare.find_first_of(std::string("/\0", 2)) != std::string::npos) {
    throw std::invalid_argument(segment_message(
        name, "a name has 1 to " + std::to_string(max_name) + " characters, and no '/' inside"));
  }
  return '/' + bare;
}

// Under fs.protected_regular, O_CREAT alone refuses a file that another user has shared.
inline int open_or_create(const std::string& path, mode_t permissions) {
  for (;;) {
    const int found = ::shm_open(path.c_str(), O_RDWR, 0);
    if (found >= 0 || errno != ENOENT) return found;
    const int made = ::shm_open(path.c_str(), O_RDWR | O_CREAT | O_EXCL, permissions);
    if (made >= 0 || errno != EEXIST) return made;
  }
}

/// Removes a file's name. False if it is another user's, since /dev/shm is sticky. Call under the
/// set-up lock, which keeps the name on this file.
inline bool unlink_segment(const SegmentFile& file) {
  if (::shm_unlink(file.name().c_str()) == 0 || errno == ENOENT) return true;
  if (errno != EACCES && errno != EPERM) file.fail("cannot remove it");
  return false;
}

/// The file that has a name, under its set-up lock. `open` returns a descriptor, or -1 with errno
/// set. Null if nothing has the name. `check` sees the file before this waits for the lock.
template <class Open, class Check>
std::shared_ptr<SegmentFile> lock_name(const std::string& name, Open open, Check check) {
  for (;;) {
    const int descriptor = open(shm_path(name));
    const int error = errno;
    if (descriptor < 0 && error == ENOENT) return nullptr;
    // A child that is forked before this has no lock to keep alive, since the file is opened anew.
    const std::shared_ptr<SegmentFile> file = SegmentFile(name, SegmentFile::Children::close, [&] {
                                                return errno = error, descriptor;
                                              }).reopen();
    check(*file);
    file->lock_setup();
    if (file->status().st_nlink != 0) return file;  // or it was removed while this process waited
  }
}

inline std::shared_ptr<SegmentFile> lock_existing_name(const std::string& name) {
  return lock_name(
      name, [](const std::string& path) { return ::shm_open(path.c_str(), O_RDWR, 0); },
      [](const SegmentFile& /*file*/) {});
}

/// Makes the name start afresh, under the set-up lock. Ends that hold the current body keep it.
/// Where the name has to stay, its next user gives the file a new body.
inline void retire_segment(const SegmentFile& file, const SegmentHeader& header) {
  if (unlink_segment(file) || header.complete == 0) return;
  const auto write = [&](std::uint32_t word, std::uint64_t offset) {
    if (::pwrite(file.descriptor(), &word, sizeof word, static_cast<off_t>(offset)) !=
        sizeof word) {
      file.fail("cannot remove it");
    }
  };
  if (header.version == segment_version) {
    write(1, header.body_offset + offsetof(SegmentFront, retired));
  }
  write(0, offsetof(SegmentHeader, complete));
  ::futimens(file.descriptor(), nullptr);  // tells a wait set, as the loss of the name would
}

/// Under the set-up lock, after an end or a kept place has gone.
inline void retire_if_unused(const SegmentFile& file, const SegmentBody& body) {
  const Occupancy occupancy(file, body);
  if (file.status().st_nlink == 0 || occupancy.has_live_end()) return;
  if (body.front().retired == 0) {
    if (occupancy.holds_stream(false)) return;
    retire_segment(file, file.read_header());
  }
  const std::size_t rings_offset = body.header.body_offset + body.header.front_bytes();
  if (file.status().st_nlink != 0) {
    file.release(rings_offset, body.header.body_bytes() - body.header.front_bytes());
  }
}

/// False if nothing had the name.
inline bool remove_segment(const std::string& name) {
  const std::shared_ptr<SegmentFile> file = lock_existing_name(name);
  if (!file) return false;
  const bool is_empty = file->status().st_size == 0;
  if (!is_empty && file->read<std::array<char, 8>>(0) != segment_magic) {
    refuse_segment(name, "it is not a weir segment");
  }
  try {
    const SegmentHeader header = file->read_header();
    if (header.complete != 0 && header.version == segment_version) {
      // No reader can come back. A sender with room makes no system call, and so must be told.
      const SegmentBody body(*file, header);
      body.for_each_reader([&](std::size_t end) {
        mark_if_dead(*file, body, end, [] { return false; });
        body.words_of(end).state &= ~state::kept;
      });
    }
  } catch (const ChannelError&) {
    if (unlink_segment(*file) || is_empty) return true;  // its owner can, even if it is damaged
    throw;
  }
  retire_segment(*file, file->read_header());
  return true;
}

}  // namespace weir::detail
