#include "runtime/transport/bridged_job.hpp"

#include <poll.h>

#include <algorithm>
#include <utility>

#include "runtime/transport/bridge.hpp"

namespace weir::detail {

class BridgedJob::Cutter {
 public:
  Cutter(BridgedJob& result, const Blueprint& graph, const Plan& plan, World* world)
      : result_(result),
        graph_(graph),
        plan_(plan),
        world_(world),
        process_of_(plan.process_of_nodes()),
        holds_back_end_(nodes_that_hold_back_ends(plan.shape)),
        last_piece_(graph.edges.size()) {
    result.awaits_orders_ = graph.has_fan_in || std::ranges::count(holds_back_end_, true) != 0;
    kept_graph.has_fan_in = graph.has_fan_in;
    const auto is_sink = [](const NodeSpec& node) { return node.outputs.empty(); };
    kept_graph.has_several_sinks = std::ranges::count_if(graph.nodes, is_sink) > 1;
    kept_plan.hosts = plan.hosts;
    std::vector<std::size_t> worker_of(graph.nodes.size());
    for (const Plan::Worker& worker : plan.workers) {
      if (!is_here(worker.nodes.front())) continue;
      for (const std::size_t node : worker.nodes) worker_of[node] = kept_plan.workers.size();
      kept_plan.workers.push_back({worker.process, worker.cpu, {}});
    }
    for (std::size_t node = 0; node < graph.nodes.size(); ++node) {
      if (is_here(node)) add_with_bridges(node, worker_of[node]);
    }
  }

  Blueprint kept_graph;
  Plan kept_plan;  // only the members that a job reads are filled in

 private:
  bool is_here(std::size_t node) const { return !world_ || process_of_[node] == world_->rank(); }

  bool needs_bridges(std::size_t edge) const {
    const EdgeSpec& spec = graph_.edges[edge];
    return process_of_[spec.from] != process_of_[*spec.to] &&
           (world_ || !spec.type->packing->as_is);
  }

  // Nodes come after those that feed them, so each input's edge is in `last_piece_` by now.
  void add_with_bridges(std::size_t node, std::size_t worker) {
    const NodeSpec& spec = graph_.nodes[node];
    std::vector<std::size_t> inputs;
    for (const std::size_t edge : spec.inputs) {
      inputs.push_back(needs_bridges(edge) ? add_receiver(edge, worker) : *last_piece_[edge]);
      result_.piece_at_receiver_[edge] = inputs.back();
    }
    const std::size_t kept = add_node(spec, inputs, node, worker);
    result_.node_here_[node] = kept;
    kept_graph.nodes[kept].holds_back_end = holds_back_end_[node];
    for (const std::size_t edge : spec.outputs) {
      result_.piece_at_sender_[edge] = last_piece_[edge] = add_edge(kept, edge, true);
    }
    for (const std::size_t edge : spec.outputs) {
      if (needs_bridges(edge)) add_sender(edge, worker);
    }
  }

  void add_sender(std::size_t edge, std::size_t worker) {
    const EdgeSpec& spec = graph_.edges[edge];
    const auto link = world_ ? world_->sender(edge, process_of_[*spec.to]) : nullptr;
    const std::size_t bridge = add_node({.name = plan_.shape.edges[edge].name,
                                         .make = sending_bridge(*spec.type->packing, link),
                                         .is_bridge = true},
                                        {*last_piece_[edge]}, spec.from, worker);
    if (world_) return;
    last_piece_[edge] = add_edge(bridge, edge, false);
    kept_graph.edges.back().type = &item_type<std::byte>;
    kept_graph.edges.back().threshold.reset();
    kept_graph.edges.back().most_signals = batches_under_way;
    kept_plan.shape.edges.back().capacity = 4 * batch_bytes;
  }

  // Returns the edge that leaves the bridge.
  std::size_t add_receiver(std::size_t edge, std::size_t worker) {
    const EdgeSpec& spec = graph_.edges[edge];
    const auto link = world_ ? world_->receiver(edge, process_of_[spec.from]) : nullptr;
    const auto fail = [owner = &result_] { owner->job().fail(failed_elsewhere); };
    const std::size_t bridge = add_node(
        {.name = plan_.shape.edges[edge].name,
         .make = receiving_bridge(*spec.type->packing, link, fail),
         .is_bridge = true},
        world_ ? std::vector<std::size_t>{} : std::vector{*last_piece_[edge]}, *spec.to, worker);
    return add_edge(bridge, edge, false);
  }

  std::size_t add_node(NodeSpec spec, std::vector<std::size_t> inputs, std::size_t counts_for,
                       std::size_t worker) {
    const std::size_t node = kept_graph.nodes.size();
    for (const std::size_t edge : inputs) kept_graph.edges[edge].to = node;
    spec.inputs = std::move(inputs);
    spec.outputs.clear();
    kept_graph.nodes.push_back(std::move(spec));
    kept_plan.workers[worker].nodes.push_back(node);
    result_.planned_node_.push_back(counts_for);
    return node;
  }

  std::size_t add_edge(std::size_t from, std::size_t like, bool counts) {
    const std::size_t edge = kept_graph.edges.size();
    kept_graph.edges.emplace_back(graph_.edges[like]).from = from;
    kept_graph.nodes[from].outputs.push_back(edge);
    kept_plan.shape.edges.push_back(plan_.shape.edges[like]);
    result_.planned_edge_.push_back(counts ? std::optional(like) : std::nullopt);
    return edge;
  }

  BridgedJob& result_;
  const Blueprint& graph_;
  const Plan& plan_;
  World* world_;
  std::vector<std::size_t> process_of_;
  std::vector<bool> holds_back_end_;
  std::vector<std::optional<std::size_t>> last_piece_;  // of each planned edge, so far
};

BridgedJob::BridgedJob(const Blueprint& graph, const Plan& plan, World* world, bool profiled)
    : node_here_(graph.nodes.size()),
      piece_at_sender_(graph.edges.size()),
      piece_at_receiver_(graph.edges.size()) {
  planned_.nodes.resize(graph.nodes.size());
  planned_.edges.resize(graph.edges.size());
  Cutter cutter(*this, graph, plan, world);
  const Scope scope = !world && plan.hosts.size() > 1 ? Scope::processes : Scope::threads;
  job_.emplace(std::move(cutter.kept_graph), std::move(cutter.kept_plan), scope, profiled,
               world != nullptr);
}

Counts BridgedJob::counts() const {
  const Counts counted = job_->counts();
  Counts counts = planned_;
  counts.seconds = counted.seconds;
  for (std::size_t node = 0; node < counted.nodes.size(); ++node) {
    counts.nodes[planned_node_[node]] += counted.nodes[node];
  }
  for (std::size_t edge = 0; edge < counted.edges.size(); ++edge) {
    if (planned_edge_[edge]) counts.edges[*planned_edge_[edge]] = counted.edges[edge];
  }
  return counts;
}

Snapshot BridgedJob::snapshot() const {
  Snapshot snapshot{.motion = job_->motion()};
  for (std::size_t node = 0; node < node_here_.size(); ++node) {
    if (!node_here_[node]) continue;
    const NodeStatus& status = job_->node_status(*node_here_[node]);
    if (status.at_end) snapshot.at_end.push_back(node);
    if (status.finished) snapshot.finished.push_back(node);
    if (status.has_reader) snapshot.with_reader.push_back(node);
  }
  for (std::size_t index = 0; job_->graph().has_fan_in && index < piece_at_sender_.size();
       ++index) {
    Snapshot::Edge edge{index};
    if (const std::optional<std::size_t> piece = piece_at_sender_[index]) {
      const EdgeWords& words = job_->edge(*piece).words();
      edge.sent = activity_of(words.sender);
      edge.sender_waits = job_->edge_status(*piece).sender_waits_at == version_of(words);
    }
    if (const std::optional<std::size_t> piece = piece_at_receiver_[index]) {
      const EdgeWords& words = job_->edge(*piece).words();
      edge.arrived = activity_of(words.sender);
      edge.version = version_of(words);
      edge.receiver_waits = job_->edge_status(*piece).receiver_waits_at == edge.version;
      edge.room = job_->node_status(job_->graph().edges[*piece].to.value()).room;
    }
    if (piece_at_sender_[index] || piece_at_receiver_[index]) snapshot.edges.push_back(edge);
  }
  return snapshot;
}

void BridgedJob::obey(const Orders& orders) {
  const auto wake = [&](std::size_t node) { job_->doorbells()[job_->worker_of(node)].ring(); };
  for (const Orders::Room& order : orders.room) {
    const std::optional<std::size_t> piece = piece_at_receiver_.at(order.edge);
    if (!piece) continue;
    job_->edge_status(*piece).make_room_at = order.version;
    wake(job_->graph().edges[*piece].to.value());
  }
  for (const std::size_t planned : orders.release) {
    const std::optional<std::size_t> node = node_here_.at(planned);
    if (!node) continue;
    job_->node_status(*node).released = true;
    wake(*node);
  }
  // A job that has failed keeps that message.
  if (orders.give_up) job_->abandon(job_->describe_deadlock());
}

std::jthread BridgedJob::supervise(const Shape& shape) {
  return std::jthread([this, &shape](const std::stop_token& stop) {
    constexpr int quick_pause_ms = 32;
    constexpr int longest_pause_ms = Supervisor::longest_pause.count();
    Doorbell& bell = job_->supervisor_bell();
    const std::stop_callback wake_at_stop(stop, [&] { bell.ring(); });
    Supervisor supervisor(shape);
    // One order is often followed by another, so the pauses start short after each.
    for (int pause_ms = awaits_orders_ ? 1 : longest_pause_ms;;) {
      pollfd event{bell.descriptor, POLLIN, 0};
      const bool rung = ::poll(&event, 1, pause_ms) > 0;
      if (rung) bell.clear();
      if (stop.stop_requested()) return;
      const Orders orders = supervisor.decide({snapshot()}, Clock::now());
      obey(orders);
      // Nobody rings for a merge that needs room, or for a drain that has stopped.
      const bool must_look = job_->graph().has_fan_in || job_->failed();
      if (!orders.room.empty()) pause_ms = 0;
      pause_ms =
          rung ? 0 : std::clamp(2 * pause_ms, 1, must_look ? quick_pause_ms : longest_pause_ms);
    }
  });
}

}  // namespace weir::detail
