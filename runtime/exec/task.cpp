#include "runtime/exec/task.hpp"

#include <fmt/format.h>

#include <utility>

namespace weir::detail {
namespace {

constexpr Effort always_look = Effort::look;

// Call while an exception is being handled.
void report_exception(Job& job, std::size_t node) {
  const std::string& name = job.graph().nodes[node].name;
  try {
    throw;
  } catch (const UpstreamFailed&) {
    return;  // the node that failed has said why
  } catch (const std::exception& error) {
    job.fail(fmt::format("node '{}': {}", name, error.what()));
  } catch (...) {
    job.fail(fmt::format("node '{}' threw something that is not a std::exception", name));
  }
}

}  // namespace

Task::Task(Job& job, std::size_t node, const Effort& effort)
    : job_(&job),
      index_(node),
      is_replica_(!job.graph().nodes[node].region.empty()),
      is_sink_(job.graph().nodes[node].outputs.empty() && !job.graph().nodes[node].is_bridge),
      gate_(std::make_unique<Gate>(job, node)) {
  const NodeSpec& spec = job.graph().nodes[node];
  const auto add_port = [&](std::size_t edge, std::size_t peer, auto make) {
    const bool local = job.worker_of(peer) == job.worker_of(node);
    owned_ports_.push_back(
        make({job.edge(edge), local ? &always_look : &effort, spec.origin, gate_.get()}));
    all_ports_.push_back(owned_ports_.back().get());
    if (local) return;
    const EdgeWords& words = job.edge(edge).words();
    const EndWords& ours = job.graph().edges[edge].from == node ? words.sender : words.receiver;
    neighbours_.push_back({&job.doorbells()[job.worker_of(peer)], &ours, activity_of(ours)});
  };
  const std::vector<EdgeSpec>& edges = job.graph().edges;
  for (const std::size_t in : spec.inputs) add_port(in, edges[in].from, edges[in].type->make_input);
  for (const std::size_t out : spec.outputs) {
    add_port(out, edges[out].to.value(), edges[out].type->make_output);
  }
  open_ports_ = all_ports_;
  ports_ = {std::span(all_ports_).first(spec.inputs.size()),
            std::span(all_ports_).last(spec.outputs.size()), &job.step_timer()};
  if (job.graph().has_fan_in) wait_report_.emplace(job, node, ports_);
  try {
    node_ = spec.make();
    // A node with several inputs may need the end of one before it reads the next.
    gate_->holds_back =
        spec.holds_back_end && spec.inputs.size() == 1 && (is_sink_ || node_->acts_on_end());
  } catch (...) {
    report_exception(job, node);
    failed_ = true;
  }
}

InputState Task::Gate::at_end() {
  if (job.failed()) return InputState::failed;
  if (!holds_back || status.released) return InputState::ended;
  if (!status.at_end.exchange(true)) job.supervisor_bell().ring();
  return InputState::open;
}

void Task::Neighbour::wake_if_behind() noexcept {
  const std::uint64_t activity = activity_of(*ours);
  if (std::exchange(told, activity) != activity && waker.fence(doorbell->notices) != 0)
    doorbell->ring();
}

Step Task::step_node(Context& context) {
  try {
    const bool stopped = ports_.inputs.empty() && job_->stopping() && node_->is_source();
    if (!stopped || !(job_->failed() || node_->stops_at_once())) {
      const Step step = node_->step(context, ports_);
      if (step != Step::finished) return step;
    }
    // A failure may be what has cut this node short, which must not pass for its end.
    failed_ = job_->failed();
  } catch (...) {
    report_exception(*job_, index_);
    failed_ = true;
  }
  drop_node();
  return Step::progressed;
}

void Task::drop_node() {
  job_->node_counts(index_).late = node_->late_items();
  node_.reset();
  gate_->status.finished = !failed_;  // before the outputs end, as the supervisor expects
  if (job_->graph().has_several_sinks && (is_sink_ || ports_.inputs.empty())) {
    job_->supervisor_bell().ring();
  }
}

Step Task::end_wait_report(Step step, bool waits_outside) {
  if (node_ && step != Step::progressed) {
    if (!wait_report_->after_step(*node_, step, waits_outside)) return step;
    try {
      node_->make_room();
    } catch (...) {
      report_exception(*job_, index_);
      failed_ = true;
      drop_node();
    }
    step = Step::progressed;
  }
  wait_report_->withdraw();
  return step;
}

Step Task::wind_down() {
  bool progressed = false;
  const std::size_t closed = std::erase_if(open_ports_, [&](Port* port) {
    const Step step = port->wind_down(failed_);
    progressed |= step == Step::progressed || step == Step::finished;
    return step == Step::finished;
  });
  if (closed != 0) {
    // The end of a stream does not show in its edge's activity.
    for (const Neighbour& neighbour : neighbours_) {
      if (claim_wake_up(neighbour.doorbell->notices) != 0) neighbour.doorbell->ring();
    }
  }
  if (!open_ports_.empty()) return progressed ? Step::progressed : Step::starved;

  const NodeSpec& spec = job_->graph().nodes[index_];
  for (std::size_t port = 0; port < spec.outputs.size(); ++port) {
    EdgeCounts& counts = job_->edge_counts(spec.outputs[port]);
    counts.items = job_->edge(spec.outputs[port]).words().sender.position.load();
    counts.signals = ports_.outputs[port]->signals;
  }
  has_finished_ = true;
  return Step::finished;
}

std::uint64_t Task::activity() const {
  std::uint64_t sum = 0;
  const NodeSpec& spec = job_->graph().nodes[index_];
  for (const std::size_t edge : spec.inputs) sum += activity_of(job_->edge(edge).words().receiver);
  for (const std::size_t edge : spec.outputs) sum += activity_of(job_->edge(edge).words().sender);
  return sum;
}

}  // namespace weir::detail
