#include "bench/sweep/series.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <random>
#include <utility>

#include "bench/sweep/placement.hpp"

namespace weir::bench {
namespace {

// Runs until a run is long enough to count, and returns the best rate.
template <class Run>
double calibrate(Pace& pace, Run run) {
  double best = 0;
  for (bool too_short = true; too_short;) {
    const Trial trial = run(pace.work());
    too_short = pace.record(static_cast<double>(trial.datasets), trial.seconds);
    best = std::max(best, trial.values_per_second);
  }
  return best;
}

// Real datasets differ, so a repeat takes in all of them.
std::uint64_t fewest_datasets(const Pool& pool, const Method& method) {
  return method.input.path.empty() ? 1 : pool.size();
}

// Undisturbed repeats before disturbed ones, and then the wanted distance before the others.
Distance best_distance(const std::vector<Sample>& samples, Distance wanted) {
  for (const bool kept : {true, false}) {
    for (const Distance distance : {wanted, Distance::near, Distance::far, Distance::one_cpu}) {
      for (const Sample& sample : samples) {
        if (sample.kept == kept && sample.distance == distance) return distance;
      }
    }
  }
  return Distance::changed;
}

// A repeat during which the cores moved has no distance for others to match.
bool stands_for(Distance seen, Distance wanted) {
  return seen == wanted || wanted == Distance::changed;
}

}  // namespace

Ceiling::Ceiling(const Pool& pool, unsigned cpu, const Method& method)
    : pool_(pool),
      cpu_(cpu),
      meter_({cpu}),
      pace_(method.repeat_seconds, fewest_datasets(pool, method)) {}

void Ceiling::repeat(std::size_t round) {
  if (std::exchange(latest_round_, round) == round) return;
  const auto run = [&](std::uint64_t datasets) { return run_one_core(cpu_, pool_, datasets); };
  if (repeats_.empty()) calibrate(pace_, run);
  Trial trial;
  const Conditions conditions = meter_.observe([&] { trial = run(pace_.work()); });
  pace_.record(static_cast<double>(trial.datasets), trial.seconds);
  repeats_.push_back({trial.values_per_second, conditions});
}

double Ceiling::rate() const { return summarise(repeats_, Distance::one_cpu).value().median; }

Series::Series(const Point& point, const Pool& pool, const Method& method,
               std::vector<Sample> earlier)
    : point_(point),
      plan_(plan_of(point, method)),
      pool_(pool),
      method_(method),
      meter_(plan_),
      pace_(method.repeat_seconds, fewest_datasets(pool, method)),
      earlier_(std::move(earlier)) {}

double Series::calibrated_rate() {
  if (calibrated_rate_ == 0) {
    calibrated_rate_ = calibrate(
        pace_, [&](std::uint64_t datasets) { return run_graph(point_, plan_, pool_, datasets); });
  }
  return calibrated_rate_;
}

// The seed depends on the round alone, so rivals get the same datasets at the same times.
Trial Series::run_paced(std::size_t round) const {
  const double mean_size =
      static_cast<double>(pool_.values().size()) / static_cast<double>(pool_.size());
  const auto offered =
      static_cast<std::uint64_t>(std::round(load_ * point_.paced_seconds(method_) / mean_size));
  // Under a load that it cannot carry, it gets no more than it takes in a repeat at saturation.
  const std::uint64_t datasets = std::max(std::min(offered, pace_.work()), fewest_paced_datasets);
  const std::uint64_t seed = std::mt19937_64(method_.seed << 32U | round)();
  return run_graph(point_, plan_, pool_, datasets, {load_, method_.arrivals, seed});
}

void Series::repeat(std::size_t round, double load) {
  calibrated_rate();
  load_ = load;

  Trial saturated;
  Conditions at_saturation =
      meter_.observe([&] { saturated = run_graph(point_, plan_, pool_, pace_.work()); });
  std::vector<Crossing> crossings = meter_.crossings();
  Trial paced;
  Conditions at_pace = meter_.observe([&] { paced = run_paced(round); });
  count(at_saturation.distance);

  if (saturated.moved || paced.moved) {
    at_saturation.distance = at_pace.distance = Distance::changed;  // at which none is kept
    ++moved_;
  }
  pace_.record(static_cast<double>(saturated.datasets), saturated.seconds);
  saturated_.add(saturated, at_saturation, method_.repeats);
  rounds_.push_back(round);
  crossings_.push_back(std::move(crossings));
  paced_.add(paced, at_pace, method_.repeats);
}

// A few short runs at each distance, so that their median outvotes a disturbed one.
void Series::count(Distance distance) {
  constexpr std::ptrdiff_t enough = 3;
  const auto matches = [&](const Counted& each) { return stands_for(each.distance, distance); };
  if (std::count_if(counted_.begin(), counted_.end(), matches) >= enough) return;
  const std::uint64_t datasets = std::max(pace_.work() / 4, fewest_datasets(pool_, method_));
  Tally tally;
  const Conditions conditions =
      meter_.observe([&] { tally = count_graph(point_, plan_, pool_, datasets); });
  counted_.push_back({tally.moved ? Distance::changed : conditions.distance, tally.counts});
  bytes_per_value_ = tally.bytes_per_value;
}

std::vector<Sample> Series::samples() const {
  std::vector<Sample> samples = earlier_;
  for (std::size_t i = 0; i < rounds_.size(); ++i) {
    const auto& [rate, seen] = saturated_.repeats[i];
    samples.push_back({rounds_[i], seen.distance, seen.round_trip_ns, rate});
  }
  for (const Distance distance : {Distance::near, Distance::far, Distance::one_cpu}) {
    const std::optional<Summary> summary = summarise(saturated_.repeats, distance);
    if (!summary || summary->kept == 0) continue;
    for (const std::size_t i : summary->used) samples[earlier_.size() + i].kept = true;
  }
  return samples;
}

Details Series::details_at(Distance distance) const {
  Details details;
  if (const auto summary = summarise(saturated_.repeats, distance)) {
    details.latency = saturated_.latency(*summary);
  }
  if (const auto summary = summarise(paced_.repeats, distance)) {
    details.paced_rate = summary->median;
    details.paced_latency = paced_.latency(*summary);
  }
  for (std::size_t i = 0; i < details.counts.size(); ++i) {
    std::vector<double> values;
    for (const Counted& each : counted_) {
      const std::optional<double>& count = each.counts.at(i);
      if (count && stands_for(each.distance, distance)) values.push_back(*count);
    }
    if (!values.empty()) details.counts.at(i) = quantile(values, 0.5);
  }
  return details;
}

std::vector<Crossing> Series::edges_at(Distance distance) const {
  const std::optional<Summary> summary = summarise(saturated_.repeats, distance);
  std::vector<Crossing> edges = crossings_.back();
  for (std::size_t edge = 0; summary && edge < edges.size(); ++edge) {
    std::vector<double> round_trips;
    for (const std::size_t i : summary->used) {
      round_trips.push_back(crossings_[i][edge].round_trip_ns);
    }
    edges[edge].round_trip_ns = quantile(round_trips, 0.5);
  }
  return edges;
}

Row Series::row(Distance distance) const {
  Row row{.point = point_,
          .samples = samples(),
          .bytes_per_value = bytes_per_value_,
          .load = load_,
          .moved = moved_};
  row.distance = best_distance(row.samples, distance);
  row.details = details_at(row.distance);
  row.edges = edges_at(row.distance);
  const Distance other = row.distance == Distance::near ? Distance::far : Distance::near;
  if (kept_at(row.samples, other) > 0) row.other_details = details_at(other);
  if (!row.details.paced_rate) {  // the cores had moved by each paced run
    const Details paced = details_at(paced_.repeats.back().conditions.distance);
    row.details.paced_rate = paced.paced_rate;
    row.details.paced_latency = paced.paced_latency;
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
  if (all.empty()) return {};
  return {quantile(all, 0.5), quantile(all, 0.99)};
}

}  // namespace weir::bench
