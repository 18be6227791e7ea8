// moodycamel's ReaderWriterQueue, through the calls that never allocate. It holds one item less
// than the capacity, since the next size would be twice as large.
#pragma once

#include <readerwriterqueue/readerwriterqueue.h>

#include <cstddef>

namespace weir::bench {

/// The largest block is the whole ring: by default a large queue is a chain of small blocks.
template <class T, std::size_t capacity, std::size_t block = capacity>
struct MoodycamelQueue {
  using Item = T;

  bool try_push(const T& item) { return ring.try_enqueue(item); }
  bool try_pop(T& item) { return ring.try_dequeue(item); }

  moodycamel::ReaderWriterQueue<T, block> ring{capacity - 1};
};

}  // namespace weir::bench
