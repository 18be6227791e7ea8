// weir's WaitSet: with one stream, with busy producers, with one item at a time, and in silence.
#include <poll.h>
#include <sys/resource.h>

#include <chrono>
#include <memory>
#include <stdexcept>
#include <vector>

#include "bench/channel/child_process.hpp"
#include "bench/channel/contests.hpp"
#include "bench/channel/weir_ends.hpp"

namespace weir::bench::WEIR_LIBRARY {

#if __has_include("weir/wait_set.hpp")
namespace {

// An event loop sleeps in `poll` whenever the set has nothing. A thread that has only asked for the
// descriptor shows what that alone costs.
enum class Descriptor { unused, asked_for, polled };

class StreamInSet final : public Trial {
 public:
  explicit StreamInSet(Descriptor use) : use_(use) {
    set_.add(ends_.rx);
    if (use != Descriptor::unused) readable_.fd = set_.descriptor();
  }

  void send(Number first, Number last) override { push_each(ends_.tx, first, last); }

  Number receive(Number first, Number last) override {
    RunCheck check{first};
    while (check.next != last) {
      if (use_ == Descriptor::polled ? set_.try_wait() : set_.wait()) {
        if (!ends_.rx.try_receive(check)) return 1;  // the set said that it was ready
      } else {
        checked(::poll(&readable_, 1, -1), "poll");
      }
    }
    return check.error;
  }

 private:
  Threads<Order> ends_{usual_capacity};
  alignas(line_pair) WaitSet set_;
  Descriptor use_;
  pollfd readable_{.fd = -1, .events = POLLIN, .revents = 0};
};

enum class Memory { heap, shared };

// Channels whose receivers are all in one set, where an end's id is its index.
struct ChannelSet {
  struct Ends {
    alignas(line_pair) Sender<Number> tx;
    alignas(line_pair) Receiver<Number> rx;
  };

  ChannelSet(std::size_t count, std::size_t capacity, Memory memory = Memory::heap) : ends(count) {
    for (Ends& each : ends) {
      if (memory == Memory::heap) {
        std::tie(each.tx, each.rx) = make_channel<Number>({.capacity = capacity});
      } else {
        InheritedChannel<Number> channel({.capacity = capacity});
        each.tx = InheritedChannel<Number>(channel).claim_sender();
        each.rx = channel.claim_receiver();
      }
      set.add(each.rx);
    }
  }

  Receiver<Number>& ready() { return ends[set.wait().value()].rx; }

  std::vector<Ends> ends;
  alignas(line_pair) WaitSet set;
};

template <bool in_runs>
struct SetFanIn {
  auto producer(std::size_t index) {
    return [&tx = channels.ends[index].tx](Number item) { tx.push(item); };
  }

  void take(auto on_item) {
    if constexpr (in_runs) {
      std::ignore = channels.ready().try_receive([&](std::span<Number> items) {
        for (const Number item : items) on_item(item);
      });
    } else if (const auto item = channels.ready().try_pop()) {
      on_item(*item);
    }
  }

  ChannelSet channels{producers, usual_capacity};
};

constexpr std::size_t many_ends = 1000;
constexpr std::size_t small_capacity = 64;

// Each item goes through another end, far from the last, so the set cannot guess which.
template <std::size_t count>
struct Scattered {
  static constexpr Number stride = 617;

  void push(Number item) { channels.ends[++sent * stride % count].tx.push(item); }

  // A receiver that is late finds several ends ready, and a set names them in any order.
  Number pop() {
    Receiver<Number>& next = channels.ends[++taken * stride % count].rx;
    while (&channels.ready() != &next) {
    }
    return next.pop().value();
  }

  alignas(line_pair) Number sent = 0;
  alignas(line_pair) Number taken = 0;
  ChannelSet channels{count, small_capacity};
};

// Every end in shared memory keeps a file open.
void allow_most_open_files() {
  rlimit files{};
  checked(::getrlimit(RLIMIT_NOFILE, &files), "getrlimit");
  files.rlim_cur = files.rlim_max;
  checked(::setrlimit(RLIMIT_NOFILE, &files), "setrlimit");
}

void enter_silent(const std::string& name, std::size_t count, Memory memory) {
  const Case silence{
      "sets, silence", "milliseconds", {.seconds = 0.5, .most_rounds = 3, .paced = true}};
  enter(silence, name, [=](Cpus cpus) -> Turn {
    allow_most_open_files();
    const auto channels = std::make_shared<ChannelSet>(count, small_capacity, memory);
    return [=](Number length) {
      Lap lap{static_cast<double>(length)};
      const auto wait = [&] {
        const ThreadCpuMeter cpu;
        if (channels->set.try_wait_for(std::chrono::milliseconds(length))) {
          throw std::runtime_error("a silent end was ready");
        }
        lap.readings = {{"receiver_cpu_percent", cpu.percent()}};
      };
      lap.seconds = time_together({{cpus.receiver, wait}});
      return lap;
    };
  });
}

}  // namespace

void enter_sets(const std::string& name) {
  enter(forms_of_call(), name + ", wait set", Placement::two_cpus,
        trial<StreamInSet>(Descriptor::unused));
  enter(forms_of_call(), name + ", descriptor asked for", Placement::two_cpus,
        trial<StreamInSet>(Descriptor::asked_for));
  enter(forms_of_call(), name + ", descriptor in poll", Placement::two_cpus,
        trial<StreamInSet>(Descriptor::polled));

  enter_fan_in<SetFanIn<true>>(name);
  enter_fan_in<SetFanIn<false>>(name + ", item by item");

  constexpr Number rate = 1000;
  const Case wake_up{"sets, wake-up", "items", {.seconds = 0.1, .most_rounds = 15, .paced = true}};
  enter(wake_up, name + ", 1,000 ends", Placement::two_cpus,
        trial<Paced<Scattered<many_ends>>>(rate));
  enter(wake_up, name + ", one end", Placement::two_cpus, trial<Paced<Scattered<1>>>(rate));

  enter_silent(name + ", 1,000 ends", many_ends, Memory::heap);
  enter_silent(name + ", 1,000 ends in shared memory", many_ends, Memory::shared);
  enter_silent(name + ", one end", 1, Memory::heap);
}
#else
void enter_sets(const std::string& /*name*/) {}
#endif

}  // namespace weir::bench::WEIR_LIBRARY
