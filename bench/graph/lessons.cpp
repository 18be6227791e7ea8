// One LogWatch, placed well and badly. An item is a piece of the log: one line, as in the classic
// design, or a block of lines, as in `weir logwatch`.
#include <memory>
#include <optional>

#include "bench/graph/contests.hpp"
#include "bench/graph/jobs.hpp"
#include "bench/graph/placed.hpp"
#include "bench/graph/tbb.hpp"
#include "workloads/logwatch/parser.hpp"

namespace weir::bench {
namespace {

using logwatch::BreakIn;
using logwatch::Digest;

enum class Wiring { fused, rings, region };

Lap watch(const Log& log, Wiring wiring, const RunOptions& options) {
  std::vector<BreakIn> found;
  auto read = source([&log, next = std::size_t{0}]() mutable {
    return next < log.pieces().size() ? std::optional(log.pieces()[next++]) : std::nullopt;
  });
  auto parse = map([parser = logwatch::Parser()](std::string_view piece) mutable {
    return parser.parse(piece);
  });
  auto rule =
      flat_map<BreakIn>([detector = new_detector()](const Digest& digest, auto& emit) mutable {
        for (BreakIn& each : detector.take(digest)) emit(std::move(each));
      });
  auto keep = sink([&found](BreakIn each) { found.push_back(std::move(each)); });

  Graph graph;
  if (wiring == Wiring::fused) {
    graph.from("all", read | parse | std::move(rule) | keep);
  } else {
    // A few thousand lines wait before a parser, whatever an item is. The longer rings after it
    // let a fast replica run ahead of a slow one.
    const std::size_t slots =
        std::clamp<std::size_t>(8192 * log.pieces().size() / log.lines(), 8, 256);
    const auto pieces = graph.from("read", read).buffer(slots);
    (wiring == Wiring::region ? pieces.parallel("parse", parse) : pieces.then("parse", parse))
        .buffer(slots * 4)
        .then("rule", std::move(rule))
        .then("keep", keep);
  }
  const double seconds = time_run(graph, options);
  log.expect(found);
  return {static_cast<double>(log.lines()), seconds};
}

std::vector<Contender> placements(std::size_t lines, std::size_t piece_lines) {
  const auto log = std::make_shared<const Log>(lines, piece_lines);
  const auto contender = [&](const char* name, Wiring wiring, RunOptions options) {
    if (wiring == Wiring::region) options.width = 2;
    return Contender{name, [=](std::uint64_t /*work*/) { return watch(*log, wiring, options); }};
  };
  std::vector<Contender> all{
      contender(
          "widened", Wiring::region,
          placed({"read", "parse.deal", "parse.0"}, {"parse.1", "parse.merge", "rule", "keep"})),
      contender("a ring on every edge", Wiring::rings, placed({"read", "parse", "rule", "keep"})),
      contender("fused", Wiring::fused, placed({"all"})),
      contender("threaded", Wiring::rings, placed({"read", "parse"}, {"rule", "keep"})),
      contender(
          "widened, badly placed", Wiring::region,
          placed({"parse.0", "parse.1", "rule"}, {"read", "parse.deal", "parse.merge", "keep"})),
  };
  for (Contender& peer : tbb_logwatch(log)) all.push_back(std::move(peer));
  return all;
}

}  // namespace

void add_lesson_contests() {
  add_contest({"lessons, an item a line/LogWatch", "lines", [] { return placements(50'000, 1); }});
  add_contest(
      {"lessons, an item a block/LogWatch", "lines", [] { return placements(400'000, 1024); }});
}

}  // namespace weir::bench
