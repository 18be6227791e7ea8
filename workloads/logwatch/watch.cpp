#include "workloads/logwatch/watch.hpp"

#include <filesystem>
#include <stdexcept>

#include "support/output_file.hpp"
#include "support/text.hpp"
#include "weir/graph.hpp"
#include "weir/io.hpp"
#include "workloads/logwatch/audit.hpp"
#include "workloads/logwatch/digest_codec.hpp"
#include "workloads/logwatch/parser.hpp"

namespace weir::logwatch {
namespace {

struct Parsed {
  std::uint64_t input;
  Digest digest;
};

}  // namespace
}  // namespace weir::logwatch

template <>
struct weir::Codec<weir::logwatch::Parsed> {
  static void encode(const logwatch::Parsed& parsed, Encoder& out) {
    out.write(parsed.input, parsed.digest);
  }
  static logwatch::Parsed decode(Decoder& in) {
    return {in.read<std::uint64_t>(), in.read<logwatch::Digest>()};
  }
};

namespace weir::logwatch {
namespace {

using detail::note;

// What the source cuts is still too long for the parser, which counts it as unparsed.
constexpr std::size_t longest_line_read = 2 * longest_line;
// Few, so that a block is still in a cache when it is parsed.
constexpr std::size_t blocks_in_a_ring = 4;
// More than a link to another rank holds blocks, so that no replica waits for one that is there.
constexpr std::size_t digests_in_a_ring = 48;

auto source_of_lines(const Options& options) {
  if (!options.listen) {
    return read_files(options.files, {.follow = options.follow,
                                      .longest_line = longest_line_read,
                                      .cut_long_lines = true,
                                      .split = true});
  }
  return listen_tcp(*options.listen,
                    {.longest_line = longest_line_read,
                     .cut_long_lines = true,
                     .on_listening = [](const std::string& at) { note("listening on " + at); },
                     .octet_counting = true});
}

Digest one_unparsed_line() {
  Digest digest;
  digest.tally = {.lines = 1, .unparsed = 1, .first_unparsed = 1};
  return digest;
}

class ApplyRule {
 public:
  using Output = std::string;

  explicit ApplyRule(const Options& options)
      : detector_(options.rule, options.thresholds),
        audit_(options.files),
        format_(options.format),
        is_live_(options.follow || options.listen) {}

  void on_item(const Parsed& parsed, auto& emit) {
    for (const BreakIn& break_in : detector_.take(parsed.digest)) {
      emit(describe(break_in, format_, std::exchange(first_, false)));
    }
    audit_.take(parsed.input, parsed.digest.tally, detector_.order());
    if (!is_live_) return;
    for (const std::string& text : audit_.early_notes(detector_.summary())) note(text);
  }

  void on_end(auto& emit) {
    audit_.check(detector_.summary());
    for (const std::string& text : audit_.notes(detector_.summary())) note(text);
    emit(describe(detector_.summary(), format_));
  }

 private:
  Detector detector_;
  Audit audit_;
  Format format_;
  bool is_live_;
  bool first_ = true;
};

}  // namespace

void watch(const Options& options) {
  if (options.files.empty() && !options.listen) {
    throw std::invalid_argument("name a log file, - for standard input, or a port with --listen");
  }
  if (!options.files.empty() && options.listen) {
    throw std::invalid_argument("give log files or --listen, not both");
  }
  detail::refuse_overwriting("-", options.files);
  if (options.run.profile != "-") detail::refuse_overwriting(options.run.profile, options.files);

  const auto parse = [parser = Parser()](const Lines& lines) mutable {
    // What is left of an address may be another address.
    if (lines.cut_short()) return Parsed{lines.input(), one_unparsed_line()};
    return Parsed{lines.input(), parser.parse(lines.text())};
  };
  Graph graph;
  graph.from("read", source_of_lines(options))
      .buffer(blocks_in_a_ring)
      .traffic(4)
      .parallel("parse", map(parse))
      .buffer(digests_in_a_ring)
      .then("rule", ApplyRule(options))
      .traffic(0.01)
      .then("print", write_lines("-"));
  graph.hint("read", {.load = 2});
  graph.hint("parse", {.load = 5});
  graph.hint("print", {.load = 0});
  if (graph.run(options.run) != Outcome::interrupted || options.follow || options.listen) return;
  const std::string cut_short = "interrupted: the summary covers only the lines that were read";
  // A pipe may have no other end than this, as from `tail -f`.
  if (std::filesystem::is_regular_file(options.files.back())) throw std::runtime_error(cut_short);
  note(cut_short);
}

}  // namespace weir::logwatch
