// Concurrency Kit's ring, on the calls behind CK_RING_PROTOTYPE, which keep the items in the ring
// rather than pointers. It holds one item less than the capacity, its size.
#pragma once

#include <array>
#include <cstddef>

#include "bench/harness/processor.hpp"

// clang-format off
#include <ck_cc.h>
#include <ck_md.h>
#include <ck_pr.h>
#include <ck_stdbool.h>
#include <ck_string.h>
// One of its functions returns `false` as a pointer, which is valid C only.
#pragma GCC diagnostic push
#ifdef __clang__
#pragma GCC diagnostic ignored "-Wkeyword-macro"
#endif
#define false 0
#include <ck_ring.h>
#undef false
#pragma GCC diagnostic pop
// clang-format on

namespace weir::bench {

template <class T, std::size_t capacity>
struct CkQueue {
  using Item = T;

  CkQueue() { ck_ring_init(&ring, capacity); }
  bool try_push(const T& item) {
    return _ck_ring_enqueue_sp(&ring, slots.data(), &item, sizeof item, nullptr);
  }
  bool try_pop(T& item) { return _ck_ring_dequeue_sc(&ring, slots.data(), &item, sizeof item); }

  ck_ring_t ring{};
  alignas(line_pair) std::array<T, capacity> slots{};
};

}  // namespace weir::bench
