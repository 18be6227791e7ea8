// Graphs that begin or end in a channel.
#include <doctest/doctest.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <atomic>
#include <climits>
#include <future>

#include "weir/channel_io.hpp"
#include "weir/graph.hpp"
#include "weir/pinning.hpp"
#include "weir/shared_channel.hpp"

namespace weir::channel_io_test {
namespace {

using namespace std::chrono_literals;

/// How often the threads of this process have gone to sleep, and so been woken.
long wake_ups() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return usage.ru_nvcsw;
}

RunOptions on_one_cpu() { return {.cpus = std::to_string(allowed_cpus().front())}; }

bool comes_true(auto condition) {
  for (int i = 0; i < 1000 && !condition(); ++i) std::this_thread::sleep_for(10ms);
  return condition();
}

/// Collects what is written to standard error while it lives.
class Notes {
 public:
  Notes() { ::dup2(file_, STDERR_FILENO); }
  Notes(const Notes&) = delete;
  Notes& operator=(const Notes&) = delete;
  ~Notes() {
    ::dup2(saved_, STDERR_FILENO);
    for (const int descriptor : {saved_, file_}) ::close(descriptor);
  }

  bool come_to_say(const std::string& words) const {
    return comes_true([&] { return text().find(words) != std::string::npos; });
  }

 private:
  std::string text() const {
    std::string bytes(4096, '\0');
    bytes.resize(std::max<ssize_t>(::pread(file_, bytes.data(), bytes.size(), 0), 0));
    return bytes;
  }

  int saved_ = ::dup(STDERR_FILENO);
  int file_ = ::memfd_create("notes", 0);
};

std::string channel_name() { return "weir-test-io-" + std::to_string(::getpid()); }

auto count_to(int end) {
  return source([n = 0, end]() mutable { return n < end ? std::optional(n++) : std::nullopt; });
}

auto count_from_zero() { return count_to(INT_MAX); }

TEST_CASE("items and signals go through a graph from channel to channel, on any plan") {
  for (const std::size_t processes : {1, 2}) {
    constexpr int count = 20'000;
    auto in = make_channel<int, int>({.capacity = 16});
    auto out = make_channel<long, Signal>({.capacity = 8, .signal_capacity = 1});
    int right = 0;
    int signals = 0;
    // Threads start only in the first step, since a graph of several processes forks before it.
    std::jthread sender;
    std::jthread receiver;
    const auto send = [&] {
      for (int i = 0; i < count; ++i) {
        if (i % 100 == 0) in.first.signal(i);
        in.first.push(i);
      }
      in.first.close();
    };
    const auto receive = [&] {
      const auto on_items = [&](std::span<long> run) {
        for (const long item : run) right += item == 2L * right;
      };
      while (out.second.receive(
          on_items, [&](Signal signal) { signals += signal.id == std::uint64_t(right); })) {
      }
    };
    const auto start = [&](int item) {
      if (!receiver.joinable()) {
        receiver = std::jthread(receive);
        sender = std::jthread(send);
      }
      return item >= 0;
    };
    in.first.push(-1);
    Graph graph;
    graph.from("in", from_channel(std::move(in.second)) | filter(start))
        .then("twice", map([](int item) { return 2L * item; }))
        .then("out", to_channel(std::move(out.first)));
    graph.run({.processes = processes});
    receiver.join();
    CHECK(right == count);
    CHECK(signals == count / 100);
    CHECK(out.second.status() == Status::closed);
  }
}

TEST_CASE("a graph that waits on silent channels sleeps, is no deadlock, and can be stopped") {
  auto silent = make_channel<int>();
  auto full = make_channel<int>({.capacity = 1});
  std::promise<int> arrived;
  Graph graph;
  graph.from("in", from_channel(std::move(silent.second))).then("take", sink([&](int item) {
                                                                  arrived.set_value(item);
                                                                }));
  graph.from("count", count_from_zero()).buffer(4).then("out", to_channel(std::move(full.first)));
  // A worker that spun would never be woken, but it would step this node again and again.
  std::atomic<int> rounds = 0;
  graph.node("rounds", [&](Context&) { return ++rounds, Step::starved; });
  std::stop_source stop;
  RunOptions options = on_one_cpu();
  options.stop = stop.get_token();
  auto run = std::async(std::launch::async, [&] { graph.run(options); });
  while (full.second.size() == 0) std::this_thread::sleep_for(10ms);
  std::this_thread::sleep_for(300ms);
  const long wake_ups_before = wake_ups();
  const int rounds_before = rounds;
  CHECK(run.wait_for(1600ms) == std::future_status::timeout);
  // The supervisor looks four times a second, and this thread and a sanitizer's sleep too.
  CHECK(wake_ups() - wake_ups_before < 40);
  CHECK(rounds == rounds_before);
  silent.first.push(7);
  CHECK(arrived.get_future().get() == 7);
  stop.request_stop();
  int next = 0;
  for (const int item : full.second) next += item == next;
  CHECK(next > 1);
  run.get();
}

TEST_CASE("a stop loses nothing that a busy sender was told had gone, with a name or without") {
  for (const bool has_name : {false, true}) {
    constexpr int count = 5000;
    const ChannelOptions options{.capacity = count};
    auto ends = make_channel<int, int>(options);
    if (has_name) {
      ends = {open_sender<int, int>(channel_name(), options),
              open_receiver<int, int>(channel_name(), options)};
    }
    int sent = 0;
    for (; sent < count; ++sent) {
      if (sent % 100 == 0) ends.first.signal(sent);
      ends.first.push(sent);
    }
    int items = 0;
    int signals = 0;
    std::stop_source stop;
    // This runs in the source's own step, so the channel never runs dry.
    const auto refill = [&](int item) {
      if (item == 100) stop.request_stop();
      sent += ends.first.try_push(sent);
      return item;
    };
    Graph graph;
    graph.from("in", from_channel(std::move(ends.second)) | map(refill))
        .then("take", sink([&](int item) { items += item == items; },
                           [&](const Signal& signal) { signals += int(signal.id) == items; }));
    CHECK(graph.run({.stop = stop.get_token()}) == Outcome::interrupted);
    CHECK(items > count);
    CHECK(signals == count / 100);
    CHECK((items < sent) == has_name);
    ends.first.close();
    if (has_name) {
      Receiver<int, int> next = open_receiver<int, int>(channel_name(), options);
      const auto on_items = [&](std::span<int> run) {
        for (const int item : run) items += item == items;
      };
      while (next.try_receive(on_items, [](int) {})) {
      }
    }
    CHECK(items == sent);
  }
}

TEST_CASE("a node's stop leaves the backlog under the name, unless its sender has died") {
  for (const bool has_died : {false, true}) {
    constexpr int count = 5000;
    Sender<int> tx = open_sender<int>(channel_name(), {.capacity = count});
    Receiver<int> rx = open_receiver<int>(channel_name(), {.capacity = count});
    for (int i = 0; i < count; ++i) tx.push(i);
    detail::Access::end_of(tx).close(has_died);
    int items = 0;
    const auto stop_at_once = [&](Context& context, Input<int>& in) {
      if (!in.items().empty()) context.stop();
      items += int(in.items().size());
      in.take(in.items().size());
      return in.ended() ? Step::finished : Step::starved;
    };
    Graph graph;
    graph.node("stop", stop_at_once, graph.from("in", from_channel(std::move(rx))).buffer(16));
    graph.run(on_one_cpu());
    CHECK((items == count) == has_died);
    if (!has_died) {
      CHECK(open_receiver<int>(channel_name(), {.capacity = count}).try_pop() == items);
    }
    remove_channel(channel_name());
  }
}

TEST_CASE("a named sink's run fails when its receiver dies, and the ring stays for the next") {
  const std::string name = channel_name();
  const ChannelOptions options{.capacity = 8};
  Sender<int> tx = open_sender<int>(name, options);
  tx.push(7);
  const pid_t child = ::fork();
  if (child == 0) {
    const Receiver<int> dying = open_receiver<int>(name, options);
    ::_exit(0);
  }
  ::waitpid(child, nullptr, 0);
  {
    Graph graph;
    graph.from("count", count_from_zero()).then("out", to_channel(std::move(tx)));
    CHECK_THROWS_WITH(graph.run(), doctest::Contains("has died"));
  }
  Receiver<int> rx = open_receiver<int>(name, options);
  CHECK(rx.pop() == 7);
  while (rx.pop()) {
  }
  CHECK(rx.status() == Status::peer_died);
}

TEST_CASE("a graph publishes to another graph and to a subscriber, and neither misses anything") {
  constexpr int count = 5000;
  for (const bool has_name : {false, true}) {
    const ChannelOptions options{.capacity = 16};
    auto tx =
        has_name ? open_publisher<int>(channel_name(), options) : make_publisher<int>(options);
    Subscriber<int> plain = tx.subscribe();
    int items = 0;
    Graph reader;
    reader.from("in", from_channel(tx.subscribe())).then("take", sink([&](int item) {
                                                           items += item == items;
                                                         }));
    Graph writer;
    writer.from("count", count_to(count)).then("out", to_channel(std::move(tx)));
    auto reading = std::async(std::launch::async, [&] { reader.run(on_one_cpu()); });
    auto writing = std::async(std::launch::async, [&] { writer.run(on_one_cpu()); });
    int next = 0;
    for (const int item : plain) next += item == next;
    reading.get();
    writing.get();
    CHECK(next == count);
    CHECK(items == count);
    CHECK(plain.status() == Status::closed);
  }
}

TEST_CASE("a subscriber that is killed does not hold a publishing graph up") {
  const std::string name = channel_name();
  const pid_t child = ::fork();
  if (child == 0) {
    Subscriber<int> rx = subscribe<int>(name);
    rx.pop();
    std::this_thread::sleep_for(50ms);
    ::_exit(0);
  }
  Publisher<int> tx = open_publisher<int>(name, {.capacity = 4});
  REQUIRE(tx.try_wait_for_receivers_for(1, 10s));
  Graph graph;
  graph.from("count", count_to(100)).then("out", to_channel(std::move(tx)));
  CHECK(graph.run() == Outcome::finished);
  ::waitpid(child, nullptr, 0);
}

TEST_CASE("a subscriber with an id goes on in the next run where a stop has left it") {
  const std::string name = channel_name();
  Publisher<int> tx = open_publisher<int>(name, {.capacity = 256});
  int sent = 0;
  int items = 0;
  for (const bool is_last : {false, true}) {
    Subscriber<int> rx = subscribe<int>(name, {.id = "graph"});
    while (tx.try_push(sent)) ++sent;
    if (is_last) tx.close();
    std::stop_source stop;
    const auto refill = [&](int item) {
      if (item == 100) stop.request_stop();
      sent += tx.try_push(sent);
      return item;
    };
    Graph graph;
    graph.from("in", from_channel(std::move(rx)) | map(refill)).then("take", sink([&](int item) {
                                                                       items += item == items;
                                                                     }));
    graph.run({.stop = stop.get_token()});
    CHECK((items == sent) == is_last);
  }
  remove_channel(name);
}

TEST_CASE("a tap's items and gaps add up, a gap can become a signal, and a stop ends its source") {
  constexpr int count = 5000;
  Publisher<int> tx = open_publisher<int>(channel_name(), {.capacity = 256});
  std::atomic<int> next = 0;
  int missed = 0;
  int also_missed = 0;
  const auto as_signal = [](Gap gap) { return Signal{.id = gap.items}; };
  Graph graph;
  graph.from("in", from_channel(open_tap<int>(channel_name()), as_signal))
      .then("take", sink([&](int item) { next += item == next; },
                         [&](const Signal& gap) {
                           next += int(gap.id);
                           missed += int(gap.id);
                         }));
  graph
      .from("also", from_channel(open_tap<int>(channel_name()),
                                 [&](Gap gap) { also_missed += int(gap.items); }))
      .then("drop", sink([](int) {}));
  for (int i = 0; i < count; ++i) tx.push(i);
  std::stop_source stop;
  RunOptions options = on_one_cpu();
  options.stop = stop.get_token();
  auto run = std::async(std::launch::async, [&] { graph.run(options); });
  CHECK(comes_true([&] { return next == count; }));
  std::this_thread::sleep_for(20ms);
  tx.push(count);  // wakes the worker
  CHECK(comes_true([&] { return next == count + 1; }));
  stop.request_stop();
  run.get();
  CHECK(missed >= count - 256);
  CHECK(also_missed == missed);
}

TEST_CASE("a graph that never runs leaves a waiting stream under its name, and one that runs not") {
  const std::string name = channel_name();
  for (const int count : {2, 0}) {
    {
      Sender<int> tx = open_sender<int>(name);
      for (int i = 0; i < count; ++i) tx.push(i);
    }
    int items = 0;
    for (const bool is_dry : {true, false}) {
      REQUIRE(::access(("/dev/shm/" + name).c_str(), F_OK) == 0);
      Graph graph;
      graph.from("in", from_channel(open_receiver<int>(name))).then("take", sink([&](int item) {
                                                                      items += item == items;
                                                                    }));
      graph.run({.dry_run = is_dry});
    }
    CHECK(items == count);
    CHECK_FALSE(remove_channel(name));
  }
}

TEST_CASE("a stop that waits for a receiver says so, and a receiver's death names the channel") {
  const std::string name = channel_name();
  std::stop_source stop;
  Graph graph;
  const auto stop_at_last = [&](int item) {
    if (item == 10) stop.request_stop();
    return item;
  };
  graph.from("count", count_from_zero() | map(stop_at_last))
      .then("out", to_channel(open_sender<int>(name, {.capacity = 1})));
  const Notes notes;
  auto run = std::async(std::launch::async, [&] { graph.run({.stop = stop.get_token()}); });
  CHECK(notes.come_to_say("room in its channel '" + name + "', whose receiver is absent"));
  remove_channel(name);
  CHECK_THROWS_WITH(run.get(), doctest::Contains(("channel '" + name + "' has died").c_str()));
}

TEST_CASE("a receiver that closes stops the run, and a run that fails does not look finished") {
  for (const bool fails : {false, true}) {
    auto ends = make_channel<int>({.capacity = 4});
    Graph graph;
    const auto check = [fails](int item) {
      return fails && item == 50 ? throw std::domain_error("no") : item;
    };
    graph.from("count", count_from_zero() | map(check))
        .then("out", to_channel(std::move(ends.first)));
    auto run = std::async(std::launch::async, [&] { graph.run(); });
    for (int i = 0; i < 50; ++i) REQUIRE(ends.second.pop() == i);
    if (fails) {
      CHECK_FALSE(ends.second.pop());
      CHECK(ends.second.status() == Status::peer_died);
      CHECK_THROWS_AS(run.get(), std::runtime_error);
    } else {
      ends.second.close();
      CHECK_NOTHROW(run.get());
    }
  }
}

TEST_CASE("one reader may take a graph's channels in turn, and other sinks still wait for both") {
  auto first = make_channel<int>({.capacity = 4});
  auto second = make_channel<int>({.capacity = 4});
  std::atomic<bool> third_has_ended = false;
  const auto third = [&](Context&, Input<int>& in) {
    in.take(in.items().size());
    return (third_has_ended = in.ended()) ? Step::finished : Step::starved;
  };
  Graph graph;
  const auto ways = graph.from("count", count_to(100)).broadcast("all", 3);
  ways[0].then("first", to_channel(std::move(first.first)));
  ways[1].then("second", to_channel(std::move(second.first)));
  graph.node("third", third, ways[2]);
  auto run = std::async(std::launch::async, [&] { graph.run(); });
  for (Receiver<int>* receiver : {&first.second, &second.second}) {
    CHECK_FALSE(third_has_ended);
    int items = 0;
    while (receiver->try_pop_for(10s)) ++items;
    CHECK(items == 100);
    CHECK(receiver->status() == Status::closed);
    std::this_thread::sleep_for(50ms);
  }
  run.get();
  CHECK(third_has_ended);
}

TEST_CASE("a receiver that closes also stops a run that has nothing to send") {
  for (const RunOptions& options : {on_one_cpu(), RunOptions{}}) {
    auto in = make_channel<int>();
    auto out = make_channel<int>();
    Graph graph;
    graph.from("in", from_channel(std::move(in.second)))
        .then("out", to_channel(std::move(out.first)));
    auto run = std::async(std::launch::async, [&] { graph.run(options); });
    in.first.push(1);
    CHECK(out.second.pop() == 1);
    std::this_thread::sleep_for(20ms);
    out.second.close();
    CHECK(run.wait_for(10s) == std::future_status::ready);
    in.first.close();
  }
}

TEST_CASE("a sink that watches its receiver does not hide a deadlock") {
  auto ends = make_channel<int>();
  Graph graph;
  graph.node<int>("mute", [](Context&, Output<int>&) { return Step::starved; })
      .then("out", to_channel(std::move(ends.first)));
  CHECK_THROWS_WITH(graph.run(), doctest::Contains("deadlock"));
}

TEST_CASE("a sender that dies fails the run, after all that it sent, also on a busy worker") {
  for (const bool busy : {false, true}) {
    InheritedChannel<int> channel;
    const pid_t child = ::fork();
    if (child == 0) {
      Sender<int> tx = channel.claim_sender();
      tx.push(5);
      std::this_thread::sleep_for(100ms);
      ::_exit(0);
    }
    int sum = 0;
    Graph graph;
    graph.from("in", from_channel(channel.claim_receiver())).then("sum", sink([&](int item) {
                                                                    sum += item;
                                                                  }));
    graph.node("busy", [busy, limit = std::chrono::steady_clock::now() + 10s](Context&) {
      if (std::chrono::steady_clock::now() > limit) throw std::runtime_error("nobody noticed");
      return busy ? Step::progressed : Step::finished;
    });
    CHECK_THROWS_WITH(graph.run(on_one_cpu()),
                      doctest::Contains("the other end of its channel has died"));
    CHECK(sum == 5);
    ::waitpid(child, nullptr, 0);
  }
}

}  // namespace
}  // namespace weir::channel_io_test
