// Two real threads on small channels, with every kind of call, for the sanitizers to watch.
// With "--faulty" it misuses a channel, to show that they do.
#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "weir/broadcast.hpp"
#include "weir/message_channel.hpp"
#include "weir/shared_channel.hpp"
#include "weir/wait_set.hpp"

namespace {

using namespace std::chrono_literals;
using weir::ChannelOptions;

constexpr int count = 4000;
constexpr int signal_period = 7;

void require(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "wrong: %s\n", what);
  std::abort();
}

// Lets the other end fall asleep now and then.
void dawdle(int step) {
  if (step % 499 == 0) std::this_thread::sleep_for(300us);
}

// Large, so that the ring has no spare slots and each is soon used again.
struct Plain {
  int number;
  std::array<char, 4096> padding;
};

void runs_and_signals(weir::Sender<Plain, int> tx, weir::Receiver<Plain, int> rx) {
  std::thread sender([&tx] {
    for (int i = 0; i < count; ++i) {
      dawdle(i);
      if (i % signal_period == 0) tx.signal(i);
      if (i % 3 == 0) {
        tx.reserve(2)[0].number = i;
        tx.commit(1);
      } else if (!tx.try_push({i, {}})) {
        tx.push({i, {}});
      }
    }
    tx.close();
  });
  int next = 0;
  int signals = 0;
  const auto on_items = [&](std::span<Plain> run) {
    run = run.first((run.size() + 1) / 2);
    for (const Plain& item : run) require(item.number == next++, "an item");
    dawdle(next + 250);
    return run.size();
  };
  const auto on_signal = [&](int place) {
    require(place == next && place == signal_period * signals++, "a signal");
  };
  while (rx.try_receive(on_items, on_signal) || rx.receive(on_items, on_signal)) {
  }
  sender.join();
  require(next == count && signals == (count - 1) / signal_period + 1, "the end of the stream");
}

// The receiver leaves early, and whichever thread is last frees the channel and its leftovers.
void owned_items(const ChannelOptions& options, int wanted) {
  auto ends = weir::make_channel<std::unique_ptr<int>>(options);
  std::thread sender([tx = std::move(ends.first)]() mutable {
    for (int i = 0; tx.push(std::make_unique<int>(i));) dawdle(++i);
  });
  for (int i = 0; i < wanted; ++i) require(*ends.second.pop().value() == i, "an owned item");
  ends.second = {};
  sender.join();
}

void messages() {
  constexpr int capacity = 300;
  auto ends = weir::make_channel<std::byte, weir::MessageHeader>({.capacity = capacity});
  std::thread sender([tx = weir::MessageSender(std::move(ends.first))]() mutable {
    std::array<std::byte, capacity> bytes{};
    for (int i = 0; i < count; ++i) {
      bytes.fill(static_cast<std::byte>(i));
      tx.send(std::span(bytes).first(i % (capacity + 1)));
    }
  });
  weir::MessageReceiver rx(std::move(ends.second));
  int next = 0;
  const auto on_message = [&](std::span<const std::byte> bytes) {
    require(static_cast<int>(bytes.size()) == next % (capacity + 1), "a message's length");
    for (const std::byte byte : bytes) require(byte == static_cast<std::byte>(next), "a message");
    ++next;
  };
  while (rx.receive(on_message)) {
  }
  sender.join();
  require(next == count, "the number of messages");
}

// Lone items go out and come back in whole blocks, by way of a wait set that is stopped at last.
void conversation() {
  auto there = weir::make_channel<long>({.capacity = 5});
  auto back = weir::make_channel<long>({.capacity = 5});
  const std::jthread echo([&](const std::stop_token& token) {
    weir::WaitSet set;
    set.add(there.second);
    while (set.wait(token)) {
      const long item = there.second.pop().value();
      const std::span<long> block = back.first.reserve_exactly(3);
      std::ranges::fill(block, item);
      back.first.commit(block.size());
    }
  });
  for (long i = 0; i < count; ++i) {
    dawdle(static_cast<int>(i));
    there.first.push(i);
    back.second.receive_at_least(3, [&](std::span<long> block) {
      require(block.size() == 3 && block.front() == i && block.back() == i, "a block");
    });
  }
}

// Subscribers come and go. Each item points to memory that only the broadcast orders.
void broadcast() {
  struct Pointing {
    const int* number;
    std::array<char, 2048> padding;
  };
  std::vector<int> numbers(count);
  auto tx = weir::make_publisher<Pointing, int>({.capacity = 3, .signal_capacity = 2});
  const auto read = [&](weir::Subscriber<Pointing, int> rx, int calls) {
    const auto on_items = [&](std::span<const Pointing> run) {
      auto next = static_cast<int>(rx.position());
      for (const Pointing& item : run) require(*item.number == next++, "a broadcast item");
    };
    const auto on_signal = [&](int place) {
      require(place == static_cast<int>(rx.position()), "its signal");
    };
    while (calls-- != 0 && rx.receive(on_items, on_signal)) dawdle(calls);
    return rx.status() == weir::Status::open;
  };
  const std::jthread steady(read, tx.subscribe(), -1);
  const std::jthread fickle([&] {
    while (read(tx.subscribe(), 20)) {
    }
  });
  for (int i = 0; i < count; ++i) {
    numbers[i] = i;
    tx.push({&numbers[i], {}});
    if (i % signal_period == 0) tx.signal(i + 1);
  }
  tx.close();
}

// A tap, which came before its publisher, is lapped again and again.
void tapped() {
  const std::string name = "weir-stress-" + std::to_string(::getpid());
  auto tap = weir::open_tap<Plain>(name);
  const std::jthread publisher([&] {
    auto tx = weir::open_publisher<Plain>(name, {.capacity = 3});
    for (int i = 0; i < count; ++i) dawdle(i), tx.push({i, {}});
  });
  int next = 0;
  const auto on_items = [&](std::span<const Plain> run) {
    for (const Plain& item : run) require(item.number == next++, "a tapped item");
  };
  while (tap.receive(on_items, [&](weir::Gap gap) { next += static_cast<int>(gap.items); })) {
  }
  require(next == count, "the sum of items and gaps");
}

// Touches an item after handing it over, and again after its channel is gone.
int misuse() {
  auto ends = weir::make_channel<Plain, int>({.capacity = 1});
  volatile int* const kept = &ends.first.reserve(1)[0].number;
  ends.first.commit(1);
  std::thread receiver(
      [&] { ends.second.receive([](std::span<Plain> run) { run[0].number = 1; }, [](int) {}); });
  *kept = 2;
  receiver.join();
  ends = {};
  return *kept;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]) == "--faulty") return misuse();
  for (const std::size_t capacity : {1, 3, 64}) {
    const ChannelOptions options{.capacity = capacity, .signal_capacity = 2};
    auto [tx, rx] = weir::make_channel<Plain, int>(options);
    runs_and_signals(std::move(tx), std::move(rx));
    owned_items(options, count);
    for (int wanted = 0; wanted < 30; ++wanted) owned_items(options, wanted);
  }
  owned_items({.capacity = 64, .wait = weir::Wait::spin}, count);
  messages();
  conversation();
  broadcast();
  tapped();

  weir::InheritedChannel<Plain, int> segment({.capacity = 3});
  weir::Sender<Plain, int> tx = weir::InheritedChannel(segment).claim_sender();
  runs_and_signals(std::move(tx), segment.claim_receiver());
  std::puts("all arrived in order");
}
