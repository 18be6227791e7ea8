// A lock-free channel from one thread to another, whose signals arrive at exactly their place among
// its items. Whatever is sent is visible at once: there is no flush.
//
// Each end belongs to one thread at a time. A full, empty or closed channel is a return value, and
// `status` tells the cases apart. A call that waits has a `try_` form that does not, and a
// `try_..._for` form that waits for a given time at most.
#pragma once

#include <memory>
#include <utility>

#include "weir/channel/receiver.hpp"
#include "weir/channel/sender.hpp"
#include "weir/channel_types.hpp"
#include "weir/detail/end/cargo.hpp"
#include "weir/detail/end/heap_home.hpp"

namespace weir {

/// Makes a channel of items `T` and signals `S`; nothing is allocated afterwards. Throws
/// std::invalid_argument, with the limit, if an option is out of range, and ChannelError if the
/// channel cannot be made resident.
template <Item T, Item S = NoSignal>
std::pair<Sender<T, S>, Receiver<T, S>> make_channel(const ChannelOptions& options = {}) {
  const auto home = std::make_shared<detail::HeapHome>(
      detail::cargo_of<T, S>.layout(options),
      detail::HeapHome::Setup{.resident = options.resident,
                              .destroy_leftovers = detail::destroy_leftovers<T, S>});
  return {detail::Access::make<Sender<T, S>>(home->claim(detail::Side::sender), options.wait),
          detail::Access::make<Receiver<T, S>>(home->claim(detail::Side::receiver), options.wait)};
}

}  // namespace weir
