// The file behind a segment, and the locks that say who is using it.
//
// The kernel drops an open file description's locks when its process dies, and not when it is
// merely stopped. Unlike a process ID, a lock cannot be reused and means the same in a container.
#pragma once

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "weir/detail/segment_header.hpp"

namespace weir::detail {

/// Each is one byte of the file.
enum class SegmentLock : off_t {
  sender,
  receiver,
  setup,   ///< held while a process creates, joins or removes a named segment
  handle,  ///< shared by all who have inherited the segment and may still claim an end
};

constexpr SegmentLock lock_of(Side side) {
  return side == Side::sender ? SegmentLock::sender : SegmentLock::receiver;
}

struct Unmap {
  void operator()(std::byte* memory) const noexcept { ::munmap(memory, bytes); }
  std::size_t bytes = 0;
};
using SegmentMapping = std::unique_ptr<std::byte, Unmap>;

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

  /// The same file with locks of its own, which no child inherits.
  std::unique_ptr<SegmentFile> reopen() const {
    // Not /proc/self, which lists no descriptors once the main thread has exited.
    const std::string path = "/proc/thread-self/fd/" + std::to_string(descriptor_);
    return std::make_unique<SegmentFile>(name_, Children::close,
                                         [&] { return ::open(path.c_str(), O_RDWR | O_CLOEXEC); });
  }

  const std::string& name() const noexcept { return name_; }
  /// Negative in a forked child that does not share it.
  int descriptor() const noexcept { return descriptor_; }

  struct stat status() const {
    struct stat result {};
    if (::fstat(descriptor_, &result) != 0) fail("cannot examine it");
    return result;
  }

  bool try_lock(SegmentLock lock) const {
    struct flock request = range(lock, lock == SegmentLock::handle ? F_RDLCK : F_WRLCK);
    if (::fcntl(descriptor_, F_OFD_SETLK, &request) == 0) return true;
    if (errno != EAGAIN && errno != EACCES) fail("cannot lock it");
    return false;
  }

  void lock(SegmentLock lock) const {
    struct flock request = range(lock, F_WRLCK);
    while (::fcntl(descriptor_, F_OFD_SETLKW, &request) != 0) {
      if (errno != EINTR) fail("cannot lock it");
    }
  }

  void unlock(SegmentLock lock) const {
    struct flock request = range(lock, F_UNLCK);
    if (::fcntl(descriptor_, F_OFD_SETLK, &request) != 0) fail("cannot unlock it");
  }

  /// Whether another description holds the lock.
  bool is_locked(SegmentLock lock) const {
    struct flock request = range(lock, F_WRLCK);
    if (::fcntl(descriptor_, F_OFD_GETLK, &request) != 0) fail("cannot examine its locks");
    return request.l_type != F_UNLCK;
  }

  SegmentHeader read_header() const {
    std::array<std::byte, sizeof(SegmentHeader)> bytes{};
    const ssize_t count = ::pread(descriptor_, bytes.data(), bytes.size(), 0);
    if (count < 0) fail("cannot read it");
    return parse_segment_header(std::span(bytes).first(static_cast<std::size_t>(count)),
                                static_cast<std::uint64_t>(status().st_size), name_);
  }

  /// Makes a segment of an empty file. A crash on the way leaves it empty, or marked incomplete.
  void initialise(SegmentHeader header, mode_t permissions) const {
    // Undoes the umask. Another user's file is empty only if this process got its lock first.
    if (status().st_uid == ::geteuid() && ::fchmod(descriptor_, permissions) != 0) {
      fail("cannot set its permissions");
    }
    const std::size_t bytes = header.segment_bytes();
    const std::string no_room = "cannot get " + std::to_string(bytes) + " bytes of shared memory";
    // A file without a name has no quota, and asking would call up the out-of-memory killer.
    if (const std::uint64_t most = machine_memory(); bytes > most) {
      refuse_segment(name_, no_room + ": this machine has " + std::to_string(most));
    }
    header.complete = 0;
    if (::pwrite(descriptor_, &header, sizeof header, 0) != sizeof header) fail(no_room);
    // Unlike ftruncate this fails on a full /dev/shm, and not with SIGBUS at some later push.
    do {
      errno = ::posix_fallocate(descriptor_, 0, static_cast<off_t>(bytes));
    } while (errno == EINTR);
    if (errno != 0) fail(no_room);

    const SegmentMapping memory = map(bytes);
    std::construct_at(
        reinterpret_cast<ChannelHints*>(memory.get() + offsetof(SegmentFront, hints)));
    std::construct_at(reinterpret_cast<EdgeWords*>(memory.get() + segment_alignment));
    header.complete = 1;
    if (::pwrite(descriptor_, &header, sizeof header, 0) != sizeof header) fail(no_room);
  }

  SegmentMapping map(std::size_t bytes) const {
    // A mapping keeps its description open, in children too, so it must not be one with locks.
    const std::unique_ptr<SegmentFile> file = reopen();
    void* memory = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file->descriptor_, 0);
    if (memory == MAP_FAILED) fail("cannot map it");
    return {static_cast<std::byte*>(memory), Unmap{bytes}};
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
