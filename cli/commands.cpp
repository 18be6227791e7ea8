#include "cli/commands.hpp"

#include <memory>

#include "bench/sweep/commands.hpp"
#include "cli/channels.hpp"
#include "cli/topology.hpp"
#include "runtime/plan/flags.hpp"
#include "workloads/logwatch/watch.hpp"
#include "workloads/variance/command/flags.hpp"

namespace weir::cli {
namespace {

// Completes a command whose flags fill in an `Options` for `run`.
template <class Options>
Command with(std::vector<Flag> (*flags_of)(Options&), void (*run)(const Options&),
             Command command) {
  constexpr bool is_workload = requires(Options options) { detail::run_flags(options.run); };
  const auto options = std::make_shared<Options>();
  command.flags = flags_of(*options);
  if constexpr (is_workload) {
    for (Flag& flag : detail::run_flags(options->run)) command.flags.push_back(std::move(flag));
  }
  command.run = [=] { run(*options); };
  return command;
}

}  // namespace

std::vector<Command> commands() {
  return {
      with<bench::ReproduceOptions>(
          bench::flags_of, bench::run_command,
          {"reproduce",
           "Measure the paper's Figure 2 on this machine, and write a report",
           {"weir reproduce", "weir reproduce --output-dir pinned --pin u=0,v=1,w=2,x=3"}}),
      with<bench::SweepOptions>(
          bench::flags_of, bench::run_command,
          {"sweep",
           "Measure any grid of the variance experiment",
           {"weir sweep --engines tuned --zeros 0,0.5,0.9 --buffers 64,4096",
            "weir sweep --zeros 0:0.9:0.1 --buffers 16:4096:x4 --output grid.csv --resume",
            "weir sweep --pin u=0,v=1,w=1,x=1 --pin u=0,v=2,w=2,x=2",
            "weir sweep --input events.npy --cut 7 --format json"}}),
      with<bench::PlotOptions>(
          bench::flags_of, bench::run_command,
          {"plot",
           "Draw the figures and the report of saved results",
           {"weir plot report/results.csv", "weir plot here.csv there.json --output-dir figures",
            "weir plot sweep.csv --x buffer --where engine=tuned --size 3.3x2.4 --formats pdf"}}),
      with<bench::CompareOptions>(
          bench::flags_of, bench::run_command,
          {"compare",
           "Say where one build or sweep is faster or slower than another",
           {"weir compare --builds old/weir new/weir --engines tuned --fail-if-slower 5%",
            "weir compare before.csv after.csv --picture change.svg"}}),
      with(variance::flags_of, variance::print_variances,
           {"variance",
            "Print the variance of each dataset in a file",
            {"weir variance events.npy --cut 7", "weir variance counts.csv --by columns --ddof 1",
             "weir variance samples.bin --dtype uint16 --dataset-size 1440",
             "weir variance events.npy --mode credit --buffer 64"}}),
      with(logwatch::flags, logwatch::watch,
           {"logwatch",
            "Find break-ins in sshd logs",
            {"weir logwatch auth.log.2.gz auth.log.1 auth.log",
             "weir logwatch --follow --format json auth.log",
             "journalctl -f -o short-iso | weir logwatch -", "weir logwatch --listen 5140"}}),
      with(topology_flags, print_topology,
           {"topology",
            "Show the CPUs that this process may use, what they share, and how far apart they are",
            {"weir topology", "weir topology --measure --picture cpus.svg",
             "weir topology --measure --format json"}}),
      with(channels_flags, print_channels,
           {"channels",
            "List the named channels of this host, with their fill and their processes",
            {"weir channels", "weir channels --watch", "weir channels --remove ticks"}}),
  };
}

}  // namespace weir::cli
