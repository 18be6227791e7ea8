// weir's broadcast, with default options and through its public calls.
#include <semaphore.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <tuple>

#include "bench/channel/child_process.hpp"
#include "bench/channel/contests.hpp"
#include "bench/channel/messages.hpp"
#include "bench/channel/shared_object.hpp"
#include "weir/broadcast.hpp"
#include "weir/message_channel.hpp"
#include "weir/pinning.hpp"

namespace weir::bench {
namespace {

using namespace std::chrono_literals;
using Quote = Block<40>;

// It is removed as soon as the ends have met, so that a turn that is killed leaves nothing.
std::string broadcast_name() { return "weir-bench-" + std::to_string(::getpid()); }

template <std::size_t count>
struct OneBroadcast {
  OneBroadcast() {
    senders[0] = make_publisher<Quote>({.capacity = usual_capacity});
    for (Subscriber<Quote>& reader : readers) reader = senders[0].subscribe();
  }

  std::array<Publisher<Quote>, 1> senders;
  std::array<Subscriber<Quote>, count> readers;
};

template <std::size_t count>
struct ChannelForEach {
  ChannelForEach() {
    for (std::size_t i = 0; i != count; ++i) {
      std::tie(senders[i], readers[i]) = make_channel<Quote>({.capacity = usual_capacity});
    }
  }

  std::array<Sender<Quote>, count> senders;
  std::array<Receiver<Quote>, count> readers;
};

// One thread serves all readers. It waits for the one that is furthest behind, which is the only
// one that the sender can be waiting for.
template <template <std::size_t> class Ends, std::size_t count>
class FanOut final : public Trial {
 public:
  [[gnu::flatten]] void send(Number first, Number last) override {
    for (Number i = first; i != last; ++i) {
      for (Sender<Quote>& tx : ends_.senders) tx.push(item_for<Quote>(i));
    }
  }

  Number receive(Number first, Number last) override {
    std::array<RunCheck, count> checks{};
    checks.fill({first});
    for (;;) {
      const auto behind = std::ranges::min_element(checks, {}, &RunCheck::next);
      if (behind->next == last) break;
      if (!ends_.readers[behind - checks.begin()].receive(*behind)) return 1;
    }
    Number error = 0;
    for (const RunCheck& check : checks) error |= check.error | (check.next ^ last);
    return error;
  }

 private:
  Ends<count> ends_;
};

template <std::size_t count>
void enter_subscribers() {
  const Case which = to_subscribers(sizeof(Quote), count);
  enter(which, "weir", Placement::two_cpus, trial<FanOut<OneBroadcast, count>>());
  enter(which, "weir, a channel for each", Placement::two_cpus,
        trial<FanOut<ChannelForEach, count>>());
}

class BroadcastLink {
 public:
  explicit BroadcastLink(std::size_t bytes) : bytes_(bytes) {}

  void claim(Side side) {
    if (side == Side::receiver) {
      rx_ = MessageReceiver(subscribe<std::byte, MessageHeader>(name_));
      return;
    }
    tx_ = MessageSender(open_publisher<std::byte, MessageHeader>(
        name_, {.capacity = depth_for(bytes_) * bytes_, .signal_capacity = depth_for(bytes_)}));
    tx_.wait_for_receivers(subscribing_processes);
    remove_channel(name_);
  }

  void send(auto fill) {
    const std::span<std::byte> room = tx_.reserve(bytes_);
    if (room.empty()) throw std::runtime_error("the publisher found no room");
    fill(room.data());
    tx_.commit(bytes_);
  }

  void receive(auto read) { rx_.receive(read); }

 private:
  std::size_t bytes_;
  std::string name_ = broadcast_name();
  MessageSender tx_;
  MessageReceiver rx_;
};

enum class Viewer {
  none,
  asleep,   // reads nothing until the publisher has closed
  slow,     // sleeps for a millisecond after each run
  stopped,  // by SIGSTOP, while it waits in `receive`
  eager,    // reads all that it can
};

// A publisher without subscribers, and a tap in another process.
class TappedTurn {
 public:
  TappedTurn(Viewer viewer, Number items)
      : viewer_(viewer), start_(1 + items / 4), finish_(start_ + items) {}

  Lap run(Cpus cpus) {
    tx_ = open_publisher<Quote>(name_, {.capacity = usual_capacity});
    std::optional<ChildProcess> child;
    pid_t id = 0;
    if (viewer_ != Viewer::none) {
      child.emplace([&] { view(cpus.receiver); });
      if (::read(child->output(), &id, sizeof id) != sizeof id) child->join();
    }
    remove_channel(name_);
    std::this_thread::sleep_for(2ms);  // for the tap to stop spinning
    if (viewer_ == Viewer::stopped) checked(::kill(id, SIGSTOP), "kill");

    double seconds = 0;
    time_together({{cpus.sender, [&] {
                      publish(1, start_);
                      const Clock::time_point started = Clock::now();
                      publish(start_, finish_);
                      seconds = seconds_since(started);
                    }}});
    tx_.close();
    ::sem_post(&closed_->semaphore);
    if (viewer_ == Viewer::stopped) checked(::kill(id, SIGCONT), "kill");
    if (child) child->join();
    return {static_cast<double>(finish_ - start_), seconds};
  }

 private:
  struct Closed {
    Closed() { ::sem_init(&semaphore, /*pshared=*/1, 0); }
    sem_t semaphore{};
  };

  [[gnu::flatten, gnu::noinline]] void publish(Number first, Number last) {
    for (Number i = first; i != last; ++i) tx_.push(item_for<Quote>(i));
  }

  void view(unsigned cpu) const {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // a stopped process would outlast SIGTERM
    bind_this_thread(cpu);
    Tap<Quote> tap = open_tap<Quote>(name_);
    const pid_t id = ::getpid();
    checked(::write(STDOUT_FILENO, &id, sizeof id), "write");
    if (viewer_ == Viewer::asleep) checked(::sem_wait(&closed_->semaphore), "sem_wait");
    RunCheck check{1};
    const auto on_items = [&](std::span<const Quote> run) {
      check(run);
      if (viewer_ == Viewer::slow) std::this_thread::sleep_for(1ms);
    };
    while (tap.receive(on_items, [&](Gap gap) { check.next += gap.items; })) {
    }
    if (check.error != 0 || check.next != finish_) {
      throw std::runtime_error("a tap's item was torn, or its items and gaps do not add up");
    }
  }

  Viewer viewer_;
  Number start_;
  Number finish_;
  std::string name_ = broadcast_name();
  SharedObject<Closed> closed_;
  Publisher<Quote> tx_;
};

void enter_tap(const std::string& name, Viewer viewer) {
  enter(with_tap(sizeof(Quote)), name, [viewer](Cpus cpus) -> Turn {
    return [=](Number items) { return TappedTurn(viewer, items).run(cpus); };
  });
}

}  // namespace

void enter_weir_broadcast() {
  enter_subscribers<1>();
  enter_subscribers<2>();
  enter_subscribers<4>();
  for_each_broadcast_size([]<std::size_t bytes>() {
    enter(broadcast_of(bytes), "weir", [](Cpus cpus) {
      return on_processes(trial<Messages<BroadcastLink, bytes>>(), cpus, subscribing_processes);
    });
  });
  enter_tap("weir, no tap", Viewer::none);
  enter_tap("weir, a tap that is asleep", Viewer::asleep);
  enter_tap("weir, a slow tap", Viewer::slow);
  enter_tap("weir, a stopped tap", Viewer::stopped);
  enter_tap("weir, an eager tap", Viewer::eager);
}

}  // namespace weir::bench
