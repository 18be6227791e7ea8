// moodycamel's queues for one producer: the one that is polled, and the two that can sleep.
#include "bench/peers/moodycamel.hpp"

#include <readerwriterqueue/readerwritercircularbuffer.h>

#include <thread>

#include "bench/channel/contests.hpp"

namespace weir::bench {
namespace {

template <class T, std::size_t capacity>
using OneBlock = MoodycamelQueue<T, capacity>;

template <class T, std::size_t capacity>
struct Blocking {
  using Item = T;

  // Only its receiver can sleep.
  void push(const T& item) {
    while (!ring.try_enqueue(item)) std::this_thread::yield();
  }

  T pop() {
    T item{};
    ring.wait_dequeue(item);
    return item;
  }

  moodycamel::BlockingReaderWriterQueue<T, capacity> ring{capacity - 1};
};

// Both of its ends can sleep.
template <class T, std::size_t capacity>
struct BlockingRing {
  using Item = T;

  void push(const T& item) { ring.wait_enqueue(item); }

  T pop() {
    T item;
    ring.wait_dequeue(item);
    return item;
  }

  moodycamel::BlockingReaderWriterCircularBuffer<T> ring{capacity};
};

}  // namespace

void enter_moodycamel() {
  add_peer("moodycamel's ReaderWriterQueue", WEIR_PEER_MOODYCAMEL);
  enter_spinning_peer<OneBlock>("moodycamel");
  constexpr std::size_t capacity = 65'536;  // below this, the default is one block too
  enter(push_and_pop(sizeof(Number), capacity), "moodycamel, default blocks", Placement::two_cpus,
        trial<ItemByItem<Spinning<MoodycamelQueue<Number, capacity, 512>, Retry::after_pause>>>());
  enter_item_by_item<BlockingRing>("moodycamel, blocking ring");
  enter_on_one_cpu<BlockingRing>("moodycamel, blocking ring");
  enter_on_one_cpu<Blocking>("moodycamel, blocking queue");
  enter_paced<BlockingRing<Number, usual_capacity>>("moodycamel, blocking ring");
  enter_paced<Blocking<Number, usual_capacity>>("moodycamel, blocking queue");
}

}  // namespace weir::bench
