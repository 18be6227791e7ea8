// What a channel carries, and the rings that this takes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "weir/detail/edge/layout.hpp"

namespace weir::detail {

/// A byte message starts at a multiple of this, unless it is shorter.
inline constexpr std::size_t message_alignment = 16;

struct Cargo {
  /// With a `page` size the data ring is mirrored. Throws std::invalid_argument if the options are
  /// impossible.
  EdgeLayout layout(ChannelOptions options, std::size_t page = 0) const {
    if (!has_messages) return {options, item, placed(signal), page};
    // Messages that are long enough to be padded never run out of headers first.
    const std::size_t most_padded = options.capacity / message_alignment;
    const std::size_t headers = options.signal_capacity.value_or(
        std::max(std::min<std::size_t>(options.capacity, 65'536), most_padded));
    options.signal_capacity = headers;
    // Padding takes none of the capacity. A message that is being written always has some.
    const std::size_t padding = (std::min(most_padded, headers) + 1) * message_alignment;
    return {options, item, placed(signal), page, padding};
  }

  SlotType item;
  SlotType signal;  ///< of size 0 for no signals
  bool has_messages = false;
};

template <class T, class S>
inline constexpr Cargo cargo_of{item_slot<T>,
                                std::is_same_v<S, NoSignal> ? SlotType{} : item_slot<S>,
                                std::is_same_v<T, std::byte>&& std::is_same_v<S, MessageHeader>};

}  // namespace weir::detail
