#include "bench/sweep/trial.hpp"

#include <fmt/format.h>

#include <atomic>
#include <optional>
#include <stdexcept>

#include "bench/sweep/event_counter.hpp"
#include "bench/sweep/feed.hpp"
#include "bench/sweep/placement.hpp"
#include "runtime/run.hpp"
#include "weir/graph.hpp"
#include "weir/pinning.hpp"
#include "workloads/variance/moments.hpp"

namespace weir::bench {
namespace {

variance::GraphOptions options_of(const Point& point) {
  return {.mode = point.swept.mode,
          .engine = point.engine,
          .threshold = point.threshold_items(),
          .work = point.work_multiplications};
}

// Returns whether a worker was moved.
bool run_fed(const Point& point, const detail::Plan& plan, variance::GraphOptions options,
             Feed& feed) {
  std::atomic<bool> moved = false;
  options.watch = [&moved, cpus = cpus_of_nodes(plan)](std::size_t node) {
    if (this_thread_cpus() != std::vector{cpus[node]}) moved = true;
  };
  Graph graph;
  add_variance_graph(
      graph, options, [&] { return feed.source(); }, [&] { return feed.judge(); });
  try {
    if (detail::run_planned(graph, plan) == Outcome::interrupted) throw Interrupted{};
    if (!feed.complete()) throw std::runtime_error("some variances never came out");
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{} {}, buffer {}: {}", name_of(point.engine),
                                         name_of(point.swept), point.buffer, error.what()));
  }
  return moved;
}

}  // namespace

detail::Plan plan_of(const Point& point, RunOptions placement) {
  Graph graph;
  add_variance_graph(graph, options_of(point), {}, {});
  placement.buffer = point.slots();
  detail::Plan plan = detail::plan_graph(graph, placement);
  if (plan.hosts.size() > 1) {
    throw std::invalid_argument(
        "--plan: names several processes, but latency is timed within one process");
  }
  return plan;
}

Trial run_graph(const Point& point, const detail::Plan& plan, const Pool& pool,
                std::uint64_t datasets, const Offer& offer) {
  Feed feed(pool, datasets, offer);
  const bool moved = run_fed(point, plan, options_of(point), feed);
  return {.datasets = datasets,
          .seconds = feed.seconds(),
          .values_per_second = static_cast<double>(feed.timed_values()) / feed.seconds(),
          .latencies_ns = feed.latencies_ns(),
          .moved = moved};
}

Tally count_graph(const Point& point, const detail::Plan& plan, const Pool& pool,
                  std::uint64_t datasets) {
  constexpr std::uint64_t first_cache_misses = PERF_COUNT_HW_CACHE_L1D |
                                               PERF_COUNT_HW_CACHE_OP_READ << 8U |
                                               PERF_COUNT_HW_CACHE_RESULT_MISS << 16U;
  Feed feed(pool, datasets);
  variance::Traffic traffic;
  variance::GraphOptions options = options_of(point);
  options.traffic = &traffic;
  const EventCounter cycles(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
  const EventCounter instructions(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
  const EventCounter cache_misses(PERF_TYPE_HW_CACHE, first_cache_misses);
  const EventCounter branch_misses(PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES);
  const bool moved = run_fed(point, plan, options, feed);

  const auto& [u, v, w] = traffic;
  DatasetCounts counts{u.stalls,
                       v.stalls + w.stalls,
                       u.credit_messages + v.credit_messages + w.credit_messages,
                       u.position_reads + v.position_reads + w.position_reads,
                       static_cast<double>(u.bytes_sent) / detail::cache_line,
                       cycles.count(),
                       instructions.count(),
                       cache_misses.count(),
                       branch_misses.count()};
  for (std::optional<double>& count : counts) {
    if (count) *count /= static_cast<double>(feed.all_datasets());
  }
  return {counts, static_cast<double>(u.bytes_sent) / static_cast<double>(feed.all_values()),
          moved};
}

Trial run_one_core(unsigned cpu, const Pool& pool, std::uint64_t datasets) {
  const auto loop = [&] {
    for (std::uint64_t done = 0, index = 0; done < datasets; ++done) {
      pool.check(index, variance::moments_of(pool.dataset(index)).variance());
      if (++index == pool.size()) index = 0;
    }
  };
  const double seconds = time_together({{cpu, loop}});
  return {datasets, seconds, static_cast<double>(pool.values_in(datasets)) / seconds};
}

}  // namespace weir::bench
