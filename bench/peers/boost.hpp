// Boost.Lockfree's spsc_queue, sized at compile time.
#pragma once

#include <boost/lockfree/spsc_queue.hpp>
#include <cstddef>

namespace weir::bench {

template <class T, std::size_t capacity>
using BoostRing = boost::lockfree::spsc_queue<T, boost::lockfree::capacity<capacity>>;

template <class T, std::size_t capacity>
struct BoostQueue {
  using Item = T;

  bool try_push(const T& item) { return ring.push(item); }
  bool try_pop(T& item) { return ring.pop(item); }

  BoostRing<T, capacity> ring;
};

}  // namespace weir::bench
