// Buffered output to standard output, a file or a socket, without ever blocking a worker for good.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "support/descriptor.hpp"

namespace weir::detail {

/// For one thread at a time. A reader that has left is a quiet end, and raises no SIGPIPE. Any
/// other failure, such as a full disk, throws std::runtime_error with the output's name.
///
/// A node appends until `full()`, calls `flush()` before it returns, and if that gives false
/// calls `readiness().wake(context)` and reports that it is blocked. The destructor writes nothing.
class Writer {
 public:
  /// Leaves the flags of standard output as they are.
  static Writer standard_output();

  /// Shares the position and the flags of a descriptor that stays the caller's.
  static Writer borrowing(int descriptor, std::string name);

  /// Takes over an empty file, or a socket, pipe or device, that nothing else writes through.
  Writer(Descriptor output, std::string name);

  /// Only buffers.
  void append(std::string_view bytes) { buffer_ += bytes; }

  /// Whether enough is buffered that the caller should flush before it appends more.
  bool full() const { return buffer_.size() - written_ >= batch_bytes; }

  /// Writes what can be written now. True once nothing is left, also because the reader is gone.
  bool flush();

  /// Waits until nothing is left. Not for workers.
  void flush_waiting();

  /// What to wait for after `flush` gave false.
  Readiness readiness() const { return {output_.get(), true}; }

  /// Lets a node with nothing to write notice that the reader of its pipe or socket has gone.
  template <class Context>
  void watch_reader(Context& context) {
    if ((!is_pipe_ && kind_ != Kind::socket) || closed_) return;
    look_for_reader();
    context.wake_when_closed(output_.get());
  }

  /// Whether the reader was found gone. From then on all output is dropped.
  bool closed() const { return closed_; }

  /// How many bytes the kernel has taken, and how many are buffered or were dropped.
  std::uint64_t sent() const { return sent_; }
  std::uint64_t unsent() const { return dropped_ + buffer_.size() - written_; }

  int descriptor() const { return output_.get(); }

 private:
  static constexpr std::size_t batch_bytes = std::size_t{64} << 10;

  enum class Kind { file, socket, own_stream, shared_stream };

  Writer(Descriptor output, std::string name, bool shared);
  long write_until_refused();  // 0 or -errno
  long write_some(std::string_view bytes);
  void look_for_reader();

  Descriptor output_;
  std::string name_;
  Kind kind_;
  bool is_pipe_ = false;
  bool closed_ = false;
  std::chrono::steady_clock::time_point next_look_;
  std::string buffer_;
  std::size_t written_ = 0;  // of `buffer_`
  std::uint64_t sent_ = 0;
  std::uint64_t dropped_ = 0;
};

}  // namespace weir::detail
