// The file behind a segment, and the locks that say who is using it.
//
// The kernel drops an open file description's locks when its process dies, and not when it is
// merely stopped. Unlike a process ID, a lock cannot be reused and means the same in a container.
#pragma once

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "weir/detail/segment/header.hpp"
#include "weir/detail/wait/poller.hpp"

namespace weir::detail {

/// Each is one byte of the file. An end's lock is at its body's offset, plus its number.
enum class SegmentLock : off_t {
  setup = 2,  ///< held while a process creates, joins or removes a named segment
  handle,     ///< shared by all who have inherited the segment and may still claim an end
};

namespace end_number {
inline constexpr std::size_t sender = 0;
inline constexpr std::size_t receiver = 1;
inline constexpr std::size_t taps = 2;  ///< which share their lock
inline constexpr std::size_t first_seat = 3;
}  // namespace end_number

inline SegmentLock lock_of(std::size_t end, const SegmentHeader& header) {
  return static_cast<SegmentLock>(header.body_offset + end);
}

/// One open file description. Failures are ChannelErrors that carry the segment's name.
class SegmentFile {
 public:
  /// Whether a forked child shares the description, and so keeps its locks alive.
  enum class Children { share, close };

  /// `open` returns a new descriptor, or -1 with errno set.
  template <class Open>
  SegmentFile(std::string name, Children children, Open open) : name_(std::move(name)) {
    const std::scoped_lock no_fork(registry().mutex);
    registry().closed_in_children.reserve(registry().closed_in_children.size() + 1);
    descriptor_ = open();
    if (descriptor_ < 0) fail("cannot open it");
    if (children == Children::close) registry().closed_in_children.push_back(this);
  }

  SegmentFile(const SegmentFile&) = delete;
  SegmentFile& operator=(const SegmentFile&) = delete;

  ~SegmentFile() {
    const std::scoped_lock no_fork(registry().mutex);
    std::erase(registry().closed_in_children, this);
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  /// The same file with locks of its own.
  std::unique_ptr<SegmentFile> reopen(Children children = Children::close) const {
    return std::make_unique<SegmentFile>(name_, children, [&] { return open_again(O_RDWR); });
  }

  /// A new description, which the caller must close, or -1.
  int open_again(int access) const noexcept {
    return ::open(path_of_descriptor(descriptor_).data(), access | O_CLOEXEC);
  }

  const std::string& name() const noexcept { return name_; }
  /// Negative in a forked child that does not share it.
  int descriptor() const noexcept { return descriptor_; }

  struct stat status() const {
    struct stat result {};
    if (::fstat(descriptor_, &result) != 0) fail("cannot examine it");
    return result;
  }

  bool try_lock(SegmentLock lock, bool is_shared = false) const {
    struct flock request = range(lock, is_shared ? F_RDLCK : F_WRLCK);
    if (::fcntl(descriptor_, F_OFD_SETLK, &request) == 0) return true;
    if (errno != EAGAIN && errno != EACCES) fail("cannot lock it");
    return false;
  }

  /// Takes the set-up lock. Its holder needs microseconds, unless it is getting memory or has been
  /// stopped, so this gives up once the file has stayed as it is for `patience`.
  void lock_setup(std::chrono::seconds patience = std::chrono::seconds(3)) const {
    blkcnt_t blocks = -1;
    Clock::time_point give_up_at;
    for (std::chrono::microseconds pause(20); !try_lock(SegmentLock::setup);
         pause = std::min<std::chrono::microseconds>(2 * pause, std::chrono::milliseconds(10))) {
      const blkcnt_t before = std::exchange(blocks, status().st_blocks);
      if (blocks != before) give_up_at = Clock::now() + patience;
      if (Clock::now() > give_up_at) {
        refuse_segment(name_, "another process has held its set-up lock for " +
                                  std::to_string(patience.count()) +
                                  " seconds: it may have been stopped while it opened or closed");
      }
      std::this_thread::sleep_for(pause);
    }
  }

  void unlock(SegmentLock lock) const {
    struct flock request = range(lock, F_UNLCK);
    if (::fcntl(descriptor_, F_OFD_SETLK, &request) != 0) fail("cannot unlock it");
  }

  void release_setup_lock() const noexcept {
    struct flock request = range(SegmentLock::setup, F_UNLCK);
    ::fcntl(descriptor_, F_OFD_SETLK, &request);
  }

  /// Whether another description holds the lock.
  bool is_locked(SegmentLock lock) const { return is_locked(range(lock, F_WRLCK)); }

  /// Whether another description holds any lock.
  bool is_in_use() const {
    struct flock whole_file {};
    whole_file.l_type = F_WRLCK;
    return is_locked(whole_file);
  }

  /// Reads without mapping, so that a file that shrinks is an error and no SIGBUS.
  void read(std::span<std::byte> bytes, std::uint64_t offset) const {
    while (!bytes.empty()) {
      const ssize_t count =
          ::pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
      if (count < 0) fail("cannot read it");
      if (count == 0) refuse_segment(name_, "it is truncated");
      bytes = bytes.subspan(static_cast<std::size_t>(count));
      offset += static_cast<std::uint64_t>(count);
    }
  }

  template <class Word>
  Word read(std::uint64_t offset) const {
    Word word{};
    read(std::as_writable_bytes(std::span(&word, 1)), offset);
    return word;
  }

  SegmentHeader read_header() const {
    std::array<std::byte, sizeof(SegmentHeader)> bytes{};
    const ssize_t count = ::pread(descriptor_, bytes.data(), bytes.size(), 0);
    if (count < 0) fail("cannot read it");
    return parse_segment_header(std::span(bytes).first(static_cast<std::size_t>(count)),
                                static_cast<std::uint64_t>(status().st_size), name_);
  }

  void write_header(SegmentHeader header, bool complete) const {
    header.complete = complete ? 1 : 0;
    if (::pwrite(descriptor_, &header, sizeof header, 0) != sizeof header) {
      fail(no_room(header.body_bytes()));
    }
  }

  /// Undoes the umask. Another user's file keeps the permissions that its owner gave it.
  void set_permissions(mode_t permissions) const {
    if (status().st_uid == ::geteuid() && ::fchmod(descriptor_, permissions) != 0) {
      fail("cannot set its permissions");
    }
  }

  /// Unlike ftruncate this fails on a full /dev/shm, and not with SIGBUS at some later push.
  void allocate(std::uint64_t offset, std::size_t bytes) const {
    // A file without a name has no quota, and asking would call up the out-of-memory killer.
    if (const std::uint64_t most = machine_memory(); bytes > most) {
      refuse_segment(name_, no_room(bytes) + ": this machine has " + std::to_string(most));
    }
    // An older tmpfs undoes a whole call at each signal, so the calls shrink until they fit
    // between.
    for (std::size_t done = 0, piece = 16 * huge_page; done < bytes;) {
      const std::size_t count = std::min(piece, bytes - done);
      errno = ::posix_fallocate(descriptor_, static_cast<off_t>(offset + done),
                                static_cast<off_t>(count));
      if (errno != 0 && errno != EINTR) fail(no_room(bytes));
      if (errno == 0) done += count;
      if (errno == EINTR) piece = std::max(count / 2, segment_alignment);
    }
  }

  /// Gives memory back. It stays taken if that fails, which harms nothing else.
  void release(std::uint64_t offset, std::size_t bytes) const noexcept {
    ::fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
                static_cast<off_t>(bytes));
  }

  /// Throws for the current errno.
  [[noreturn]] void fail(const std::string& what) const {
    refuse_segment(name_, what + ": " + std::generic_category().message(errno));
  }

 private:
  struct Registry {
    std::mutex mutex;
    std::vector<SegmentFile*> closed_in_children;
  };

  static Registry& registry() {
    // Never destroyed, since an end may outlive the statics.
    static Registry* const instance = [] {
      ::pthread_atfork([] { registry().mutex.lock(); }, [] { registry().mutex.unlock(); },
                       close_in_child);
      return new Registry;
    }();
    return *instance;
  }

  static void close_in_child() {
    for (SegmentFile* file : registry().closed_in_children) {
      ::close(std::exchange(file->descriptor_, -1));
    }
    registry().closed_in_children.clear();
    registry().mutex.unlock();
  }

  static std::string no_room(std::size_t bytes) {
    return "cannot get " + std::to_string(bytes) + " bytes of shared memory";
  }

  bool is_locked(struct flock request) const {
    if (::fcntl(descriptor_, F_OFD_GETLK, &request) != 0) fail("cannot examine its locks");
    return request.l_type != F_UNLCK;
  }

  static std::uint64_t machine_memory() {
    struct sysinfo machine {};
    if (::sysinfo(&machine) != 0) return UINT64_MAX;
    return (std::uint64_t{machine.totalram} + machine.totalswap) * machine.mem_unit;
  }

  static struct flock range(SegmentLock lock, short type) {
    struct flock result {};
    result.l_type = type;
    result.l_whence = SEEK_SET;
    result.l_start = static_cast<off_t>(lock);
    result.l_len = 1;
    return result;
  }

  std::string name_;
  int descriptor_ = -1;
};

}  // namespace weir::detail
