#include "bench/sweep/row.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <stdexcept>

#include "bench/harness/summary.hpp"

namespace weir::bench {
namespace {

using detail::Json;

// Whole numbers have no decimal point, so that a reader may take them for integers.
Json exact(std::optional<double> value) {
  if (!value) return nullptr;
  return *value == std::floor(*value) ? Json(static_cast<std::int64_t>(*value)) : Json(*value);
}

Json rounded(std::optional<double> value, double per_unit = 1) {
  return value ? exact(std::round(*value * per_unit) / per_unit) : nullptr;
}

// Over the samples at `distance` that were kept or, if none was, over all at that distance.
double quantile_at(const std::vector<Sample>& samples, Distance distance, double share,
                   double Sample::*member = &Sample::rate) {
  const bool any_kept = kept_at(samples, distance) > 0;
  std::vector<double> values;
  for (const Sample& sample : samples) {
    if (sample.distance == distance && sample.kept == any_kept) values.push_back(sample.*member);
  }
  return quantile(values, share);
}

Json rate_members(const Row& row) {
  const auto rate = [&](Distance distance, double share) {
    return rounded(quantile_at(row.samples, distance, share));
  };
  const auto kept_rate = [&](Distance distance) {
    return kept_at(row.samples, distance) > 0 ? rate(distance, 0.5) : nullptr;
  };
  const std::size_t kept = kept_at(row.samples, row.distance);
  const double round_trip = quantile_at(row.samples, row.distance, 0.5, &Sample::round_trip_ns);
  return {{"values_per_second", rate(row.distance, 0.5)},
          {"lower_quartile", rate(row.distance, 0.25)},
          {"upper_quartile", rate(row.distance, 0.75)},
          {"repeats_kept", kept},
          {"repeats_set_aside", row.samples.size() - kept},
          {"distance", name_of(row.distance)},
          {"round_trip_ns", row.distance == Distance::one_cpu ? nullptr : rounded(round_trip)},
          {"near_values_per_second", kept_rate(Distance::near)},
          {"far_values_per_second", kept_rate(Distance::far)},
          {"one_core_values_per_second", rounded(row.one_core_rate)},
          {"bytes_per_value", rounded(row.bytes_per_value, 1e4)}};
}

void add_timings(Record& record, const std::string& prefix, const Details& details) {
  record[prefix + "latency_median_ns"] = rounded(details.latency.median_ns);
  record[prefix + "latency_p99_ns"] = rounded(details.latency.p99_ns);
  record[prefix + "paced_values_per_second"] = rounded(details.paced_rate);
  record[prefix + "paced_latency_median_ns"] = rounded(details.paced_latency.median_ns);
  record[prefix + "paced_latency_p99_ns"] = rounded(details.paced_latency.p99_ns);
}

void add_counts(Record& record, const std::string& prefix, const DatasetCounts& counts) {
  for (std::size_t i = 0; i < counts.size(); ++i) {
    record[prefix + std::string(count_names.at(i))] = rounded(counts.at(i), 1e4);
  }
}

void add_lists(Record& record, const Row& row) {
  record["edges"] = Json::array();
  for (const Crossing& edge : row.edges) {
    const bool near = edge.round_trip_ns < near_round_trip_ns;
    record["edges"].push_back({{"sender", edge.sender},
                               {"receiver", edge.receiver},
                               {"distance", name_of(near ? Distance::near : Distance::far)},
                               {"round_trip_ns", rounded(edge.round_trip_ns)}});
  }
  for (const Sample& sample : row.samples) {
    record["repeats"].push_back({{"round", sample.round},
                                 {"distance", name_of(sample.distance)},
                                 {"round_trip_ns", rounded(sample.round_trip_ns)},
                                 {"values_per_second", rounded(std::max(sample.rate, 1.0))},
                                 {"kept", sample.kept}});
  }
}

std::string input_flags_text(const Method& method) {
  std::string text;
  for (const auto& [flag, value] : method.input_flags) {
    text += (text.empty() ? "" : " ") + flag.substr(2) + (value.empty() ? "" : "=") + value;
  }
  return text;
}

Distance distance_named(const std::string& name) {
  for (const Distance each :
       {Distance::near, Distance::far, Distance::one_cpu, Distance::changed}) {
    if (name_of(each) == name) return each;
  }
  throw std::runtime_error("a repeat has an unknown distance");
}

}  // namespace

std::size_t kept_at(const std::vector<Sample>& samples, Distance distance) {
  return std::count_if(samples.begin(), samples.end(), [&](const Sample& sample) {
    return sample.kept && sample.distance == distance;
  });
}

Record identity_of(const Point& point, const Method& method) {
  const bool generated = method.input.path.empty();
  Record identity{
      {"engine", name_of(point.engine)},
      {"mode", name_of(point.swept)},
      {"zeros", exact(point.recipe.zeros)},
      {"buffer", point.buffer},
      {"threshold", point.for_all_thresholds ? Json() : Json(point.threshold.in(point.buffer))},
      {"dataset_size", point.recipe.dataset_size},
      {"clustering", generated ? exact(point.recipe.clustering) : nullptr},
      {"placement", point.placement.pins},
      {"input", method.input.path},
      {"seed", point.recipe.seed},
      {"pin", point.placement.word},
      {"repeat_seconds", exact(method.repeat_seconds)},
      {"load", point.rate > 0 ? nullptr : exact(method.load.value_or(default_load))},
      {"input_flags", generated ? "" : input_flags_text(method)},
      {"work_ns", exact(point.work_ns)},
      {"arrivals", arrivals_names()[static_cast<std::size_t>(method.arrivals)]}};
  if (point.rate > 0) identity["offered_values_per_second"] = exact(point.rate);
  return identity;
}

// The members of version 1 come first, and in their order.
Record record_of(const Row& row, const Method& method, const std::string& started) {
  const Record identity = identity_of(row.point, method);
  Record record = Json::object();
  record.insert(identity.begin(), identity.find("placement"));
  record.update(rate_members(row));
  add_timings(record, "", row.details);
  record.update(identity);
  record["offered_values_per_second"] = exact(row.load);
  record["overloaded"] = row.load >= record["values_per_second"].get<double>();
  record["repeats_moved"] = row.moved;
  record["started"] = started;
  record["threshold_share"] =
      row.point.for_all_thresholds ? nullptr : exact(row.point.threshold.share);
  record["buffer_bytes"] = row.point.slots() * row.point.slot_bytes();
  add_counts(record, "", row.details.counts);
  add_timings(record, "other_", row.other_details);
  add_counts(record, "other_", row.other_details.counts);
  add_lists(record, row);
  return record;
}

std::vector<Sample> samples_in(const Record& record) {
  std::vector<Sample> samples;
  for (const Json& each : record.at("repeats")) {
    samples.push_back({each.at("round"), distance_named(each.at("distance")),
                       each.at("round_trip_ns"), each.at("values_per_second"), each.at("kept")});
  }
  return samples;
}

}  // namespace weir::bench
