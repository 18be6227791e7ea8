#include <doctest/doctest.h>

#include <memory>
#include <set>
#include <string_view>
#include <tuple>

#include "tests/runtime/windows/events.hpp"

struct OpenFile {
  int descriptor;
};
template <>
struct weir::Codec<OpenFile> {};

namespace weir::test {
namespace {

TEST_CASE("each side of a join may have its own key and time, and a key may be a tuple of views") {
  const auto join = [](Graph& graph, const Stream<int>& left) {
    const auto right =
        graph.from("right", Script{"12 21 31 92"} | map([](int x) { return std::to_string(x); }));
    const auto left_key = [](int x) { return std::tuple(std::to_string(key_of(x)), true); };
    const auto right_key = [](const std::string& x) {
      return std::tuple(std::string_view(x).substr(1), x != "31");
    };
    const auto right_time = [](const std::string& x) { return x[0] - '0'; };
    const JoinWindow window{std::pair(left_key, right_key), std::pair(&time_of, right_time), 2};
    return left.join("join", right, window,
                     [](int l, const std::string& r) { return std::to_string(l) + '+' + r; });
  };
  CHECK(output_of("11 32 41 52", join) == "11+21 32+12 41+21");
}

TEST_CASE("a join compares keys of two widths in the wider") {
  const auto wide = [](int x) { return (std::int64_t{key_of(x)} << 32) + 1; };
  const JoinWindow window{std::pair(&key_of, wide), time_of, 9};
  detail::Join<int, int, std::remove_const_t<decltype(window)>, std::plus<>> join(window, {});
  using Either = std::variant<int, int>;
  std::vector<int> sums;
  const auto emit = [&](int sum) { sums.push_back(sum); };
  join.on_item(Either(std::in_place_index<1>, 20), true, emit);
  join.on_item(Either(std::in_place_index<0>, 51), true, emit);
  join.on_item(Either(std::in_place_index<1>, 57), true, emit);
  CHECK(sums == std::vector{71});
}

Stream<int> join_equal_times(const Stream<int>& left, const Stream<int>& right) {
  return left.join("join", right, JoinWindow{key_of, time_of, 0}, [](int l, int) { return l; });
}

TEST_CASE("a late item fails a join, after the pairs that came before it") {
  std::string text;
  Graph graph;
  const auto left = graph.from("left", Script{"10 20 50 30 60"});
  join_equal_times(left, graph.from("right", Script{"10 20 30 60"})).then("all", Record{&text});
  CHECK(failure_of<std::runtime_error>([&] { graph.run(); }) ==
        doctest::Contains("node 'join': an item is late by 2: its time is 3"));
  CHECK(text == "10 20");
}

TEST_CASE("one time far in the future fails a join, though the other input never ends") {
  for (const RunOptions& options : {on_one_cpu(1), RunOptions{}}) {
    std::string text;
    Graph graph;
    const auto left = graph.from("left", Script{"10 2000000000 |1 20"});
    const auto right = graph.from("right", Count{} | map([](int x) {
                                             return x < 100'000 ? x : throw std::logic_error("on");
                                           }));
    join_equal_times(left, right).then("all", Record{&text});
    CHECK(failure_of<std::runtime_error>([&] { graph.run(options); }) ==
          doctest::Contains("late by 199999998"));
    CHECK(text == "10");
  }
}

TEST_CASE("an input that falls behind while it waits at a signal is not late, and misses no pair") {
  const auto join = [](Graph& /*graph*/, const Stream<int>& in) {
    const auto ways = in.broadcast("both", 2);
    return join_equal_times(ways[0], ways[1].then("ahead", map([](int x) { return x + 30; })));
  };
  CHECK(output_of("10 20 30 |1 40 50 60 |2 70", join) == "|1 40 50 60 |2 70");
}

TEST_CASE("a join forgets the items of one input while the other has none") {
  const auto token = std::make_shared<int>();
  using Held = std::pair<int, std::shared_ptr<int>>;
  long most_held = 0;
  const auto hold = map([&](int x) {
    most_held = std::max(most_held, token.use_count());
    return Held{x, token};
  });
  Graph graph;
  const auto left = graph.from("left", Count{20'000} | hold);
  const JoinWindow window{std::pair(&Held::first, &key_of), std::pair(&Held::first, &time_of), 5};
  left.join("join", graph.from("right", Script{"|1 2000000"}), window,
            [](const Held&, int right) { return right; })
      .then("drop", sink([](int) {}));
  graph.run(on_one_cpu(8));
  CHECK(most_held < 2000);
}

TEST_CASE("results with a tuple for a key travel between processes") {
  using Result = Windowed<std::tuple<int, std::string, std::pair<char, long>>, double>;
  const Result sent{{1, "two", {'3', 4}}, 5, 6, 7};
  std::vector<std::byte> bytes;
  Encoder(bytes).write(sent);
  CHECK(Decoder(bytes).read<Result>() == sent);
}

TEST_CASE("a result stays in its process if its accumulator must") {
  CHECK(!detail::can_cross<Keyed<int, OpenFile>>);
  CHECK(!detail::can_cross<Windowed<int, OpenFile>>);
  CHECK(!detail::can_cross<detail::Positioned<OpenFile>>);
  CHECK(!detail::can_cross<Windowed<int, std::string_view>>);
}

TEST_CASE("the parts of a key all count in its hash, and so does their order") {
  const detail::KeyHash<std::pair<int, int>> hash;
  std::set<std::size_t> seen;
  for (int i = 0; i < 10'000; ++i) seen.insert(hash(std::pair(i / 100, i % 100)));
  CHECK(seen.size() == 10'000);
}

}  // namespace
}  // namespace weir::test
