#include <memory>

#include "cli/command.hpp"
#include "runtime/plan/flags.hpp"
#include "workloads/variance/command/command.hpp"
#include "workloads/variance/input/flags.hpp"

namespace weir::cli {

Command variance_command() {
  using namespace variance;
  const auto options = std::make_shared<VarianceOptions>();
  std::vector<std::string> modes = mode_names();
  modes.insert(modes.begin(), "auto");

  std::vector<Flag> flags{
      {"FILE", "", "A .npy file, a table or raw binary, gzipped or not; - is standard input",
       [=](const std::string& text) { options->input.path = text; }},
      {"--mode", "MODE",
       "auto (the default) is the fastest plan; nofilter, tagging and credit run the four nodes",
       [=](const std::string& text) {
         const std::size_t index = detail::parse_choice(text, modes);
         options->mode = index == 0 ? std::nullopt : std::optional(static_cast<Mode>(index - 1));
       },
       modes},
      {"--engine", "ENGINE", "The engine of the four nodes: tuned (the default) or paper",
       [=](const std::string& text) {
         options->engine = static_cast<Engine>(detail::parse_choice(text, engine_names()));
       },
       engine_names()},
      {"--ddof", "N", "Divide by the number of values less N (default: 0)",
       [=](const std::string& text) { options->ddof = detail::parse_count(text); }},
  };
  for (const auto& more : {input_flags(options->input), detail::run_flags(options->run)}) {
    flags.insert(flags.end(), more.begin(), more.end());
  }
  return {"variance",
          "Print the variance of each dataset in a file",
          {"weir variance events.npy --cut 7", "weir variance counts.csv --by columns --ddof 1",
           "weir variance samples.bin --dtype uint16 --dataset-size 1440",
           "weir variance events.npy --mode credit --buffer 64"},
          flags,
          [options] { print_variances(*options); }};
}

}  // namespace weir::cli
