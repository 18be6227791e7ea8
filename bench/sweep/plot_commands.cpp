#include "bench/sweep/plot_commands.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <memory>
#include <set>
#include <stdexcept>
#include <utility>

#include "bench/sweep/commands.hpp"
#include "bench/sweep/draw.hpp"
#include "bench/sweep/flag_stores.hpp"
#include "support/output_file.hpp"

namespace weir::bench {
namespace {

namespace fs = std::filesystem;
using detail::Flag;
using Text = const std::string&;

Flag no_titles_flag(bool& titles) {
  return {"--no-titles", "", "Leave out the titles and captions, for a paper to set its own",
          [&titles](Text) { titles = false; }};
}

std::vector<std::string> picture_formats() { return {"svg", "png", "pdf"}; }

// The width and the height, in inches.
std::string parse_figure_size(Text text) {
  const std::size_t cross = text.find('x');
  if (cross == std::string::npos) detail::refuse("WIDTHxHEIGHT in inches, as in 3.3x2.4", text);
  const auto inches = [&](Text side) {
    const double length = detail::parse_number(side);
    if (length < 1 || length > 40) detail::refuse("sides of 1 to 40 inches, as in 3.3x2.4", text);
    return length;
  };
  return fmt::format("{}x{}", inches(text.substr(0, cross)), inches(text.substr(cross + 1)));
}

std::string parse_column_name(Text text) {
  if (detail::trimmed(text).empty()) detail::refuse("the name of a column", text);
  return text;
}

std::string parse_condition(Text text) {
  if (!text.starts_with('=') && text.find('=') != std::string::npos) return text;
  detail::refuse("COLUMN=VALUE, as in engine=tuned", text);
}

void add_choice_flags(std::vector<Flag>& flags, std::vector<std::string>& chosen) {
  const auto add = [&](const char* name, const char* value, const char* help, auto parse) {
    flags.push_back({name, value, help, [&chosen, name, parse](Text text) {
                       chosen.push_back(fmt::format("{}={}", name, parse(text)));
                     }});
  };
  add("--x", "COLUMN", "Draw one figure, along this column (default: the first axis that varies)",
      parse_column_name);
  add("--y", "COLUMN", "What that figure shows (default: values_per_second)", parse_column_name);
  add("--size", "WxH", "Its size in inches, as in 3.3x2.4", parse_figure_size);
  add("--series", "COLUMN", "Give each value of this column a colour (default: mode)",
      parse_column_name);
  add("--where", "COLUMN=VALUE", "Draw only such rows. Give it again for more columns or values",
      parse_condition);
  flags.back().repeatable = true;
}

// This program checks each value, so that a slip is refused before either of the two runs.
void add_sweep_flags(std::vector<Flag>& flags, std::vector<std::string>& words) {
  const std::set<std::string> left_out{"--format", "--output",  "--resume",  "--repeats",
                                       "--learn",  "--dry-run", "--topology"};
  const auto checked = std::make_shared<SweepOptions>();
  for (Flag& flag : flags_of(*checked)) {
    if (left_out.contains(flag.name) || flag.help.starts_with("Refused")) continue;
    flag.help = "With --builds. " + flag.help;
    flag.set = [&words, checked, original = flag](Text text) {
      original.set(text);
      words.push_back(original.name);
      if (!original.value.empty()) words.push_back(text);
    };
    flags.push_back(std::move(flag));
  }
}

std::optional<std::string> draw_results(std::vector<std::string> words,
                                        const std::vector<std::string>& results, Text folder,
                                        const Look& look) {
  for (const std::string& format : look.formats) words.push_back("--format=" + format);
  if (!look.titles) words.emplace_back("--no-titles");
  words.emplace_back("--");
  words.insert(words.end(), results.begin(), results.end());
  words.push_back(folder);
  return run_plotter(words);
}

void check_kind_of_comparison(const CompareOptions& options) {
  if (options.builds && options.drift) {
    throw std::invalid_argument("--drift is for saved files: with --builds, drift cancels");
  }
  if (options.builds || (!options.rounds && options.sweep_words.empty())) return;
  throw std::invalid_argument(
      fmt::format("{} needs --builds: saved files are not measured again",
                  options.rounds ? "--repeats" : options.sweep_words.front()));
}

}  // namespace

void add_look_flags(std::vector<Flag>& flags, Look& look) {
  const auto parse = [](Text text) {
    detail::parse_choice(text, picture_formats());
    return text;
  };
  flags.push_back({"--formats", "LIST", "Of svg, png and pdf (default: svg, and all for Figure 2)",
                   store_list(look.formats, parse), picture_formats()});
  flags.push_back(no_titles_flag(look.titles));
}

std::vector<Flag> flags_of(PlotOptions& options) {
  std::vector<Flag> flags{
      {"RESULTS...", "", "CSV or JSON from weir sweep or weir reproduce",
       [&options](Text text) { store_name(options.results.emplace_back())(text); }},
      {"--output-dir", "DIR", "Where the figures and the report go (default: beside RESULTS)",
       store_name(options.folder)}};
  add_look_flags(flags, options.look);
  add_choice_flags(flags, options.chosen);
  return flags;
}

std::string parse_picture_name(const std::string& text) {
  for (const std::string& format : picture_formats()) {
    if (text.ends_with('.' + format)) return text;
  }
  detail::refuse("a name that ends in .svg, .png or .pdf", text);
}

std::vector<Flag> flags_of(CompareOptions& options) {
  const std::vector<std::string> formats{"table", "json"};
  const auto store_picture = [&options](Text text) { options.picture = parse_picture_name(text); };
  std::vector<Flag> flags{
      {"A", "", "The results to start from, as CSV or JSON", store_name(options.a)},
      {"B", "", "The results whose rates are divided by those of A", store_name(options.b)},
      {"--builds", "", "A and B are weir programs: run a sweep with each, in short turns",
       [&options](Text) { options.builds = true; }},
      {"--format", "table|json", "Default: table",
       [=, &options](Text text) { options.as_json = detail::parse_choice(text, formats) == 1; },
       formats},
      {"--picture", "FILE", "Also draw the ratios, as .svg, .png or .pdf", store_picture},
      no_titles_flag(options.titles),
      {"--drift", "SHARE", "By how much two saved runs of one build may differ (default: 20%)",
       [&options](Text text) { options.drift = parse_share(text); }},
      {"--fail-if-slower", "SHARE",
       "Exit with 1 unless the intervals rule out a slowdown of this much, as in 5%",
       [&options](Text text) { options.tolerance = parse_share(text); }},
      {"--repeats", "N", "With --builds. Turns of each program (default: as needed, in 90 seconds)",
       [&options](Text text) { options.rounds = detail::parse_count(text, 1, most_repeats); }}};
  add_sweep_flags(flags, options.sweep_words);
  return flags;
}

std::optional<std::string> draw_report(const std::vector<std::string>& results,
                                       const std::string& folder, const Look& look) {
  return draw_results({"report"}, results, folder, look);
}

void run_command(const PlotOptions& options) {
  if (options.results.empty()) throw std::invalid_argument("RESULTS is required (see --help)");
  fs::path folder = options.folder;
  if (folder.empty() && !options.results.front().starts_with("/dev/")) {
    folder = fs::path(options.results.front()).parent_path();
  }
  if (folder.empty()) folder = ".";
  std::vector<std::string> words{options.chosen.empty() ? "report" : "figure"};
  words.insert(words.end(), options.chosen.begin(), options.chosen.end());
  if (const auto reason = draw_results(words, options.results, folder, options.look)) {
    throw std::runtime_error(*reason);
  }
}

void run_command(const CompareOptions& options) {
  check_kind_of_comparison(options);
  if (!options.picture.empty()) detail::refuse_overwriting(options.picture, {options.a, options.b});
  std::vector<std::string> words{options.builds ? "builds" : "compare"};
  if (options.rounds) words.push_back(fmt::format("--rounds={}", *options.rounds));
  for (const std::string& word : options.sweep_words) words.push_back("--sweep=" + word);
  if (options.as_json) words.emplace_back("--json");
  if (!options.titles) words.emplace_back("--no-titles");
  if (!options.picture.empty()) words.push_back("--picture=" + options.picture);
  if (options.drift) words.push_back(fmt::format("--drift={}", *options.drift));
  if (options.tolerance) words.push_back(fmt::format("--tolerance={}", *options.tolerance));
  words.insert(words.end(), {"--", options.a, options.b});
  if (const auto reason = run_plotter(words)) throw std::runtime_error(*reason);
}

}  // namespace weir::bench
