// How a worker is woken. It sleeps in ppoll, so that one call waits for its edges, its nodes'
// descriptors and their clocks; the doorbell is the descriptor that stands for the edges.
//
// No wake-up is lost, by the protocol that channels use: see notices.hpp.
#pragma once

#include <sys/eventfd.h>

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "weir/detail/wait/notices.hpp"

namespace weir::detail {

/// Lies in the job's memory, and works between processes that were forked after it was made.
struct alignas(line_pair) Doorbell {
  // Relaxed: the deadlock check asks again and again.
  bool is_asleep() const noexcept {
    return (notices.load(std::memory_order_relaxed) & notice::polling) != 0;
  }

  /// The worker counts as awake from now on, however long it is kept from running.
  void ring() noexcept {
    claim_wake_up(notices);
    ::eventfd_write(descriptor, 1);
  }

  void clear() const noexcept {
    eventfd_t rings = 0;
    ::eventfd_read(descriptor, &rings);
  }

  int descriptor = -1;  ///< a non-blocking eventfd
  Notices notices{notice::fence};
  std::atomic<bool> ended{false};
  /// Rises when the worker begins and ends a sleep from which only another worker can wake it, so
  /// it is odd during one.
  std::atomic<std::uint64_t> idle_epoch{0};

  // The worker writes these in every round, so they are off the line that its neighbours read.
  /// The node that it is stepping, or stepped last. Relaxed: it guards no data.
  alignas(line_pair) std::atomic<std::size_t> node{0};
  /// Since when every round has left output that its reader did not take.
  std::atomic<Clock::time_point> waits_for_reader_since{Clock::time_point::max()};
  /// After a failure: when the worker was last between two rounds, and so in no step.
  std::atomic<Clock::time_point> between_rounds_at{};
};

}  // namespace weir::detail
