// Three decisions need a view of the whole job. The supervisor makes them from snapshots, by the
// same rules whether the nodes are on threads, processes or ranks.
//
// **Room.** A merge or join that holds back one input can stop the source of another that it
// awaits. Nodes report which edges they wait on, and the supervisor looks for a circle in those
// waits. A node that is slow, or that waits for the world outside, is in no circle. The node of a
// circle that has the least room is given more, as in Parks's scheduling of Kahn networks.
//
// **Ends.** A sink acts on the end of its input, say by replacing a file. It must not do so while
// another branch can still fail on the same data. So the end is held back until every branch whose
// sources have finished has come that far: first at the nodes in a row before a sink that act on
// the end, and then at the sinks. A branch whose source still runs may never end, and is not
// awaited. Nor is any, by a sink with a reader, once some reader has stalled: it may be the same
// one, which reads one output to its end before it turns to the next.
//
// **Giving up.** If every worker sleeps until another wakes it, and neither order helps, the job is
// deadlocked. After a failure, what was sent before it drains for as long as that takes, and the
// job is given up once it stands still. Nothing else in the runtime judges a job to have stalled.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/plan/shape.hpp"

namespace weir::detail {

/// Whether the workers of one process or rank get anywhere.
struct Motion {
  std::uint64_t activity = 0;       ///< rises whenever something enters or leaves a ring
  std::uint64_t idle_epochs = 0;    ///< the sum of `Doorbell::idle_epoch`; 0 once all have ended
  bool may_move = false;            ///< a worker is awake, or waits for a descriptor or a time
  bool is_delivering = false;       ///< one waits to write, or is in a step that a drain must await
  bool reader_has_stalled = false;  ///< one has waited a second to write
  bool failed = false;
  bool has_lost_workers = false;

  Motion& operator+=(const Motion& other);
};

/// What one process or rank sees of the nodes and edges of the plan's shape.
struct Snapshot {
  /// Of an edge between ranks, each knows the members of its own end. The others are zero.
  struct Edge {
    std::size_t index = 0;
    std::uint64_t sent = 0;     ///< items and signals
    std::uint64_t arrived = 0;  ///< of those, in the receiver's ring
    std::uint64_t version = 0;  ///< of that ring: it rises whenever something enters or leaves
    std::uint64_t room = 0;     ///< one more than `Node::room`, if the receiver has one and starves
    bool sender_waits = false;
    bool receiver_waits = false;

    bool operator==(const Edge&) const = default;
  };

  std::vector<Edge> edges{};
  std::vector<std::size_t> at_end{};       ///< nodes that have asked for an end that is held back
  std::vector<std::size_t> finished{};     ///< nodes that have, without failing
  std::vector<std::size_t> with_reader{};  ///< sinks that write to a pipe, a server or a channel
  Motion motion{};
};

struct Orders {
  struct Room {
    std::size_t edge = 0;       ///< whose receiver is to make room
    std::uint64_t version = 0;  ///< unless the edge has changed since
  };

  std::vector<Room> room{};
  std::vector<std::size_t> release{};  ///< nodes that may see their input end
  bool give_up = false;
};

/// For each node, whether it is a sink, or in an unbranched row before one, in a graph with
/// several.
std::vector<bool> nodes_that_hold_back_ends(const Shape& shape);

class Supervisor {
 public:
  using Time = std::chrono::steady_clock::time_point;

  /// The longest time that should pass between two decisions.
  static constexpr std::chrono::milliseconds longest_pause{250};

  explicit Supervisor(const Shape& shape);

  /// `parts` cover the job, and were all begun after the last of the previous call was complete. No
  /// snapshot is of one instant, so an order rests on what two in a row have in common.
  Orders decide(const std::vector<Snapshot>& parts, Time now);

 private:
  std::vector<Orders::Room> find_room(const std::vector<Snapshot::Edge>& edges) const;
  std::vector<std::size_t> find_releases(const std::vector<bool>& at_end,
                                         const std::vector<bool>& finished,
                                         const std::vector<bool>& cannot_wait) const;
  bool has_stalled(const Motion& motion, Time now);

  const Shape& shape_;
  std::vector<std::vector<std::size_t>> tails_;
  std::vector<Snapshot::Edge> last_edges_;
  std::vector<bool> last_at_end_;
  std::vector<bool> released_;
  Motion last_motion_;
  Time last_time_;
  Time::duration still_for_{};
};

}  // namespace weir::detail
