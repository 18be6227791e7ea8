#include "bench/channel/programme.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <utility>
#include <vector>

#include "bench/channel/venues.hpp"

namespace weir::bench {
namespace {

struct Entry {
  std::string contender;
  Venue venue;
  MakeTrial make;
};

struct Field {
  Event event;
  std::vector<Entry> entries;
};

std::vector<Field>& fields() {
  static std::vector<Field> all;
  return all;
}

std::string shape(std::size_t item_bytes, std::size_t capacity) {
  return fmt::format("{} bytes, capacity {}", item_bytes, capacity);
}

}  // namespace

void enter(const Event& event, const std::string& contender, Venue venue, MakeTrial make) {
  auto field = std::find_if(fields().begin(), fields().end(),
                            [&](const Field& each) { return each.event.name == event.name; });
  if (field == fields().end()) field = fields().insert(field, {event, {}});
  field->entries.push_back({contender, venue, std::move(make)});
}

void add_contests() {
  const std::vector<unsigned> pair = cpu_pair();
  const bool has_two_cpus = pair[0] != pair[1];
  if (!has_two_cpus) fmt::print(stderr, "one CPU is allowed: leaving out what needs two\n");
  for (const Field& field : fields()) {
    const bool on_one = field.entries.front().venue == Venue::one_cpu;
    if (!on_one && !has_two_cpus) continue;
    const Cpus cpus{.sender = pair[0], .receiver = pair[on_one ? 0 : 1]};
    const auto contenders = [&field, cpus] {
      std::vector<Contender> all;
      for (const Entry& entry : field.entries) {
        all.push_back({entry.contender, entry.venue == Venue::two_processes
                                            ? on_processes(entry.make, cpus)
                                            : on_threads(entry.make, cpus)});
      }
      return all;
    };
    add_contest({field.event.name, field.event.unit, contenders, {cpus.sender, cpus.receiver}});
  }
}

Event push_and_pop(std::size_t item_bytes, std::size_t capacity) {
  return {fmt::format("push and pop, {}", shape(item_bytes, capacity))};
}

Event in_bulk(std::size_t capacity) { return {fmt::format("bulk/capacity {}", capacity)}; }

Event round_trip(std::size_t item_bytes) {
  return {fmt::format("round trip, {} bytes", item_bytes), "round trips"};
}

Event with_signals(Number period) { return {fmt::format("signals, one in {} items", period)}; }

Event on_one_cpu(std::size_t capacity) {
  return {fmt::format("one CPU, stream/capacity {}", capacity)};
}

Event round_trip_on_one_cpu() { return {"one CPU, round trip", "round trips"}; }

Event between_processes(std::size_t item_bytes, std::size_t capacity) {
  return {fmt::format("processes, {}", shape(item_bytes, capacity))};
}

Event in_bulk_between_processes(std::size_t capacity) {
  return {fmt::format("processes, bulk/capacity {}", capacity)};
}

}  // namespace weir::bench
