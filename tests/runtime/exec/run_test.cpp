// How runs begin, end and fail.
#include <doctest/doctest.h>
#include <sys/stat.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <memory>
#include <set>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <thread>

#include "tests/runtime/exec/streams.hpp"
#include "tests/runtime/io/scratch.hpp"
#include "weir/io.hpp"

namespace weir::test {
namespace {

using doctest::Contains;
using namespace std::chrono_literals;

const auto drop = sink([](int) {});
const auto time_of = [](int x) { return x; };

/// Emits ten items and throws, all between two batches.
struct FailInStep {
  using Output = int;

  static void on_item(int /*item*/, auto& /*emit*/) {}
  static Step on_step(Context& /*context*/, auto& emit) {
    for (int i = 0; i < 10; ++i) emit(i);
    throw std::domain_error("no");
  }
};

/// Emits a number that tells its copies apart.
struct Who {
  using Output = std::size_t;
  void on_item(int /*item*/, auto& emit) { emit(reinterpret_cast<std::size_t>(mark.data())); }
  std::vector<char> mark = std::vector<char>(1);
};

TEST_CASE("a stream that feeds no node is refused, with its node's name and line") {
  Graph graph;
  const std::string line = std::to_string(__LINE__ + 1);
  graph.from("count", Count{}).split("two", 2)[0].then("drop", drop);
  CHECK(failure_of<std::invalid_argument>([&] { graph.run(); }) ==
        Contains(("run_test.cpp:" + line + ": node 'two': output 1 feeds no node").c_str()));
}

TEST_CASE("a mistake in building is refused at once, and leaves the graph usable") {
  Graph graph;
  Graph other;
  const Stream<int> count = graph.from("count", Count{3});
  const auto refusal = [](auto build) { return failure_of<std::invalid_argument>(build); };
  CHECK(refusal([&] { count.then("count", drop); }) == Contains("the name is taken"));
  CHECK(refusal([&] { count.then("a=b", drop); }) == Contains("letters, digits"));
  CHECK(refusal([&] { count.broadcast("none", 0); }) == Contains("at least one output"));
  CHECK(refusal([&] { graph.merge<int>("m", {count, count}); }) == Contains("use broadcast"));
  CHECK(refusal([&] { other.merge<int>("m", {count}); }) == Contains("another graph"));
  CHECK(refusal([&] { graph.hint("cuont", {}); }) == Contains("'cuont'"));
  count.then("drop", drop);
  // The only way to try for a cycle is to use a stream again.
  CHECK(refusal([&] { count.then("again", drop); }) == Contains("already feeds 'drop'"));
  CHECK(graph.run() == Outcome::finished);
  CHECK(refusal([&] { graph.run(); }) == Contains("already run"));
  CHECK(refusal([&] { count.then("late", drop); }) == Contains("already run"));
  CHECK(refusal([&] { count.buffer(1); }) == Contains("already run"));
  CHECK(refusal([&] { graph.merge<int>("late", {count}); }) == Contains("already run"));
}

TEST_CASE("an impossible setting of an edge is refused with its node's name") {
  const auto refusal = [](auto set) {
    Graph graph;
    set(graph.from("count", Count{3})).then("drop", drop);
    const auto under = [&](const RunOptions& options) {
      return failure_of<std::invalid_argument>([&] { graph.run(options); });
    };
    const doctest::String of_a_run = under({.buffer = 4});
    CHECK(under({.buffer = 4, .dry_run = true}) == of_a_run);
    CHECK(under({.buffer = 4, .dry_run = true, .cluster = "2,2"}) == of_a_run);
    return doctest::String(of_a_run);
  };
  CHECK(refusal([](const auto& out) { return out.buffer(0); }) ==
        Contains("node 'count': a buffer"));
  CHECK(refusal([](const auto& out) { return out.traffic(-1); }) ==
        Contains("node 'count': traffic"));
  CHECK(refusal([](const auto& out) { return out.threshold(4); }) ==
        Contains("node 'count': a thresh"));
}

TEST_CASE("a sink ends a run that has no end of its own") {
  for (const RunOptions& options : {on_one_cpu(1), RunOptions{}}) {
    int last = 0;
    Graph graph;
    graph.from("count", Count{})
        .parallel("same", map([](int x) { return x; }))
        .then("first", sink([&](int x) { return (last = x) < 1000; }));
    CHECK(graph.run(options) == Outcome::finished);
    CHECK(last == 1000);
  }
}

TEST_CASE("an exception ends the run and names its node; earlier items arrive, but no end") {
  for (const RunOptions& options : {on_one_cpu(1), RunOptions{}}) {
    int items = 0;
    bool ended = false;
    Graph graph;
    graph.from("count", Count{})
        .then("fussy", map([](int x) { return x < 5000 ? x : throw std::domain_error("too big"); }))
        .then("note", NoteEnd{&items, &ended});
    CHECK(failure_of<std::runtime_error>([&] { graph.run(options); }) == "node 'fussy': too big");
    CHECK(items == 5000);
    CHECK_FALSE(ended);
  }
}

TEST_CASE("an exception in a region names a replica, and all the items before it arrive") {
  for (const std::size_t buffer : {1, 64}) {
    int items = 0;
    bool ended = false;
    Graph graph;
    graph.from("count", Count{})
        .parallel("fussy", map([](int x) { return x == 500 ? throw std::domain_error("no") : x; }))
        .then("note", NoteEnd{&items, &ended});
    CHECK(failure_of<std::runtime_error>([&] { graph.run({.buffer = buffer, .width = 2}); }) ==
          Contains("node 'fussy."));
    CHECK(items == 500);
    CHECK_FALSE(ended);
  }
}

TEST_CASE("what an operator emitted before it threw arrives, even if there was no room") {
  int items = 0;
  bool ended = false;
  Graph graph;
  graph.from("count", Count{}).then("fussy", FailInStep{}).then("note", NoteEnd{&items, &ended});
  CHECK_THROWS_WITH(graph.run(on_one_cpu(1)), "node 'fussy': no");
  CHECK(items == 10);
}

TEST_CASE("a merge by time passes on what came before a failure") {
  int items = 0;
  bool ended = false;
  Graph graph;
  const auto fussy = map([](int x) { return x < 500 ? x : throw std::domain_error("no"); });
  const auto ways = graph.from("fussy", Count{} | fussy).broadcast("both", 2);
  const auto late = ways[1].then("late", map(time_of)).buffer(1);
  graph.merge<int>("m", {ways[0], late}, time_of).then("note", NoteEnd{&items, &ended});
  CHECK_THROWS_WITH(graph.run({.cpus = on_one_cpu(1).cpus}), "node 'fussy': no");
  CHECK(items == 999);  // nobody knows whether the first input had another 499
  CHECK_FALSE(ended);
}

TEST_CASE("a failure on one branch does not pass for the end on another") {
  int items = 0;
  bool ended = false;
  Graph graph;
  graph.from("a", Count{}).then("note", NoteEnd{&items, &ended});
  graph.from("b", Count{}).then("odd", sink([](int x) { throw x; }));
  CHECK(failure_of<std::runtime_error>([&] { graph.run(); }) == Contains("node 'odd' threw"));
  CHECK_FALSE(ended);
}

TEST_CASE("a failed run destroys every item and operator, even behind a sink that is stuck") {
  auto token = std::make_shared<int>();
  Graph graph;
  const auto copies =
      graph.from("count", Count{} | map([token](int) { return token; })).broadcast("both", 2);
  graph.node(
      "stuck", [token](Context&, Input<std::shared_ptr<int>>&) { return Step::starved; },
      copies[0]);
  copies[1].then("fail", sink([](const std::shared_ptr<int>&) { throw std::runtime_error("no"); }));
  CHECK_THROWS_WITH(graph.run(), "node 'fail': no");
  CHECK(token.use_count() == 1);
}

TEST_CASE("nodes that wait for each other are an error and not a hang") {
  Graph graph;
  const auto ways = graph.from("count", Count{}).broadcast("both", 2);
  const auto one_first = [](Context&, Input<int>& first, Input<int>& /*second*/) {
    const std::size_t count = first.items().size();
    first.take(count);
    return count != 0 ? Step::progressed : Step::starved;
  };
  graph.node("careless", one_first, ways[0], ways[1]);
  const doctest::String failure = failure_of<std::runtime_error>([&] { graph.run({.buffer = 4}); });
  CHECK(failure == Contains("deadlock"));
  CHECK(failure == Contains("both->careless#2"));
}

TEST_CASE("signals that reach a merge in opposite orders are an error that says so") {
  Graph graph;
  const auto a = graph.from("a", Script{"|1"}).broadcast("a2", 2);
  const auto b = graph.from("b", Script{"|2"}).broadcast("b2", 2);
  const auto ab = graph.merge<int>("ab", {a[0], b[0]}, time_of);
  const auto ba = graph.merge<int>("ba", {b[1], a[1]}, time_of);
  graph.merge<int>("all", {ab, ba}).then("drop", drop);
  CHECK(failure_of<std::runtime_error>([&] { graph.run(); }) ==
        Contains("node 'all': inputs 0 and 1 bring the signals of two nodes in opposite orders"));
}

TEST_CASE("Ctrl-C, SIGTERM and SIGHUP stop the sources, and all that they sent drains") {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    for (const bool is_handled : {false, true}) {
      void (*const handler)(int) = is_handled ? +[](int) {} : SIG_DFL;
      const auto previous = std::signal(number, handler);
      int sent = 0, items = 0;
      bool ended = false;
      const auto next = [&] {
        if (sent == 1000) std::raise(number);
        return is_handled && sent == 100'000 ? std::nullopt : std::optional(++sent);
      };
      Graph graph;
      graph.from("count", source(next)).then("note", NoteEnd{&items, &ended});
      CHECK(graph.run() == (is_handled ? Outcome::finished : Outcome::interrupted));
      CHECK(items == sent);
      CHECK(ended);
      CHECK((std::signal(number, previous) == handler));
    }
  }
}

TEST_CASE("a stop token stops a run as Ctrl-C does, also one that sleeps or has not begun") {
  for (const bool before_the_run : {false, true}) {
    std::stop_source stop;
    if (before_the_run) stop.request_stop();
    int sent = 0, items = 0;
    bool ended = false;
    std::jthread stopper;
    const auto ten_then_silence = [&](Context& context, Output<int>& out) {
      if (sent < 10) return out.try_push(0) ? ++sent, Step::progressed : Step::blocked;
      if (!stopper.joinable())
        stopper = std::jthread([&] {
          std::this_thread::sleep_for(20ms);
          stop.request_stop();
        });
      context.wake_at(std::chrono::steady_clock::now() + 1h);
      return Step::starved;
    };
    Graph graph;
    graph.node<int>("ten", ten_then_silence).then("note", NoteEnd{&items, &ended});
    CHECK(graph.run({.stop = stop.get_token()}) == Outcome::interrupted);
    CHECK(items == (before_the_run ? 0 : 10));
    CHECK(ended);
  }
}

TEST_CASE("a reader that leaves does not make another sink replace its file with a shorter one") {
  const Scratch scratch;
  const std::string fifo = scratch.path("fifo"), file = scratch.file("out", "earlier\n");
  REQUIRE(::mkfifo(fifo.c_str(), 0600) == 0);
  const std::jthread head([&] { std::ifstream(fifo).get(); });
  Graph graph;
  const auto ways = graph.from("count", Count{} | map([](int x) { return std::to_string(x); }))
                        .broadcast("both", 2);
  ways[0].then("pipe", write_lines(fifo));
  ways[1].then("file", write_lines(file));
  CHECK(graph.run() == Outcome::interrupted);
  CHECK(std::filesystem::file_size(file) == 8);
  CHECK(std::filesystem::exists(file + ".partial"));
}

TEST_CASE("a region holds a bounded number of items, however long one of them takes") {
  std::atomic<int> sent = 0;
  int most_in_flight = 0;
  Graph graph;
  graph.from("count", Count{5000} | map([&](int x) { return ++sent, x; }))
      .parallel("slow",
                map([](int x) { return x == 100 ? std::this_thread::sleep_for(50ms), x : x; }))
      .then("gap", sink([&](int x) { most_in_flight = std::max(most_in_flight, sent - x); }));
  graph.run({.buffer = 4, .width = 2});
  CHECK(most_in_flight <= 6 * 4 + 1);  // six rings
}

TEST_CASE("every replica of a region gets a share of a few dear items") {
  std::multiset<std::size_t> replicas;
  Graph graph;
  graph.from("count", Count{12}).parallel("who", Who{}).then("note", sink([&](std::size_t who) {
                                                               replicas.insert(who);
                                                             }));
  graph.run({.cpus = on_one_cpu(1).cpus, .width = 4});
  REQUIRE(replicas.size() == 12);
  for (const std::size_t who : replicas) CHECK(replicas.count(who) == 3);
}

TEST_CASE("a region by key spreads the keys that a split by key has picked") {
  std::set<std::size_t> replicas;
  Graph graph;
  const auto ways = graph.from("count", Count{100}).split("two", 2, time_of);
  ways[0].then("drop", drop);
  ways[1].parallel("who", time_of, Who{}).then("note", sink([&](std::size_t who) {
                                                 replicas.insert(who);
                                               }));
  graph.run({.cpus = on_one_cpu(1).cpus, .width = 2});
  CHECK(replicas.size() == 2);
}

}  // namespace
}  // namespace weir::test
