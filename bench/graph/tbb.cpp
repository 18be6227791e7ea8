// As oneTBB's guide advises: lightweight nodes with noexcept bodies for small work, a bound on the
// items in flight, and buffers that are reused. Threads are pinned, as weir's are.
#include "bench/graph/tbb.hpp"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_scheduler_observer.h>

#include <algorithm>
#include <numeric>
#include <span>
#include <thread>

#include "weir/pinning.hpp"
#include "workloads/logwatch/parser.hpp"

namespace weir::bench {
namespace {

namespace flow = tbb::flow;
using Item = std::uint64_t;
using Batch = std::span<Item>;

constexpr auto in_order = tbb::filter_mode::serial_in_order;
constexpr auto parallel = tbb::filter_mode::parallel;
constexpr std::size_t tokens = 16;  // for LogWatch, whose pieces differ in cost
// More tokens gain nothing here, and smaller batches lose.
constexpr std::size_t add_tokens = 4;
constexpr std::size_t batch_items = 32768;

class Arena : tbb::task_scheduler_observer {
 public:
  static double time(const std::function<void()>& work) {
    static tbb::task_arena arena(2);
    static const Arena pinning(arena);
    const double seconds = time_together({{pinning.cpus_[0], [&] { arena.execute(work); }}});
    // Its worker looks for more for a while, which must not count against the next contender.
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return seconds;
  }

 private:
  explicit Arena(tbb::task_arena& arena) : task_scheduler_observer(arena) { observe(); }
  ~Arena() override { observe(false); }

  void on_scheduler_entry(bool is_worker) override {
    if (is_worker) bind_this_thread(cpus_[1]);
  }

  std::vector<unsigned> cpus_ = cpu_pair();
};

// What flows is a Token: one item, or a batch of them.
struct OneByOne {
  using Token = Item;

  Token make(std::uint64_t /*items*/) { return made++; }
  template <class Stage>
  static Token apply(Token item) noexcept {
    return Stage{}(item);
  }
  void check(Token item) noexcept { sequence.take(item); }

  alignas(128) std::uint64_t made = 0;
  alignas(128) SequenceCheck sequence;
};

struct InBatches {
  using Token = Batch;

  // At most `add_tokens` are in flight and they leave in order, so this one is free again.
  Token make(std::uint64_t items) {
    const Batch batch(&buffers[made % buffers.size()], std::min(batch_items, items - made));
    std::iota(batch.begin(), batch.end(), made);
    made += batch.size();
    return batch;
  }
  template <class Stage>
  static Token apply(Token batch) noexcept {
    std::transform(batch.begin(), batch.end(), batch.begin(), Stage{});
    return batch;
  }
  void check(Token batch) noexcept {
    SequenceCheck local = sequence;  // in registers
    for (const Item item : batch) local.take(item);
    sequence = local;
  }

  std::vector<Item> buffers = std::vector<Item>(add_tokens * batch_items);
  alignas(128) std::uint64_t made = 0;
  alignas(128) SequenceCheck sequence;
};

template <class Style>
auto source_of(Style& style, std::uint64_t items) {
  return [&style, items](tbb::flow_control& control) {
    if (style.made < items) return style.make(items);
    control.stop();
    return typename Style::Token{};
  };
}

template <class Style, std::uint64_t amount>
constexpr auto add =
    [](typename Style::Token token) noexcept { return Style::template apply<Add<amount>>(token); };

template <class Style>
Lap pipeline_adds(std::uint64_t items) {
  using Token = typename Style::Token;
  Style style;
  const double seconds = Arena::time([&] {
    tbb::parallel_pipeline(
        add_tokens,
        tbb::make_filter<void, Token>(in_order, source_of(style, items)) &
            tbb::make_filter<Token, Token>(parallel, add<Style, 1>) &
            tbb::make_filter<Token, Token>(parallel, add<Style, 2>) &
            tbb::make_filter<Token, Token>(parallel, add<Style, 3>) &
            tbb::make_filter<Token, void>(in_order, [&](Token token) { style.check(token); }));
  });
  style.sequence.expect(items);
  return {static_cast<double>(items), seconds};
}

// The source makes its next token only when the lightweight nodes have returned, so they keep the
// order with no sequencer and need no limiter.
template <class Style>
Lap flow_adds(std::uint64_t items) {
  using Token = typename Style::Token;
  using Stage = flow::function_node<Token, Token, flow::lightweight>;
  Style style;
  const double seconds = Arena::time([&] {
    flow::graph graph;
    flow::input_node<Token> source(graph, source_of(style, items));
    Stage first(graph, flow::unlimited, add<Style, 1>);
    Stage second(graph, flow::unlimited, add<Style, 2>);
    Stage third(graph, flow::unlimited, add<Style, 3>);
    flow::function_node<Token, flow::continue_msg, flow::lightweight> sink(
        graph, flow::unlimited, [&](Token token) noexcept {
          style.check(token);
          return flow::continue_msg{};
        });
    flow::make_edge(source, first);
    flow::make_edge(first, second);
    flow::make_edge(second, third);
    flow::make_edge(third, sink);
    source.activate();
    graph.wait_for_all();
  });
  style.sequence.expect(items);
  return {static_cast<double>(items), seconds};
}

// Tokens are the numbers of pieces. Their digests wait in slots, since a flow graph copies tokens.
class Watch {
 public:
  explicit Watch(const Log& log) : log_(log) {}

  std::size_t next(tbb::flow_control& control) {
    if (next_ == log_.pieces().size()) control.stop();
    return next_++;
  }

  std::size_t parse(std::size_t piece) {
    slots_[piece % slots_.size()].digest = parsers_.local().parse(log_.pieces()[piece]);
    return piece;
  }

  void detect(std::size_t piece) {
    for (auto& each : detector_.take(slots_[piece % slots_.size()].digest)) found_.push_back(each);
  }

  Lap finish(double seconds) const {
    log_.expect(found_);
    return {static_cast<double>(log_.lines()), seconds};
  }

 private:
  struct alignas(128) Slot {
    logwatch::Digest digest;
  };

  const Log& log_;
  std::vector<Slot> slots_ = std::vector<Slot>(tokens);
  tbb::enumerable_thread_specific<logwatch::Parser> parsers_;
  alignas(128) std::size_t next_ = 0;
  alignas(128) logwatch::Detector detector_ = new_detector();
  std::vector<logwatch::BreakIn> found_;
};

Lap pipeline_logwatch(const Log& log) {
  using Piece = std::size_t;
  Watch watch(log);
  return watch.finish(Arena::time([&] {
    tbb::parallel_pipeline(
        tokens,
        tbb::make_filter<void, Piece>(in_order, [&](tbb::flow_control& end) {
          return watch.next(end);
        }) & tbb::make_filter<Piece, Piece>(parallel, [&](Piece each) {
          return watch.parse(each);
        }) & tbb::make_filter<Piece, void>(in_order, [&](Piece each) { watch.detect(each); }));
  }));
}

Lap flow_logwatch(const Log& log) {
  using Piece = std::size_t;
  Watch watch(log);
  return watch.finish(Arena::time([&] {
    flow::graph graph;
    flow::input_node<Piece> source(graph, [&](tbb::flow_control& end) { return watch.next(end); });
    flow::limiter_node<Piece> limiter(graph, tokens);
    flow::function_node<Piece, Piece> parse(graph, flow::unlimited,
                                            [&](Piece each) { return watch.parse(each); });
    flow::sequencer_node<Piece> sequencer(graph, [](Piece each) { return each; });
    flow::function_node<Piece> detect(graph, flow::serial, [&](Piece each) {
      watch.detect(each);
      return flow::continue_msg{};
    });
    flow::make_edge(source, limiter);
    flow::make_edge(limiter, parse);
    flow::make_edge(parse, sequencer);
    flow::make_edge(sequencer, detect);
    flow::make_edge(detect, limiter.decrementer());
    source.activate();
    graph.wait_for_all();
  }));
}

}  // namespace

std::vector<Contender> tbb_three_adds() {
  return {{"oneTBB flow graph", flow_adds<OneByOne>},
          {"oneTBB pipeline", pipeline_adds<OneByOne>},
          {"oneTBB flow graph, batched", flow_adds<InBatches>},
          {"oneTBB pipeline, batched", pipeline_adds<InBatches>}};
}

std::vector<Contender> tbb_logwatch(const std::shared_ptr<const Log>& log) {
  return {{"oneTBB flow graph", [log](std::uint64_t) { return flow_logwatch(*log); }},
          {"oneTBB pipeline", [log](std::uint64_t) { return pipeline_logwatch(*log); }}};
}

}  // namespace weir::bench
