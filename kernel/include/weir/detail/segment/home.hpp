// One end's hold on a shared-memory segment.
#pragma once

#include <unistd.h>

#include <chrono>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "weir/detail/end/end.hpp"
#include "weir/detail/segment/name.hpp"
#include "weir/detail/segment/occupancy.hpp"

namespace weir::detail {

class SegmentHome final : public Home {
 public:
  /// It holds no end until `hold`.
  SegmentHome(std::shared_ptr<SegmentFile> file, SegmentBody body, bool is_named, bool is_resident)
      : file_(std::move(file)),
        body_(std::move(body)),
        is_named_(is_named),
        is_resident_(is_resident) {
    scope = Scope::processes;
    words = &body_.front().words;
    admits_receivers = true;
    has_rings = body_.header.has_rings != 0;
    edge = body_.edge;
    if (has_rings) map_rings();
  }

  ~SegmentHome() override { unlist(); }

  const SegmentFile& file() const noexcept { return *file_; }
  const SegmentBody& body() const noexcept { return body_; }

  /// Takes the lock of the end with this `end_number`. False if a live process has it.
  bool hold(std::size_t end) {
    if (!file_->try_lock(lock_of(end, body_.header), end == end_number::taps)) return false;
    end_ = end;
    return true;
  }

  /// Follows the claim. `first_peer` is the generation of the first peer that the end meets.
  Seat seat(EndState first_peer) {
    first_peer_ = first_peer;
    came_after_sender_ = has_left(Occupancy(*file_, body_).of(end_number::sender));
    const Side side = end_ == end_number::sender ? Side::sender : Side::receiver;
    if (end_ == end_number::taps) return {side, nullptr};
    body_.words_of(end_).process.store(static_cast<std::uint32_t>(::getpid()));
    if (is_named_) list();
    return {side, &body_.words_of(end_)};
  }

  /// A program may open an end again while it still has it, once that end's peer has left. This
  /// then closes the old one in silence, and takes its lock over. Call under the set-up lock.
  bool take_over(std::size_t end) {
    const struct stat ours = file_->status();
    const std::scoped_lock lock(held().mutex);
    for (SegmentHome* old : held().homes) {
      if (old->end_ != end || old->body_.header.body_offset != body_.header.body_offset) continue;
      if (!old->is_ours() || old->file_->status().st_ino != ours.st_ino) continue;
      if (!old->has_outlived_peer() || !old->holder->yield_to_successor()) return false;
      std::erase(held().homes, old);
      old->is_listed_ = false;
      file_ = old->file_;
      end_ = end;
      return true;
    }
    return false;
  }

  bool is_ours() const noexcept override { return file_->descriptor() >= 0; }
  int descriptor() const noexcept override { return file_->descriptor(); }
  std::string name() const override { return is_named_ ? file_->name() : std::string(); }

  std::size_t capacity() const noexcept override {
    const SegmentFront& front = body_.front();
    return has_rings || front.has_rings.load() == 0 ? edge.layout.capacity : front.capacities.items;
  }

  Claim subscribe() override;

  bool find_rings() override {
    // Pairs with the store in `make_rings`.
    if (body_.front().has_rings.load(std::memory_order_acquire) == 0) return false;
    SegmentHeader header = body_.header;
    header.capacities = body_.front().capacities;
    header.has_rings = 1;
    header.complete = 1;
    body_.header = parse_segment_header(std::as_bytes(std::span(&header, 1)),
                                        file_->status().st_size, file_->name());
    map_rings();
    return has_rings = true;
  }

  void check_peers(bool now) override {
    if (!is_ours()) refuse_segment(file_->name(), "this end was claimed before a fork, not after");
    if (!now && Clock::now() < next_check_) return;
    next_check_ = Clock::now() + time_between_checks;
    // A claim takes its lock, then marks it, and only then drops its handle.
    const auto may_come = [this] {
      return is_named_ ? has_name() : file_->is_locked(SegmentLock::handle);
    };
    if (end_ != end_number::sender) {
      mark_if_dead(*file_, body_, end_number::sender, may_come);
      return;
    }
    body_.for_each_reader([&](std::size_t end) { mark_if_dead(*file_, body_, end, may_come); });
    admits_receivers = is_named_ ? has_name() : (edge.words().receiver.state & state::gone) == 0;
  }

  /// The last to leave takes the name away, unless a stream waits under it.
  void leave(Seat seat, EndState how, EndState stream) noexcept override {
    const bool is_locked =
        is_named_ && attempt([&] { file_->lock_setup(std::chrono::seconds(1)); });
    unlist();
    const EndState latest = state::generation(edge.words().sender.state.load());
    const bool is_stranger = stream != latest || (how == state::gone && came_after_sender_);
    if (is_locked && end_ == end_number::receiver && is_stranger) {
      // It has not met the latest sender, for which a receiver is still to come.
      seat.words->state = state::generation(seat.words->state) + state::one_generation;
    } else {
      Home::leave(seat, how, stream);
    }
    // If this fails, the name stays as after a crash, and whoever opens it next deals with it.
    attempt([&] {
      file_->unlock(lock_of(end_, body_.header));
      if (is_locked) retire_if_unused(*file_, body_);
    });
    if (is_locked) file_->release_setup_lock();
  }

 private:
  static constexpr std::chrono::milliseconds time_between_checks{20};

  // The named ends of this process.
  struct Held {
    std::mutex mutex;
    std::vector<SegmentHome*> homes;
  };

  static Held& held() {
    // Never destroyed, since an end may outlive the statics.
    static Held* const instance = [] {
      ::pthread_atfork([] { held().mutex.lock(); }, [] { held().mutex.unlock(); },
                       [] { held().mutex.unlock(); });
      return new Held;
    }();
    return *instance;
  }

  void list() {
    const std::scoped_lock lock(held().mutex);
    held().homes.push_back(this);
    is_listed_ = true;
  }

  void unlist() noexcept {
    if (!is_named_) return;
    const std::scoped_lock lock(held().mutex);
    if (std::exchange(is_listed_, false)) std::erase(held().homes, this);
  }

  template <class Action>
  static bool attempt(Action action) noexcept {
    try {
      action();
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }

  bool has_outlived_peer() const {
    if (holder == nullptr || (end_ == end_number::sender && edge.audience != nullptr)) return false;
    const std::size_t peer = end_ == end_number::sender ? end_number::receiver : end_number::sender;
    return state::generation(body_.words_of(peer).state.load()) != first_peer_ ||
           has_left(Occupancy(*file_, body_).of(peer));
  }

  void map_rings() {
    body_.map_rings(*file_);
    edge = body_.edge;
    try {
      if (is_resident_) body_.make_resident();
    } catch (const ChannelError& error) {
      refuse_segment(file_->name(), error.what());
    }
  }

  // inotify tells reads from writes, so each side can watch for its own bell alone.
  void ring_pollers(Side side) noexcept override {
    const auto offset = static_cast<off_t>(body_.header.body_offset + offsetof(SegmentFront, bell));
    char byte = 0;
    [[maybe_unused]] const ssize_t count = side == Side::receiver
                                               ? ::pwrite(descriptor(), &byte, 1, offset)
                                               : ::pread(descriptor(), &byte, 1, offset);
  }

  bool has_name() const { return body_.front().retired == 0 && file_->status().st_nlink != 0; }

  std::shared_ptr<SegmentFile> file_;
  SegmentBody body_;
  std::size_t end_ = end_number::taps;
  EndState first_peer_ = 0;
  bool came_after_sender_ = false;
  bool is_named_;
  bool is_resident_;
  bool is_listed_ = false;
  Clock::time_point next_check_;
};

}  // namespace weir::detail
