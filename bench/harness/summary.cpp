#include "bench/harness/summary.hpp"

#include <algorithm>

namespace weir::bench {

double quantile(std::vector<double> values, double share) {
  std::sort(values.begin(), values.end());
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  const std::size_t above = std::min(below + 1, values.size() - 1);
  return values[below] + (position - static_cast<double>(below)) * (values[above] - values[below]);
}

std::optional<Summary> summarise(const std::vector<Repeat>& repeats, Distance distance) {
  Summary summary;
  summary.distance = distance;
  for (std::size_t i = 0; i < repeats.size(); ++i) {
    if (repeats[i].conditions.distance == distance) summary.used.push_back(i);
  }
  if (summary.used.empty()) return std::nullopt;

  const auto shared_core = [&](std::size_t i) { return repeats[i].conditions.shared_core; };
  if (!std::ranges::all_of(summary.used, shared_core)) std::erase_if(summary.used, shared_core);

  const auto over_used = [&](double share, auto field) {
    std::vector<double> values;
    values.reserve(summary.used.size());
    for (const std::size_t i : summary.used) values.push_back(field(repeats[i]));
    return quantile(values, share);
  };
  const double usual_share =
      over_used(0.75, [](const Repeat& repeat) { return repeat.conditions.cpu_share; });
  std::erase_if(summary.used, [&](std::size_t i) {
    return repeats[i].conditions.cpu_share < usual_share - tolerated_loss;
  });
  std::vector<std::size_t> kept = summary.used;
  std::erase_if(kept, [&](std::size_t i) {
    const Conditions& seen = repeats[i].conditions;
    return seen.shared_core || seen.stolen_share > tolerated_loss ||
           seen.rival_share > tolerated_rivals;
  });
  summary.kept = kept.size();
  if (!kept.empty()) summary.used = kept;

  const auto value = [](const Repeat& repeat) { return repeat.value; };
  summary.median = over_used(0.5, value);
  summary.lower_quartile = over_used(0.25, value);
  summary.upper_quartile = over_used(0.75, value);
  summary.round_trip_ns =
      over_used(0.5, [](const Repeat& repeat) { return repeat.conditions.round_trip_ns; });
  return summary;
}

}  // namespace weir::bench
