#include "bench/sweep/series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace weir::bench {
namespace {

// Runs until a run is long enough to count.
template <class Run>
void calibrate(Pace& pace, Run run) {
  for (bool too_short = true; too_short;) {
    const Trial trial = run(pace.work());
    too_short = pace.record(static_cast<double>(trial.datasets), trial.seconds);
  }
}

// Real datasets differ, so a repeat takes in all of them.
std::uint64_t fewest_datasets(const Pool& pool, const Method& method) {
  return method.input.path.empty() ? 1 : pool.size();
}

std::vector<unsigned> cpus_of(const detail::Plan& plan) {
  std::vector<unsigned> cpus;
  for (const detail::Plan::Worker& worker : plan.workers) cpus.push_back(worker.cpu);
  return cpus;
}

std::string pins_of(const detail::Plan& plan) {
  std::vector<unsigned> cpu_of(plan.shape.nodes.size());
  for (const detail::Plan::Worker& worker : plan.workers) {
    for (const std::size_t node : worker.nodes) cpu_of[node] = worker.cpu;
  }
  std::string pins;
  for (std::size_t node = 0; node < cpu_of.size(); ++node) {
    pins += fmt::format("{}{}={}", node == 0 ? "" : ",", plan.shape.nodes[node].name, cpu_of[node]);
  }
  return pins;
}

// Undisturbed repeats before disturbed ones, and then the wanted distance before the others.
Summary best_summary(const std::vector<Repeat>& repeats, Distance wanted) {
  std::optional<Summary> fallback;
  for (const Distance distance : {wanted, Distance::near, Distance::far, Distance::one_cpu}) {
    const std::optional<Summary> summary = summarise(repeats, distance);
    if (summary && summary->kept > 0) return *summary;
    if (!fallback) fallback = summary;
  }
  if (fallback) return *fallback;
  Summary moved = summarise(repeats, Distance::changed).value();
  moved.kept = 0;
  return moved;
}

}  // namespace

Ceiling::Ceiling(const Pool& pool, unsigned cpu, const Method& method)
    : pool_(pool),
      cpu_(cpu),
      meter_({cpu}),
      pace_(method.repeat_seconds, fewest_datasets(pool, method)) {}

void Ceiling::repeat() {
  const auto run = [&](std::uint64_t datasets) { return run_one_core(cpu_, pool_, datasets); };
  if (repeats_.empty()) calibrate(pace_, run);
  Trial trial;
  const Conditions conditions = meter_.observe([&] { trial = run(pace_.work()); });
  pace_.record(static_cast<double>(trial.datasets), trial.seconds);
  repeats_.push_back({trial.values_per_second, conditions});
}

double Ceiling::rate() const { return summarise(repeats_, Distance::one_cpu).value().median; }

Series::Series(const Point& point, const detail::Plan& plan, const Pool& pool, const Method& method)
    : point_(point),
      plan_(plan),
      pool_(pool),
      method_(method),
      meter_(cpus_of(plan)),
      pace_(method.repeat_seconds, fewest_datasets(pool, method)) {}

void Series::repeat() {
  const auto run = [&](std::uint64_t datasets, double rate = 0) {
    return run_graph(point_, plan_, pool_, datasets, rate);
  };
  if (repeats() == 0) calibrate(pace_, run);

  Trial saturated;
  const Conditions at_saturation = meter_.observe([&] { saturated = run(pace_.work()); });
  // Half as long, and paced by the run just before, which most likely met the same machine.
  const double datasets = static_cast<double>(saturated.datasets) * method_.load / 2;
  Trial paced;
  const Conditions at_pace = meter_.observe([&] {
    paced = run(std::max(static_cast<std::uint64_t>(datasets), fewest_datasets(pool_, method_)),
                method_.load * saturated.values_per_second);
  });

  pace_.record(static_cast<double>(saturated.datasets), saturated.seconds);
  bytes_per_value_ = saturated.bytes_per_value;
  saturated_.add(saturated, at_saturation, method_.repeats);
  paced_.add(paced, at_pace, method_.repeats);
}

std::size_t Series::kept_at(Distance distance) const {
  const std::optional<Summary> summary = summarise(saturated_.repeats, distance);
  return summary ? summary->kept : 0;
}

Row Series::row(Distance distance) const {
  const auto rate_at = [&](Distance apart) -> std::optional<double> {
    if (kept_at(apart) == 0) return std::nullopt;
    return summarise(saturated_.repeats, apart)->median;
  };
  const Summary rate = best_summary(saturated_.repeats, distance);
  const Summary paced = best_summary(paced_.repeats, rate.distance);
  Row row{.point = point_,
          .input = method_.input.path,
          .placement = pins_of(plan_),
          .rate = rate,
          .repeats = repeats(),
          .near_rate = rate_at(Distance::near),
          .far_rate = rate_at(Distance::far),
          .bytes_per_value = bytes_per_value_,
          .latency = saturated_.latency(rate),
          .paced_rate = paced.median,
          .paced_latency = paced_.latency(paced)};
  if (!row.input.empty()) {
    row.point.recipe.zeros = std::round(pool_.zeros() * 1e4) / 1e4;
    row.point.recipe.dataset_size = (pool_.values().size() + pool_.size() / 2) / pool_.size();
  }
  return row;
}

// A long series thins each repeat's latencies evenly, so that its memory stays flat.
void Series::Runs::add(const Trial& trial, const Conditions& conditions, std::size_t planned) {
  constexpr std::size_t most_latencies = 16'384;
  repeats.push_back({trial.values_per_second, conditions});
  const std::size_t stride = planned * trial.latencies_ns.size() / most_latencies + 1;
  std::vector<double>& kept = latencies_ns.emplace_back();
  for (std::size_t i = repeats.size() % stride; i < trial.latencies_ns.size(); i += stride) {
    kept.push_back(trial.latencies_ns[i]);
  }
}

Latency Series::Runs::latency(const Summary& summary) const {
  std::vector<double> all;
  for (const std::size_t i : summary.used) {
    all.insert(all.end(), latencies_ns[i].begin(), latencies_ns[i].end());
  }
  return {quantile(all, 0.5), quantile(all, 0.99)};
}

}  // namespace weir::bench
