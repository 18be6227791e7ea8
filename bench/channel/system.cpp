// What needs no library: a queue under a mutex, and a pipe.
#include <fcntl.h>
#include <unistd.h>

#include <condition_variable>
#include <mutex>
#include <vector>

#include "bench/channel/child_process.hpp"
#include "bench/channel/contests.hpp"

namespace weir::bench {
namespace {

// For any number of producers. Wakes the receiver only when the queue stops being empty, and the
// producers only when half of it is free. It does so outside the lock, so that on one CPU the woken
// thread does not run straight into it.
template <class T, std::size_t capacity>
class MutexQueue {
 public:
  using Item = T;

  void push(const T& item) {
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [&] { return sent_ - taken_ != capacity; });
    const bool was_empty = sent_ == taken_;
    slots_[sent_++ % capacity] = item;
    lock.unlock();
    if (was_empty) has_item_.notify_one();
  }

  T pop() {
    T item;
    pop_into({&item, 1});
    return item;
  }

  // Takes as many as are there and fit, under one lock.
  std::span<T> pop_into(std::span<T> room) {
    std::unique_lock lock(mutex_);
    has_item_.wait(lock, [&] { return sent_ != taken_; });
    const std::size_t held = sent_ - taken_;
    room = room.first(std::min(room.size(), held));
    for (T& item : room) item = slots_[taken_++ % capacity];
    lock.unlock();
    if (held > capacity / 2 && held - room.size() <= capacity / 2) has_room_.notify_all();
    return room;
  }

 private:
  std::mutex mutex_;
  std::condition_variable has_item_;
  std::condition_variable has_room_;
  std::size_t sent_ = 0;
  std::size_t taken_ = 0;
  std::array<T, capacity> slots_{};
};

template <std::size_t most_at_once>
struct MutexFanIn {
  auto producer(std::size_t /*index*/) {
    return [this](Number item) { queue.push(item); };
  }

  void take(auto on_item) {
    for (const Number item : queue.pop_into(taken)) on_item(item);
  }

  MutexQueue<Number, producers * usual_capacity> queue;
  alignas(line_pair) std::array<Number, most_at_once> taken{};
};

// Writes `batch` items at a time, and reads all that has come. Linux makes it at least a page.
template <class Item>
class Pipe final : public Trial {
 public:
  Pipe(std::size_t capacity, std::size_t batch) : batch_(batch), items_(capacity) {
    checked(::pipe(ends_.data()), "pipe");
    checked(::fcntl(ends_[1], F_SETPIPE_SZ, static_cast<int>(capacity * sizeof(Item))), "fcntl");
  }

  ~Pipe() override {
    for (const int end : ends_) ::close(end);
  }

  void send(Number first, Number last) override {
    while (first != last) {
      const std::size_t count = std::min<Number>(batch_, last - first);
      for (std::size_t i = 0; i < count; ++i) items_[i] = item_for<Item>(first++);
      checked(::write(ends_[1], items_.data(), count * sizeof(Item)), "write");
    }
  }

  // A pipe splits writes only at multiples of a page, so a read ends with a whole item.
  Number receive(Number first, Number last) override {
    Number error = 0;
    while (first != last) {
      const auto bytes = static_cast<std::size_t>(
          checked(::read(ends_[0], items_.data(), items_.size() * sizeof(Item)), "read"));
      for (std::size_t i = 0; i < bytes / sizeof(Item); ++i) error |= error_in(items_[i], first++);
    }
    return error;
  }

 private:
  std::size_t batch_;
  std::vector<Item> items_;
  std::array<int, 2> ends_{};
};

}  // namespace

void enter_system() {
  enter_on_one_cpu<MutexQueue>("mutex and condition variables");
  enter_paced<MutexQueue<Number, usual_capacity>>("mutex and condition variables");
  enter_fan_in<MutexFanIn<producers * usual_capacity>>("mutex, all at once");
  enter_fan_in<MutexFanIn<1>>("mutex, item by item");
  for_each_shape([]<class Item, std::size_t capacity>() {
    enter(between_processes(sizeof(Item), capacity), "pipe", Placement::two_processes,
          trial<Pipe<Item>>(capacity, std::size_t{1}));
  });
  for_each_capacity([]<std::size_t capacity>() {
    enter(in_bulk_between_processes(capacity), "pipe", Placement::two_processes,
          trial<Pipe<Number>>(capacity, batch_for(capacity)));
  });
}

}  // namespace weir::bench
