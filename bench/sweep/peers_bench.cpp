// The variance graph on weir, against the same graph, tagged, on other libraries' queues.
//
// The peers get weir's vector filter and sums, and two things that weir's graph has not: plain
// loops in place of an executor, and no queues from v and w to x.
#include <fmt/format.h>

#include <array>
#include <memory>
#include <optional>
#include <span>

#include "bench/harness/contest.hpp"
#include "bench/sweep/grid.hpp"
#include "bench/sweep/trial.hpp"
#include "workloads/variance/kernels.hpp"
#include "workloads/variance/partials.hpp"

#if __has_include(<atomic_queue/atomic_queue.h>)
#include "bench/peers/atomic_queue.hpp"
#define WEIR_HAS_ATOMIC_QUEUE
#endif
#if __has_include(<boost/lockfree/spsc_queue.hpp>)
#include "bench/peers/boost.hpp"
#define WEIR_HAS_BOOST
#endif
#if __has_include(<ck_ring.h>)
#include "bench/peers/concurrency_kit.hpp"
#define WEIR_HAS_CK
#endif
#if __has_include(<readerwriterqueue/readerwriterqueue.h>)
#include "bench/peers/moodycamel.hpp"
#define WEIR_HAS_MOODYCAMEL
#endif

namespace weir::bench {
namespace {

using namespace variance;

static_assert(paper_dataset_size <= block_size, "u filters a whole dataset at once");

using Tokens = std::span<const Token>;

// The ways to use a queue. `push` returns how many tokens the queue has taken, and `drain` calls
// `take` with each token that has come, or with a span of them.
template <class Queue>
struct TokenByToken {
  std::size_t push(Tokens tokens) {
    std::size_t count = 0;
    while (count < tokens.size() && queue.try_push(tokens[count])) ++count;
    return count;
  }

  void drain(auto& take) {
    Token token{};
    for (std::size_t count = 0; count < paper_buffer && queue.try_pop(token); ++count) take(token);
  }

  Queue queue;
};

// Both threads alternate between v's queue and w's, token by token, so neither can wait for the
// other in vain.
template <class Queue>
struct WithWaitingCalls {
  std::size_t push(Tokens tokens) {
    queue.push(tokens.front());
    return 1;
  }

  void drain(auto& take) { take(queue.pop()); }

  Queue queue;
};

// Boost's bulk calls. The receiver takes each token where it lies, or copies them all out.
template <class Ring, bool in_place>
struct WithBulkCalls {
  std::size_t push(Tokens tokens) { return ring.push(tokens.data(), tokens.size()); }

  void drain(auto& take) {
    if constexpr (in_place) {
      ring.consume_all([&](const Token& token) { take(token); });
    } else {
      std::array<Token, paper_buffer> tokens;
      take(Tokens(tokens.data(), ring.pop(tokens.data(), tokens.size())));
    }
  }

  Ring ring;
};

// v or w.
struct Receiver {
  void operator()(const Token& token) {
    token.tag == Token::item ? sums.take_value(token.value) : sums.take_mark(token.tag - 1);
    finish_if_complete();
  }

  void operator()(Tokens tokens) {
    while (!tokens.empty()) {
      const std::span<double> room = sums.room();
      const Tokens run = tokens.first(std::min(tokens.size(), room.size()));
      std::size_t count = untag(run, room.data());
      sums.commit(count);
      if (count < run.size()) sums.take_mark(run[count++].tag - 1);
      finish_if_complete();
      tokens = tokens.subspan(count);
    }
  }

  void finish_if_complete() {
    if (sums.is_complete()) sums.finish_block(partials[finished++ % partials.size()]);
  }

  BlockSums sums;
  std::array<Partial, 4 * paper_buffer> partials{};  // more than one side can be ahead
  std::uint64_t finished = 0;
};

template <class Queue>
void send_datasets(const Pool& pool, std::uint64_t datasets, Queue& to_v, Queue& to_w) {
  alignas(64) std::array<double, block_size> kept;
  alignas(64) std::array<Token, block_size + 1> tokens;
  for (std::uint64_t i = 0; i < datasets; ++i) {
    const auto dataset = pool.dataset(i % pool.size());
    const std::size_t count = filter(dataset, kept.data());
    tag({kept.data(), count}, tokens.data());
    tokens[count] = {dataset.size() + 1, 0};
    Tokens for_v(tokens.data(), count + 1);
    for (Tokens for_w = for_v; !for_v.empty() || !for_w.empty();) {
      if (!for_v.empty()) for_v = for_v.subspan(to_v.push(for_v));
      if (!for_w.empty()) for_w = for_w.subspan(to_w.push(for_w));
    }
  }
}

template <class Queue>
Lap run_on(const Pool& pool, const std::vector<unsigned>& cpus, std::uint64_t datasets) {
  struct alignas(128) Edge : Queue {};
  const auto to_v = std::make_unique<Edge>();
  const auto to_w = std::make_unique<Edge>();
  std::vector<double> variances(datasets);
  const auto receive = [&] {
    Receiver v{{shifted_sum, false}};
    Receiver w{{shifted_squares, false}};
    Combiner x(0);
    for (std::uint64_t joined = 0, done = 0; done < datasets;) {
      to_v->drain(v);
      to_w->drain(w);
      for (; joined < std::min(v.finished, w.finished); ++joined) {
        const std::size_t at = joined % v.partials.size();
        if (const auto variance = x.add(v.partials[at], w.partials[at]))
          variances[done++] = *variance;
      }
    }
  };
  const double seconds = time_together(
      {{cpus[0], [&] { send_datasets(pool, datasets, *to_v, *to_w); }}, {cpus[1], receive}});
  for (std::uint64_t i = 0; i < datasets; ++i) pool.check(i % pool.size(), variances[i]);
  return {static_cast<double>(pool.values_in(datasets)), seconds};
}

std::vector<Contender> contenders(double zeros, const std::vector<unsigned>& cpus) {
  if (cpus[0] == cpus[1]) throw std::runtime_error("the peers spin, so they need two CPUs");
  const auto pool = std::make_shared<Pool>(Recipe{.zeros = zeros});
  const auto datasets_in = [](std::uint64_t values) { return values / paper_dataset_size + 1; };
  std::vector<Contender> all;

  for (const Mode mode : {Mode::credit, Mode::tagging}) {
    const Point point{Engine::tuned, {mode}, paper_buffer, {paper_buffer / 4}};
    const detail::Plan plan =
        plan_of(point, {.pin = fmt::format("u={0},v={1},w={1},x={1}", cpus[0], cpus[1])});
    all.push_back({"weir, " + name_of(mode), [=](std::uint64_t values) {
                     const Trial trial = run_graph(point, plan, *pool, datasets_in(values));
                     return Lap{trial.values_per_second * trial.seconds, trial.seconds};
                   }});
  }
  [[maybe_unused]] const auto add = [&](const char* name, auto run) {
    all.push_back(
        {name, [=](std::uint64_t values) { return run(*pool, cpus, datasets_in(values)); }});
  };
#ifdef WEIR_HAS_BOOST
  add("Boost", run_on<TokenByToken<BoostQueue<Token, paper_buffer>>>);
  add("Boost, consume_all", run_on<WithBulkCalls<BoostRing<Token, paper_buffer>, true>>);
  add("Boost, in bulk", run_on<WithBulkCalls<BoostRing<Token, paper_buffer>, false>>);
#endif
#ifdef WEIR_HAS_MOODYCAMEL
  add("moodycamel", run_on<TokenByToken<MoodycamelQueue<Token, paper_buffer>>>);
#endif
#ifdef WEIR_HAS_ATOMIC_QUEUE
  add("atomic_queue", run_on<TokenByToken<AtomicQueue<Token, paper_buffer>>>);
  add("atomic_queue, waiting", run_on<WithWaitingCalls<AtomicQueue<Token, paper_buffer>>>);
#endif
#ifdef WEIR_HAS_CK
  add("Concurrency Kit", run_on<TokenByToken<CkQueue<Token, paper_buffer>>>);
#endif
  return all;
}

}  // namespace
}  // namespace weir::bench

int main(int argc, char** argv) {
  using namespace weir::bench;
  for (const double zeros : {0.0, 0.5, 0.9}) {
    add_contest({fmt::format("variance graph, buffer 64/{:.0f}% zeros", 100 * zeros), "values",
                 [zeros] { return contenders(zeros, cpu_pair()); }});
  }
  return run_contests(argc, argv);
}
