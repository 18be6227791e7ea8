#include "support/writer.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>

namespace weir::detail {
namespace {

// The program's own choice for SIGPIPE stays: only the signal that `write` raises is swallowed.
template <class Write>
long without_sigpipe(Write write) {
  sigset_t sigpipe;
  sigset_t before;
  sigemptyset(&sigpipe);
  sigaddset(&sigpipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &sigpipe, &before);
  const long result = write();
  if (result == -EPIPE && sigismember(&before, SIGPIPE) == 0) {
    const timespec at_once{};
    sigtimedwait(&sigpipe, nullptr, &at_once);
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return result;
}

// A pipe takes up to PIPE_BUF bytes whole or not at all. So however the program ends, even killed
// behind a stalled reader, it leaves no shorter line than that torn.
std::string_view atomic_piece(std::string_view bytes) {
  if (bytes.size() <= PIPE_BUF) return bytes;
  return bytes.substr(0, std::min<std::size_t>(bytes.rfind('\n', PIPE_BUF - 1), PIPE_BUF - 1) + 1);
}

// The same pipe with flags of its own, where /proc and its owner allow that.
Descriptor reopen_nonblocking(int descriptor) {
  if ((::fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY) return {};
  const std::string path = "/proc/self/fd/" + std::to_string(descriptor);
  return Descriptor(::open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY));
}

}  // namespace

Writer Writer::standard_output() { return borrowing(STDOUT_FILENO, "standard output"); }

Writer Writer::borrowing(int descriptor, std::string name) {
  const int copy = ::fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (const int error = errno; copy < 0) throw_system_error(error, "cannot write to " + name);
  return {Descriptor(copy), std::move(name), true};
}

Writer::Writer(Descriptor output, std::string name)
    : Writer(std::move(output), std::move(name), false) {}

Writer::Writer(Descriptor output, std::string name, bool shared)
    : output_(std::move(output)), name_(std::move(name)) {
  struct stat status {};
  ::fstat(output_.get(), &status);
  is_pipe_ = S_ISFIFO(status.st_mode);
  if (S_ISSOCK(status.st_mode)) {
    kind_ = Kind::socket;
  } else if (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode)) {
    kind_ = Kind::file;
  } else if (!shared) {
    ::fcntl(output_.get(), F_SETFL, O_NONBLOCK);
    kind_ = Kind::own_stream;
  } else if (Descriptor own = is_pipe_ ? reopen_nonblocking(output_.get()) : Descriptor()) {
    output_ = std::move(own);
    kind_ = Kind::own_stream;
  } else {
    kind_ = Kind::shared_stream;
  }
}

bool Writer::flush() {
  if (!closed_ && written_ < buffer_.size()) {
    const long error = without_sigpipe([this] { return write_until_refused(); });
    if (error == -EAGAIN || error == -EINTR) {
      if (written_ > buffer_.size() / 2) buffer_.erase(0, std::exchange(written_, 0));
      return false;
    }
    closed_ = error == -EPIPE || error == -ECONNRESET;
    if (error != 0 && !closed_)
      throw_system_error(static_cast<int>(-error), "cannot write to " + name_);
  }
  dropped_ += buffer_.size() - written_;
  buffer_.clear();
  written_ = 0;
  return true;
}

long Writer::write_until_refused() {
  while (written_ < buffer_.size()) {
    const long count = write_some(std::string_view(buffer_).substr(written_));
    if (count <= 0) return count == 0 ? -ENOSPC : count;
    written_ += static_cast<std::size_t>(count);
    sent_ += static_cast<std::uint64_t>(count);
  }
  return 0;
}

long Writer::write_some(std::string_view bytes) {
  const int output = output_.get();
  if (kind_ == Kind::socket) {
    return count_or_error(::send(output, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL));
  }
  // A shared stream may block, but one that is ready takes an atomic piece without waiting.
  if (kind_ == Kind::shared_stream && !readiness().wait(0)) return -EAGAIN;
  if (kind_ != Kind::file) bytes = atomic_piece(bytes);
  return count_or_error(::write(output, bytes.data(), bytes.size()));
}

void Writer::look_for_reader() {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_look_) return;
  next_look_ = now + std::chrono::milliseconds(5);
  pollfd pipe{output_.get(), 0, 0};
  closed_ = ::poll(&pipe, 1, 0) == 1;
}

void Writer::flush_waiting() {
  while (!flush()) readiness().wait();
}

}  // namespace weir::detail
