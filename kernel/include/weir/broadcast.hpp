// One publisher writes each item once, and many readers read it in place, between threads or by a
// name between processes. A subscriber misses nothing, so the slowest holds the publisher up. A tap
// never does, and is told what it has missed. A reader that comes late starts just after a signal.
//
// Calls fail, wait and belong to a thread as those of channel.hpp do. Setting up throws
// ChannelError or std::invalid_argument, with the name and the cause.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "weir/channel/tap.hpp"
#include "weir/shared_channel.hpp"

namespace weir {

/// How many subscribers a broadcast can have. Taps do not count.
inline constexpr std::size_t max_subscribers = detail::Audience::most;

/// What a broadcast can carry. Several read the same object, so none can own it.
template <class T>
concept BroadcastItem = Item<T> && std::is_trivially_copyable_v<T>;

/// Has the calls of a `Receiver`, with items and signals that are const.
template <BroadcastItem T, BroadcastItem S = NoSignal>
class Subscriber : public detail::ReceiverCalls<T, S, std::add_const_t> {
 public:
  Subscriber() = default;

 private:
  friend struct detail::Access;
  Subscriber(const detail::Claim& claim, Wait wait) : Subscriber::ReceiverCalls(claim, wait) {}
};

/// A `Sender` whose room ends at the slowest subscriber. With none it never waits, and never fails.
template <BroadcastItem T, BroadcastItem S = NoSignal>
class Publisher : public Sender<T, S> {
 public:
  Publisher() = default;

  /// A subscriber for any thread of this process. This call may be made from any thread, while the
  /// publisher sends. Throws ChannelError beyond `max_subscribers`.
  Subscriber<T, S> subscribe() const {
    const std::shared_ptr<detail::Home>& home = this->end_.home();
    if (!home) return {};
    return detail::Access::make<Subscriber<T, S>>(home->subscribe(), wait_);
  }

 private:
  friend struct detail::Access;
  Publisher(const detail::Claim& claim, Wait wait) : Sender<T, S>(claim, wait), wait_(wait) {}

  Wait wait_ = Wait::sleep;
};

/// Makes a broadcast between threads. Throws as `make_channel` does.
template <BroadcastItem T, BroadcastItem S = NoSignal>
Publisher<T, S> make_publisher(const ChannelOptions& options = {}) {
  static_assert(alignof(T) <= detail::segment_alignment,
                "a broadcast's items are aligned to a page at most");
  // Mirrored, since subscribers could not share a tail that is copied to.
  const auto home = std::make_shared<detail::HeapHome>(
      detail::cargo_of<T, S>.layout(options, detail::page_size()),
      detail::HeapHome::Setup{.resident = options.resident, .is_broadcast = true});
  return detail::Access::make<Publisher<T, S>>(home->claim(detail::Side::sender), options.wait);
}

namespace detail {

template <class T, class S>
SegmentHeader describe_broadcast(const ChannelOptions& options) {
  SegmentHeader header = describe_segment<T, S>(options);
  header.is_broadcast = 1;
  return header;
}

inline TappingEnd open_tapping_end(const std::string& name, const SegmentHeader& header,
                                   const ChannelOptions& options, unsigned permissions) {
  Claim claim;
  EdgeTap edge;
  {
    const Opening opening(name, header, options, permissions, Role::tap);
    claim = opening.claim();
    edge = EdgeTap(claim.home->edge);
  }
  return {claim, edge, options, header.has_messages != 0};
}

}  // namespace detail

/// Claims the publisher of the broadcast with this name. Readers may come before it or after.
template <SharedItem T, SharedItem S = NoSignal>
Publisher<T, S> open_publisher(const std::string& name, const ChannelOptions& options = {},
                               unsigned permissions = detail::owner_only) {
  return detail::open_end<Publisher<T, S>>(name, detail::describe_broadcast<T, S>(options), options,
                                           permissions, detail::Role::sender);
}

/// Joins it, with the publisher's capacities. With an `id`, the subscriber's place is kept when it
/// closes or dies, and holds the publisher up, until that `id` subscribes again or unsubscribes.
template <SharedItem T, SharedItem S = NoSignal>
Subscriber<T, S> subscribe(const std::string& name, const ChannelOptions& options = {},
                           unsigned permissions = detail::owner_only) {
  return detail::open_end<Subscriber<T, S>>(name, detail::describe_broadcast<T, S>(options),
                                            options, permissions, detail::Role::receiver);
}

/// Gives up the place of `id`. A subscriber that has it open goes on as one without an id. False if
/// there was no such place.
inline bool unsubscribe(const std::string& name, std::string_view id) {
  return detail::give_up_place(name, id);
}

template <SharedItem T, SharedItem S = NoSignal>
Tap<T, S> open_tap(const std::string& name, const ChannelOptions& options = {},
                   unsigned permissions = detail::owner_only) {
  return detail::Access::make<Tap<T, S>>(detail::open_tapping_end(
      name, detail::describe_broadcast<T, S>(options), options, permissions));
}

}  // namespace weir
