#include "runtime/exec/meter.hpp"

#include <chrono>

namespace weir::detail {

WorkerMeter::WorkerMeter(Job& job)
    : job_(job), entries_(job.graph().nodes.size()), full_(job.graph().edges.size()) {}

WorkerMeter::~WorkerMeter() {
  const double seconds = std::chrono::duration<double>(Clock::now() - start_time_).count();
  const double per_tick = seconds / static_cast<double>(ticks() - start_ticks_ + 1);
  // Entries that stayed zero are other workers', and theirs to write.
  for (std::size_t node = 0; node < entries_.size(); ++node) {
    if (entries_[node].busy == 0) continue;
    job_.node_counts(node).busy_seconds = static_cast<double>(entries_[node].busy) * per_tick;
  }
  for (std::size_t edge = 0; edge < full_.size(); ++edge) {
    if (full_[edge] == 0) continue;
    job_.edge_counts(edge).full_seconds = static_cast<double>(full_[edge]) * per_tick;
  }
}

void WorkerMeter::unblock(const Task& task, Entry& entry) noexcept {
  const std::vector<std::size_t>& edges = job_.graph().nodes[task.index()].outputs;
  for (std::size_t port = 0; port < edges.size(); ++port) {
    if (task.outputs()[port]->was_full) full_[edges[port]] += last_ - entry.blocked_since;
  }
  entry.blocked_since = 0;
}

}  // namespace weir::detail
