#include "runtime/transport/coordinator.hpp"

#include <utility>

#include "support/text.hpp"
#include "weir/codec.hpp"

namespace weir::detail {
namespace {

template <class... Values>
std::vector<std::byte> encoded(const Values&... values) {
  std::vector<std::byte> bytes;
  Encoder(bytes).write(values...);
  return bytes;
}

}  // namespace

// The first byte of a note.
enum class Coordinator::Message : unsigned char {
  alive,  // between peers
  // To the hub.
  stop_wanted,  // with whether that is for an interrupt
  present,
  failing,
  snapshot,  // with one
  done,      // with a report
  // From the hub.
  roll_call,  // with whether that is for an interrupt
  stop,
  fail,
  snapshot_wanted,
  orders,  // with the supervisor's
  end,     // with a report
};

Coordinator::Coordinator(World& world, BridgedJob& share, const Plan& plan,
                         std::optional<std::chrono::seconds> rank_timeout)
    : world_(world),
      share_(share),
      job_(share.job()),
      heartbeat_(plan, world.rank(), rank_timeout) {
  if (world.rank() == 0) supervisor_.emplace(plan.shape);
}

std::chrono::milliseconds Coordinator::period() const {
  return std::chrono::milliseconds(share_.awaits_orders() ? 10 : 100);
}

bool Coordinator::poll() {
  bool active = tell_hub();
  while (!result_) {
    const std::optional<World::Note> note = world_.take_note();
    if (!note) break;
    heartbeat_.heard_from(note->from);
    active |= handle(note->from, static_cast<Message>(note->bytes.at(0)),
                     std::span(note->bytes).subspan(1));
  }
  if (result_) return active;
  watch_peers();
  if (supervisor_) ask_for_snapshots();
  return active;
}

void Coordinator::hand_in(const Report& mine) {
  tell_hub();  // a node may have stopped the job, or failed, in its last step
  send(0, Message::done, mine.encode());
  handed_in_ = true;
}

void Coordinator::send(std::size_t to, Message message, std::vector<std::byte> rest) {
  rest.insert(rest.begin(), static_cast<std::byte>(message));
  world_.send_note(to, std::move(rest));
}

void Coordinator::broadcast(Message message, const std::vector<std::byte>& rest) {
  for (std::size_t rank = 0; rank < world_.size(); ++rank) send(rank, message, rest);
}

bool Coordinator::tell_hub() {
  const bool stopping = job_.stopping();  // read first, since a failure implies it
  if (job_.failed()) {
    if (std::exchange(sent_failing_, true)) return false;
    send(0, Message::failing);
    return true;
  }
  if (!(stopping || job_.interrupted()) || std::exchange(sent_stop_wanted_, true)) return false;
  send(0, Message::stop_wanted, encoded(job_.interrupted()));
  return true;
}

// Without one of its ranks a job cannot end in order. The workers here still do, so that their
// sinks clean up.
void Coordinator::watch_peers() {
  for (const std::size_t peer : heartbeat_.tick()) send(peer, Message::alive);
  if (!heartbeat_.failure()) return;
  if (!handed_in_) return job_.abandon(*heartbeat_.failure());
  note(*heartbeat_.failure());
  world_.abort();
}

// Says whether the note is one of an exchange that others wait for.
bool Coordinator::handle(std::size_t from, Message message, std::span<const std::byte> rest) {
  switch (message) {
    case Message::alive:
      return false;
    case Message::stop_wanted:
      // The launcher also sends SIGTERM when a rank has died. Stopping then could make a cut-off
      // run print its summary as if it were whole, so first every rank must answer.
      if (std::exchange(called_roll_, true)) break;
      absent_ = world_.size();
      broadcast(Message::roll_call, {rest.begin(), rest.end()});
      break;
    case Message::present:
      if (--absent_ == 0) broadcast(Message::stop);
      end_if_all_done();
      break;
    case Message::failing:
      if (!std::exchange(failed_all_, true)) broadcast(Message::fail);
      break;
    case Message::snapshot:
      add_snapshot(rest);
      return false;
    case Message::done:
      pooled_.pool(Report::decode(rest), from);
      ++done_;
      end_if_all_done();
      break;
    case Message::roll_call:
      if (Decoder(rest).read<bool>()) job_.interrupt();  // every rank knows before a source ends
      send(0, Message::present);
      break;
    case Message::stop:
      job_.stop();
      break;
    case Message::fail:
      job_.fail(failed_elsewhere);
      break;
    case Message::snapshot_wanted: {
      const Snapshot mine = share_.snapshot();
      tell_hub();  // so that no end is released on a snapshot from after a failure
      send(0, Message::snapshot,
           encoded(mine.edges, mine.at_end, mine.finished, mine.with_reader, mine.motion));
      return false;
    }
    case Message::orders: {
      Decoder in(rest);
      share_.obey({in.read<std::vector<Orders::Room>>(), in.read<std::vector<std::size_t>>(),
                   in.read<bool>()});
      break;
    }
    case Message::end:
      result_ = Report::decode(rest);
      result_->counts = pooled_.counts;
  }
  return true;
}

void Coordinator::ask_for_snapshots() {
  if (awaits_snapshots_ || Clock::now() < next_snapshots_at_) return;
  awaits_snapshots_ = true;
  next_snapshots_at_ =
      Clock::now() + (share_.awaits_orders() ? period() : Supervisor::longest_pause);
  broadcast(Message::snapshot_wanted);
}

void Coordinator::add_snapshot(std::span<const std::byte> bytes) {
  Decoder in(bytes);
  snapshots_.push_back({in.read<std::vector<Snapshot::Edge>>(), in.read<std::vector<std::size_t>>(),
                        in.read<std::vector<std::size_t>>(), in.read<std::vector<std::size_t>>(),
                        in.read<Motion>()});
  if (snapshots_.size() < world_.size()) return;

  const Orders orders = supervisor_.value().decide(std::exchange(snapshots_, {}), Clock::now());
  if (!orders.room.empty() || !orders.release.empty() || orders.give_up) {
    broadcast(Message::orders, encoded(orders.room, orders.release, orders.give_up));
  }
  awaits_snapshots_ = false;
}

void Coordinator::end_if_all_done() {
  if (done_ < world_.size() || absent_ > 0) return;
  broadcast(Message::end, Report{pooled_.failure, pooled_.bad_usage, pooled_.interrupted}.encode());
}

}  // namespace weir::detail
