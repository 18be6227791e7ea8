// Sliding windows that close all at once, with many more results than panes.
#include <doctest/doctest.h>

#include <atomic>
#include <cstdint>
#include <string>

#include "tests/runtime/windows/events.hpp"

namespace weir::backlog_test {
namespace {

using namespace weir::test;

constexpr int keys = 200, overlap = 150;

/// A sum that counts how many of it there are.
struct Sum {
  Sum() {
    const int now = ++alive;
    if (now > most_alive) most_alive = now;
  }
  Sum(const Sum& other) : Sum() { value = other.value; }
  Sum& operator=(const Sum&) = default;
  ~Sum() { --alive; }

  int value = 0;
  static inline std::atomic<int> alive = 0, most_alive = 0;
};

struct Reading {
  int time;
  int key;
};
using Total = Windowed<int, Sum>;

// For each item of a script, every key has a reading at that time, and a signal follows them.
const auto readings = flat_map<Reading>([](int time, auto& emit) {
  for (int key = 0; key < keys; ++key) emit(Reading{time, (key + time) % keys});
  emit.signal({.id = static_cast<std::uint64_t>(time)});
});

template <class... Combine>
auto sums(Combine... combine) {
  const auto add = [](Sum& sum, const Reading& reading) { sum.value += 1 + reading.time; };
  return aggregate(with_bounds(TimeWindow{&Reading::time, overlap, 1}), &Reading::key, Sum(), add,
                   combine...);
}

auto shared_sums() {
  return sums([](Sum& sum, const Sum& later) { sum.value += later.value; });
}

/// Of all that a sink gets, in order.
struct Digest {
  bool operator==(const Digest&) const = default;

  std::uint64_t hash = 0;
  int results = 0;
  bool has_ended = false;
};

struct Digesting {
  using Output = void;

  void mix(std::int64_t value) const { digest->hash = digest->hash * 31 + std::uint64_t(value); }
  void on_item(const Total& total, auto& /*emit*/) const {
    mix(total.end);
    mix(total.key);
    mix(total.value.value);
    if (++digest->results == fails_at) throw std::domain_error("no");
  }
  void on_signal(const Signal& signal, auto& /*emit*/) const { mix(std::int64_t(signal.id)); }
  void on_end(auto& /*emit*/) const { digest->has_ended = true; }

  Digest* digest;
  int fails_at = 0;
};

enum class Layout { fused, apart, region };

Digest run(Layout layout, const std::string& script, int fails_at = 0) {
  Digest digest;
  Graph graph;
  const Digesting last{&digest, fails_at};
  // All of the script comes in one call, as the lines of a block do.
  const auto times = source<int>([script](auto& emit) {
    for (std::size_t at = 0, length = 0; at < script.size(); at += length) {
      emit(std::stoi(script.substr(at), &length));
    }
    return false;
  });
  if (layout == Layout::fused) {
    graph.from("all", times | readings | (shared_sums() | last));
  } else if (layout == Layout::apart) {
    graph.from("sums", times | readings | shared_sums()).then("last", last);
  } else {
    graph.from("read", times | readings).parallel("sums", shared_sums()).then("last", last);
  }
  const auto failure =
      failure_of<std::runtime_error>([&] { graph.run({.buffer = 64, .width = 2}); });
  CHECK((failure == "") == digest.has_ended);
  return digest;
}

/// Without `combine`, every result exists already, so none is held back.
Digest by_separate_windows(const std::string& script) {
  Digest digest;
  Graph graph;
  graph.from("all", Script{script} | readings | sums() | Digesting{&digest});
  failure_of<std::runtime_error>([&] { graph.run(); });
  return digest;
}

TEST_CASE("a jump in time or the end makes results bit by bit, with signals in their places") {
  const std::string script = "0 1 100 170 1000 1001";
  const Digest right = by_separate_windows(script);
  REQUIRE(right.results == (170 + overlap + 1 + overlap) * keys);
  for (const Layout layout : {Layout::fused, Layout::apart, Layout::region}) {
    Sum::most_alive = 0;
    CHECK(run(layout, script) == right);
    CHECK(Sum::most_alive < keys * overlap / 2);
  }
}

TEST_CASE("the windows that had closed before a late item all arrive, and no end does") {
  const Digest right = by_separate_windows("0 1000 5");
  REQUIRE(right.results == overlap * keys);
  for (const Layout layout : {Layout::fused, Layout::apart, Layout::region}) {
    CHECK(run(layout, "0 1000 5") == right);
  }
}

TEST_CASE("an operator that throws at a result which was held back gets no more, and no end") {
  for (const int fails_at : {10, 20'010}) {
    const Digest digest = run(Layout::fused, "0", fails_at);
    CHECK(digest.results == fails_at);
    CHECK_FALSE(digest.has_ended);
  }
}

}  // namespace
}  // namespace weir::backlog_test
