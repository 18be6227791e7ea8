#include "runtime/plan/flags.hpp"

#include <algorithm>
#include <stdexcept>

#include "runtime/plan/limits.hpp"
#include "runtime/plan/settings.hpp"
#include "weir/pinning.hpp"

namespace weir::detail {
namespace {

// Keeps the text of a flag once `check` has accepted it.
template <class Check>
auto store_checked(std::string& target, Check check) {
  return [&target, check](const std::string& text) {
    check(text);
    target = text;
  };
}

auto store_count(std::optional<std::size_t>& target, std::size_t most) {
  return [&target, most](const std::string& text) { target = parse_count(text, 1, most); };
}

auto store_switch(bool& target) {
  return [&target](const std::string&) { target = true; };
}

void require_name(std::string_view text) {
  if (text.empty()) refuse("the name of a file", text);
}

}  // namespace

Flag topology_flag(std::string& target, const std::string& purpose) {
  return {"--topology", "FILE|DESCRIPTION",
          purpose +
              " another machine, given as the XML that lstopo writes or as in "
              "'package:2 l3:2 core:4 pu:2'",
          store_checked(target, [](std::string_view text) {
            if (text.empty()) refuse("a file or a description", text);
          })};
}

std::vector<Flag> run_flags(RunOptions& options) {
  return {
      {"--cpus", "LIST", "Run on these CPUs only, by OS number, as in 0-3,8",
       store_checked(options.cpus, parse_cpu_list)},
      {"--pin", "NODE=CPU,...",
       "Put nodes on CPUs, where those on one CPU share a worker. Or say how the two ends of an "
       "edge are related: same-core, same-cache, other-cache or other-package. Or measure, and "
       "take "
       "the nearest or the farthest CPUs",
       store_checked(options.pin, parse_pins), pin_rule_names()},
      {"--buffer", "N", "Slots in every data ring", store_count(options.buffer, max_buffer)},
      {"--width", "N", "Replicas of every parallel region (default: from the CPUs)",
       store_count(options.width, max_width)},
      {"--plan", "FILE", "Take the placement from this TOML file; other flags override it",
       store_checked(options.plan, require_name)},
      {"--dry-run", "", "Print the placement in the form that --plan reads, and run nothing",
       store_switch(options.dry_run)},
      {"--profile", "FILE",
       "Name the bottleneck, in a .json or .html file, or with - in a table on standard error",
       store_checked(options.profile, require_name)},
      {"--learn", "FILE",
       "Choose widths, workers and ranks from the measurements in this .json profile",
       store_checked(options.learn, require_name)},
      {"--processes", "N", "Spread the nodes over this many processes",
       store_count(options.processes, max_processes)},
      {"--mpi", "", "Run as one rank of a job started by mpirun or srun",
       store_switch(options.mpi)},
      {"--rank-timeout", "SECONDS",
       "With --mpi: end the job when a rank has been silent this long (default: never)",
       store_count(options.rank_timeout, max_rank_timeout)},
      {"--cluster", "CPUS,...",
       "With --dry-run: plan for hosts with these numbers of CPUs, as in 8,4,4 or 1000x16",
       store_checked(options.cluster, parse_cluster)},
      topology_flag(options.topology, "With --dry-run: plan for"),
  };
}

}  // namespace weir::detail

weir::RunOptions weir::take_run_options(int& argc, char** argv) {
  RunOptions options;
  const std::vector<detail::Flag> flags = detail::run_flags(options);
  int kept = std::min(argc, 1);
  bool only_operands = false;
  for (int i = kept; i < argc; ++i) {
    const std::string_view word = argv[i];
    only_operands |= word == "--";
    const std::string_view name = word.substr(0, word.find('='));
    const auto flag = std::find_if(flags.begin(), flags.end(),
                                   [&](const detail::Flag& each) { return each.name == name; });
    if (only_operands || flag == flags.end()) {
      argv[kept++] = argv[i];
      continue;
    }
    detail::for_flag(flag->name, [&] {
      const bool attached = name.size() < word.size();
      if (flag->value.empty()) {
        if (attached) throw std::invalid_argument("takes no value");
        flag->set("");
      } else {
        if (!attached && i + 1 == argc) throw std::invalid_argument("expected " + flag->value);
        flag->set(std::string(attached ? word.substr(name.size() + 1) : argv[++i]));
      }
    });
  }
  argv[kept] = nullptr;
  argc = kept;
  return options;
}
