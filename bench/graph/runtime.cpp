#include <unistd.h>

#include <cstdio>
#include <memory>
#include <optional>

#include "bench/graph/contests.hpp"
#include "bench/graph/jobs.hpp"
#include "bench/graph/placed.hpp"
#include "bench/graph/tbb.hpp"

namespace weir::bench {
namespace {

using Number = std::uint64_t;

auto count_to(Number items) {
  return source([next = Number{0}, items]() mutable {
    return next < items ? std::optional(next++) : std::nullopt;
  });
}

// A sink that keeps its state to itself until the end, as a loop keeps it in a register.
template <class State>
struct Collect {
  using Output = void;

  void on_item(Number item, auto& /*emit*/) { state.take(item); }
  void on_end(auto& /*emit*/) { *result = state; }

  State* result;
  State state{};
};

Lap three_adds(Number items, const std::string& profile) {
  SequenceCheck check;
  Graph graph;
  graph.from("count", count_to(items))
      .then("add1", map(Add<1>{}))
      .then("add2", map(Add<2>{}))
      .then("add3", map(Add<3>{}))
      .then("check", Collect<SequenceCheck>{&check});
  RunOptions options = placed({"count", "add1"}, {"add2", "add3", "check"});
  options.profile = profile;
  const double seconds = time_run(graph, options);
  check.expect(items);
  return {static_cast<double>(items), seconds};
}

Lap unprofiled(Number items) { return three_adds(items, ""); }

// A profile is made and written as ever, but waits for no disk.
class DiscardedProfile {
 public:
  DiscardedProfile() {
    if (::symlink("/dev/null", path.c_str()) != 0) throw std::runtime_error("cannot make " + path);
  }
  DiscardedProfile(const DiscardedProfile&) = delete;
  ~DiscardedProfile() { ::unlink(path.c_str()); }

  const std::string path = P_tmpdir "/weir-profile-" + std::to_string(::getpid()) + ".json";
};

// The stages that do least between two steps, so the worst case.
std::vector<Contender> profile_cost() {
  const auto profile = std::make_shared<DiscardedProfile>();
  return {{"profiled", [=](Number items) { return three_adds(items, profile->path); }},
          {"not profiled", unprofiled}};
}

// Depends on every item and on their order, so no compiler can skip the loop.
struct Checksum {
  void take(Number item) { value = 3 * value + item; }
  Number value = 0;
};

constexpr auto scramble = [](Number item) { return (item ^ item >> 7) * 0x9E3779B97F4A7C15; };
constexpr auto keep_most = [](Number item) { return item >> 56 != 0; };
constexpr auto keep_few = [](Number item) { return item >> 56 == 0; };

constexpr Number chain_items = 20'000'000;

Checksum plain_loop(Number items, auto is_kept) {
  Checksum sum;
  for (Number next = 0; next < items; ++next) {
    const Number item = scramble(next);
    if (is_kept(item)) sum.take(Add<3>{}(item));
  }
  return sum;
}

Lap checked(Number items, double seconds, Checksum sum, Checksum expected) {
  if (sum.value != expected.value) throw std::runtime_error("wrong checksum");
  return {static_cast<double>(items), seconds};
}

std::vector<Contender> fused_chain(auto is_kept) {
  const Checksum expected = plain_loop(chain_items, is_kept);
  const auto fused = [=](Number /*work*/) {
    Checksum sum;
    Graph graph;
    graph.from("chain", count_to(chain_items) | map(scramble) | filter(is_kept) | map(Add<3>{}) |
                            Collect<Checksum>{&sum});
    const double seconds = time_run(graph, placed({"chain"}));
    return checked(chain_items, seconds, sum, expected);
  };
  const auto plain = [=](Number /*work*/) {
    Checksum sum;
    const double seconds =
        time_together({{cpu_pair()[0], [&] { sum = plain_loop(chain_items, is_kept); }}});
    return checked(chain_items, seconds, sum, expected);
  };
  return {{"weir, fused", fused}, {"plain loop", plain}};
}

std::vector<Contender> compute_bound_region() {
  constexpr Number items = 20'000;
  constexpr auto compute = [](Number item) {  // about a microsecond
    for (int round = 0; round < 800; ++round) item = scramble(item);
    return item;
  };
  Checksum expected;
  for (Number item = 0; item < items; ++item) expected.take(compute(item));

  const auto under = [=](RunOptions options, std::size_t width) {
    options.width = width;
    return [=](Number /*work*/) {
      Checksum sum;
      Graph graph;
      graph.from("count", count_to(items))
          .parallel("compute", map(compute))
          .then("sum", Collect<Checksum>{&sum});
      const double seconds = time_run(graph, options);
      return checked(items, seconds, sum, expected);
    };
  };
  // The one replica has a CPU to itself, so the gain comes from width alone.
  return {{"width 2", under(placed({"count", "compute.deal", "compute.0"},
                                   {"compute.1", "compute.merge", "sum"}),
                            2)},
          {"width 1",
           under(placed({"count", "compute.deal", "compute.merge", "sum"}, {"compute.0"}), 1)}};
}

}  // namespace

void add_runtime_contests() {
  add_contest({"three adds/two CPUs", "items", [] {
                 std::vector<Contender> all = tbb_three_adds();
                 all.insert(all.begin(), {"weir", unprofiled});
                 return all;
               }});
  const std::vector<unsigned> one_cpu{cpu_pair()[0]};
  add_contest({"fused chain/most kept", "items", [] { return fused_chain(keep_most); }, one_cpu});
  add_contest({"fused chain/few kept", "items", [] { return fused_chain(keep_few); }, one_cpu});
  add_contest({"region/compute-bound", "items", compute_bound_region});
  add_contest({"profile/three adds", "items", profile_cost});
}

}  // namespace weir::bench
