// One run of a placed graph: the memory that its workers share, and their threads.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/exec/doorbell.hpp"
#include "runtime/exec/status.hpp"
#include "runtime/exec/supervisor.hpp"
#include "runtime/exec/ticker.hpp"
#include "runtime/plan/plan.hpp"
#include "runtime/profile/counts.hpp"
#include "support/descriptor.hpp"
#include "weir/detail/blueprint.hpp"

namespace weir::detail {

/// With `Scope::processes`, the rings, doorbells, counts and failure are shared with every process
/// that is forked after construction.
class Job {
 public:
  /// `graph` is expanded, and its nodes and edges are those of `plan.shape`. The job of one rank
  /// is part of a whole, and leaves it to its coordinator to act on an interrupt.
  Job(Blueprint graph, Plan plan, Scope scope, bool profiled, bool is_rank);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  /// Runs the workers of one process to their end, each on a pinned thread of its own.
  void run(std::size_t process);

  /// The sources finish, and the rest drains. Any thread may call all in this group.
  void stop() noexcept;
  /// The same from outside the graph, as by Ctrl-C.
  void interrupt() noexcept {
    state_->interrupted = true;
    if (!is_rank_) stop();
  }
  bool interrupted() const noexcept { return state_->interrupted.load(); }
  /// Stops the job, and records why unless it has failed already. Nodes go on, so that what was
  /// sent before the failure arrives.
  void fail(const std::string& message) noexcept;
  /// The same where workers are gone whose edges will therefore never end.
  void fail_with_loss(const std::string& message) noexcept;
  /// The same where nothing more can arrive, so that the workers end at once.
  void abandon(const std::string& message) noexcept;
  bool abandoned() const noexcept { return state_->abandoned.load(); }
  bool stopping() const noexcept { return state_->stopping.load(std::memory_order_acquire); }
  bool failed() const noexcept { return state_->failed.load(std::memory_order_acquire); }

  /// For the supervisor.
  Motion motion() const;
  std::string describe_deadlock() const;
  /// Whether any of that process's workers has not ended.
  bool has_workers_in(std::size_t process) const noexcept;
  bool has_lost_workers() const noexcept { return state_->workers_lost.load(); }

  /// The message of the first failure. This and the next are for when all workers have ended.
  std::optional<std::string> failure() const;
  Counts counts() const;

  const Blueprint& graph() const noexcept { return graph_; }
  const Plan& plan() const noexcept { return plan_; }
  Scope scope() const noexcept { return scope_; }
  bool profiled() const noexcept { return profiled_; }
  StepTimer& step_timer() noexcept { return ticker_; }
  std::size_t worker_of(std::size_t node) const { return worker_of_[node]; }
  const EdgeView& edge(std::size_t index) const { return edges_[index]; }
  std::span<Doorbell> doorbells() const noexcept { return doorbells_; }
  NodeCounts& node_counts(std::size_t node) const { return node_counts_[node]; }
  EdgeCounts& edge_counts(std::size_t edge) const { return edge_counts_[edge]; }

  Doorbell& supervisor_bell() const noexcept { return state_->supervisor_bell; }
  NodeStatus& node_status(std::size_t node) const { return node_status_[node]; }
  EdgeStatus& edge_status(std::size_t edge) const { return edge_status_[edge]; }

 private:
  struct State {
    Doorbell supervisor_bell;
    alignas(line_pair) std::atomic<bool> stopping{false};
    std::atomic<bool> interrupted{false};
    std::atomic<bool> failure_claimed{false};
    std::atomic<bool> failed{false};
    std::atomic<bool> abandoned{false};
    std::atomic<bool> workers_lost{false};
    std::atomic<double> seconds{0};  // of the process that ran longest
    std::array<char, 2048> message{};
  };

  class Mapping {
   public:
    Mapping(std::size_t bytes, Scope scope);
    Mapping(Mapping&& other) noexcept;
    ~Mapping();
    std::byte* data() const noexcept { return data_; }

   private:
    std::byte* data_;
    std::size_t bytes_;
  };

  std::byte* allocate(std::size_t bytes, std::size_t alignment);
  template <class T>
  std::span<T> allocate(std::size_t count);
  void open(Doorbell& doorbell);
  void lay_out_rings();
  bool is_in_awaited_step(std::size_t worker, Clock::time_point now) const noexcept;

  Ticker ticker_;
  Blueprint graph_;
  Plan plan_;
  Scope scope_;
  bool profiled_;
  bool is_rank_;
  std::vector<std::size_t> worker_of_;
  std::vector<Mapping> mappings_;
  std::vector<Descriptor> descriptors_;
  State* state_;
  std::span<Doorbell> doorbells_;
  std::span<NodeCounts> node_counts_;
  std::span<EdgeCounts> edge_counts_;
  std::span<NodeStatus> node_status_;
  std::span<EdgeStatus> edge_status_;
  std::vector<EdgeView> edges_;
  std::optional<std::size_t> process_;  // whose workers `run` has run in this address space
};

}  // namespace weir::detail
