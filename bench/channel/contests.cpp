#include "bench/channel/contests.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <utility>
#include <vector>

namespace weir::bench {
namespace {

struct Entry {
  std::string contender;
  std::function<Turn(Cpus)> prepare;
};

struct CaseEntries {
  Case which;
  bool on_one_cpu = false;
  std::vector<Entry> entries{};
};

std::vector<CaseEntries>& cases() {
  static std::vector<CaseEntries> all;
  return all;
}

CaseEntries& entries_of(const Case& which) {
  for (CaseEntries& each : cases()) {
    if (each.which.name == which.name) return each;
  }
  return cases().emplace_back(CaseEntries{which});
}

std::vector<Contender> prepare_all(const std::vector<Entry>& entries, Cpus cpus) {
  std::vector<Contender> all;
  for (const Entry& entry : entries) {
    if (Turn turn = entry.prepare(cpus)) all.push_back({entry.contender, std::move(turn)});
  }
  return all;
}

std::string shape(std::size_t item_bytes, std::size_t capacity) {
  return fmt::format("{} bytes, capacity {}", item_bytes, capacity);
}

}  // namespace

void enter(const Case& which, const std::string& contender, std::function<Turn(Cpus)> prepare) {
  entries_of(which).entries.push_back({contender, std::move(prepare)});
}

void enter(const Case& which, const std::string& contender, Placement placement, MakeTrial make) {
  entries_of(which).on_one_cpu = placement == Placement::one_cpu;
  enter(which, contender, [placement, make = std::move(make)](Cpus cpus) {
    return placement == Placement::two_processes ? on_processes(make, cpus)
                                                 : on_threads(make, cpus);
  });
}

void add_contests() {
  const std::vector<unsigned> pair = cpu_pair();
  const bool has_two_cpus = pair[0] != pair[1];
  if (!has_two_cpus) fmt::print(stderr, "one CPU is allowed: leaving out what needs two\n");
  for (const CaseEntries& each : cases()) {
    if (!each.on_one_cpu && !has_two_cpus) continue;
    const Cpus cpus{.sender = pair[0], .receiver = pair[each.on_one_cpu ? 0 : 1]};
    add_contest({each.which.name,
                 each.which.unit,
                 [&each, cpus] { return prepare_all(each.entries, cpus); },
                 {cpus.sender, cpus.receiver},
                 each.which.turns});
  }
}

Case push_and_pop(std::size_t item_bytes, std::size_t capacity) {
  return {fmt::format("push and pop, {}", shape(item_bytes, capacity))};
}

Case forms_of_call() { return {fmt::format("calls, {}", shape(sizeof(Order), usual_capacity))}; }

Case in_batches(std::size_t capacity) { return {fmt::format("batch/capacity {}", capacity)}; }

Case in_ranges(std::size_t capacity) { return {fmt::format("push_range/capacity {}", capacity)}; }

Case in_bulk(std::size_t capacity) { return {fmt::format("bulk/capacity {}", capacity)}; }

Case round_trip(std::size_t item_bytes) {
  return {fmt::format("round trip, {} bytes", item_bytes), "round trips"};
}

Case with_signals(Number period) { return {fmt::format("signals, one in {} items", period)}; }

Case on_one_cpu(std::size_t capacity) {
  return {fmt::format("one CPU, stream/capacity {}", capacity)};
}

Case round_trip_on_one_cpu() { return {"one CPU, round trip", "round trips"}; }

Case between_processes(std::size_t item_bytes, std::size_t capacity) {
  return {fmt::format("processes, {}", shape(item_bytes, capacity))};
}

Case in_bulk_between_processes(std::size_t capacity) {
  return {fmt::format("processes, bulk/capacity {}", capacity)};
}

Case messages_of(std::size_t bytes) {
  return {fmt::format("messages, {} bytes", bytes), "messages"};
}

Case to_subscribers(std::size_t item_bytes, std::size_t subscribers) {
  return {fmt::format("broadcast, {} bytes to {} subscriber{}", item_bytes, subscribers,
                      subscribers == 1 ? "" : "s")};
}

Case broadcast_of(std::size_t message_bytes) {
  return {fmt::format("broadcast, messages of {} bytes to two processes", message_bytes),
          "messages"};
}

Case with_tap(std::size_t item_bytes) {
  return {fmt::format("taps, {}", shape(item_bytes, usual_capacity))};
}

Case paced_at(Number per_second) {
  constexpr double least_items = 100;  // a turn
  const double seconds =
      std::max(2 * default_repeat_seconds, least_items / static_cast<double>(per_second));
  return {fmt::format("latency, {} items a second", per_second),
          "items",
          {.seconds = seconds, .paced = true}};
}

// A turn spans many of the scheduler's time slices.
Case fan_in(Spread spread) {
  return {fmt::format("producers, {} {}", producers,
                      spread == Spread::anywhere ? "and the receiver on two CPUs"
                                                 : "on one CPU and the receiver on another"),
          "items",
          {.seconds = 0.08, .most_rounds = 9}};
}

}  // namespace weir::bench
