#include <doctest/doctest.h>

#include <ostream>
#include <random>

#include "pinning/distances.hpp"
#include "tests/runtime/plan/graphs.hpp"

using namespace weir;
using namespace weir::detail;
using namespace weir::detail::testing;
using doctest::Contains;

namespace {

// CPUs 0-31 and 32-63 are the caches of the first package, and 2n and 2n+1 the threads of a core.
constexpr const char* server = "package:2 [numa] l3:2 core:16 pu:2";
// As Linux numbers it: CPU n+16 is the second thread of CPU n, and a cache has four cores.
constexpr const char* linux_server = "package:2 l3:2 core:4 pu:2(indexes=2*16:1*2)";

Plan plan_for(const std::string& machine, const ScalableShape& scalable, RunOptions options) {
  options.dry_run = true;
  options.topology = machine;
  return plan_here(scalable, options);
}

std::string diamond_on(const std::string& machine, const std::string& pin,
                       const std::string& cpus = "") {
  return summary(plan_for(machine, fixed(diamond()), {.cpus = cpus, .pin = pin}));
}

// Fast cores with two threads each, and then eight slow ones with one, under one cache.
Host hybrid(unsigned fast_cores) {
  Topology topology;
  for (unsigned cpu = 0; cpu < 2 * fast_cores + 8; ++cpu) {
    const bool fast = cpu < 2 * fast_cores;
    const unsigned core = fast ? cpu / 2 : cpu - fast_cores;
    topology.cpus.push_back({.number = cpu, .core = core, .l2 = core, .speed = fast ? 1 : 0});
  }
  return described_host(topology);
}

std::string diamond_on(const Host& host, const std::string& pin) {
  return summary(plan_on({host}, fixed(diamond()), {.pin = pin}));
}

}  // namespace

TEST_CASE("each relation takes the first CPUs that have it") {
  CHECK(diamond_on(server, "same-core") == "0@0: u | 0@1: v w x");
  CHECK(diamond_on(server, "same-cache") == "0@0: u | 0@2: v | 0@4: w | 0@6: x");
  CHECK(diamond_on(server, "other-cache") == "0@0: u | 0@32: v | 0@34: w | 0@2: x");
  CHECK(diamond_on(server, "other-package") == "0@0: u | 0@64: v | 0@66: w | 0@2: x");

  CHECK(diamond_on(linux_server, "same-core") == "0@0: u | 0@16: v w x");
  CHECK(diamond_on(linux_server, "same-cache") == "0@0: u | 0@1: v | 0@2: w | 0@3: x");
  CHECK(diamond_on(linux_server, "other-cache") == "0@0: u | 0@4: v | 0@5: w | 0@1: x");
  CHECK(diamond_on(linux_server, "other-package") == "0@0: u | 0@8: v | 0@9: w | 0@1: x");
}

TEST_CASE("nodes share workers where a relation leaves too few cores") {
  CHECK(diamond_on("l3:4 core:2 pu:2", "same-cache") == "0@0: u | 0@2: v w x");
  CHECK(diamond_on("package:2 core:1 pu:2", "other-package") == "0@0: u | 0@2: v w x");
}

TEST_CASE("a relation is sought among the CPUs of --cpus") {
  CHECK(diamond_on(server, "same-core", "0,2,70-71") == "0@70: u | 0@71: v w x");
  CHECK(diamond_on(server, "other-cache", "0,2,4,64,96") == "0@64: u | 0@96: v w x");
}

TEST_CASE("a region is as wide as its side of the relation") {
  const Plan plan = plan_for(server, with_region(), {.pin = "other-package"});
  CHECK(plan.widths.at(0) == 30);  // the reader and the printer have the other two cores
  CHECK(plan.warnings.empty());
}

TEST_CASE("a relation that the machine lacks is refused by name, with those that it has") {
  const auto refused = [](const char* machine, const char* pin, const char* message) {
    CHECK_THROWS_WITH_AS(diamond_on(machine, pin), Contains(message), std::invalid_argument);
  };
  refused("package:2 l3:1 core:2 pu:1", "same-core",
          "--pin: same-core needs two threads of one core, which CPUs 0-3 do not have; choose from "
          "same-cache or other-package");
  refused("package:2 l3:1 core:2 pu:1", "other-cache", "other-cache needs two last-level caches");
  refused("l3:2 core:1 pu:2", "same-cache", "same-cache needs two cores");
  refused("l3:2 core:1 pu:2", "other-package", "other-package needs two packages");
  refused("core:1 pu:1", "same-cache", "only CPU 0 is allowed");
  refused(server, "nearest", "nearest needs a measurement");
  CHECK_THROWS_WITH(
      plan_here(fixed(diamond()), {.pin = "same-cache", .dry_run = true, .cluster = "4,4"}),
      Contains("same-cache needs to know what the CPUs of host0 share"));
  CHECK_THROWS_WITH(plan_for(server, fixed(diamond()), {.pin = "same-core", .processes = 3}),
                    Contains("same-core cannot hold"));
}

TEST_CASE("in any graph, every edge between two workers has the relation") {
  const std::string machine = "package:2 l3:3 core:3 pu:2";
  const Topology topology = synthetic_topology(machine);
  const std::vector<std::pair<std::string, Shared>> relations{{"same-core", Shared::core},
                                                              {"same-cache", Shared::cache},
                                                              {"other-cache", Shared::package},
                                                              {"other-package", Shared::nothing}};
  std::mt19937 random(3);
  for (int round = 0; round < 40; ++round) {
    Shape shape{{{"n0"}}, {}};
    for (std::size_t node = 1, count = 2 + random() % 14; node < count; ++node) {
      shape.nodes.push_back({"n" + std::to_string(node), "", static_cast<double>(random() % 4)});
      connect(shape, random() % node, node, static_cast<double>(random() % 3));
      if (random() % 3 == 0) connect(shape, random() % node, node);
    }
    for (const auto& [pin, shared] : relations) {
      const Plan plan = plan_for(machine, fixed(shape), {.pin = pin});
      CHECK(plan.workers.size() >= 2);
      CHECK(plan.warnings.empty());
      std::vector<unsigned> cpu_of(shape.nodes.size());
      for (const Plan::Worker& worker : plan.workers) {
        for (const std::size_t node : worker.nodes) cpu_of[node] = worker.cpu;
      }
      for (const Shape::Edge& edge : shape.edges) {
        const Cpu &from = topology.cpus[cpu_of[edge.from]], &to = topology.cpus[cpu_of[edge.to]];
        if (from.number != to.number) CHECK(shared_by(from, to) == shared);
      }
    }
  }
}

TEST_CASE("a relation overrides the CPUs of a plan file, and keeps its workers") {
  CHECK(
      summary(plan_on({described_host(synthetic_topology(server))}, fixed(diamond()),
                      {.pin = "other-package"},
                      "worker = [{cpu = 9, nodes = ['u', 'v']}, {cpu = 5, nodes = ['w', 'x']}]")) ==
      "0@0: u v | 0@64: w x");
}

TEST_CASE("a relation holds between ranks of one machine, each on its own CPUs") {
  const Topology topology = synthetic_topology("package:2 l3:1 core:2 pu:1");
  const std::vector<Host> ranks{described_host(topology.restricted_to({2, 3})),
                                described_host(topology.restricted_to({0, 1}))};
  CHECK(summary(plan_on(ranks, fixed(chain({1})), {.pin = "other-package"})) == "0@2: b | 1@0: a");
  CHECK_THROWS_WITH(plan_on(ranks, fixed(chain({1})), {.pin = "same-cache"}),
                    Contains("rank 0 may use none of them"));
}

TEST_CASE("nodes that are left open go near their pinned neighbours") {
  CHECK(diamond_on(server, "u=64") == "0@64: u | 0@66: v | 0@68: w | 0@70: x");
  CHECK(diamond_on(server, "x=100") == "0@98: u | 0@96: v | 0@102: w | 0@100: x");
  CHECK(diamond_on(linux_server, "u=28") == "0@28: u | 0@13: v | 0@14: w | 0@15: x");
  CHECK(diamond_on(server, "u=64,x=0") == "0@64: u | 0@66: v | 0@68: w | 0@0: x");
  CHECK(summary(plan_for(server, fixed(chain({1, 0.1, 1})), {.pin = "a=32,d=96"})) ==
        "0@32: a | 0@34: b | 0@98: c | 0@96: d");
}

TEST_CASE("open nodes spill from a full cache into the same package") {
  CHECK(diamond_on("package:2 l3:2 core:2 pu:1", "u=7") == "0@7: u | 0@6: v | 0@4: w | 0@5: x");
}

TEST_CASE("on a hybrid processor nodes with equal work get equal cores") {
  CHECK(diamond_on(hybrid(2), "") == "0@0: u | 0@4: v | 0@5: w | 0@2: x");
  CHECK(diamond_on(hybrid(3), "") == "0@0: u | 0@2: v | 0@4: w | 0@6: x");
  CHECK(diamond_on(hybrid(2), "same-cache") == "0@0: u | 0@4: v | 0@5: w | 0@2: x");
  CHECK(diamond_on(hybrid(2), "same-core") == "0@0: u | 0@1: v w x");
  CHECK(diamond_on(hybrid(4), "v=15") == "0@0: u | 0@15: v | 0@8: w | 0@2: x");
  CHECK(diamond_on(hybrid(2), "u=11") == "0@11: u | 0@0: v | 0@2: w | 0@4: x");
}

TEST_CASE("on a hybrid processor the heaviest node gets a fast core") {
  Shape shape = chain({1, 1});
  shape.nodes[2].load = 5;
  CHECK(summary(plan_on({hybrid(1)}, fixed(shape))) == "0@3: a | 0@2: b | 0@0: c");
}

TEST_CASE("a described machine is only for a dry run on one machine") {
  CHECK_THROWS_WITH(read_settings({.topology = server}), Contains("--topology needs --dry-run"));
  CHECK_THROWS_WITH(read_settings({.dry_run = true, .cluster = "4", .topology = server}),
                    Contains("--topology is for one machine"));
  CHECK_THROWS_WITH(diamond_on(server, "u=128"), Contains("choose from 0-127"));
}

TEST_CASE("rings must fit into the memory that a description gives") {
  const RunOptions large{.buffer = std::size_t{1} << 26};  // 2 GiB in all
  CHECK(plan_for("numa:1 core:4 pu:1", fixed(diamond()), large).workers.size() == 4);
  CHECK_THROWS_WITH(plan_for("numa:1(memory=2GB) core:4 pu:1", fixed(diamond()), large),
                    Contains("half its memory"));
}

TEST_CASE("a description that is wrong or too large is refused") {
  for (const char* text : {"core:0 pu:1", "socks:2 pu:1", "core:-1 pu:1"}) {
    CHECK_THROWS_WITH_AS(diamond_on(text, ""), Contains("--topology: expected a description"),
                         std::invalid_argument);
  }
  for (const char* text : {"package:9999 core:9999 pu:9999", "core:0x2001 pu:1", "99 99",
                           "core:2 pu:1(indexes=0,4000000000)"}) {
    CHECK_THROWS_WITH(diamond_on(text, ""), Contains("the limit is 8192 CPUs"));
  }
}
