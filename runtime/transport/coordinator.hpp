// Keeps one rank's job in step with those of the others. Rank 0 is the hub: each rank tells it of a
// stop, a failure or its end, and it tells them all. It is also the supervisor of the whole job.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "runtime/transport/bridged_job.hpp"
#include "runtime/transport/heartbeat.hpp"
#include "runtime/transport/report.hpp"

namespace weir::detail {

/// For one thread at a time.
class Coordinator {
 public:
  Coordinator(World& world, BridgedJob& share, const Plan& plan,
              std::optional<std::chrono::seconds> rank_timeout);

  /// Acts on all that has happened, and says whether more is likely to follow at once.
  bool poll();

  /// The longest time between two calls of `poll`.
  std::chrono::milliseconds period() const;

  /// Hands in this rank's report, once its workers have ended.
  void hand_in(const Report& mine);

  /// That of the whole job, once every rank has handed in its own.
  const std::optional<Report>& result() const { return result_; }

 private:
  enum class Message : unsigned char;

  void send(std::size_t to, Message message, std::vector<std::byte> rest = {});
  void broadcast(Message message, const std::vector<std::byte>& rest = {});
  bool tell_hub();
  void watch_peers();
  bool handle(std::size_t from, Message message, std::span<const std::byte> rest);
  void ask_for_snapshots();
  void add_snapshot(std::span<const std::byte> bytes);
  void end_if_all_done();

  World& world_;
  BridgedJob& share_;
  Job& job_;
  Heartbeat heartbeat_;
  bool sent_stop_wanted_ = false;
  bool sent_failing_ = false;
  bool handed_in_ = false;
  std::optional<Report> result_;

  // The hub's.
  std::optional<Supervisor> supervisor_;
  std::vector<Snapshot> snapshots_;
  bool awaits_snapshots_ = false;
  Clock::time_point next_snapshots_at_;
  bool called_roll_ = false;
  bool failed_all_ = false;
  std::size_t absent_ = 0;
  std::size_t done_ = 0;
  Report pooled_;
};

}  // namespace weir::detail
