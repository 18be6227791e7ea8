// The channel of channel.hpp between two processes on one host: the same ends, on shared memory.
//
// An end belongs to the process that claimed it; a forked child's copy does nothing when it is
// destroyed. If a process dies, its peer still gets all that it committed. The peer's calls then
// fail instead of waiting, and its `status` is `Status::peer_died`. A stopped process is not dead.
// Under a name, what was sent and not taken stays for as long as either end lives.
// A process may open an end again while it still has the old one, once that one's peer has left.
// This closes the old end, so no other thread may be using it.
// Setting up throws ChannelError or std::invalid_argument, with the name and the cause.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>

#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "weir/channel.hpp"
#include "weir/detail/addresses.hpp"
#include "weir/detail/segment/open.hpp"

namespace weir {

/// What can lie in shared memory. A pointer would mean nothing to the other process, so a type
/// in which one can be seen is refused.
template <class T>
concept SharedItem = Item<T> && std::is_trivially_copyable_v<T> && !detail::holds_address<T> &&
                     alignof(T) <= detail::segment_alignment;

namespace detail {

/// Only numbers have names. A single byte may stand for anything.
template <class T>
StoredText type_name() {
  if (!std::is_arithmetic_v<T> || sizeof(T) == 1) return {};
  const char* kind = std::is_floating_point_v<T> ? "float" : std::is_signed_v<T> ? "int" : "uint";
  return StoredText::of(kind + std::to_string(8 * sizeof(T)));
}

template <class T, class S>
SegmentHeader describe_segment(const ChannelOptions& options) {
  SegmentHeader header = SegmentHeader::describe(options, cargo_of<T, S>);
  header.item_type = type_name<T>();
  header.signal_type = type_name<S>();
  return header;
}

}  // namespace detail

/// Claims the sending end of the channel with this name, which the first end to come creates. Both
/// ends must give the same types, schema and capacities. A sender that follows another goes on in
/// the same ring, with a stream of its own.
template <SharedItem T, SharedItem S = NoSignal>
Sender<T, S> open_sender(const std::string& name, const ChannelOptions& options = {},
                         unsigned permissions = detail::owner_only) {
  return detail::open_end<Sender<T, S>>(name, detail::describe_segment<T, S>(options), options,
                                        permissions, detail::Role::sender);
}

/// Claims the receiving end in the same way. It starts with the first item or signal that no
/// earlier receiver has taken, and waits for a sender for as long as it is asked to.
template <SharedItem T, SharedItem S = NoSignal>
Receiver<T, S> open_receiver(const std::string& name, const ChannelOptions& options = {},
                             unsigned permissions = detail::owner_only) {
  return detail::open_end<Receiver<T, S>>(name, detail::describe_segment<T, S>(options), options,
                                          permissions, detail::Role::receiver);
}

/// Frees a name, and discards a stream that waits under it. Ends that have met go on, and one that
/// waits for its peer gets `Status::peer_died`. False if there was no such name.
inline bool remove_channel(const std::string& name) { return detail::remove_segment(name); }

/// A channel without a name: make it, fork, and claim one end in each process. A claim uses the
/// handle up, which is how a peer that dies before its own claim is noticed. Claim from a copy to
/// keep the handle. One thread at a time may use a handle.
template <SharedItem T, SharedItem S = NoSignal>
class InheritedChannel {
 public:
  explicit InheritedChannel(const ChannelOptions& options = {})
      : header_(detail::describe_segment<T, S>(options)),
        // Reopened, since Linux tells a wait set nothing of a memfd's first description.
        file_(open_file([] {
                return ::memfd_create("weir", MFD_CLOEXEC | MFD_ALLOW_SEALING);
              })->reopen(detail::SegmentFile::Children::share)),
        wait_(options.wait),
        resident_(options.resident) {
    file_->set_permissions(detail::owner_only);
    detail::create_segment(*file_, header_);
    ::fcntl(descriptor(), F_ADD_SEALS, F_SEAL_SHRINK);  // or a peer could cause SIGBUS here
    file_->try_lock(detail::SegmentLock::handle, true);
  }

  /// Takes over a `descriptor()` that came through `exec` or a socket, and closes it.
  static InheritedChannel adopt(int descriptor, Wait wait = Wait::sleep) {
    return InheritedChannel(descriptor, {.wait = wait});
  }

  /// The same with a `schema`, or `resident`. The capacities are those that the channel has.
  static InheritedChannel adopt(int descriptor, const ChannelOptions& options) {
    return InheritedChannel(descriptor, options);
  }

  /// Is closed on `exec`, unless you clear that or `dup2` it.
  int descriptor() const { return file().descriptor(); }

  Sender<T, S> claim_sender() { return claim<Sender<T, S>>(detail::Side::sender); }
  Receiver<T, S> claim_receiver() { return claim<Receiver<T, S>>(detail::Side::receiver); }

 private:
  InheritedChannel(int descriptor, const ChannelOptions& options)
      : file_(open_file(
            [&] { return ::fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0 ? descriptor : -1; })),
        wait_(options.wait),
        resident_(options.resident) {
    header_ = file_->read_header();
    if (header_.complete == 0) detail::refuse_segment(file_->name(), "it was never completed");
    if (header_.version != detail::segment_version) detail::refuse_version(file_->name(), header_);
    detail::check_agreement(header_, detail::describe_segment<T, S>({.schema = options.schema}),
                            true, file_->name());
  }

  template <class Open>
  static std::shared_ptr<detail::SegmentFile> open_file(Open open) {
    return std::make_shared<detail::SegmentFile>("(inherited)",
                                                 detail::SegmentFile::Children::share, open);
  }

  const detail::SegmentFile& file() const {
    if (!file_) detail::refuse_segment("(inherited)", "this handle has already claimed an end");
    return *file_;
  }

  template <class End>
  End claim(detail::Side side) {
    End end =
        detail::Access::make<End>(detail::claim_inherited(file(), header_, resident_, side), wait_);
    file_.reset();
    return end;
  }

  detail::SegmentHeader header_;
  std::shared_ptr<detail::SegmentFile> file_;
  Wait wait_;
  bool resident_;
};

}  // namespace weir
