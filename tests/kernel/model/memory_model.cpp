// Runs the channel's own headers under a weak memory model. Then it goes without each ordering,
// barrier and time limit in turn, and every one of those runs must fail.
//
//     test_memory_model [EXECUTIONS]
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <string_view>

#include "tests/kernel/model/broadcast_scenario.hpp"
#include "tests/kernel/model/channel_scenario.hpp"
#include "tests/kernel/model/streams_scenario.hpp"
#include "tests/kernel/model/tap_scenario.hpp"

namespace weir::model {
namespace {

// Of each scenario as written.
constexpr rl::iteration_t quick_executions = 10'000;
constexpr rl::iteration_t long_executions = 80'000;
// A weakened run ends at its first fault.
constexpr rl::iteration_t most_weakened_executions = 300'000;

struct Maker {
  const char* name;
  std::unique_ptr<Scenario> (*make)();
};

template <class Made>
std::unique_ptr<Scenario> make() {
  return std::make_unique<Made>();
}

constexpr std::array scenarios{
    Maker{"items and signals", make<ChannelScenario<Plain, Owned>>},
    Maker{"items that are moved", make<ChannelScenario<Owned, NoSignal>>},
    Maker{"lone items", make<ChannelScenario<Lone, NoSignal, 5>>},
    Maker{"two subscribers", make<BroadcastScenario>},
    Maker{"a tap", make<TapScenario<NoSignal>>},
    Maker{"a tap with signals", make<TapScenario<UnguardedSignal>>},
    Maker{"two streams", make<StreamsScenario<Plain, 6>>},
    Maker{"lone items in two streams", make<StreamsScenario<LoneAmongSignals, 10>>},
};

// Orderings that C++ needs, and whose absence Relacy cannot show.
struct Exception {
  bool covers(const Site& site) const { return site.file_name() == file && site.call == call; }

  std::string_view file;
  std::string_view call;
  const char* reason;
};

constexpr const char* no_load_buffering =
    "it keeps a joining subscriber from reading a position that the publisher stores after it has "
    "counted that subscriber, and no simulated load reads a later store";
constexpr std::array exceptions{
    Exception{"audience.hpp", "fetch_and", no_load_buffering},
    Exception{"home.hpp", "load", no_load_buffering},
};

class Execution : public rl::test_suite<Execution, threads> {
 public:
  void thread(unsigned index) {
    bool damaged = false;
    try {
      scenario_->run(index);
    } catch (const ChannelError&) {
      damaged = true;  // a failed assertion never returns, so it must wait until after the handler
    }
    RL_ASSERT(!damaged);
  }

 private:
  static unsigned choose_scenario() {
    if (sites.weakened == nullptr) return sites.scenario;
    for (;;) {
      const unsigned scenario = rl::rand(scenarios.size());
      if ((sites.weakened->scenarios >> scenario & 1) != 0) return scenario;
    }
  }

  Machine machine_;
  std::unique_ptr<Scenario> scenario_ = scenarios[choose_scenario()].make();
};

// Execution n is drawn from the seed n. A failure that is not expected prints its history.
bool finds_fault(rl::iteration_t executions) {
  std::ostream nowhere(nullptr);
  rl::test_params params;
  params.iteration_count = executions;
  params.execution_depth_limit = 1'000'000;
  params.progress_stream = &nowhere;
  params.output_stream = sites.weakened == nullptr ? &std::cerr : &nowhere;
  const bool is_found = !rl::simulate<Execution>(params);
  std::cout << (is_found ? rl::test_result_str(params.test_result) : "no fault") << " after "
            << params.stop_iteration << " executions" << std::endl;
  return is_found;
}

bool is_right_as_written(rl::iteration_t executions) {
  for (sites.scenario = 0; sites.scenario != scenarios.size(); ++sites.scenario) {
    std::cout << scenarios[sites.scenario].name << ", as written: " << std::flush;
    if (finds_fault(executions)) return false;
  }
  return true;
}

bool is_needed(const Site& site) {
  std::cout << site.file_name() << ':' << site.place.line << ", without the " << site.safeguard
            << " of " << site.call << ": ";
  for (const Exception& exception : exceptions) {
    if (!exception.covers(site)) continue;
    std::cout << "not tried, since " << exception.reason << '\n';
    return true;
  }
  sites.weakened = &site;
  return finds_fault(most_weakened_executions);
}

bool check(rl::iteration_t executions) {
  if (!is_right_as_written(executions)) return false;
  const auto needless = std::ranges::count(sites.found(), false, is_needed);
  std::cout << needless << " of " << sites.found().size() << " safeguards seem needless\n";
  const bool are_exceptions_used = std::ranges::all_of(exceptions, [](const Exception& exception) {
    return std::ranges::count_if(sites.found(),
                                 [&](const Site& site) { return exception.covers(site); }) == 1;
  });
  if (!are_exceptions_used) std::cout << "each exception must cover exactly one safeguard\n";
  return needless == 0 && are_exceptions_used;
}

rl::iteration_t default_executions() {
  const char* const is_long = std::getenv("WEIR_LONG_TESTS");
  return is_long != nullptr && std::string_view(is_long) == "1" ? long_executions
                                                                : quick_executions;
}

}  // namespace
}  // namespace weir::model

int main(int argc, char** argv) {
  const auto executions =
      argc > 1 ? std::strtoull(argv[1], nullptr, 10) : weir::model::default_executions();
  if (argc <= 2 && executions > 0) {
    return weir::model::check(executions) ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  std::fputs("usage: test_memory_model [EXECUTIONS]\n", stderr);
  return 2;
}
