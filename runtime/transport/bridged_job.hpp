// The job that runs here: the planned graph, with a bridge at each end of every edge whose ring
// cannot be shared. A rank keeps only its own part.
#pragma once

#include <cstddef>
#include <optional>
#include <thread>
#include <vector>

#include "runtime/exec/job.hpp"
#include "runtime/exec/supervisor.hpp"
#include "runtime/transport/mpi_world.hpp"

namespace weir::detail {

/// What a rank's job fails with when the cause lies on another rank, which reports it.
inline constexpr const char* failed_elsewhere = "another rank has failed";

class BridgedJob {
 public:
  /// `graph` is expanded to the plan's widths. `world` is null on one machine.
  BridgedJob(const Blueprint& graph, const Plan& plan, World* world, bool profiled);

  Job& job() { return *job_; }

  /// By the nodes and edges of the plan. A bridge's time counts for the node beside it.
  Counts counts() const;

  /// Whether a node of any rank may have to wait for the supervisor, for room or for its end.
  bool awaits_orders() const { return awaits_orders_; }
  /// These two also go by the plan. Any thread may call them.
  Snapshot snapshot() const;
  void obey(const Orders& orders);

  /// A thread that supervises the job until it is destroyed. Ranks leave that to their hub.
  std::jthread supervise(const Shape& shape);

 private:
  class Cutter;

  std::optional<Job> job_;
  Counts planned_;  // all zero, with an entry for each of the plan's nodes and edges
  // For each of the job's nodes and edges, the plan's that it counts for.
  std::vector<std::size_t> planned_node_;
  std::vector<std::optional<std::size_t>> planned_edge_;
  // For each of the plan's nodes and edges, those of the job that are here. An edge with bridges
  // has one piece at its sender, and another at its receiver.
  std::vector<std::optional<std::size_t>> node_here_;
  std::vector<std::optional<std::size_t>> piece_at_sender_;
  std::vector<std::optional<std::size_t>> piece_at_receiver_;
  bool awaits_orders_ = false;
};

}  // namespace weir::detail
