// What an item costs on each kind of edge. Under `mpirun -np 2 --bind-to none`, MPI takes part.
#include <cstdio>
#include <optional>
#include <string>

#include "bench/edges/mpi_contenders.hpp"
#include "bench/edges/stream.hpp"
#include "weir/graph.hpp"

namespace weir::bench {
namespace {

template <class Item>
struct Make {
  using Output = Item;
  std::uint64_t count;
  std::uint64_t next = 0;

  Step produce(Context& /*context*/, auto& emit) {
    if (next == count) return Step::finished;
    emit(Item::make(next++));
    return Step::progressed;
  }
};

template <class Item>
struct Check {
  using Output = void;
  std::uint64_t count;
  Lap* lap;
  Checker checker{};

  void on_item(const Item& item, auto& /*emit*/) { checker.check(item); }
  void on_end(auto& /*emit*/) { *lap = checker.finish(count); }
  Step on_step(Context& /*context*/, auto& /*emit*/) {
    checker.between_batches();
    return Step::starved;
  }
};

template <class Item>
Contender fused() {
  return {"fused", [](std::uint64_t work) {
            const std::uint64_t count = items_for<Item>(work);
            Lap lap;
            Graph graph;
            graph.from("both", detail::operator|(Make<Item>{count}, Check<Item>{count, &lap}));
            graph.run({.pin = "both=" + std::to_string(cpu_pair()[0])});
            return lap;
          }};
}

// The same graph and the same CPUs for each kind of edge: only the plan differs.
template <class Item>
Contender edge(const std::string& name, RunOptions options) {
  options.pin = stream_pins();
  return {name, [options](std::uint64_t work) {
            const std::uint64_t count = items_for<Item>(work);
            Lap lap;
            Graph graph;
            graph.from("make", Make<Item>{count}).then("check", Check<Item>{count, &lap});
            graph.run(options);
            return lap;
          }};
}

void add(const std::string& name, const std::vector<Contender>& contenders) {
  add_contest({name, "items", [contenders] { return contenders; }});
}

template <std::size_t bytes>
void add_contests([[maybe_unused]] TwoRanks* ranks) {
  using Item = Numbered<bytes>;
  const std::string size = std::to_string(bytes) + "-byte items";
  std::vector kinds{edge<Item>("process", {.processes = 2}), edge<Item>("thread", {}),
                    fused<Item>()};
#ifdef WEIR_HAS_MPI
  if (ranks != nullptr) {
    kinds.push_back(ranks->on_both(edge<Item>("MPI", {.mpi = true})));
    add("MPI and bare loops, " + size, mpi_contenders<Item>(*ranks));
  }
#endif
  add("edges, " + size, kinds);
}

int run(TwoRanks* ranks, int argc, char** argv) {
  add_contests<8>(ranks);
  add_contests<64>(ranks);
  add_contests<1024>(ranks);
#ifdef WEIR_HAS_MPI
  if (ranks != nullptr && ranks->sends()) return ranks->serve(), 0;
#endif
  return run_contests(argc, argv);
}

}  // namespace
}  // namespace weir::bench

int main(int argc, char** argv) {
  using namespace weir::bench;
#ifdef WEIR_HAS_MPI
  if (TwoRanks::launched()) {
    TwoRanks ranks;
    return run(&ranks, argc, argv);
  }
#endif
  std::fputs("bench_edges: MPI is left out; it needs mpirun -np 2 --bind-to none\n", stderr);
  return run(nullptr, argc, argv);
}
