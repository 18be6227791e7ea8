#include "bench/sweep/sweep.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <fstream>
#include <iterator>
#include <map>
#include <set>
#include <sstream>
#include <stdexcept>

#include "bench/harness/rounds.hpp"
#include "bench/sweep/csv.hpp"
#include "bench/sweep/heat.hpp"
#include "bench/sweep/placement.hpp"
#include "bench/sweep/progress.hpp"
#include "bench/sweep/resume.hpp"
#include "runtime/exec/interrupt.hpp"
#include "support/text.hpp"
#include "weir/pinning.hpp"
#include "workloads/variance/input/open.hpp"
#include "workloads/variance/kernels.hpp"
#include "workloads/variance/work.hpp"

namespace weir::bench {
namespace {

// The largest rings are the ones that might not fit.
void check_placements(const std::vector<Point>& points, const Method& method) {
  const auto ring_bytes = [](const Point& point) {
    const bool has_q_prime =
        point.swept.mode == variance::Mode::credit && point.engine == variance::Engine::paper;
    return point.slots() * point.slot_bytes() * (has_q_prime ? 4 : 1);
  };
  std::map<std::string, Point> largest;
  for (const Point& point : points) {
    Point& so_far = largest[point.placement.pins];
    if (ring_bytes(point) > ring_bytes(so_far)) so_far = point;
  }
  std::set<std::string> warnings;
  for (const auto& [pins, point] : largest) {
    for (const std::string& warning : plan_of(point, method).warnings) {
      if (!warnings.insert(warning).second) continue;
      detail::note(fmt::format("warning: {}", warning));
    }
  }
}

// Also tells the points what it holds.
std::optional<Pool> real_pool(const Method& method, std::vector<Point>& points) {
  if (method.input.path.empty()) return std::nullopt;
  Pool pool(*variance::open_datasets(method.input), method.input.path, method.input_datasets);
  const double zeros = std::round(pool.zeros() * 1e4) / 1e4;
  for (Point& point : points) {
    point.recipe.zeros = zeros;
    point.recipe.dataset_size = (pool.values().size() + pool.size() / 2) / pool.size();
    check_rate(point);
  }
  return pool;
}

// Once, on the CPU that v has first, so that every mode and placement does the same work.
void calibrate_work(std::vector<Point>& points, const Method& method) {
  if (std::ranges::all_of(points, [](const Point& point) { return point.work_ns == 0; })) return;
  const unsigned cpu_of_v = cpus_of_nodes(plan_of(points.front(), method))[1];
  double per_ns = 0;
  time_together({{cpu_of_v, [&] { per_ns = variance::multiplications_per_ns(); }}});
  for (Point& point : points) point.work_multiplications = point.work_ns * per_ns;
}

// Tells two builds of one version apart. The dashes keep a spreadsheet from seeing a number.
std::string program_fingerprint() {
  const std::ifstream program("/proc/self/exe");
  const std::uint64_t hash =
      std::hash<std::string>()((std::ostringstream() << program.rdbuf()).str());
  return fmt::format("x{:04x}-{:04x}-{:04x}", hash >> 32 & 0xFFFF, hash >> 16 & 0xFFFF,
                     hash & 0xFFFF);
}

Results no_results_yet() {
  Results results{describe_machine(), describe_build(), {}};
  results.machine.emplace_back("vectors", variance::vector_target());
  results.build.emplace_back("fingerprint", program_fingerprint());
  return results;
}

class Sweep {
 public:
  Sweep(const std::vector<Point>& points, const Method& method, ResultsFile& file)
      : points_(points), method_(method), file_(file), saved_(points.size()), rows_(saved_) {}

  void resume(const Results& saved) {
    try {
      rows_ = saved_ = saved_rows_of(points_, method_, saved, facts_);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(
          fmt::format("cannot resume {}: {}", file_.unfinished_path(), error.what()));
    }
    std::size_t finished = 0;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (rows_[i].is_null()) continue;
      started_ = text_of(rows_[i]["started"]);
      loads_[points_[i].setting()] = rows_[i]["offered_values_per_second"];
      for (const Sample& sample : samples_of(i)) round_ = std::max(round_, sample.round);
      finished += lacking(i) == 0 ? 1 : 0;
    }
    detail::note(fmt::format("resuming {}: of this grid's {} points, {} are finished and {} begun",
                             file_.unfinished_path(), rows_.size(), finished,
                             saved.rows.size() - finished));
  }

  Results run(const Pool* real) {
    std::size_t repeats = 0;
    for (std::size_t i = 0; i < points_.size(); ++i) repeats += lacking(i);
    const detail::InterruptScope interrupts;
    Progress progress(repeats, method_.time_limit);
    for (std::size_t next = 0; next < points_.size();) {
      Heat heat(method_, real, loads_);
      in_heat_.clear();
      for (; next < points_.size(); ++next) {
        if (!heat.has_room_for(points_[next])) break;
        if (lacking(next) == 0) continue;
        heat.add(points_[next], samples_of(next));
        in_heat_.push_back(next);
      }
      run_heat(heat, progress);
      if (next < points_.size() && file_.can_checkpoint()) file_.save_unfinished(results());
    }
    Results all = results();
    all.finished = true;
    return all;
  }

 private:
  std::vector<Sample> samples_of(std::size_t point) const {
    return rows_[point].is_null() ? std::vector<Sample>() : samples_in(rows_[point]);
  }

  std::size_t lacking(std::size_t point) const {
    return method_.repeats - std::min(samples_of(point).size(), method_.repeats);
  }

  Results results() const {
    Results results = facts_;
    std::copy_if(rows_.begin(), rows_.end(), std::back_inserter(results.rows),
                 [](const Record& row) { return !row.is_null(); });
    return results;
  }

  void run_heat(Heat& heat, Progress& progress) {
    const auto due = [&](std::size_t round) {
      const bool is_late =
          round > 0 && method_.time_limit && progress.seconds() >= *method_.time_limit;
      return is_late ? std::vector<std::size_t>() : heat.due();
    };
    const auto turn = [&](std::size_t point, std::size_t round) {
      heat.repeat(point, round_ + round + 1);
      progress.count_repeat();
      if (file_.can_checkpoint() && Clock::now() >= next_checkpoint_) checkpoint(heat);
    };
    try {
      round_ += run_rounds(method_.seed, due, turn);
    } catch (const Interrupted&) {
      collect(heat);
      give_up("interrupted");
    } catch (const std::exception&) {
      if (allowed_cpus() == cpus_) throw;
      collect(heat);
      give_up(fmt::format("something changed the sweep's CPU affinity from {} to {}",
                          format_cpu_list(cpus_), format_cpu_list(allowed_cpus())));
    }
    collect(heat);
  }

  void collect(const Heat& heat) {
    const std::vector<std::optional<Row>> rows = heat.rows();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::optional<Row> row = rows[i];
      if (!row) continue;
      const Record& before = saved_[in_heat_[i]];
      if (!before.is_null()) row->moved += before["repeats_moved"].get<std::size_t>();
      Record record = record_of(*row, method_, started_);
      // A resumed row may have met its distance only before the break.
      if (!before.is_null() && before["distance"] == record["distance"]) {
        for (const auto& [name, value] : record.items()) {
          if (value.is_null()) value = before[name];
        }
      }
      rows_[in_heat_[i]] = std::move(record);
    }
  }

  // Between repeats, so that none meets a write, and for at most a twentieth of the time.
  void checkpoint(const Heat& heat) {
    const Clock::time_point start = Clock::now();
    collect(heat);
    file_.save_unfinished(results());
    const Clock::time_point end = Clock::now();
    next_checkpoint_ = end + std::max<Clock::duration>(checkpoint_period, 20 * (end - start));
  }

  [[noreturn]] void give_up(const std::string& cause) {
    const Results so_far = results();
    if (so_far.rows.empty()) throw std::runtime_error(cause + " before the first result");
    file_.save_unfinished(so_far);
    const std::string& path = file_.unfinished_path();
    throw std::runtime_error(fmt::format("{}: kept {} of {} rows{}, with their repeats so far",
                                         cause, so_far.rows.size(), rows_.size(),
                                         path == "-" ? "" : " in " + path));
  }

  static constexpr std::chrono::milliseconds checkpoint_period{500};

  const std::vector<Point>& points_;
  const Method& method_;
  ResultsFile& file_;
  const Results facts_ = no_results_yet();
  const std::vector<unsigned> cpus_ = allowed_cpus();
  Loads loads_;
  std::string started_ = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  std::vector<Record> saved_;         // of each point, or null: as it was resumed
  std::vector<Record> rows_;          // and as it is now
  std::vector<std::size_t> in_heat_;  // the points of the present heat
  std::size_t round_ = 0;             // counts on through all heats, and through a resume
  Clock::time_point next_checkpoint_ = Clock::now() + checkpoint_period;
};

}  // namespace

Results sweep(std::vector<Point> points, const Method& method, ResultsFile& file,
              const std::optional<Results>& saved) {
  check_placements(points, method);
  const std::optional<Pool> real = real_pool(method, points);
  calibrate_work(points, method);
  warn_if_unoptimised();
  Sweep whole(points, method, file);
  if (saved) whole.resume(*saved);
  return whole.run(real ? &*real : nullptr);
}

}  // namespace weir::bench
