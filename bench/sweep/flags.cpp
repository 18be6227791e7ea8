#include "runtime/plan/flags.hpp"

#include <cstdint>
#include <limits>
#include <map>
#include <stdexcept>
#include <utility>

#include "bench/sweep/commands.hpp"
#include "bench/sweep/flag_stores.hpp"
#include "bench/sweep/lists.hpp"
#include "workloads/variance/input/flags.hpp"

namespace weir::bench {
namespace {

using detail::Flag;
using detail::parse_count;
using detail::parse_number;
using Text = const std::string&;

// Small enough that a spreadsheet keeps every digit.
constexpr std::uint64_t largest_seed = std::numeric_limits<std::uint32_t>::max();

template <class Enum>
auto choice_of(std::vector<std::string> names) {
  return [names = std::move(names)](Text text) {
    return static_cast<Enum>(detail::parse_choice(text, names));
  };
}

auto count_from(std::size_t least, std::size_t most) {
  return [=](Text text) { return parse_count(text, least, most); };
}

auto share_up_to(double most) {
  return [=](Text text) { return parse_share(text, most); };
}

Threshold parse_threshold(Text text) {
  if (text.ends_with('%')) return {.share = parse_share(text)};
  return {parse_count(text, 0, most_slots)};
}

std::vector<Flag> grid_flags(Grid& grid) {
  using variance::engine_names;
  std::vector<std::string> modes;
  for (const SweptMode swept : swept_modes()) modes.push_back(name_of(swept));
  const auto parse_mode = [modes](Text text) {
    return swept_modes()[detail::parse_choice(text, modes)];
  };
  return {
      {"--engines", "LIST", "Of paper and tuned (default: both)",
       store_list(grid.engines, choice_of<variance::Engine>(engine_names())), engine_names()},
      {"--modes", "LIST", "Of nofilter, tagging, credit (the default three), inband and equalbytes",
       store_list(grid.modes, parse_mode), modes},
      {"--zeros", "LIST", "Shares of zeros, as in 0:0.9:0.1 (default: 0,0.5,0.9)",
       store_list(grid.zeros, share_up_to(1))},
      {"--buffers", "LIST", "Slots in every data ring, as in 16:4096:x2 (default: 64)",
       store_list(grid.buffers, count_from(1, most_slots))},
      {"--thresholds", "LIST",
       "Credit thresholds, in items or as shares of each buffer (default: 25%)",
       store_list(grid.thresholds, parse_threshold)},
      {"--dataset-sizes", "LIST", "Values in a generated dataset (default: 1024)",
       store_list(grid.dataset_sizes, count_from(1, most_pool_values))},
      {"--clustering", "LIST", "How zeros bunch, from 0 (independent, the default) to 0.999",
       store_list(grid.clustering, share_up_to(0.999))},
      {"--work", "LIST", "Nanoseconds of extra work for each item that v and w get (default: 0)",
       store_list(grid.work_ns,
                  [](Text text) { return parse_number(text, 0, most_work_ns) + 0.0; })},
      {"--rates", "LIST",
       "Offered loads in values a second, as in 2M,8M or 1M:64M:x2 (default: see --load)",
       [&grid](Text text) {
         grid.rates.clear();
         for (Text entry : expand_list(text, most_points, parse_rate))
           grid.rates.push_back(parse_rate(entry));
       }},
  };
}

// `refused` gives the reason for each further flag of a graph's that this command cannot honour.
void add_method_flags(std::vector<Flag>& flags, Method& method,
                      std::map<std::string, std::string> refused) {
  flags.insert(
      flags.end(),
      {{"--repeats", "N", "Timed runs of each point (default: 15)",
        [&](Text text) {
          method.repeats = parse_count(text, 1, most_repeats);
          method.time_limit.reset();
        }},
       {"--duration", "SECONDS", "Length of one repeat (default: 0.01)",
        [&](Text text) { method.repeat_seconds = parse_number(text, 1e-4, most_repeat_seconds); }},
       {"--load", "SHARE",
        "The paced load, as a share of the slowest mode's throughput (default: 0.5)",
        [&](Text text) {
          method.load = parse_share(text, 0.99);
          if (method.load < 0.01) detail::refuse("a share from 0.01 to 0.99", text);
        }},
       {"--arrivals", "even|poisson", "How datasets are spaced at a paced load (default: even)",
        [&](Text text) { method.arrivals = choice_of<Arrivals>(arrivals_names())(text); },
        arrivals_names()},
       {"--seed", "N", "For the generated data and the order of repeats (default: 1)",
        [&](Text text) { method.seed = parse_count(text, 0, largest_seed); }}});

  const std::string one_process = "latency is timed within one process";
  refused.insert({{"--width", "this graph has no parallel region"},
                  {"--profile", "one profile cannot cover many runs; use weir variance --profile"},
                  {"--processes", one_process},
                  {"--mpi", one_process},
                  {"--rank-timeout", one_process},
                  {"--cluster", one_process}});
  for (Flag& flag : detail::run_flags(method.placement)) {
    if (const auto found = refused.find(flag.name); found != refused.end()) {
      flag.help = "Refused here: " + found->second;
      flag.set = [reason = found->second](Text) {
        throw std::invalid_argument("does not apply here: " + reason);
      };
    }
    if (flag.name == "--pin") {
      flag.help += ". Give it again, or list several words, for placements to compare";
      flag.repeatable = true;
      flag.set = [&method, check = flag.set](Text text) {
        const bool is_words =
            text.find('=') == std::string::npos && text.find(',') != std::string::npos;
        for (Text pin : is_words ? detail::split_list(text) : std::vector{text}) {
          check(pin);
          method.pins.push_back(std::exchange(method.placement.pin, ""));
        }
      };
    }
    flags.push_back(std::move(flag));
  }
}

}  // namespace

std::vector<Flag> flags_of(SweepOptions& options) {
  const std::vector<std::string> formats{"table", "csv", "json"};
  std::vector<Flag> flags = grid_flags(options.grid);
  flags.insert(
      flags.end(),
      {{"--format", "table|csv|json", "Default: by the extension of --output, or else a table",
        [=, &options](Text text) { options.format = choice_of<Format>(formats)(text); }, formats},
       {"--output", "FILE", "Save the results here instead of printing them",
        store_name(options.output)},
       {"--resume", "", "Measure only what the output, or its partial file, lacks",
        [&options](Text) { options.resume = true; }}});
  add_method_flags(flags, options.method, {});
  flags.push_back({"--input", "FILE", "Measure real data, read as by weir variance",
                   store_name(options.method.input.path)});
  std::vector<Flag> reading = variance::input_flags(options.method.input);
  reading.push_back({"--datasets", "N", "Measure only the first N datasets", [&options](Text text) {
                       options.method.input_datasets = parse_count(text, 1, most_pool_datasets);
                     }});
  for (Flag& flag : reading) {
    flag.help = "With --input. " + flag.help;
    flag.set = [&options, name = flag.name, set = flag.set](Text text) {
      set(text);
      std::string& given = options.method.input_flags[name];
      given += (given.empty() ? "" : ",") + text;
    };
    flags.push_back(std::move(flag));
  }
  return flags;
}

std::vector<Flag> flags_of(ReproduceOptions& options) {
  std::vector<Flag> flags{{"--output-dir", "DIR", "Where the results go (default: report)",
                           store_name(options.folder)}};
  add_look_flags(flags, options.look);
  add_method_flags(flags, options.method,
                   {{"--buffer", "the experiment sets the buffers; use weir sweep --buffers"}});
  return flags;
}

}  // namespace weir::bench
