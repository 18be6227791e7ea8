#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <sstream>

#include "tests/runtime/windows/events.hpp"

namespace weir::test {
namespace {

// Joining text is neither commutative nor invertible, so it shows every slip of order.
const auto append = [](std::string& text, int item) { text += std::to_string(item) + ','; };
const auto concatenate = [](std::string& text, const std::string& later) { text += later; };

using Result = Windowed<int, std::string>;

std::string spelled(const Result& result) {
  std::ostringstream text;
  text << result.key << '@' << result.start << ".." << result.end << '=' << result.value;
  return text.str();
}

// Drops the results of key 1, and puts a signal before each of key 2.
const auto spell = flat_map<std::string>([](const Result& result, auto& emit) {
  if (result.key == 2) emit.signal({.id = 99});
  if (result.key != 1) emit(spelled(result));
});

/// What a script should give, by the manual. A slide of 0 stands for sessions.
std::string by_the_manual(const std::string& script, int size, int slide) {
  std::string text;
  std::vector<Result> open;  // sessions by their last items, and others by their first
  const auto close_until = [&](std::int64_t time) {
    std::multimap<std::int64_t, Result> ended;
    std::erase_if(open, [&](const Result& each) {
      return each.end <= time && (ended.emplace(each.end, each), true);
    });
    for (const auto& [end, result] : ended) {
      if (result.key == 2) append_word(text, "|99");
      if (result.key != 1) append_word(text, spelled(result));
    }
  };
  std::istringstream words(script);
  for (std::string word; words >> word;) {
    if (word[0] == '|') {
      append_word(text, word);
      continue;
    }
    const int item = std::stoi(word);
    const int now = time_of(item);
    close_until(now);
    for (int start = slide == 0 ? now : now - size + 1; start <= now; ++start) {
      if (slide != 0 && start % slide != 0) continue;
      auto found = std::find_if(open.begin(), open.end(), [&](const Result& each) {
        return each.key == key_of(item) && (slide == 0 || each.start == start);
      });
      if (found == open.end()) found = open.insert(found, {key_of(item), "", start, 0});
      found->end = start + size;
      append(found->value, item);
      if (slide == 0) std::rotate(found, found + 1, open.end());
    }
  }
  close_until(INT64_MAX);
  return text;
}

/// Has common keys and rare ones, ties, leaps, negative times and signals.
std::string random_script(std::mt19937& random) {
  const auto below = [&](unsigned bound) { return static_cast<int>(random() % bound); };
  std::string script;
  int time = -below(40);
  for (int left = below(150); left > 0; --left) {
    time += below(40) == 0 ? below(60) : below(2);
    const int key = below(8) == 0 ? below(10) : 2 * below(2);
    append_word(script,
                below(12) == 0 ? '|' + std::to_string(left) : std::to_string(time * 10 + key));
  }
  return script;
}

using Wiring = std::function<Stream<std::string>(const Stream<int>&)>;

/// The output, and then the message of a failure.
std::string run_script(const std::string& script, const RunOptions& options, const Wiring& wire) {
  std::string output;
  Graph graph;
  wire(graph.from("script", Script{script})).then("record", Record{&output});
  const doctest::String failure = failure_of<std::runtime_error>([&] { graph.run(options); });
  if (failure.size() != 0) append_word(output, failure.c_str());
  return output;
}

/// Checks an operator in one node, and in a region of every width, with any ring and on any CPUs.
template <class Make>
void check_everywhere(bool slides, Make make) {
  std::mt19937 random(5);
  for (unsigned round = 0; round < 24; ++round) {
    const int size = 1 + static_cast<int>(random() % (round % 2 == 0 ? 6 : 40));
    const int slide = slides ? 1 + static_cast<int>(random() % std::min(size, 5)) : 0;
    const std::string script = random_script(random);
    const std::string right = by_the_manual(script, size, slide);
    const auto op = make(size, slide) | spell;
    INFO("size ", size, ", slide ", slide, ": ", script);
    CHECK(run_script(script, {}, [&](const auto& in) { return in.then("op", op); }) == right);

    for (std::size_t width = 1; width <= 4; ++width) {
      RunOptions options = round / 3 % 2 == 0 ? on_one_cpu(1) : RunOptions{};
      options.buffer = std::array{1, 3, 256}[round % 3];
      options.width = width;
      const std::string wide = run_script(script, options, [&](const Stream<int>& in) {
        return round < 12 ? in.parallel("op", op) : in.parallel("op", key_of, op);
      });
      CHECK(wide == right);
    }
  }
}

TEST_CASE("time windows give the same results, in the same order, at every width") {
  check_everywhere(true, [](int size, int slide) {
    return aggregate(with_bounds(TimeWindow{time_of, size, slide}), key_of, std::string(), append);
  });
}

TEST_CASE("so do time windows that combine their panes") {
  check_everywhere(true, [](int size, int slide) {
    return aggregate(with_bounds(TimeWindow{time_of, size, slide}), key_of, std::string(), append,
                     concatenate);
  });
}

TEST_CASE("so do sessions") {
  check_everywhere(false, [](int gap, int /*slide*/) {
    return aggregate(with_bounds(SessionWindow{time_of, gap}), key_of, std::string(), append);
  });
}

TEST_CASE("a region closes a silent key's window before the signal that follows in the stream") {
  const auto op = aggregate(with_bounds(SessionWindow{time_of, 5}), key_of, std::string(), append);
  const Wiring wide = [&](const Stream<int>& in) { return in.parallel("op", op | spell); };
  CHECK(run_script("3 44 |1 54 |2 104", {.width = 4}, wide) ==
        "|1 3@0..5=3, |2 4@4..10=44,54, 4@10..15=104,");
}

TEST_CASE("a late item fails the run with its lateness and the remedy, after the closed windows") {
  const auto op =
      aggregate(with_bounds(TimeWindow{time_of, 5}), key_of, std::string(), append) | spell;
  for (const std::string node : {"op", "op.deal"}) {
    const std::string output = run_script("3 90003 13 23", {.width = 2}, [&](const auto& in) {
      return node == "op" ? in.then("op", op) : in.parallel("op", op);
    });
    CHECK(output.starts_with("3@0..5=3, node '" + node + "': an item is late by 8999:"));
    CHECK(output.find("reorder") != output.npos);
  }
}

TEST_CASE("the remainders of count windows come in the order of their first items, at any width") {
  using Text = Keyed<int, std::string>;
  const auto twice = flat_map<int>([](int item, auto& emit) { emit(item), emit(item + 1000); });
  const auto thousand_and_key = [](int item) { return item / 1000 * 10 + key_of(item); };
  const auto own_key = [](const Text& text) { return text.key % 10; };
  const auto add_text = [](std::string& all, const Text& text) { all += '(' + text.value + ')'; };
  const auto op = twice |
                  aggregate(CountWindow{3}, thousand_and_key, std::string(), append, concatenate) |
                  aggregate(CountWindow{5}, own_key, std::string(), add_text) |
                  map([](const Text& text) { return text.value; });
  const Wiring alone = [&](const Stream<int>& in) { return in.then("op", op); };
  const Wiring wide = [&](const Stream<int>& in) { return in.parallel("op", key_of, op); };
  CHECK(run_script("7 2 |1 12 22 5", {}, alone) ==
        "|1 (2,12,22,)(1002,1012,1022,) (7,)(1007,) (5,)(1005,)");
  std::mt19937 random(3);
  for (std::size_t round = 0; round < 24; ++round) {
    std::string script;
    for (std::size_t i = 0; i < 4 * round; ++i) {
      append_word(script, random() % 20 == 0 ? "|1" : std::to_string(10 * i + random() % 10));
    }
    const RunOptions options{.buffer = std::array{1, 3, 256}[round % 3], .width = 1 + round % 5};
    CHECK(run_script(script, options, wide) == run_script(script, {}, alone));
  }
}

TEST_CASE("a failure in a region ends the run after the windows that had closed, at any width") {
  // The source, the dealer, a fold and what is fused after the fold each fail at an item of theirs.
  const auto unless = [](bool fails) { return fails ? throw std::domain_error("no") : 0; };
  const auto time = [=](int item) { return unless(item == 61) + time_of(item); };
  const auto fold = [=](int& sum, int item) { sum += unless(item == 62) + item; };
  const auto sum = [=](Keyed<int, int> each) { return unless(each.value == 63) + each.value; };
  const auto op = aggregate(TimeWindow{time, 5}, key_of, 0, fold) | map(sum);
  const std::string start = "0 0 0 0 0 0 0 0 0 0 1 2 3 4 5 6 7 ";  // batches begin short
  for (const std::string last : {"53 oops", "53 61", "62", "9 9 9 9 9 9 9 8 53"}) {
    for (const std::size_t width : {1, 2, 3, 5}) {
      std::string text;
      Graph graph;
      graph.from("script", Script{start + last}).parallel("op", op).then("all", Record{&text});
      CHECK_THROWS_AS(graph.run({.width = width}), std::runtime_error);
      CHECK(text == "0 1 2 3 4 5 6 7");
    }
  }
}

/// What an operator emits for the items 0 to 59, with signals among them.
template <class Op>
std::vector<std::string> results_by_hand(Op op) {
  auto bound = detail::bind<int>(std::move(op));
  std::vector<std::string> results;
  Emit emit{[&](std::string result) { results.push_back(std::move(result)); }};
  for (int item = 0; item < 60; ++item) {
    bound.on_item(item, emit);
    if constexpr (detail::HasOnSignal<decltype(bound)>) {
      for (int signals = item % 7 == 0 ? item / 7 : 0; signals > 0; --signals) {
        bound.on_signal({}, emit);
      }
    }
  }
  detail::call_on_end(bound, emit);
  return results;
}

TEST_CASE("combine changes nothing in the results of count and signal windows") {
  for (int size = 1; size <= 9; ++size) {
    for (int slide = 1; slide <= size; ++slide) {
      const auto check = [](auto window) {
        const auto right = results_by_hand(aggregate(window, std::string(), append));
        CHECK(right.size() >= 4);
        CHECK(results_by_hand(aggregate(window, std::string(), append, concatenate)) == right);
      };
      check(CountWindow{size, slide});
      check(SignalWindow{size, slide});
    }
  }
}

/// An accumulator that counts the work that is done on it, and how many of it there are.
struct Tally {
  Tally() { most_alive = std::max(most_alive, ++alive); }
  Tally(const Tally& /*other*/) : Tally() {}
  Tally& operator=(const Tally&) = default;
  ~Tally() { --alive; }

  static inline int alive = 0, most_alive = 0, work = 0;
};

TEST_CASE("work and memory follow the open windows, not their overlap or the stream's length") {
  const auto work = [](Tally& /*tally*/, const auto& /*more*/) { ++Tally::work; };
  const auto feed = [](auto op) {
    Tally::most_alive = Tally::work = 0;
    auto bound = detail::bind<int>(std::move(op));
    Emit drop{[](const auto& /*result*/) {}};
    for (int item = 0; item < 100'000; ++item) {
      bound.on_item(item, drop);
      while (detail::call_catch_up(bound, drop)) continue;
    }
  };
  const auto passing_key = [](int item) { return item / 5000 * 10 + key_of(item); };

  feed(aggregate(TimeWindow{time_of, 100, 1}, passing_key, Tally(), work, work));
  CHECK(Tally::work < 5 * 100'000);
  CHECK(Tally::most_alive < 5 * 10 * 100);
  feed(aggregate(SessionWindow{time_of, 100}, passing_key, Tally(), work));
  CHECK(Tally::most_alive < 30);
}

TEST_CASE("an item is late if it is in other windows than the latest time") {
  const auto failure = [](auto window, const std::vector<int>& items) {
    auto bound = detail::bind<int>(aggregate(with_bounds(window), key_of, std::string(), append));
    Emit drop{[](const Result& /*result*/) {}};
    return failure_of<std::runtime_error>([&] {
      for (const int item : items) bound.on_item(item, drop);
    });
  };
  CHECK(failure(TimeWindow{time_of, 10}, {190, 100, 150}) == "");
  CHECK(failure(TimeWindow{time_of, 10}, {100, 190, 90}) == doctest::Contains("late by 10:"));
  CHECK(failure(TimeWindow{time_of, 7, 5}, {110, 100, 140, 120}) == "");
  CHECK(failure(TimeWindow{time_of, 7, 5}, {140, 110}) == doctest::Contains("late by 3:"));
  CHECK(failure(SessionWindow{time_of, 10}, {50, 51, 42}) == doctest::Contains("late by 1:"));
}

TEST_CASE("a key that is not equal to itself has a window to itself, and leaves nothing behind") {
  const auto nan = [](int /*item*/) { return std::nan(""); };
  auto bound = detail::bind<int>(
      aggregate(TimeWindow{time_of, 2, 1}, nan, std::string(), append, concatenate));
  std::string text;
  Emit emit{[&](const auto& result) { append_word(text, result.value); }};
  for (const int item : {1, 2, 50}) bound.on_item(item, emit);
  bound.on_end(emit);
  CHECK(text == "1, 2, 1, 2, 50, 50,");
}

TEST_CASE("a session without a gap is refused") {
  CHECK_THROWS_WITH_AS(aggregate(SessionWindow{time_of, 0}, std::string(), append),
                       "a session needs a gap above 0", std::invalid_argument);
}

}  // namespace
}  // namespace weir::test
