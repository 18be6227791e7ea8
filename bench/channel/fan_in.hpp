// Many busy producers and one receiver.
//
// A queue has `producer(index)`, which gives a function that pushes one item, and `take(on_item)`,
// which hands over whatever it likes of what has come. Either may wait.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <stdexcept>
#include <vector>

#include "bench/channel/turn.hpp"
#include "weir/pinning.hpp"

namespace weir::bench {

inline constexpr std::size_t producers = 8;

/// Whether the receiver has one of the two CPUs to itself, or the scheduler places every thread.
enum class Spread { receiver_apart, anywhere };

/// Producers push until the receiver has had enough, so one that is starved shows in its share. An
/// item holds its number in its producer's stream, and below that the producer's index.
template <class Queue>
class FanIn {
 public:
  Lap run(Number items, Cpus cpus, Spread spread) {
    const auto place = [=] {
      if (spread == Spread::anywhere) bind_this_thread({cpus.sender, cpus.receiver});
    };
    Lap lap;
    std::vector<Task> tasks{{cpus.receiver, [&] {
                               place();
                               lap = receive(items);
                             }}};
    for (std::size_t index = 0; index < producers; ++index) {
      tasks.push_back({cpus.sender, [&, index] {
                         place();
                         produce(index);
                       }});
    }
    time_together(tasks);
    return lap;
  }

 private:
  static constexpr Number last_mark = Number{1} << 63;

  struct Tally {
    Number total() const {
      Number sum = 0;
      for (const Number count : counts) sum += count;
      return sum;
    }

    std::array<Number, producers> counts{};
    Number last_items = 0;
    Number error = 0;
  };

  [[gnu::flatten]] void produce(std::size_t index) {
    auto push = queue_.producer(index);
    Number item = producers + index;
    for (; !enough_.load(std::memory_order_relaxed); item += producers) push(item);
    push(item | last_mark);
  }

  // Takes items until `more` have come, or every producer's last.
  [[gnu::flatten]] Tally take(Tally tally, Number more) {
    Number taken = 0;
    const auto on_item = [&](Number item) {
      tally.error |= (item & ~last_mark) / producers ^ ++tally.counts[item % producers];
      tally.last_items += item / last_mark;
      ++taken;
    };
    // NOLINTNEXTLINE(bugprone-infinite-loop): `on_item` advances both
    while (taken < more && tally.last_items < producers) queue_.take(on_item);
    return tally;
  }

  Lap receive(Number items) {
    const Tally before = take({}, items / 4);
    const Clock::time_point start = Clock::now();
    const Tally after = take(before, items);
    Lap lap{static_cast<double>(after.total() - before.total()), seconds_since(start)};
    enough_ = true;
    if (take(after, ~Number{0}).error != 0) {
      throw std::runtime_error("an item was lost, repeated or out of its producer's order");
    }

    Number least = after.total();
    for (std::size_t i = 0; i < producers; ++i) {
      least = std::min(least, after.counts[i] - before.counts[i]);
    }
    lap.readings = {{"least_share_percent", 100 * static_cast<double>(least) / lap.work}};
    return lap;
  }

  alignas(line_pair) std::atomic<bool> enough_ = false;
  alignas(line_pair) Queue queue_;
};

}  // namespace weir::bench
