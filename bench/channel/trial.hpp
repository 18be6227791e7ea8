// What the two ends of a queue do in one turn, and the loops that all queues share.
//
// A queue is anything with `void push(const Item&)` and `Item pop()`, both of which wait. Every
// word of an item holds its number in the stream, and the receiver checks them all. The
// loops are flattened, so that no queue pays for a call to its adapter on every item.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <type_traits>

#include "bench/harness/contest.hpp"
#include "bench/harness/processor.hpp"

namespace weir::bench {

/// An item's number. It is never 0, which atomic_queue keeps for an empty slot.
using Number = std::uint64_t;

inline constexpr std::size_t usual_capacity = 1024;

enum class Side { sender, receiver };

/// Lives on the heap, with what each end writes on cache lines of its own. A thread that had to
/// read its queue's address from the other's stack would pay for every call made there.
class alignas(line_pair) Trial {
 public:
  virtual ~Trial() = default;

  /// Between processes: is called in each, after the fork.
  virtual void claim(Side /*side*/) {}
  /// Sends the items from `first` up to `last`.
  virtual void send(Number first, Number last) = 0;
  /// Receives them. Returns 0 if all were right.
  virtual Number receive(Number first, Number last) = 0;
  /// Adds what else the last `send` and `receive` measured. Is called once both have returned.
  virtual void add_readings(Lap& /*lap*/) const {}
};

using MakeTrial = std::function<std::unique_ptr<Trial>()>;

template <class T, class... Args>
MakeTrial trial(Args... args) {
  return [=] { return std::unique_ptr<Trial>(new T(args...)); };
}

template <std::size_t bytes>
struct Block {
  std::array<Number, bytes / sizeof(Number)> words;
};

template <class Item>
Item item_for(Number number) {
  if constexpr (std::is_same_v<Item, Number>) {
    return number;
  } else {
    Item item;
    item.words.fill(number);
    return item;
  }
}

inline Number error_in(Number item, Number number) { return item ^ number; }

template <std::size_t bytes>
Number error_in(const Block<bytes>& item, Number number) {
  Number error = 0;
  for (const Number word : item.words) error |= word ^ number;
  return error;
}

inline void number_run(std::span<Number> run, Number first) {
  for (Number& item : run) item = first++;
}

inline Number error_in_run(std::span<const Number> run, Number first) {
  Number error = 0;
  for (const Number item : run) error |= item ^ first++;
  return error;
}

/// A handler that checks the runs of a stream.
struct RunCheck {
  template <class T>
  void operator()(std::span<T> run) {
    Number number = next;  // copies, which the compiler knows to be apart from the items
    Number wrong = 0;
    for (const T& item : run) wrong |= error_in(item, number++);
    next = number;
    error |= wrong;
  }

  Number next;
  Number error = 0;
};

/// How a loop over a call that does not wait spends a failed attempt. Which is faster depends on
/// the queue and the cores, so peers run with both.
enum class Retry { at_once, after_pause };

template <Retry retry, class Attempt>
void keep_trying(Attempt attempt) {
  while (!attempt()) {
    if constexpr (retry == Retry::after_pause) relax();
  }
}

/// Gives `push` and `pop` to a queue that has `try_push(item)` and `try_pop(item&)`.
template <class Queue, Retry retry>
struct Spinning : Queue {
  using Item = typename Queue::Item;

  void push(const Item& item) {
    keep_trying<retry>([&] { return this->try_push(item); });
  }

  Item pop() {
    Item item;
    keep_trying<retry>([&] { return this->try_pop(item); });
    return item;
  }
};

template <class Queue>
class ItemByItem final : public Trial {
 public:
  [[gnu::flatten]] void send(Number first, Number last) override {
    for (Number i = first; i != last; ++i) queue_.push(item_for<typename Queue::Item>(i));
  }

  [[gnu::flatten]] Number receive(Number first, Number last) override {
    Number error = 0;
    for (Number i = first; i != last; ++i) error |= error_in(queue_.pop(), i);
    return error;
  }

 private:
  alignas(line_pair) Queue queue_;
};

/// The receiver asks, and the sender echoes: one item is in flight at a time.
template <class Queue>
class RoundTrip final : public Trial {
 public:
  [[gnu::flatten]] void send(Number first, Number last) override {
    for (Number i = first; i != last; ++i) back_.push(there_.pop());
  }

  [[gnu::flatten]] Number receive(Number first, Number last) override {
    Number error = 0;
    for (Number i = first; i != last; ++i) {
      there_.push(item_for<typename Queue::Item>(i));
      error |= error_in(back_.pop(), i);
    }
    return error;
  }

 private:
  alignas(line_pair) Queue there_;
  alignas(line_pair) Queue back_;
};

}  // namespace weir::bench
