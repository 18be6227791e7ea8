// The ends of a named channel or broadcast whose types are known only at run time, for other
// languages. They are the kernel's own ends, on `detail::Untyped` or, for messages, on bytes.
//
// They belong to one thread at a time. A call that fails says so in its outcome, since an exception
// would allocate. Only a damaged channel, or a call in a forked child, throws ChannelError.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "weir/broadcast.hpp"

namespace weir::bindings {

using detail::Deadline;

/// Zero or less does not wait at all, and infinity waits for ever.
Deadline deadline_after(double seconds);

struct Type {
  detail::SlotType slot;  ///< of size 0 for no signals
  std::string name{};     ///< as NumPy writes it, or empty
};

enum class Kind { sender, receiver, publisher, subscriber, tap };

struct Description {
  std::string name;
  Kind kind = Kind::sender;
  bool has_messages = false;  ///< if so, the two types are not read
  Type item{};
  Type signal{};
  ChannelOptions options{};
  unsigned permissions = detail::owner_only;
};

enum class Outcome { ok, timeout, closed, peer_died, invalid };

/// On a channel of messages, `size` and `position` count messages, and `capacity` bytes.
struct Counts {
  std::size_t capacity = 0;
  std::size_t size = 0;
  std::uint64_t position = 0;
  std::uint64_t signal_position = 0;
};

/// One that is destroyed before it is closed has failed.
class End {
 public:
  End(const End&) = delete;
  End& operator=(const End&) = delete;
  virtual ~End() = default;

  /// A sender that `has_failed` ends its stream as if it had died, and a receiver leaves the rest
  /// for the next one. Only `counts` may follow.
  virtual void close(bool has_failed) noexcept = 0;
  /// `Outcome::ok` while the end can go on.
  virtual Outcome status() = 0;
  virtual bool connected() const = 0;
  virtual Counts counts() const noexcept = 0;
  /// Readable whenever the next call would not wait, and while a reader has a part on loan. The
  /// first call allocates.
  virtual int descriptor() = 0;

  /// Keeps the ring mapped, also after `close`.
  const std::shared_ptr<detail::Home>& home() const noexcept { return home_; }
  std::size_t item_size() const noexcept { return home_->edge.layout.item.size; }

  /// The message of the latest failure is these two.
  const std::string& subject() const noexcept { return subject_; }
  const char* cause() const noexcept { return cause_; }

 protected:
  explicit End(std::shared_ptr<detail::Home> home)
      : home_(std::move(home)), subject_(detail::segment_message(home_->name(), "")) {}

  Outcome fail(Outcome outcome, const char* cause) noexcept { return cause_ = cause, outcome; }
  /// As in "a block of 9 items exceeds the capacity, 8".
  Outcome refuse_length(const char* what, std::size_t count, const char* unit, const char* limit,
                        std::size_t most) noexcept;

 private:
  std::shared_ptr<detail::Home> home_;
  std::string subject_;
  const char* cause_ = "";
  std::array<char, 128> formatted_cause_{};
};

/// On a channel of messages, an item is a byte, and each `send` or `commit` makes one message.
class SendingEnd : public End {
 public:
  /// Copies whole items in, and leaves in `items` those that were not sent.
  virtual Outcome send(std::span<const std::byte>& items, Deadline deadline) = 0;
  /// Points `slots` to `count` slots in one piece.
  virtual Outcome reserve(std::size_t count, Deadline deadline, std::byte*& slots) = 0;
  virtual Outcome commit(std::size_t count) = 0;
  /// Copies a signal of the channel's size from `value`.
  virtual Outcome signal(const std::byte* value, Deadline deadline) = 0;
  virtual Outcome wait_for_receivers(std::size_t count, Deadline deadline) = 0;

 protected:
  using End::End;
};

/// It lies in the ring, or in a tap's own memory.
struct Part {
  enum class Is { items, message, signal, gap } is = Is::items;
  const std::byte* data = nullptr;
  std::size_t count = 0;  ///< of items, or of a message's bytes
  Gap gap{};
};

/// A receiver, a subscriber or a tap. A part counts as taken only at `take`, so if the process dies
/// before that, its successor gets the part again.
class ReadingEnd : public End {
 public:
  /// Lends the next part, while none is on loan. A run has `count` items, unless a signal or the
  /// end of the stream follows it. For a `count` of 0 it has all that have come.
  virtual Outcome lend(std::size_t count, Deadline deadline, Part& part) = 0;
  /// Ends any loan, and gives its room back to the sender.
  virtual void take() = 0;
  /// Ends any loan, as `close` does. The part comes again.
  virtual void put_back() noexcept = 0;

 protected:
  using End::End;
};

/// These throw as `weir::open_sender` does.
std::unique_ptr<SendingEnd> open_sending_end(const Description& channel);
std::unique_ptr<ReadingEnd> open_reading_end(const Description& channel);

}  // namespace weir::bindings
