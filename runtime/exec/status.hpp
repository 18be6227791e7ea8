// What tasks tell the supervisor, and what it tells them. It lies in the job's shared memory.
#pragma once

#include <atomic>
#include <cstdint>

#include "weir/detail/edge/words.hpp"

namespace weir::detail {

/// The items and signals that one end of an edge has sent or taken.
// Acquire: pairs with the end's release, so a step that follows sees all that is counted here.
inline std::uint64_t activity_of(const EndWords& words) {
  return words.position.load(std::memory_order_acquire) +
         words.signals.load(std::memory_order_acquire);
}

/// Rises whenever something enters or leaves the edge, and is never zero.
inline std::uint64_t version_of(const EdgeWords& words) {
  return 1 + activity_of(words.sender) + activity_of(words.receiver);
}

/// Each member is zero or a version of the edge, and holds only while the edge has that version.
struct EdgeStatus {
  std::atomic<std::uint64_t> sender_waits_at{0};
  std::atomic<std::uint64_t> receiver_waits_at{0};
  std::atomic<std::uint64_t> make_room_at{0};
};

struct NodeStatus {
  std::atomic<std::uint64_t> room{0};  ///< see `Snapshot::Edge::room`
  std::atomic<bool> at_end{false};
  std::atomic<bool> has_reader{false};
  std::atomic<bool> released{false};
  std::atomic<bool> finished{false};
};

}  // namespace weir::detail
