// Random sequences of calls, against a plain queue and against the paper's edge.
#include <rapidcheck.h>

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "tests/kernel/rings.hpp"
#include "tests/kernel/support.hpp"

namespace weir::test {
namespace {

// Items count up from 1 and signals down from -1, so one list shows the order of both.
using Stream = std::vector<int>;
using Script = std::vector<std::uint8_t>;

// A ring has spare slots to the size of a page. With few of those, it turns every few items.
struct Large {
  int number = 0;
  std::array<char, 1500> padding{};
};

std::size_t any(std::size_t least, std::size_t most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

struct Setup {
  std::size_t capacity = any(1, 9);
  std::size_t signal_capacity = any(1, 4);
  std::size_t threshold = any(0, capacity - 1);
  // Just before a position overflows, or just before it would if it were signed.
  detail::Position start = (detail::Position{any(0, 1)} << 63) - any(0, 20);
  Script script = *rc::gen::container<Script>(
      rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint8_t>()));

  ChannelOptions options() const { return {capacity, signal_capacity, threshold}; }
};

// Does each call on a channel and on a plain queue, and insists on the same outcome.
class Twins {
 public:
  explicit Twins(const Setup& setup) : setup_(setup) {
    std::tie(tx_, rx_) = channel_at<Large, int>(setup.start, setup.options());
  }

  void push() {
    const bool fits = room() != 0;
    RC_ASSERT(tx_.try_push({next_item_}) == fits);
    if (fits) queue_.push_back(next_item_++);
  }

  void signal() {
    const bool fits = is_open() && queue_.size() - items() < setup_.signal_capacity;
    RC_ASSERT(tx_.try_signal(next_signal_) == fits);
    if (fits) queue_.push_back(next_signal_--);
  }

  void reserve(std::size_t wanted, std::size_t kept) {
    const std::span<Large> slots = tx_.try_reserve(wanted);
    RC_ASSERT(slots.empty() == (room() == 0));
    RC_ASSERT(slots.size() <= std::min(wanted, room()));
    kept = std::min(kept, slots.size());
    for (Large& slot : slots) slot.number = 0;
    for (Large& slot : slots.first(kept)) queue_.push_back(slot.number = next_item_++);
    tx_.commit(kept);
  }

  void receive(std::size_t most) {
    const bool has_any = !queue_.empty();
    const auto on_items = [&](std::span<Large> run) {
      RC_ASSERT(!run.empty() && run.size() <= queue_.size());
      for (std::size_t i = 0; i < run.size(); ++i) RC_ASSERT(run[i].number == queue_[i]);
      most = std::min(most, run.size());
      for (std::size_t i = 0; i < most; ++i) queue_.pop_front();
      return most;
    };
    const auto on_signal = [&](int signal) {
      RC_ASSERT(has_any && signal == queue_.front());
      queue_.pop_front();
    };
    RC_ASSERT(rx_.try_receive(on_items, on_signal) == has_any);
    RC_ASSERT((rx_.status() == Status::open) == (is_open() || !queue_.empty()));
  }

  void close_and_drain() {
    tx_.close();
    closed_ = true;
    push();
    signal();
    while (!queue_.empty()) receive(SIZE_MAX);
    receive(SIZE_MAX);
  }

 private:
  bool is_open() const { return !closed_; }
  std::size_t items() const {
    return std::count_if(queue_.begin(), queue_.end(), [](int entry) { return entry > 0; });
  }
  std::size_t room() const { return is_open() ? setup_.capacity - items() : 0; }

  const Setup& setup_;
  Sender<Large, int> tx_;
  Receiver<Large, int> rx_;
  std::deque<int> queue_;
  int next_item_ = 1;
  int next_signal_ = -1;
  bool closed_ = false;
};

TEST_CASE("a channel answers every call as a plain queue does") {
  CHECK(rc::check([] {
    const Setup setup;
    Twins twins(setup);
    for (const unsigned step : setup.script) {
      const unsigned detail = step / 8;
      switch (step % 8) {
        case 0:
          twins.signal();
          break;
        case 1:
          twins.reserve(1 + detail % 8, detail / 4);
          break;
        case 2:
        case 3:
        case 4:
          twins.push();
          break;
        default:
          twins.receive(detail % 5);
      }
    }
    twins.close_and_drain();
  }));
}

TEST_CASE("push and pop, mixed with runs, answer as a plain queue does") {
  CHECK(rc::check([] {
    const Setup setup;
    auto ends = channel_at<Large>(setup.start, setup.options());
    int sent = 0;
    int taken = 0;
    const auto take_first = [&](std::span<Large> run) {
      RC_ASSERT(run[0].number == taken);
      return 1;
    };
    for (const unsigned step : setup.script) {
      if (step % 2 == 0) {
        const bool fits = static_cast<std::size_t>(sent - taken) < setup.capacity;
        RC_ASSERT(ends.first.try_push({sent}) == fits);
        sent += fits;
      } else if (step % 8 == 1) {
        RC_ASSERT(ends.second.try_receive(take_first) == (taken < sent));
        taken += taken < sent;
      } else {
        RC_ASSERT(ends.second.try_pop().value_or(Large{-1}).number ==
                  (taken < sent ? taken++ : -1));
      }
    }
  }));
}

// Sends the script's items and signals, and receives where it says so or where the edge is full.
template <class Push, class Signal, class Receive>
Stream play(const Script& script, Push push, Signal signal, Receive receive) {
  Stream sent;
  for (const unsigned step : script) {
    if (step % 8 < 2) {
      receive();
      continue;
    }
    const bool is_signal = step % 8 < 4;
    const int number = static_cast<int>(sent.size() + 1) * (is_signal ? -1 : 1);
    while (!(is_signal ? signal(number) : push(number))) {
      // Refused and yet nothing to receive is a deadlock, unless the attempt freed a credit's slot.
      if (receive()) continue;
      if (is_signal ? signal(number) : push(number)) break;
      RC_ASSERT(receive());
    }
    sent.push_back(number);
  }
  return sent;
}

TEST_CASE("a channel delivers the same stream as the paper's edge, and never later") {
  CHECK(rc::check([] {
    const Setup setup;
    PaperEdge<Large> paper(setup.capacity, setup.signal_capacity, setup.threshold, setup.start);
    auto ends = channel_at<Large, int>(setup.start, setup.options());
    Stream by_paper;
    Stream by_channel;

    // The channel must take whatever the paper's edge takes, and have whatever that delivers.
    const auto push = [&](int number) {
      if (!paper.tx.try_push(Large{number})) return false;
      RC_ASSERT(ends.first.try_push({number}));
      return true;
    };
    const auto signal = [&](int number) {
      if (!paper.tx.try_signal(number)) return false;
      RC_ASSERT(ends.first.try_signal(number));
      return true;
    };
    const auto receive = [&] {
      if (!paper.rx.try_receive([&](Large& item) { by_paper.push_back(item.number); },
                                [&](int number) { by_paper.push_back(number); })) {
        return false;
      }
      const auto take_first = [&](std::span<Large> run) {
        by_channel.push_back(run[0].number);
        return 1;
      };
      RC_ASSERT(
          ends.second.try_receive(take_first, [&](int number) { by_channel.push_back(number); }));
      return true;
    };

    const Stream sent = play(setup.script, push, signal, receive);
    for (int round = 0; round < 2; ++round) {  // the first makes room for the flush
      (void)paper.tx.try_flush();
      while (receive()) {
      }
    }
    RC_ASSERT(by_paper == sent);
    RC_ASSERT(by_channel == sent);
  }));
}

}  // namespace
}  // namespace weir::test
