// atomic_queue, sized at compile time and with SPSC set. Its waiting calls share no index between
// the cores, and are the faster ones.
#pragma once

#include <atomic_queue/atomic_queue.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weir::bench {

/// `shuffle` is MINIMIZE_CONTENTION, and `pause` is MAXIMIZE_THROUGHPUT. The library's own
/// benchmarks for one producer set neither.
template <class T, std::size_t capacity, bool shuffle = false, bool pause = false>
struct AtomicQueue {
  using Item = T;

  void push(const T& item) { ring.push(item); }
  T pop() { return ring.pop(); }
  bool try_push(const T& item) { return ring.try_push(item); }
  bool try_pop(T& item) { return ring.try_pop(item); }

  // An item that is atomic itself needs no state beside it, but must never be 0.
  std::conditional_t<
      std::is_same_v<T, std::uint64_t>,
      atomic_queue::AtomicQueue<std::uint64_t, capacity, 0, shuffle, pause, false, true>,
      atomic_queue::AtomicQueue2<T, capacity, shuffle, pause, false, true>>
      ring;
};

}  // namespace weir::bench
