// Boost.Lockfree's spsc_queue, sized at compile time, and Boost.Interprocess's message queue.
#include <unistd.h>

#include <boost/interprocess/ipc/message_queue.hpp>
#include <boost/iterator/counting_iterator.hpp>
#include <boost/version.hpp>

#include "bench/channel/contests.hpp"
#include "bench/channel/shared_object.hpp"
#include "bench/peers/boost.hpp"

namespace weir::bench {
namespace {

template <class T, std::size_t capacity>
struct SharedLockfree {
  using Item = T;
  bool try_push(const T& item) { return ring->push(item); }
  bool try_pop(T& item) { return ring->pop(item); }
  SharedObject<BoostRing<T, capacity>> ring;
};

// Either end copies through an array, or works in the ring: the sender with `push` from iterators,
// and the receiver with `consume_all`.
enum class Through { array, ring };

template <std::size_t capacity, Retry retry, Through writing, Through reading>
class BulkCalls final : public Trial {
 public:
  void send(Number first, Number last) override {
    while (first != last) {
      const Number count = std::min<Number>(batch_for(capacity), last - first);
      if constexpr (writing == Through::array) {
        number_run({out_.data(), count}, first);
        push_all(out_.data(), out_.data() + count);
      } else {
        push_all(Counter(first), Counter(first + count));
      }
      first += count;
    }
  }

  Number receive(Number first, Number last) override {
    Number error = 0;
    const auto try_take = [&] {
      if constexpr (reading == Through::array) {
        const std::size_t count = ring_.pop(in_.data(), in_.size());
        error |= error_in_run({in_.data(), count}, first);
        first += count;
        return count != 0;
      } else {
        return ring_.consume_all([&](Number item) { error |= item ^ first++; }) != 0;
      }
    };
    // NOLINTNEXTLINE(bugprone-infinite-loop): `try_take` advances `first`
    while (first != last) keep_trying<retry>(try_take);
    return error;
  }

 private:
  using Counter = boost::counting_iterator<Number, std::random_access_iterator_tag, std::int64_t>;

  template <class Iterator>
  void push_all(Iterator next, Iterator end) {
    keep_trying<retry>([&] { return (next = ring_.push(next, end)) == end; });
  }

  alignas(line_pair) BoostRing<Number, capacity> ring_;
  alignas(line_pair) std::array<Number, batch_for(capacity)> out_{};
  alignas(line_pair) std::array<Number, batch_for(capacity)> in_{};
};

template <class T, std::size_t capacity>
class MessageQueue {
 public:
  using Item = T;

  // The child inherits the mapping, so the name can go at once.
  MessageQueue() : queue_(boost::interprocess::create_only, name().c_str(), capacity, sizeof(T)) {
    boost::interprocess::message_queue::remove(name().c_str());
  }

  void push(const T& item) { queue_.send(&item, sizeof item, 0); }

  T pop() {
    T item;
    std::size_t size = 0;
    unsigned priority = 0;
    queue_.receive(&item, sizeof item, size, priority);
    return item;
  }

 private:
  static std::string name() { return "weir-bench-" + std::to_string(::getpid()); }

  boost::interprocess::message_queue queue_;
};

template <Retry retry>
void enter_with(const std::string& suffix) {
  for_each_capacity([&]<std::size_t capacity>() {
    using enum Through;
    for (const Case& which : {in_ranges(capacity), in_bulk(capacity)}) {
      enter(which, "Boost.Lockfree, array to array" + suffix, Placement::two_cpus,
            trial<BulkCalls<capacity, retry, array, array>>());
      enter(which, "Boost.Lockfree, array to consume_all" + suffix, Placement::two_cpus,
            trial<BulkCalls<capacity, retry, array, ring>>());
      enter(which, "Boost.Lockfree, in place" + suffix, Placement::two_cpus,
            trial<BulkCalls<capacity, retry, ring, ring>>());
    }
  });
  for_each_shape([&]<class Item, std::size_t capacity>() {
    enter(between_processes(sizeof(Item), capacity), "Boost.Lockfree" + suffix,
          Placement::two_processes,
          trial<ItemByItem<Spinning<SharedLockfree<Item, capacity>, retry>>>());
  });
}

}  // namespace

void enter_boost() {
  add_peer("Boost", std::to_string(BOOST_VERSION / 100'000) + "." +
                        std::to_string(BOOST_VERSION / 100 % 1000));
  enter_spinning_peer<BoostQueue>("Boost.Lockfree");
  enter_with<Retry::at_once>("");
  enter_with<Retry::after_pause>(", pause");
  for_each_shape([]<class Item, std::size_t capacity>() {
    enter(between_processes(sizeof(Item), capacity), "Boost.Interprocess", Placement::two_processes,
          trial<ItemByItem<MessageQueue<Item, capacity>>>());
  });
}

}  // namespace weir::bench
