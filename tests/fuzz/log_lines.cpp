#include "tests/fuzz/targets.hpp"

#include <cstdint>
#include <vector>

#include "workloads/logwatch/detector.hpp"
#include "workloads/logwatch/parser.hpp"

namespace weir::fuzz {
namespace {

using namespace logwatch;

struct Findings {
  std::vector<BreakIn> breakins;
  std::vector<std::uint64_t> counts;

  bool operator==(const Findings&) const = default;
};

Findings watch(std::string_view log, Rule rule, bool line_by_line) {
  Parser parser;
  Detector detector(rule, {.attempts = 2});
  Findings findings;
  while (!log.empty()) {
    const std::size_t newline = line_by_line ? log.find('\n') : std::string_view::npos;
    const std::size_t size = newline == std::string_view::npos ? log.size() : newline + 1;
    const std::vector<char> block(log.begin(), log.begin() + size);  // nothing to read beyond it
    for (BreakIn& breakin : detector.take(parser.parse({block.data(), size}))) {
      findings.breakins.push_back(std::move(breakin));
    }
    log.remove_prefix(size);
  }
  const Summary summary = detector.summary();
  require(summary.unparsed <= summary.lines, "unparsed lines are among the lines");
  findings.counts = {summary.lines,
                     summary.unparsed,
                     summary.first_unparsed,
                     summary.first_out_of_order,
                     summary.counters.failures,
                     summary.counters.successes,
                     summary.counters.suspects};
  return findings;
}

}  // namespace

void log_lines(std::string_view input) {
  for (const Rule rule : {Rule::host, Rule::sample}) {
    require(watch(input, rule, false) == watch(input, rule, true),
            "the findings do not depend on where blocks are cut");
  }
}

}  // namespace weir::fuzz
