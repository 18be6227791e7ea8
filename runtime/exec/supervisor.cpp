#include "runtime/exec/supervisor.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace weir::detail {
namespace {

constexpr std::chrono::seconds deadlock_time{1};
constexpr std::chrono::seconds longest_stall_after_failure{2};

// Each sink that has an input, followed by the nodes of one input and one output that lead to it.
// While such a node waits at the end of its input, it holds up nothing but that sink.
std::vector<std::vector<std::size_t>> tails_of(const Shape& shape) {
  std::vector<std::size_t> inputs(shape.nodes.size()), outputs(inputs), sender(inputs);
  for (const Shape::Edge& edge : shape.edges) {
    ++inputs[edge.to];
    ++outputs[edge.from];
    sender[edge.to] = edge.from;
  }
  std::vector<std::vector<std::size_t>> tails;
  for (std::size_t sink = 0; sink < shape.nodes.size(); ++sink) {
    if (outputs[sink] != 0 || inputs[sink] == 0) continue;
    std::vector<std::size_t>& tail = tails.emplace_back(1, sink);
    for (std::size_t node = sender[sink];
         inputs[sink] == 1 && inputs[node] == 1 && outputs[node] == 1; node = sender[node]) {
      tail.push_back(node);
    }
  }
  return tails;
}

// Marks with `start` each node that `start` waits for, directly or not.
void mark_awaited(std::size_t start, const std::vector<std::vector<std::size_t>>& awaited,
                  std::vector<std::optional<std::size_t>>& marks) {
  for (std::vector<std::size_t> open{start}; !open.empty();) {
    const std::size_t node = open.back();
    open.pop_back();
    for (const std::size_t next : awaited[node]) {
      if (marks[next] != start) open.push_back(next);
      marks[next] = start;
    }
  }
}

}  // namespace

Motion& Motion::operator+=(const Motion& other) {
  activity += other.activity;
  idle_epochs += other.idle_epochs;
  may_move |= other.may_move;
  is_delivering |= other.is_delivering;
  reader_has_stalled |= other.reader_has_stalled;
  failed |= other.failed;
  has_lost_workers |= other.has_lost_workers;
  return *this;
}

std::vector<bool> nodes_that_hold_back_ends(const Shape& shape) {
  std::vector<bool> holds(shape.nodes.size());
  const std::vector<std::vector<std::size_t>> tails = tails_of(shape);
  for (const std::vector<std::size_t>& tail : tails) {
    for (const std::size_t node : tail) holds[node] = tails.size() > 1;
  }
  return holds;
}

Supervisor::Supervisor(const Shape& shape)
    : shape_(shape),
      tails_(tails_of(shape)),
      last_edges_(shape.edges.size()),
      last_at_end_(shape.nodes.size()),
      released_(shape.nodes.size()) {}

Orders Supervisor::decide(const std::vector<Snapshot>& parts, Time now) {
  std::vector<Snapshot::Edge> edges(shape_.edges.size());
  std::vector<bool> at_end(shape_.nodes.size()), finished(at_end), cannot_wait(at_end);
  Motion motion;
  for (const Snapshot& part : parts) motion += part.motion;
  for (const Snapshot& part : parts) {
    for (const Snapshot::Edge& half : part.edges) {
      Snapshot::Edge& edge = edges.at(half.index);
      edge = {half.index,
              edge.sent + half.sent,
              edge.arrived + half.arrived,
              edge.version + half.version,
              edge.room + half.room,
              edge.sender_waits || half.sender_waits,
              edge.receiver_waits || half.receiver_waits};
    }
    for (const std::size_t node : part.at_end) at_end.at(node) = true;
    for (const std::size_t node : part.finished) finished.at(node) = true;
    for (const std::size_t node : part.with_reader)
      cannot_wait.at(node) = motion.reader_has_stalled;
  }

  Orders orders{find_room(edges), find_releases(at_end, finished, cannot_wait),
                has_stalled(motion, now)};
  for (const std::size_t node : orders.release) released_[node] = true;
  last_edges_ = std::move(edges);
  last_at_end_ = std::move(at_end);
  return orders;
}

bool Supervisor::has_stalled(const Motion& motion, Time now) {
  const Motion last = std::exchange(last_motion_, motion);
  // A long gap means that the supervisor was paused, perhaps with all the workers.
  const auto passed =
      std::min<Time::duration>(now - std::exchange(last_time_, now), 2 * longest_pause);
  // The same epochs twice mean that no worker has woken in between.
  const bool is_deadlocked =
      !motion.may_move && motion.idle_epochs != 0 && motion.idle_epochs == last.idle_epochs;
  // A job that has lost workers gets no more time, so that a kill ends it even behind a reader that
  // has stalled.
  const bool drain_stands_still =
      last.failed &&
      (motion.has_lost_workers || (motion.activity == last.activity && !motion.is_delivering));
  const bool is_still = motion.failed ? drain_stands_still : is_deadlocked;
  still_for_ = is_still ? still_for_ + passed : Time::duration{};
  if (still_for_ < (motion.failed ? longest_stall_after_failure : deadlock_time)) return false;
  still_for_ = {};
  return true;
}

std::vector<Orders::Room> Supervisor::find_room(const std::vector<Snapshot::Edge>& edges) const {
  std::vector<std::vector<std::size_t>> awaited(shape_.nodes.size());
  std::vector<Snapshot::Edge> held_back;
  for (const Snapshot::Edge& edge : edges) {
    if (edge != last_edges_[edge.index]) continue;
    const Shape::Edge& ends = shape_.edges[edge.index];
    if (edge.receiver_waits && edge.arrived == edge.sent) awaited[ends.to].push_back(ends.from);
    if (edge.sender_waits) awaited[ends.from].push_back(ends.to);
    if (edge.sender_waits && !edge.receiver_waits && edge.room != 0) held_back.push_back(edge);
  }
  // The edges into one node stay together, and are served by one search.
  const auto receiver_of = [&](const Snapshot::Edge& edge) { return shape_.edges[edge.index].to; };
  std::ranges::sort(held_back, {},
                    [&](const auto& edge) { return std::pair(edge.room, receiver_of(edge)); });

  std::vector<Orders::Room> orders;
  std::vector<std::optional<std::size_t>> marks(shape_.nodes.size());
  std::vector<Snapshot::Edge> chosen;
  std::optional<std::size_t> searched;
  for (const Snapshot::Edge& edge : held_back) {
    const std::size_t node = receiver_of(edge);
    if (std::exchange(searched, node) != node) mark_awaited(node, awaited, marks);
    const auto will_help = [&](const Snapshot::Edge& other) {
      return receiver_of(other) == node ||
             (other.room < edge.room && marks[receiver_of(other)] == node);
    };
    if (marks[shape_.edges[edge.index].from] != node || std::ranges::any_of(chosen, will_help))
      continue;
    chosen.push_back(edge);
    orders.push_back({edge.index, edge.version});
  }
  return orders;
}

std::vector<std::size_t> Supervisor::find_releases(const std::vector<bool>& at_end,
                                                   const std::vector<bool>& finished,
                                                   const std::vector<bool>& cannot_wait) const {
  // Edges are in the order of their senders, and a node comes after those that feed it.
  std::vector<bool> has_input(shape_.nodes.size()), source_runs(shape_.nodes.size());
  for (const Shape::Edge& edge : shape_.edges) {
    has_input[edge.to] = true;
    if (has_input[edge.from] ? source_runs[edge.from] : !finished[edge.from]) {
      source_runs[edge.to] = true;
    }
  }
  bool tails_are_at_end = true, sinks_are_at_end = true;
  for (const std::vector<std::size_t>& tail : tails_) {
    if (source_runs[tail.front()] || finished[tail.front()]) continue;
    tails_are_at_end &= std::ranges::any_of(tail, [&](std::size_t node) { return at_end[node]; });
    sinks_are_at_end &= at_end[tail.front()];
  }
  // A node was at its end before this snapshot began, so the snapshot shows its sources' ends.
  std::vector<std::size_t> nodes;
  for (const std::vector<std::size_t>& tail : tails_) {
    for (const std::size_t node : tail) {
      const bool may_end =
          cannot_wait[tail.front()] || (node == tail.front() ? sinks_are_at_end : tails_are_at_end);
      if (may_end && last_at_end_[node] && !released_[node]) nodes.push_back(node);
    }
  }
  return nodes;
}

}  // namespace weir::detail
