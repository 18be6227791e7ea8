// Graph::run: plans the graph, launches the job, and reports on it.
#include <fmt/core.h>

#include <cstdio>
#include <stdexcept>

#include "runtime/exec/expand.hpp"
#include "runtime/exec/interrupt.hpp"
#include "runtime/exec/job.hpp"
#include "runtime/profile/profile.hpp"
#include "weir/graph.hpp"

namespace weir {

Outcome Graph::run(const RunOptions& options) {
  using namespace detail;
  Blueprint& blueprint = builder_.blueprint();
  const Plan plan = make_plan(outline_of(blueprint), options);
  for (const std::string& warning : plan.warnings)
    fmt::print(stderr, "weir: warning: {}\n", warning);
  if (options.dry_run) {
    fmt::print("{}", plan_text(plan));
    return Outcome::planned;
  }
  if (options.mpi || plan.hosts.size() > 1)
    throw std::invalid_argument("this build runs in one process only");
  const bool profiled = !options.profile.empty();
  if (profiled) check_profile_destination(options.profile);

  const InterruptScope interrupts;
  Job job(expand(std::exchange(builder_, {}).blueprint(), plan.widths), plan, Scope::threads,
          profiled);
  job.run(0);
  if (const std::optional<std::string> failure = job.failure()) throw std::runtime_error(*failure);
  if (profiled) write_profile(plan, job.counts(), options.profile);
  return InterruptScope::interrupted() ? Outcome::interrupted : Outcome::finished;
}

}  // namespace weir
