#include <doctest/doctest.h>

#include <cmath>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tests/runtime/exec/streams.hpp"
#include "weir/windows.hpp"

namespace weir::test {
namespace {

const auto twice = map([](int x) { return 2 * x; });
const auto odd = filter([](int x) { return x % 2 != 0; });
const auto repeat = flat_map<int>([](int x, auto& emit) {
  for (int i = 0; i < x; ++i) emit(x);
});
const auto add = [](int& sum, int x) { sum += x; };
const auto identity = [](int x) { return x; };
const auto parity = [](int x) { return x % 2; };
const auto show = map([](const Keyed<int, int>& sum) {
  return std::to_string(sum.key) + '=' + std::to_string(sum.value);
});

using weir::operator|;

struct RunningTotal {
  using Output = int;

  void on_item(int item, auto& /*emit*/) { total += item; }
  void on_signal(const Signal& /*signal*/, auto& emit) { emit(total); }
  void on_end(auto& emit) { emit(-total); }

  int total = 0;
};

/// Keeps every item to the end, and then emits one in each step.
struct Reverse {
  using Output = int;

  void on_item(int item, auto& /*emit*/) { items.push_back(item); }
  void on_end(auto& /*emit*/) { ended = true; }
  Step on_step(Context& /*context*/, auto& emit) {
    if (!ended || items.empty()) return Step::starved;
    emit(items.back());
    items.pop_back();
    return Step::progressed;
  }

  std::vector<int> items{};
  bool ended = false;
};

/// Finishes after two items.
struct FirstTwo {
  using Output = int;

  void on_item(int item, auto& emit) {
    if (left-- > 0) emit(item);
  }
  Step on_step(Context& /*context*/, auto& /*emit*/) const {
    return left > 0 ? Step::starved : Step::finished;
  }

  int left = 2;
};

struct Echo {
  using Output = int;

  static void on_item(int item, auto& emit) { emit(item); }
  static void on_signal(Signal signal, auto& emit) {
    signal.id += 10;
    emit.signal(signal);
  }
};

TEST_CASE("signals keep their place through map, filter and flat_map") {
  CHECK(through("|0 1 2 |1 |2 3", twice) == "|0 2 4 |1 |2 6");
  CHECK(through("2 |1 4 |2 5", odd) == "|1 |2 5");
  CHECK(through("0 |1 5 |2 2", repeat) == "|1 5 5 5 5 5 |2 2 2");
}

TEST_CASE("a signal keeps its place at every offset in a ring, where the rate changes") {
  for (int offset = 0; offset < 20; ++offset) {
    std::string script, right;
    for (int i = 0; i < offset; ++i) script += "1 0 ", right += "1 ";
    CHECK(through(script + "|1 2 |2 0 |3", repeat) == right + "|1 2 2 |2 |3");
  }
}

TEST_CASE("a fused chain does what its operators do in turn") {
  CHECK(through("1 2 |1 3 |2", odd | twice | repeat) == "2 2 |1 6 6 6 6 6 6 |2");
  CHECK(through("1 |1 2 |2 4", twice | RunningTotal{} | twice) == "4 |1 12 |2 -28");
}

TEST_CASE("a fused operator ends only after all that the one before it had to emit") {
  CHECK(through("1 2 3", Reverse{} | twice | RunningTotal{}) == "-12");
  CHECK(through("1 2 3", twice | Reverse{} | Reverse{}) == "2 4 6");
  CHECK(through("1 2 3 4", FirstTwo{} | Reverse{} | twice) == "4 2");
  CHECK(through("1 2 3 4", Reverse{} | FirstTwo{} | RunningTotal{}) == "-7");
}

TEST_CASE("an empty stream ends, also through regions that feed each other") {
  const auto regions = [](Graph&, const Stream<int>& in) {
    return in.parallel("a", repeat).parallel("b", parity, twice).then("total", RunningTotal{});
  };
  CHECK(output_of("", regions) == "0");
  CHECK(output_of("|1 2 0 |2 1", regions) == "0 |1 8 |2 -10");
}

TEST_CASE("a source, operators and a sink fuse into one node") {
  int sum = 0;
  Graph graph;
  graph.from("all",
             source([i = 0]() mutable { return i < 100 ? std::optional(i++) : std::nullopt; }) |
                 odd | sink([&](int x) { sum += x; }));
  CHECK(graph.run() == Outcome::finished);
  CHECK(sum == 2500);
}

TEST_CASE("move-only items and operators flow") {
  const auto box = [](Graph&, const Stream<int>& in) {
    return in.parallel("box", map([](int x) { return std::make_unique<int>(x); }))
        .then("open",
              map([one = std::make_unique<int>(1)](std::unique_ptr<int> x) { return *x + *one; }));
  };
  CHECK(output_of("1 2 |3 4", box) == "2 3 |3 5");
}

TEST_CASE(
    "count windows tumble or slide, for each key apart, and tumbling ones emit their remainder") {
  CHECK(through("1 2 |9 3 4 5", aggregate(CountWindow{2}, 0, add)) == "3 |9 7 5");
  CHECK(through("1 2 3 4 5 6", aggregate(CountWindow{3, 2}, 0, add)) == "6 12");
  CHECK(through("1 2 3 5 4 7", aggregate(CountWindow{2}, parity, 0, add) | show) == "1=4 0=6 1=12");
  CHECK(through("1 2 4 3 6 5 7 9 8 10", aggregate(CountWindow{3}, parity, 0, add) | show) ==
        "0=12 1=9 1=16 0=18");
}

TEST_CASE("signal windows close just before their signal, also when empty") {
  CHECK(through("1 2 |1 |2 3 |3", aggregate(SignalWindow{}, 0, add)) == "3 |1 0 |2 3 |3");
  CHECK(through("1 |1 2 |2 4 |3", aggregate(SignalWindow{2, 1}, 0, add)) == "|1 3 |2 6 |3 4");
  CHECK(through("1 2 3 |1 |2 4", aggregate(SignalWindow{}, parity, 0, add) | show) ==
        "1=4 0=2 |1 |2 0=4");
}

TEST_CASE("time windows go by the data's time") {
  CHECK(through("-11 -1 0 9 |1 10 45", aggregate(TimeWindow{identity, 10}, 0, add)) ==
        "-11 -1 |1 9 10 45");
  CHECK(through("1 6 12", aggregate(TimeWindow{identity, 10, 5}, 0, add)) == "1 7 18 12");
}

TEST_CASE("an impossible window is refused") {
  CHECK_THROWS_AS(aggregate(CountWindow{0}, 0, add), std::invalid_argument);
  CHECK_THROWS_AS(aggregate(SignalWindow{2, 3}, 0, add), std::invalid_argument);
}

TEST_CASE("a clock window closes on a silent stream") {
  Graph graph;
  int total = 0;
  graph
      .node<int>("silent",
                 [sent = false](Context&, Output<int>& out) mutable {
                   return std::exchange(sent, true) || !out.try_push(7) ? Step::starved
                                                                        : Step::progressed;
                 })
      .then("sum", aggregate(ClockWindow{std::chrono::milliseconds(20)}, 0, add))
      .then("stop", sink([&](int sum) {
              total = sum;
              return false;
            }));
  graph.run();
  CHECK(total == 7);
}

TEST_CASE("a split deals items out, and gives every stream every signal") {
  const auto second_of = [](auto split) {
    return [split](Graph&, const Stream<int>& in) {
      const std::vector<Stream<int>> ways = split(in);
      ways[0].then("drop", sink([](int) {}));
      return ways[1];
    };
  };
  CHECK(output_of("1 2 |1 3 4 |2", second_of([](const auto& in) { return in.split("s", 2); })) ==
        "2 |1 4 |2");
  const std::string keyed =
      output_of("1 2 |1 4 3 5", second_of([](const auto& in) { return in.split("s", 2, parity); }));
  CHECK((keyed == "1 |1 3 5" || keyed == "2 |1 4"));
}

TEST_CASE("a diamond finishes when one branch drops everything") {
  const auto diamond = [](bool by_time) {
    return [by_time](Graph& graph, const Stream<int>& in) {
      std::vector<Stream<int>> ways = in.broadcast("both", 2);
      ways[0] = ways[0].then("none", filter([](int) { return false; }));
      return by_time ? graph.merge("m", ways, identity) : graph.merge("m", ways);
    };
  };
  for (const bool by_time : {false, true}) {
    CHECK(output_of("1 2 3 4 5 |1 |2 6 7 8 9", diamond(by_time)) == "1 2 3 4 5 |1 |2 6 7 8 9");
  }
}

TEST_CASE("a signal that one branch makes does not wait for the other") {
  const auto diamond = [](Graph& graph, const Stream<int>& in) {
    std::vector<Stream<int>> ways = in.broadcast("both", 2);
    ways[0] = ways[0].then("mark", flat_map<int>([](int x, auto& emit) {
                             emit(x);
                             emit.signal({.id = 9});
                           }));
    return graph.merge("m", ways, identity);
  };
  CHECK(output_of("1 2 |1 3", diamond) == "1 |9 1 2 |9 2 |1 3 |9 3");
}

TEST_CASE("a signal that an operator emits is a new one, even if it is a copy") {
  const auto diamond = [](Graph& graph, const Stream<int>& in) {
    std::vector<Stream<int>> ways = in.broadcast("both", 2);
    ways[0] = ways[0].then("echo", Echo{});
    return graph.merge("m", ways, identity);
  };
  CHECK(output_of("1 |1 2 |2", diamond) == "1 |11 1 |1 2 |12 2 |2");
}

TEST_CASE("a join pairs equal keys that are near in time, in the order of that time") {
  const auto join = [](Graph& graph, const Stream<int>& left) {
    const auto right =
        graph.from("right", Script{"2 3 |2 13 30"} | map([](int x) { return long{x}; }));
    const JoinWindow window{[](long x) { return x % 2; }, [](long x) { return x; }, 3};
    return left.join("join", right, window,
                     [](int l, long r) { return std::to_string(l) + '+' + std::to_string(r); });
  };
  CHECK(output_of("1 4 |1 6 11 33", join) == "1+3 |2 4+2 |1 11+13");
}

TEST_CASE("a key that is not equal to itself joins nothing") {
  const auto join = [](Graph& graph, const Stream<int>& left) {
    const JoinWindow window{[](int x) { return x == 1 ? std::nan("") : 0; }, identity, 1};
    return left.join("join", graph.from("right", Script{"1 9"}), window, std::plus{});
  };
  CHECK(output_of("1 8", join) == "17");
}

TEST_CASE("a key that is a view of its item outlives the item") {
  const auto text = map([](int x) { return std::to_string(x); });
  const auto initial = [](const std::string& word) { return std::string_view(word).substr(0, 1); };
  const auto append = [](std::string& all, const std::string& word) { all += word; };
  const auto spell = map([](const auto& words) { return words.value + '@' += words.key; });
  const std::string none;
  CHECK(through("10 20 11 21", text | aggregate(CountWindow{2}, initial, none, append) | spell) ==
        "1011@1 2021@2");
  CHECK(through("10 20 11 21", text | aggregate(SignalWindow{}, initial, none, append) | spell) ==
        "1011@1 2021@2");
  const auto join = [&](Graph& graph, const Stream<int>& left) {
    const JoinWindow window{initial, [](const std::string& word) { return word.size(); }, 0};
    return left.then("text", text)
        .join("join", graph.from("right", Script{"21 11"} | text), window, std::plus{});
  };
  CHECK(output_of("10 20", join) == "2021 1011");
}

}  // namespace
}  // namespace weir::test
