// How a worker is woken. It sleeps in ppoll, so that one call waits for its edges, its nodes'
// descriptors and their clocks; the doorbell is the descriptor that stands for the edges.
//
// The barriers are those of the channel's waiter: the sleeper pays for both sides.
#pragma once

#include <sys/eventfd.h>

#include <atomic>
#include <cstdint>

#include "weir/detail/ring.hpp"

namespace weir::detail {

/// Lies in the job's memory, and works between processes that were forked after it was made.
struct alignas(line_pair) Doorbell {
  /// Call either after a light barrier that follows any change to one of the worker's edges.
  // Relaxed: the flag guards no data, and the barriers order it.
  bool is_asleep() const noexcept { return asleep.load(std::memory_order_relaxed); }
  void ring_if_asleep() noexcept {
    if (is_asleep() && asleep.exchange(false)) ring();
  }

  void ring() const noexcept { ::eventfd_write(descriptor, 1); }

  void silence() const noexcept {
    eventfd_t rings = 0;
    ::eventfd_read(descriptor, &rings);
  }

  int descriptor = -1;  ///< a non-blocking eventfd
  std::atomic<bool> asleep{false};
  std::atomic<bool> ended{false};
  /// Odd while the worker sleeps with nothing but this bell to wake it.
  std::atomic<std::uint64_t> helpless{0};
};

}  // namespace weir::detail
