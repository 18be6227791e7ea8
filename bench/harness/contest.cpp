#include "bench/harness/contest.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <regex>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "bench/harness/machine.hpp"
#include "bench/harness/rounds.hpp"
#include "bench/harness/standings.hpp"
#include "support/flags.hpp"
#include "support/output_file.hpp"

namespace weir::bench {
namespace {

constexpr std::size_t most_rounds = 100'000;
constexpr std::uint64_t least_work = 64;
// A turn this many times too long sizes the next one afresh. A queue that sleeps can be 200 times
// as slow in one turn as in its best, and would otherwise take most of a contest's time.
constexpr double most_overrun = 25;

std::vector<Contest>& contests() {
  static std::vector<Contest> all;
  return all;
}

Facts& peers() {
  static Facts all;
  return all;
}

Lap take_turn(const Contest& contest, const Contender& contender, const Pace& pace) {
  try {
    Lap lap = contender.run(pace.work());
    if (!(lap.work > 0 && lap.seconds > 0)) throw std::runtime_error("reported no work or no time");
    return lap;
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("{}, {}: {}", contest.name, contender.name, error.what()));
  }
}

// One iteration of the benchmark is one round.
Standings run_contest(const Contest& contest, const std::vector<Contender>& contenders,
                      benchmark::State& state) {
  std::vector<std::string> names;
  std::vector<Pace> paces;
  for (const Contender& contender : contenders) {
    names.push_back(contender.name);
    Pace& pace = paces.emplace_back(contest.turns.seconds, least_work);
    for (bool too_short = true; too_short;) {  // this also warms the contender up
      const Lap lap = take_turn(contest, contender, pace);
      too_short = pace.record(lap.work, lap.seconds);
    }
  }

  Meter meter(contest.cpus);
  std::vector<std::vector<Repeat>> repeats(contenders.size());
  std::vector<std::vector<Lap>> laps(contenders.size());
  std::vector<std::size_t> everyone(contenders.size());
  std::iota(everyone.begin(), everyone.end(), 0);
  const std::size_t rounds = run_rounds(
      /*seed=*/1,
      [&](std::size_t) { return state.KeepRunning() ? everyone : std::vector<std::size_t>(); },
      [&](std::size_t i, std::size_t) {
        Lap& lap = laps[i].emplace_back();
        const Conditions conditions =
            meter.observe([&] { lap = take_turn(contest, contenders[i], paces[i]); });
        if (lap.seconds > most_overrun * contest.turns.seconds) {
          paces[i] = Pace(contest.turns.seconds, least_work);
        }
        paces[i].record(lap.work, lap.seconds);
        repeats[i].push_back({lap.work / lap.seconds, conditions});
      });

  Standings standings{
      contest.name,       contest.unit, contest.cpus, rounds, names, rank(names, repeats, laps),
      contest.turns.paced};
  for (const Standing& row : standings.rows) {
    state.counters[fmt::format("{}, {}", row.contender, name_of(row.rate.distance))] =
        row.rate.median;
  }
  return standings;
}

// The time of a whole round, which Google Benchmark would show, says nothing about a contender.
class TableReporter : public benchmark::BenchmarkReporter {
 public:
  explicit TableReporter(const std::vector<Standings>& finished) : finished_(finished) {}

  bool ReportContext(const Context& /*context*/) override {
    for (const Facts& facts : {describe_machine(), describe_build()}) {
      for (const auto& [name, value] : facts) fmt::print(stderr, "{}: {}\n", name, value);
    }
    for (const auto& [name, version] : peers()) fmt::print("{} {}\n", name, version);
    return true;
  }

  void ReportRuns(const std::vector<Run>& /*runs*/) override {
    while (shown_ < finished_.size()) fmt::print("{}", standings_table(finished_[shown_++]));
    std::fflush(stdout);
  }

 private:
  const std::vector<Standings>& finished_;
  std::size_t shown_ = 0;
};

void print_help() {
  fmt::print(
      "  --rounds=N                   turns for each contender\n"
      "  --json=FILE                  also save the results, for `python3 scripts/plot chart`\n"
      "  --benchmark_filter=REGEX     run only the contests that match\n"
      "  --contenders=REGEX           and in them only the contenders that match\n"
      "  --benchmark_list_tests       name the contests\n");
}

std::regex pattern_of(std::string_view text) {
  try {
    return std::regex(text.begin(), text.end(), std::regex::extended);
  } catch (const std::regex_error&) {
    detail::refuse("a regular expression", text);
  }
}

void run(int argc, char** argv, std::size_t usual_rounds) {
  benchmark::Initialize(&argc, argv, print_help);
  std::optional<std::size_t> asked_rounds;
  std::regex chosen(".");
  std::string json;
  for (int i = 1; i < argc; ++i) {
    const std::string_view word = argv[i];
    const std::string_view value = word.substr(word.find('=') + 1);
    if (word.starts_with("--rounds=")) {
      asked_rounds = detail::parse_count(value, 1, most_rounds);
    } else if (word.starts_with("--contenders=")) {
      chosen = pattern_of(value);
    } else if (word.starts_with("--json=")) {
      json = value;
      detail::check_writable(json);
    } else {
      throw std::invalid_argument(fmt::format("unknown argument {} (see --help)", word));
    }
  }

  warn_if_unoptimised();
  std::vector<Standings> finished;
  bool has_run = false;  // stays so if the contests are only listed
  for (const Contest& contest : contests()) {
    const auto body = [&](benchmark::State& state) {
      std::vector<Contender> contenders = contest.contenders();
      if (contenders.empty()) throw std::runtime_error(contest.name + " has no contenders");
      std::erase_if(contenders,
                    [&](const Contender& each) { return !std::regex_search(each.name, chosen); });
      has_run = true;
      if (contenders.empty()) return state.SkipWithError("no contender matches");
      finished.push_back(run_contest(contest, contenders, state));
    };
    const std::size_t rounds =
        asked_rounds.value_or(std::min(usual_rounds, contest.turns.most_rounds));
    benchmark::RegisterBenchmark(contest.name.c_str(), body)
        ->Iterations(static_cast<benchmark::IterationCount>(rounds))
        ->UseRealTime();
  }
  TableReporter reporter(finished);
  if (benchmark::RunSpecifiedBenchmarks(&reporter) == 0) {
    throw std::invalid_argument("no contest matches the filter");
  }
  if (has_run && finished.empty()) throw std::invalid_argument("no contender matches --contenders");
  benchmark::Shutdown();
  const std::string path = argv[0];
  const std::string suite = path.substr(path.rfind('/') + 1);
  if (!json.empty()) detail::replace_file(json, suite_json(suite, peers(), finished));
}

}  // namespace

void add_contest(Contest contest) { contests().push_back(std::move(contest)); }

void add_peer(const std::string& name, const std::string& version) {
  peers().emplace_back(name, version);
}

int run_contests(int argc, char** argv, std::size_t usual_rounds) {
  try {
    run(argc, argv, usual_rounds);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", argv[0], error.what());
    return dynamic_cast<const std::invalid_argument*>(&error) != nullptr ? 2 : 1;
  }
}

}  // namespace weir::bench
