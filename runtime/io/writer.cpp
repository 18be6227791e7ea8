#include "runtime/io/writer.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <csignal>

#include "runtime/io/uring.hpp"

namespace weir::detail {
namespace {

// The program's own choice for SIGPIPE stays: only the signal that this write raises is swallowed.
long write_without_sigpipe(int descriptor, std::string_view bytes) {
  sigset_t sigpipe;
  sigset_t before;
  sigemptyset(&sigpipe);
  sigaddset(&sigpipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &sigpipe, &before);
  const long count = count_or_error(::write(descriptor, bytes.data(), bytes.size()));
  if (count != static_cast<long>(bytes.size()) && sigismember(&before, SIGPIPE) == 0) {
    const timespec at_once{};
    sigtimedwait(&sigpipe, nullptr, &at_once);
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return count;
}

// The same pipe with flags of its own, where /proc and its owner allow that.
Descriptor reopen_nonblocking(int descriptor) {
  if ((::fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY) return {};
  const std::string path = "/proc/self/fd/" + std::to_string(descriptor);
  return Descriptor(::open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY));
}

}  // namespace

// The bytes on their way out. They keep their address while the kernel writes them.
struct Writer::Batch {
  std::string bytes;
  std::size_t written = 0;
  std::unique_ptr<Uring> ring;  // after `bytes`: it drains before they are freed
};

Writer Writer::standard_output() { return borrowing(STDOUT_FILENO, "standard output"); }

Writer Writer::borrowing(int descriptor, std::string name) {
  const int copy = ::fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (const int error = errno; copy < 0) throw_system_error(error, "cannot write to " + name);
  return {Descriptor(copy), std::move(name), true};
}

Writer::Writer(Descriptor output, std::string name)
    : Writer(std::move(output), std::move(name), false) {}

Writer::Writer(Descriptor output, std::string name, bool shared)
    : output_(std::move(output)), name_(std::move(name)), batch_(std::make_unique<Batch>()) {
  struct stat status {};
  ::fstat(output_.get(), &status);
  if (S_ISSOCK(status.st_mode)) {
    kind_ = Kind::socket;
  } else if (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode)) {
    kind_ = shared ? Kind::shared_file : Kind::own_file;
  } else if (!shared) {
    ::fcntl(output_.get(), F_SETFL, O_NONBLOCK);
    kind_ = Kind::own_stream;
  } else if (Descriptor own =
                 S_ISFIFO(status.st_mode) ? reopen_nonblocking(output_.get()) : Descriptor()) {
    output_ = std::move(own);
    kind_ = Kind::own_stream;
  } else {
    kind_ = Kind::shared_stream;
  }
  // io_uring does not lock a shared file position, so it could write over standard error.
  if (kind_ == Kind::socket || kind_ == Kind::own_file) batch_->ring = Uring::open();
}

Writer::Writer(Writer&&) noexcept = default;
Writer& Writer::operator=(Writer&&) noexcept = default;
Writer::~Writer() = default;

bool Writer::flush() {
  Batch& batch = *batch_;
  while (!closed_) {
    if (batch.written == batch.bytes.size()) {
      if (buffer_.empty()) return true;
      batch.bytes.swap(buffer_);
      batch.written = 0;
      buffer_.clear();
    }
    const long count = write_some(std::string_view(batch.bytes).substr(batch.written));
    if (count == -EAGAIN || count == -EINTR) return false;
    if (count == -EPIPE || count == -ECONNRESET) {
      closed_ = true;
    } else if (count <= 0) {
      throw_system_error(count == 0 ? ENOSPC : static_cast<int>(-count),
                         "cannot write to " + name_);
    } else {
      batch.written += static_cast<std::size_t>(count);
      offset_ += static_cast<std::uint64_t>(count);
    }
  }
  buffer_.clear();
  return true;
}

long Writer::write_some(std::string_view bytes) {
  Uring* const ring = batch_->ring.get();
  const int output = output_.get();
  switch (kind_) {
    case Kind::socket:
      if (ring != nullptr) return ring->send_now(output, bytes);
      return count_or_error(
          ::send(output, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL));
    case Kind::own_stream:
      return write_without_sigpipe(output, bytes);
    case Kind::shared_stream:
      // A pipe that is ready takes this much without waiting.
      if (!readiness().wait(0)) return -EAGAIN;
      return write_without_sigpipe(output, bytes.substr(0, PIPE_BUF));
    case Kind::own_file:
    case Kind::shared_file:
      break;
  }
  if (ring == nullptr) return count_or_error(::write(output, bytes.data(), bytes.size()));
  if (!ring->busy()) ring->start_write(output, bytes, offset_);
  return ring->result();
}

void Writer::flush_waiting() {
  while (!flush()) readiness().wait();
}

Readiness Writer::readiness() const {
  if (batch_->ring && batch_->ring->busy()) return {batch_->ring->descriptor()};
  return {output_.get(), true};
}

}  // namespace weir::detail
