// moodycamel's ConcurrentQueue, with a token for each thread, as its documentation advises. Each
// producer may hold as many items as one of weir's channels. A thread that cannot go on yields.
#include <concurrentqueue/blockingconcurrentqueue.h>

#include <thread>
#include <vector>

#include "bench/channel/contests.hpp"

namespace weir::bench {
namespace {

struct BoundedTraits : moodycamel::ConcurrentQueueDefaultTraits {
  static constexpr std::size_t MAX_SUBQUEUE_SIZE = usual_capacity;
};

using Polled = moodycamel::ConcurrentQueue<Number, BoundedTraits>;
using Sleeping = moodycamel::BlockingConcurrentQueue<Number, BoundedTraits>;

template <class Concurrent, std::size_t most_at_once>
struct ConcurrentFanIn {
  auto producer(std::size_t /*index*/) {
    return [this, token = moodycamel::ProducerToken(queue)](Number item) {
      while (!queue.enqueue(token, item)) std::this_thread::yield();
    };
  }

  void take(auto on_item) {
    std::size_t count = 0;
    if constexpr (std::is_same_v<Concurrent, Sleeping>) {
      count = queue.wait_dequeue_bulk(consumer, taken.data(), taken.size());
    } else if constexpr (most_at_once > 1) {
      count = queue.try_dequeue_bulk(consumer, taken.data(), taken.size());
    } else {
      count = queue.try_dequeue(consumer, taken[0]) ? 1 : 0;
    }
    if (count == 0) std::this_thread::yield();
    for (const Number item : std::span(taken).first(count)) on_item(item);
  }

  Concurrent queue{producers * usual_capacity};
  alignas(line_pair) moodycamel::ConsumerToken consumer{queue};
  std::array<Number, most_at_once> taken{};
};

}  // namespace

void enter_concurrent_queue() {
  add_peer("moodycamel's ConcurrentQueue", WEIR_PEER_CONCURRENT_QUEUE);
  constexpr std::size_t all = producers * usual_capacity;
  enter_fan_in<ConcurrentFanIn<Polled, all>>("ConcurrentQueue, bulk");
  enter_fan_in<ConcurrentFanIn<Polled, 1>>("ConcurrentQueue, item by item");
  enter_fan_in<ConcurrentFanIn<Sleeping, all>>("ConcurrentQueue, blocking, bulk");
}

}  // namespace weir::bench
