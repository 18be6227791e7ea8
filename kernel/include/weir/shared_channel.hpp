// The channel of channel.hpp between two processes on one host: the same ends, on shared memory.
//
// An end belongs to the process that claimed it; a forked child's copy does nothing when it is
// destroyed. If a process dies, its peer still gets all that it committed. The peer's calls then
// fail instead of waiting, and its `status` is `Status::peer_died`. A stopped process is not dead.
// Setting up throws ChannelError or std::invalid_argument, with the name and the cause.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>

#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "weir/channel.hpp"
#include "weir/detail/segment_home.hpp"

namespace weir {

/// What can lie in shared memory. A pointer inside it would mean nothing to the other process.
template <class T>
concept SharedItem = Item<T> && std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> &&
                     alignof(T) <= detail::segment_alignment;

namespace detail {

template <class T, class S>
SegmentHeader describe_segment(const ChannelOptions& options) {
  SegmentHeader header = SegmentHeader::describe(options, item_slot<T>, signal_slot<S>);
  header.bare_signal_size = std::is_same_v<S, NoSignal> ? 0 : sizeof(S);
  return header;
}

inline constexpr unsigned owner_only = 0600;

}  // namespace detail

/// Claims the sending end of the channel with this name, which the first end to come creates. Both
/// ends must give the same types and capacities. A name that a crash left behind starts afresh.
template <SharedItem T, SharedItem S = NoSignal>
Sender<T, S> open_sender(const std::string& name, const ChannelOptions& options = {},
                         unsigned permissions = detail::owner_only) {
  return detail::Access::make<Sender<T, S>>(
      detail::SegmentHome::open(name, detail::describe_segment<T, S>(options), permissions,
                                detail::Side::sender),
      options.wait);
}

/// Claims the receiving end in the same way. It waits for a sender for as long as it is asked to.
template <SharedItem T, SharedItem S = NoSignal>
Receiver<T, S> open_receiver(const std::string& name, const ChannelOptions& options = {},
                             unsigned permissions = detail::owner_only) {
  return detail::Access::make<Receiver<T, S>>(
      detail::SegmentHome::open(name, detail::describe_segment<T, S>(options), permissions,
                                detail::Side::receiver),
      options.wait);
}

/// A channel without a name: make it, fork, and claim one end in each process. A claim uses the
/// handle up, which is how a peer that dies before its own claim is noticed. Claim from a copy to
/// keep the handle. One thread at a time may use a handle.
template <SharedItem T, SharedItem S = NoSignal>
class InheritedChannel {
 public:
  explicit InheritedChannel(const ChannelOptions& options = {})
      : header_(detail::describe_segment<T, S>(options)),
        file_(open_file([] { return ::memfd_create("weir", MFD_CLOEXEC | MFD_ALLOW_SEALING); })),
        wait_(options.wait) {
    file_->initialise(header_, detail::owner_only);
    ::fcntl(descriptor(), F_ADD_SEALS, F_SEAL_SHRINK);  // or a peer could cause SIGBUS here
    file_->try_lock(detail::SegmentLock::handle);
  }

  /// Takes over a `descriptor()` that came through `exec` or a socket, and closes it.
  static InheritedChannel adopt(int descriptor, Wait wait = Wait::sleep) {
    return InheritedChannel(descriptor, wait);
  }

  /// Is closed on `exec`, unless you clear that or `dup2` it.
  int descriptor() const { return file().descriptor(); }

  Sender<T, S> claim_sender() { return claim<Sender<T, S>>(detail::Side::sender); }
  Receiver<T, S> claim_receiver() { return claim<Receiver<T, S>>(detail::Side::receiver); }

 private:
  InheritedChannel(int descriptor, Wait wait)
      : file_(open_file(
            [&] { return ::fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0 ? descriptor : -1; })),
        wait_(wait) {
    header_ = file_->read_header();
    if (header_.complete == 0) detail::refuse_segment(file_->name(), "it was never completed");
    detail::check_agreement(header_, detail::describe_segment<T, S>(header_.options()),
                            file_->name());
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
    End end = detail::Access::make<End>(detail::SegmentHome::claim(file(), header_, side), wait_);
    file_.reset();
    return end;
  }

  detail::SegmentHeader header_;
  std::shared_ptr<detail::SegmentFile> file_;
  Wait wait_;
};

}  // namespace weir
