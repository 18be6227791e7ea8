// Other libraries' queues of tokens, each behind the same two calls:
//
//     std::size_t push(std::span<const Token>);   // as many as it can take now
//     void drain(Take take);                      // calls take(token) or take(span of tokens)
//
// Each holds the paper's 64 tokens, or 63 where the next size would be 127.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "bench/sweep/grid.hpp"
#include "workloads/variance/kernels.hpp"

namespace weir::bench {

using variance::Token;
using Tokens = std::span<const Token>;

template <class TryPush>
std::size_t push_each(Tokens tokens, TryPush try_push) {
  std::size_t count = 0;
  while (count < tokens.size() && try_push(tokens[count])) ++count;
  return count;
}

template <class TryPop, class Take>
void pop_each(TryPop try_pop, Take& take) {
  Token token{};
  for (std::size_t count = 0; count < paper_buffer && try_pop(token); ++count) take(token);
}

}  // namespace weir::bench

#if __has_include(<boost/lockfree/spsc_queue.hpp>)
#include <boost/lockfree/spsc_queue.hpp>
#define WEIR_HAS_BOOST

namespace weir::bench {

using BoostRing = boost::lockfree::spsc_queue<Token, boost::lockfree::capacity<paper_buffer>>;

struct BoostQueue {
  std::size_t push(Tokens tokens) {
    return push_each(tokens, [&](const Token& token) { return ring.push(token); });
  }
  void drain(auto& take) {
    pop_each([&](Token& token) { return ring.pop(token); }, take);
  }
  BoostRing ring;
};

/// Pushes in bulk, and takes each token where it lies.
struct BoostVisitingQueue {
  std::size_t push(Tokens tokens) { return ring.push(tokens.data(), tokens.size()); }
  void drain(auto& take) {
    ring.consume_all([&](const Token& token) { take(token); });
  }
  BoostRing ring;
};

struct BoostBulkQueue {
  std::size_t push(Tokens tokens) { return ring.push(tokens.data(), tokens.size()); }
  void drain(auto& take) {
    std::array<Token, paper_buffer> tokens;
    take(Tokens(tokens.data(), ring.pop(tokens.data(), tokens.size())));
  }
  BoostRing ring;
};

}  // namespace weir::bench
#endif

#if __has_include(<readerwriterqueue/readerwriterqueue.h>)
#include <readerwriterqueue/readerwriterqueue.h>
#define WEIR_HAS_MOODYCAMEL

namespace weir::bench {

struct MoodycamelQueue {
  std::size_t push(Tokens tokens) {
    return push_each(tokens, [&](const Token& token) { return ring.try_enqueue(token); });
  }
  void drain(auto& take) {
    pop_each([&](Token& token) { return ring.try_dequeue(token); }, take);
  }
  moodycamel::ReaderWriterQueue<Token> ring{paper_buffer - 1};
};

}  // namespace weir::bench
#endif

#if __has_include(<atomic_queue/atomic_queue.h>)
#include <atomic_queue/atomic_queue.h>
#define WEIR_HAS_ATOMIC_QUEUE

namespace weir::bench {

// With the settings of that library's own single-producer benchmarks.
using AtomicRing = atomic_queue::AtomicQueue2<Token, paper_buffer, false, false, false, true>;

struct AtomicQueue {
  std::size_t push(Tokens tokens) {
    return push_each(tokens, [&](const Token& token) { return ring.try_push(token); });
  }
  void drain(auto& take) {
    pop_each([&](Token& token) { return ring.try_pop(token); }, take);
  }
  AtomicRing ring;
};

/// The calls that wait, which share no index between the cores. Both threads then alternate
/// between v's queue and w's, token by token, so neither can wait for the other in vain.
struct WaitingAtomicQueue {
  std::size_t push(Tokens tokens) {
    ring.push(tokens.front());
    return 1;
  }
  void drain(auto& take) { take(ring.pop()); }
  AtomicRing ring;
};

}  // namespace weir::bench
#endif

#if __has_include(<ck_ring.h>)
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
#define WEIR_HAS_CK

namespace weir::bench {

/// On the calls behind CK_RING_PROTOTYPE, which keep tokens in the ring rather than pointers.
struct CkQueue {
  CkQueue() { ck_ring_init(&ring, paper_buffer); }
  std::size_t push(Tokens tokens) {
    return push_each(tokens, [&](const Token& token) {
      return _ck_ring_enqueue_sp(&ring, slots.data(), &token, sizeof token, nullptr);
    });
  }
  void drain(auto& take) {
    pop_each(
        [&](Token& token) {
          return _ck_ring_dequeue_sc(&ring, slots.data(), &token, sizeof token);
        },
        take);
  }
  ck_ring_t ring{};
  alignas(128) std::array<Token, paper_buffer> slots{};
};

}  // namespace weir::bench
#endif
