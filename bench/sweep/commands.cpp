#include "bench/sweep/commands.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <deque>
#include <filesystem>
#include <stdexcept>

#include "bench/sweep/dry_run.hpp"
#include "bench/sweep/placement.hpp"
#include "bench/sweep/sweep.hpp"
#include "runtime/plan/plan_file.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace weir::bench {
namespace {

namespace fs = std::filesystem;

Format format_of(const SweepOptions& options) {
  if (options.format) return *options.format;
  std::string extension = fs::path(options.output).extension();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(letter & 0xFF));
  return extension == ".json" ? Format::json : extension == ".csv" ? Format::csv : Format::table;
}

// A flag that is one value wherever a graph runs is also a list of one here.
template <class T, class One>
void take_as_list(std::vector<T>& list, const std::optional<One>& one, const std::string& flag,
                  std::size_t most) {
  if (!one) return;
  if (!list.empty()) throw std::invalid_argument(fmt::format("give {0} or {0}s, not both", flag));
  if (*one > most) throw std::invalid_argument(fmt::format("{}: choose from 1 to {}", flag, most));
  list = {*one};
}

// A row of results has one buffer, so a plan must give all its rings the same.
std::optional<std::size_t> buffer_in_plan(const std::string& path) {
  const detail::PlanFile plan = detail::read_plan_file(path);
  std::optional<std::size_t> buffer;
  if (plan.buffer) buffer = plan.buffer->value;
  for (const auto& [edge, slots] : plan.buffers) {
    if (buffer.value_or(slots) != slots) {
      plan.refuse(edge.line, "a sweep gives all rings one size; make them equal, or use --buffers");
    }
    buffer = slots;
  }
  return buffer;
}

Grid grid_of(const SweepOptions& options) {
  const Method& method = options.method;
  Grid grid = options.grid;
  take_as_list(grid.buffers, method.placement.buffer, "--buffer", most_slots);
  if (grid.buffers.empty()) {
    take_as_list(grid.buffers, buffer_in_plan(method.placement.plan), "--plan's buffer",
                 most_slots);
  }
  if (method.input.path.empty()) {
    for (const auto& [flag, value] : method.input_flags) {
      if (flag == "--dataset-size") continue;
      throw std::invalid_argument(flag + " describes a file, so it needs --input");
    }
    take_as_list(grid.dataset_sizes, method.input.dataset_size, "--dataset-size", most_pool_values);
  }
  return grid;
}

// Replaces no file unless all can be written.
void save_together(const std::vector<std::pair<std::string, std::string>>& paths_and_texts) {
  std::deque<detail::OutputFile> files;
  for (const auto& [path, text] : paths_and_texts) {
    files.emplace_back(path).writer().append(text);
    files.back().writer().flush_waiting();
  }
  for (detail::OutputFile& file : files) file.commit();
}

void note_moved_workers(const Results& results) {
  std::size_t moved = 0;
  for (const Record& row : results.rows) moved += row["repeats_moved"].get<std::size_t>();
  if (moved == 0) return;
  detail::note(fmt::format(
      "warning: {} repeat{} set aside, because something changed a worker's CPU affinity", moved,
      moved == 1 ? " was" : "s were"));
}

void note_disturbance(const Results& results) {
  const auto disturbed = std::ranges::count_if(results.rows, [](const Record& row) {
    return row["repeats_kept"] == 0 && row["repeats_moved"] != row["repeats"].size();
  });
  if (disturbed == 0) return;
  detail::note(fmt::format("warning: {} of {} rows had no undisturbed repeat: the machine was busy",
                           disturbed, results.rows.size()));
}

}  // namespace

void run_command(const SweepOptions& options) {
  const Method& method = options.method;
  Grid grid = grid_of(options);
  points_of(grid, method);  // a bad grid is refused before all else
  if (method.placement.dry_run) {
    grid.placements = placements_of(method);
    return print_dry_run(points_of(grid, method), method);
  }
  detail::refuse_overwriting(options.output,
                             {method.input.path, method.placement.plan, method.placement.learn});
  const Format format = format_of(options);
  ResultsFile file(options.output, format);
  const std::optional<Results> saved = options.resume ? file.resume() : std::nullopt;
  grid.placements = placements_of(method, saved ? &*saved : nullptr);

  const Results results = sweep(points_of(grid, method), method, file, saved);
  detail::replace_file(options.output, results_text(results, format));
  file.remove_unfinished();
  note_moved_workers(results);
  note_disturbance(results);
  if (options.output == "-") return;
  const std::size_t rows = results.rows.size();
  detail::note(fmt::format("wrote {} row{} to {}", rows, rows == 1 ? "" : "s", options.output));
}

void run_command(const ReproduceOptions& options) {
  const Method& method = options.method;
  const std::vector<Placement> placements = placements_of(method);  // before there is a folder
  std::vector<Point> points = paper_points(method, placements);
  const auto of_the_paper = std::ssize(points);
  for (const Point& point : baseline_points(method, placements)) points.push_back(point);
  if (method.placement.dry_run) return print_dry_run(points, method);

  const fs::path folder = options.folder;
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw std::system_error(error, "cannot make the folder " + options.folder);
  const std::string csv = folder / "results.csv";
  const std::string json = folder / "results.json";
  const std::string baselines_csv = folder / "baselines.csv";
  ResultsFile file(csv, Format::csv);
  for (const std::string& path : {json, baselines_csv}) detail::check_writable(path);

  // The baselines are saved apart, so that the results hold the paper's experiment and no more.
  Results results = sweep(points, method, file);
  note_moved_workers(results);
  Results baselines = results;
  baselines.rows.erase(baselines.rows.begin(), baselines.rows.begin() + of_the_paper);
  results.rows.resize(of_the_paper);
  save_together({{csv, results_text(results, Format::csv)},
                 {json, results_text(results, Format::json)},
                 {baselines_csv, results_text(baselines, Format::csv)}});
  file.remove_unfinished();

  if (const auto reason = draw_report({csv, baselines_csv}, folder, options.look)) {
    note_disturbance(results);  // as the report would have
    detail::note(
        fmt::format("the measurements are saved, but not drawn: {}, then run: weir plot {} {}",
                    *reason, csv, baselines_csv));
  }
}

}  // namespace weir::bench
