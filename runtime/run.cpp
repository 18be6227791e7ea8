// Graph::run. The numbers are those of the steps under "A run" in docs/architecture.md.
#include "runtime/run.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "runtime/exec/expand.hpp"
#include "runtime/exec/interrupt.hpp"
#include "runtime/profile/profile.hpp"
#include "runtime/transport/agreement.hpp"
#include "runtime/transport/file_sharing.hpp"
#include "runtime/transport/processes.hpp"
#include "runtime/transport/ranks.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace weir::detail {
namespace {

// Of the ranks of a job, only the first prints and writes files.
bool is_leader(const World* world) { return world == nullptr || world->rank() == 0; }

void warn(const std::string& warning) {
  std::fprintf(stderr, "weir: warning: %s\n", printable(warning).c_str());
}

void announce(const Plan& plan, const Settings& settings) {
  if (!settings.profile.empty()) check_profile_destination(settings.profile);
  if (settings.profile != "-") {
    for (const Shape::Node& node : plan.shape.nodes)
      refuse_overwriting(settings.profile, {node.file});
    refuse_overwriting(settings.profile, {settings.file.path});
  }
  for (const std::string& warning : plan.warnings) warn(warning);
}

void warn_of_late_items(const Plan& plan, const Counts& counts) {
  for (std::size_t node = 0; node < counts.nodes.size(); ++node) {
    const LateItems& late = counts.nodes[node].late;
    if (late.count == 0) continue;
    warn(fmt::format(
        "node '{}' got {} late item{}, up to {} behind the latest time. reorder has dropped "
        "what was late: raise its lateness, or look for a time that lies far in the future",
        plan.shape.nodes[node].name, late.count, late.count == 1 ? "" : "s", late.most_behind));
  }
}

Outcome plan_and_run(Graph& graph, const RunOptions& options, World* world) {
  // 1. Describe: check the blueprint and the options.
  ScalableShape shape;
  Settings settings;
  if (world != nullptr) agree_on_version(*world);
  all_or_none(world, [&] {
    shape = scalable_shape_of(blueprint_of(graph));
    settings = read_settings(options);
  });

  // 2. Plan.
  const Plan plan = world ? agree_on_plan(*world, shape, settings) : make_plan(shape, settings);
  all_or_none(world, [&] {
    if (is_leader(world)) announce(plan, settings);
  });
  if (!settings.dry_run) return run_planned(graph, plan, settings, world);

  // A dry run takes step 3 too, as far as its hosts are real, so it refuses what a run would.
  all_or_none(world, [&] {
    const Blueprint expanded = expand(blueprint_of(graph), plan);
    const bool is_here = world != nullptr || (plan.cluster.empty() && !plan.described);
    if (is_here) BridgedJob(expanded, plan, world, false);
  });
  if (is_leader(world)) std::fputs(plan_text(plan).c_str(), stdout);
  return Outcome::planned;
}

}  // namespace

Plan plan_graph(Graph& graph, const RunOptions& options) {
  return make_plan(scalable_shape_of(blueprint_of(graph)), read_settings(options));
}

Outcome run_planned(Graph& graph, const Plan& plan, const Settings& settings, World* world) {
  const InterruptScope interrupts;
  const bool profiled = !settings.profile.empty();

  // 3. Lay out the replicas, the rings and the bridges.
  const auto shared_files = share_files(world);
  std::optional<BridgedJob> job;
  all_or_none(world, [&] {
    const Blueprint expanded = expand(blueprint_of(graph), plan);
    blueprint_of(graph) = {.has_run = true};  // the nodes' state now goes with the job
    job.emplace(expanded, plan, world, profiled);
  });

  // 4. Run the workers.
  const std::stop_callback on_stop(settings.stop, [&] { job->job().interrupt(); });
  const Report report = world ? run_ranks(*world, *job, plan, settings) : run_processes(*job, plan);

  // 5. Report.
  if (is_leader(world)) warn_of_late_items(plan, report.counts);
  report.throw_failure();
  if (profiled && is_leader(world)) {
    write_profile(plan, report.counts, settings.profile, report.interrupted);
  }
  return report.interrupted ? Outcome::interrupted : Outcome::finished;
}

}  // namespace weir::detail

weir::Outcome weir::Graph::run(const RunOptions& options) {
  using namespace detail;
  if (!options.mpi || !options.cluster.empty()) return plan_and_run(*this, options, nullptr);

  // Only rank 0 goes on to the code after `run`, as only the parent does under `--processes`. A
  // program that has started MPI itself has its own use for the other ranks.
  std::unique_ptr<World> world = World::join();
  if (world->rank() == 0 || !world->started_mpi()) return plan_and_run(*this, options, world.get());
  // Rank 0 reports any failure. If this rank exited with one, mpirun could kill rank 0 before that.
  Report::of([&] { plan_and_run(*this, options, world.get()); });
  world.reset();
  exit_quietly();
}
