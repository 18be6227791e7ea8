// How runs begin, end and fail.
#include <doctest/doctest.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <memory>
#include <set>
#include <stdexcept>
#include <string>
#include <thread>

#include "tests/runtime/exec/streams.hpp"

namespace weir::test {
namespace {

using doctest::Contains;
using namespace std::chrono_literals;

const auto drop = sink([](int) {});

struct NoteEnd {
  using Output = void;

  void on_item(int /*item*/, auto& /*emit*/) { ++*items; }
  void on_end(auto& /*emit*/) { *ended = true; }

  int* items;
  bool* ended;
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
  const auto token = std::make_shared<int>();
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

TEST_CASE("a node that sends without reporting progress still wakes its receiver") {
  int sum = 0;
  Graph graph;
  const auto modest = [next = 0](Context&, Output<int>& out) mutable {
    if (next == 1) std::this_thread::sleep_for(20ms);  // until the receiver sleeps
    if (next < 10 && out.try_push(next)) ++next;
    return next == 10 ? Step::finished : Step::blocked;
  };
  graph.node<int>("modest", modest).then("sum", sink([&](int x) { sum += x; }));
  graph.run({.buffer = 1});
  CHECK(sum == 45);
}

TEST_CASE("Ctrl-C stops the sources, and all that they sent drains") {
  const auto previous = std::signal(SIGINT, SIG_DFL);
  int sent = 0;
  int items = 0;
  bool ended = false;
  Graph graph;
  graph
      .from("count", source([&] {
              if (++sent == 1000) std::raise(SIGINT);
              return std::optional(sent);
            }))
      .then("note", NoteEnd{&items, &ended});
  CHECK(graph.run() == Outcome::interrupted);
  CHECK(items == sent);
  CHECK(ended);
  CHECK((std::signal(SIGINT, previous) == SIG_DFL));
}

TEST_CASE("an idle graph sleeps") {
  const auto cpu_time = [] {
    timespec now{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
  };
  constexpr auto silence = 1s;
  Graph graph;
  const auto silent = [end = std::chrono::steady_clock::now() + silence](Context& context,
                                                                         Output<int>&) {
    context.wake_at(end);
    return std::chrono::steady_clock::now() < end ? Step::starved : Step::finished;
  };
  graph.node<int>("silent", silent)
      .parallel("same", map([](int x) { return x; }))
      .then("drop", drop);
  const auto before = cpu_time();
  graph.run();
  CHECK(cpu_time() - before < 10ms);
}

TEST_CASE("each node runs on the CPU that it was pinned to") {
  const unsigned first = allowed_cpus().front();
  const unsigned last = allowed_cpus().back();
  std::vector<unsigned> source_cpus;
  std::vector<unsigned> sink_cpus;
  Graph graph;
  graph
      .from("a", Count{1} | map([&](int x) {
                   source_cpus = this_thread_cpus();
                   return x;
                 }))
      .then("b", sink([&](int) { sink_cpus = this_thread_cpus(); }));
  graph.run({.pin = "a=" + std::to_string(last) + ",b=" + std::to_string(first)});
  CHECK(source_cpus == std::vector{last});
  CHECK(sink_cpus == std::vector{first});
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

}  // namespace
}  // namespace weir::test
