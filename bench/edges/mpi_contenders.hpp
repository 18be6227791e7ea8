// An MPI edge against bare MPI loops. All make and check whole runs of items with the same two
// functions and send batches of one size, so the difference is the edge's own cost.
#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include "bench/edges/stream.hpp"
#include "bench/edges/two_ranks.hpp"
#include "weir/graph.hpp"

namespace weir::bench {

template <class Item>
[[gnu::noinline]] void make_run(std::span<Item> items, std::uint64_t& made) {
  std::uint64_t next = std::exchange(made, made + items.size());
  for (Item& item : items) item = Item::make(next++);
}

template <class Item>
[[gnu::noinline]] void check_run(std::span<Item> items, Checker& checker) {
  Checker local = checker;  // stays in registers
  for (const Item& item : items) local.check(item);
  checker = local;
  checker.between_batches();
}

template <class Item>
Lap run_mpi_edge(std::uint64_t work) {
  const std::uint64_t count = items_for<Item>(work);
  std::uint64_t made = 0;
  Checker checker;
  Lap lap;
  const auto make = [&](Context&, Output<Item>& output) {
    if (made == count) return Step::finished;
    std::span<Item> room = output.room(output.capacity());
    room = room.first(std::min<std::uint64_t>(room.size(), count - made));
    make_run(room, made);
    output.commit(room.size());
    return room.empty() ? Step::blocked : Step::progressed;
  };
  const auto check = [&](Context&, Input<Item>& input) {
    const std::span<Item> items = input.items();
    check_run(items, checker);
    input.take(items.size());
    if (!input.ended()) return items.empty() ? Step::starved : Step::progressed;
    lap = checker.finish(count);
    return Step::finished;
  };
  Graph graph;
  graph.node("check", check, graph.node<Item>("make", make));
  graph.run({.pin = stream_pins(), .mpi = true});
  return lap;
}

template <class Item>
Lap run_bare_loop(const TwoRanks& ranks, std::size_t window, std::uint64_t work) {
  const std::uint64_t count = items_for<Item>(work);
  std::uint64_t made = 0;
  Checker checker;
  Lap lap;
  const auto on_batch = [&](std::span<std::byte> bytes) {
    const std::span items(reinterpret_cast<Item*>(bytes.data()), bytes.size() / sizeof(Item));
    ranks.sends() ? make_run(items, made) : check_run(items, checker);
  };
  const auto loop = [&] {
    ranks.stream(count * sizeof(Item), window, on_batch);
    if (!ranks.sends()) lap = checker.finish(count);
  };
  time_together({{cpu_pair()[ranks.sends() ? 1 : 0], loop}});
  return lap;
}

template <class Item>
std::vector<Contender> mpi_contenders(TwoRanks& ranks) {
  std::vector contenders{ranks.on_both({"MPI", run_mpi_edge<Item>})};
  for (const std::size_t window : {1, 8}) {
    const auto run = [&ranks, window](std::uint64_t work) {
      return run_bare_loop<Item>(ranks, window, work);
    };
    contenders.push_back(ranks.on_both({"bare, " + std::to_string(window) + " at a time", run}));
  }
  return contenders;
}

}  // namespace weir::bench
