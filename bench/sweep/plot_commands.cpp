#include "bench/sweep/plot_commands.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <stdexcept>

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
  return {{"A", "", "The results to start from, as CSV or JSON", store_name(options.a)},
          {"B", "", "The results whose rates are divided by those of A", store_name(options.b)},
          {"--format", "table|json", "Default: table",
           [=, &options](Text text) { options.as_json = detail::parse_choice(text, formats) == 1; },
           formats},
          {"--picture", "FILE", "Also draw the ratios, as .svg, .png or .pdf", store_picture},
          no_titles_flag(options.titles),
          {"--drift", "SHARE", "By how much two runs of one build may differ here (default: 20%)",
           [&options](Text text) { options.drift = parse_share(text); }},
          {"--fail-if-slower", "SHARE",
           "Exit with 1 if a point's whole interval is this much slower, as in 5% or 0",
           [&options](Text text) { options.tolerance = parse_share(text); }}};
}

std::optional<std::string> draw_report(const std::vector<std::string>& results,
                                       const std::string& folder, const Look& look) {
  std::vector<std::string> words{"report"};
  for (const std::string& format : look.formats) words.push_back("--format=" + format);
  if (!look.titles) words.emplace_back("--no-titles");
  words.emplace_back("--");
  words.insert(words.end(), results.begin(), results.end());
  words.push_back(folder);
  return run_plotter(words);
}

void run_command(const PlotOptions& options) {
  if (options.results.empty()) throw std::invalid_argument("RESULTS is required (see --help)");
  fs::path folder = options.folder;
  if (folder.empty() && !options.results.front().starts_with("/dev/")) {
    folder = fs::path(options.results.front()).parent_path();
  }
  if (folder.empty()) folder = ".";
  if (const auto reason = draw_report(options.results, folder, options.look)) {
    throw std::runtime_error(*reason);
  }
}

void run_command(const CompareOptions& options) {
  if (!options.picture.empty()) detail::refuse_overwriting(options.picture, {options.a, options.b});
  std::vector<std::string> words{"compare"};
  if (options.as_json) words.emplace_back("--json");
  if (!options.titles) words.emplace_back("--no-titles");
  if (!options.picture.empty()) words.push_back("--picture=" + options.picture);
  if (options.drift) words.push_back(fmt::format("--drift={}", *options.drift));
  if (options.tolerance) words.push_back(fmt::format("--tolerance={}", *options.tolerance));
  words.insert(words.end(), {"--", options.a, options.b});
  if (const auto reason = run_plotter(words)) throw std::runtime_error(*reason);
}

}  // namespace weir::bench
