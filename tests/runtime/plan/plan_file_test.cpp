#include <doctest/doctest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <ostream>

#include "runtime/plan/limits.hpp"
#include "support/descriptor.hpp"
#include "tests/runtime/plan/graphs.hpp"

using namespace weir;
using namespace weir::detail;
using namespace weir::detail::testing;
using doctest::Contains;

namespace {

const std::vector<Host> four_cpus = numbered_hosts({4});

void check_refused(const std::string& file, const char* message) {
  CHECK_THROWS_WITH_AS(plan_on(four_cpus, with_region(), {}, file), Contains(message),
                       std::runtime_error);
}

Plan plan_from_bytes(const std::string& bytes, RunOptions options = {}) {
  const Descriptor file(memfd_create("plan", 0));
  REQUIRE(write(file.get(), bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size()));
  options.plan = "/proc/self/fd/" + std::to_string(file.get());
  return plan_here(with_region(), options);
}

}  // namespace

TEST_CASE("a printed plan reads back as the same plan") {
  const std::string text =
      plan_text(plan_here(with_region(), {.buffer = 7, .width = 3, .processes = 2}));
  CHECK(plan_text(plan_from_bytes(text)) == text);
}

TEST_CASE("any name of a node survives the round trip") {
  const ScalableShape odd = fixed({{{"a \"b\"\\ # [[[ \xc3\xa9\t...................."}}, {}});
  const std::string text = plan_text(plan_here(odd, {}));
  CHECK(plan_text(make_plan(odd, {.file = parse_plan_file(text, "p")})) == text);
}

TEST_CASE("the saved plan of version 1 still reads") {
  const Plan plan = plan_here(with_region(), {.plan = SAVED_PLAN, .dry_run = true});
  CHECK(summary(plan) == "0@3: read parse.deal parse.0 | 1@0: parse.1 parse.merge print");
  CHECK(plan.hosts == std::vector<std::string>{"north", "south"});
  CHECK(plan.shape.edges.front().capacity == 8);
  CHECK(plan.shape.edges.back().capacity == 32);
  CHECK_THROWS_WITH(plan_here(with_region(), {.plan = SAVED_PLAN}),
                    Contains("line 6: a plan with"));
}

TEST_CASE("a byte-order mark, CRLF and UTF-16 make no difference") {
  const std::string text = "format_version = 1\r\n# wide\r\nwidth = 5\r\n";
  std::string little = "\xff\xfe", big = "\xfe\xff";
  for (const char byte : text) {
    little += {byte, '\0'};
    big += {'\0', byte};
  }
  for (const std::string& bytes : {text, "\xef\xbb\xbf" + text, little, big}) {
    CHECK(plan_from_bytes(bytes).widths.at(0) == 5);
  }
}

TEST_CASE("flags override the file") {
  const std::string file =
      "buffer = 5\nwidths.parse = 3\nbuffers = {'parse.deal->parse.2' = 9}\n"
      "[[worker]]\ncpu = 3\nnodes = ['read', 'parse.2', 'print']\n";
  const Plan plan =
      plan_on(four_cpus, with_region(), {.pin = "print=2", .buffer = 6, .width = 1}, file);
  CHECK(plan.shape.nodes.size() == 5);
  CHECK(plan.shape.edges.front().capacity == 6);
  CHECK(plan.workers.front().cpu == 3);
  CHECK(plan.workers.back().cpu == 2);
}

TEST_CASE("two workers on one CPU stay apart and get a warning") {
  const Plan plan = plan_on(four_cpus, fixed(chain({1})), {},
                            "worker = [{cpu = 1, nodes = ['a']}, {cpu = 1, nodes = ['b']}]");
  CHECK(summary(plan) == "0@1: a | 0@1: b");
  CHECK(plan.warnings.at(0).find("oversubscribes") != std::string::npos);
}

TEST_CASE("a fault in a plan is named with its line") {
  check_refused("\nbufer = 1", "p.toml, line 3: unknown key 'bufer'; choose from");
  check_refused("[[worker]]\nnodes = []\ncore = 1", "line 4: unknown key 'core'");
  check_refused("[[worker]]\nnodes = [\n'reed']", "line 4: unknown node 'reed'; choose from read,");
  check_refused("[[worker]]\nnodes = ['read', 'read']", "line 3: node 'read' is listed twice");
  check_refused("[[worker]]\ncpu = 4\nnodes = ['read']", "line 3: CPU 4 is not allowed");
  check_refused("[[worker]]\nprocess = 1\nnodes = ['read']", "line 3: there is no process 1");
  check_refused("[[worker]]\ncpu = 0", "line 2: a worker needs");
  check_refused("[[worker]]\nnodes = 'read'", "line 3: 'nodes' must be a list");
  check_refused("[[worker]]\nnodes = [1]", "line 3: a name must be in quotes");
  check_refused("[worker]", "line 2: each worker starts with [[worker]]");
  check_refused("[widths]\nrule = 2", "line 3: unknown region 'rule'; choose from parse");
  check_refused("[buffers]\n'a->b' = 2", "line 3: unknown edge 'a->b'");
  check_refused("processes = 2", "line 2: the plan names 2 ranks, but the job has 1");
  check_refused("[[host]]\ncpus = '3-1'", "line 3: expected a CPU");
  check_refused("\n\nwidth = ", "line 4: ");
  for (const std::string value : {"0", "-1", "1.5", "'8'", "true", "9223372036854775807"}) {
    check_refused("buffer = " + value, "line 2: 'buffer' must be a whole number from 1 to");
  }
}

TEST_CASE("a plan of no version or a newer one is refused before its keys are looked at") {
  CHECK_THROWS_WITH(parse_plan_file("", "p"), Contains("format_version = 1"));
  CHECK_THROWS_WITH(parse_plan_file("new_key = 1\nformat_version = 2", "p"),
                    Contains("line 2: format_version 2 is newer"));
}

TEST_CASE("a plan that is too deep or too large is refused") {
  std::string dotted;
  for (int i = 0; i < 200'000; ++i) dotted += "'a'.";
  check_refused(dotted + "a = 1", "line 2: more than the limit of 1000 dots");
  check_refused("b = \"\"\"'\n\\\"\"\"\"\"\n[" + dotted + "a]", "line 4: more than the limit");
  check_refused("a = " + std::string(200'000, '['), "nested value depth");
  std::string headers;
  for (int i = 0; i < 2000; ++i) headers += "[[']" + std::to_string(i) + "']]\n";
  check_refused(headers, "line 1002: more than the limit");
  CHECK_THROWS_AS(plan_from_bytes("format_version = 1\n" + std::string(max_plan_bytes, '#')),
                  std::runtime_error);
}
