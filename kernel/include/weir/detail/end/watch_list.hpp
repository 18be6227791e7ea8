// The ends in a wait set: finding one that is ready, and asking their peers for a wake-up.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "weir/detail/end/end.hpp"
#include "weir/detail/wait/poller.hpp"

namespace weir::detail {

class WatchList {
 public:
  /// In place of an id. An optional would pass through memory, which costs more than a look.
  static constexpr std::size_t none = SIZE_MAX;

  // A death wakes a set that sleeps. One that spins has to stop and check.
  explicit WatchList(Wait how)
      : idle_(how == Wait::spin ? IdlePolicy(how, check_interval) : IdlePolicy(how)) {}
  WatchList(const WatchList&) = delete;
  WatchList& operator=(const WatchList&) = delete;
  ~WatchList() {
    while (!members_.empty()) remove(members_.back()->id);
  }

  std::size_t add(End& end) {
    if (end.membership() != nullptr) {
      throw_error<std::invalid_argument>("this end is in a wait set already");
    }
    auto member = std::make_unique<Member>(*this, end, next_id_);
    if (end.is_open() && end.home()->scope == Scope::processes) {
      member->file = poller_->watch(end.home()->descriptor(), end.seat().side);
      ++files_;
      end.home()->check_peers(true);  // the watch reports only what happens from now on
    }
    if (end.is_open()) end.home()->set_poller(end.seat(), poller_);
    end.membership() = members_.emplace_back(std::move(member)).get();
    if (is_armed_) rearm();
    return next_id_++;
  }

  void remove(std::size_t id) noexcept {
    const auto found = std::ranges::lower_bound(members_, id, {}, &Member::id);
    if (found == members_.end() || (*found)->id != id) return;
    const std::unique_ptr<Member> member = std::move(*found);
    if (static_cast<std::size_t>(found - members_.begin()) < next_turn_) --next_turn_;
    members_.erase(found);
    End& end = *member->end;
    end.membership() = nullptr;
    if (!end.home() || !end.home()->is_ours()) return;
    if (end.is_open()) member->let_go();
    if (!member->file) return;
    --files_;
    if (std::ranges::count(members_, member->file, &Member::file) == 0) {
      poller_->unwatch(*member->file);
    }
  }

  /// `none` at the deadline, or once `is_stopped()`. Whoever makes that true must ring `poller()`.
  template <class IsStopped>
  std::size_t wait(Deadline deadline, IsStopped is_stopped) {
    std::size_t ready = none;
    const auto done = [&](Effort effort) {
      return ready != none || is_stopped() || (ready = find_ready(effort)) != none;
    };
    const auto sleep = [&](Clock::duration limit) {
      const Deadline alarm = arm();
      if (done(Effort::look)) return;
      poller_->wait(std::clamp<Clock::duration>(alarm - Clock::now(), {}, limit));
    };
    while (!is_stopped() && (ready = find_ready_now()) == none && deadline != at_once) {
      idle_.set_edges(members_.size());
      if (idle_.wait(deadline, is_crowded(), done, sleep)) break;
      if (Clock::now() >= deadline) deadline = at_once;
    }
    if (ready == none && has_descriptor_) {
      arm();
      ready = find_ready(Effort::look);
    }
    if (ready != none || !has_descriptor_) disarm();
    return is_stopped() ? none : ready;
  }

  std::size_t find_ready_now() {
    // An end that is always ready must not hide the death of another's peer.
    if (files_ != 0 && Clock::now() >= next_drain_) drain();
    const std::size_t ready = find_ready(Effort::patient);
    if (ready != none) disarm();  // a peer need not ring while this thread is awake
    return ready;
  }

  int descriptor() {
    if (!has_descriptor_) {
      poller_->add_timer();
      has_descriptor_ = true;
      rearm();
    }
    return poller_->descriptor();
  }

  bool empty() const noexcept { return members_.empty(); }
  Poller& poller() const noexcept { return *poller_; }

 private:
  // How long a death can go unnoticed while this thread does not sleep.
  static constexpr std::chrono::milliseconds check_interval{100};
  // To disarm and arm more ends than this would cost more than a needless ring now and then.
  static constexpr std::size_t most_to_disarm = 64;
  static constexpr std::chrono::milliseconds first_recheck{2};
  static constexpr std::chrono::seconds last_recheck{10};

  struct Member final : Membership {
    Member(WatchList& owner, End& watched, std::size_t number)
        : notices(watched.home() ? &watched.notices() : nullptr),
          list(owner),
          end(&watched),
          id(number) {}

    void end_has_moved(End& moved) noexcept override { end = &moved; }
    void end_has_changed() noexcept override {
      if (!end->is_open()) let_go();  // now, since another end may take its seat
      state = State::unarmed;
      if (list.is_armed_) list.poller_->ring();
    }
    void end_is_leaving() noexcept override { list.remove(id); }

    void let_go() const noexcept {
      end->disarm(notice::polling);
      end->home()->set_poller(end->seat(), nullptr);
    }

    bool is_ready(Effort effort) const {
#if defined(__cpp_exceptions)
      try {
        return end->is_ready(effort);
      } catch (const ChannelError&) {
        return true;  // its own next call throws, so the user learns which end is damaged
      }
#else
      return end->is_ready(effort);
#endif
    }

    // Whether the end is known not to be ready, at the price of one load: its peer would have
    // claimed a wake-up. Relaxed: a ring follows that, so a stale answer lasts no longer than a
    // wait.
    bool is_silent() const noexcept {
      constexpr Notice watched = notice::polling | ~(notice::one_wake_up - 1);
      return state == State::silent &&
             ((notices->load(std::memory_order_relaxed) ^ armed) & watched) == 0;
    }

    // It is `armed` once its peer is sure to wake it, and `silent` after a look in vain since.
    enum class State { unarmed, armed, silent } state = State::unarmed;
    Notices* notices;
    Notice armed = 0;
    WatchList& list;
    End* end;
    std::size_t id;
    std::optional<int> file;  // the poller's number for a segment
  };

  std::size_t find_ready(Effort effort) {
    for (std::size_t left = members_.size(); left != 0; --left) {
      if (next_turn_ >= members_.size()) next_turn_ = 0;
      Member& member = *members_[next_turn_++];
      if (member.is_silent()) continue;
      const bool was_armed =
          std::exchange(member.state, Member::State::unarmed) == Member::State::armed;
      if (member.is_ready(effort)) return member.id;
      // An end that waits for a block can become ready without its peer, by asking for less.
      if (was_armed && effort != Effort::poll && !member.end->needs_block()) {
        member.state = Member::State::silent;
      }
    }
    return none;
  }

  bool is_crowded() const {
    bool crowded = false;
    for (const auto& member : members_) {
      crowded |= !member->is_silent() && member->end->is_open() && member->end->shares_cpu();
    }
    return crowded;
  }

  // Returns when this thread must get up by itself, if the look that follows finds nothing. The
  // user's own loop does so because the descriptor then becomes readable.
  Deadline arm() {
    drain();  // first, or it could swallow the ring that an arming asks for
    is_armed_ = true;
    Deadline alarm = recheck_at_;
    for (const auto& member : members_) alarm = std::min(alarm, arm(*member));
    if (has_descriptor_) poller_->set_alarm(alarm);
    return alarm;
  }

  static Deadline arm(Member& member) noexcept {
    if (member.is_silent() || !member.end->is_open()) return never;
    Sleeper& sleeper = member.end->sleeper();
    member.armed = sleeper.arm(*member.notices, notice::polling);
    const Deadline alarm = sleeper.may_sleep_until();
    member.state = alarm == never ? Member::State::armed : Member::State::unarmed;
    return alarm;
  }

  void disarm() noexcept {
    if (!std::exchange(is_armed_, false) || members_.size() > most_to_disarm) return;
    for (const auto& member : members_) {
      if (member->end->is_open()) member->end->disarm(notice::polling);
    }
  }

  // Arms the descriptor outside a wait, where no ready end can be returned.
  void rearm() {
    const std::size_t turn = next_turn_;
    arm();
    if (find_ready(Effort::look) != none) poller_->ring();
    next_turn_ = turn;
  }

  // A dying process's file is reported closed just before its lock goes, so a peer that still seems
  // alive is checked again, ever more rarely.
  void drain() {
    poller_->drain([this](int file) {
      recheck_ = first_recheck;
      check_peers(file);
    });
    if (files_ == 0) {
      recheck_at_ = never;
      return;
    }
    const Deadline now = Clock::now();
    next_drain_ = now + check_interval;
    if (now < recheck_at_) return;
    recheck_ *= 4;
    check_peers(Poller::any_file);
  }

  void check_peers(int file) {
    bool is_in_doubt = false;
    for (const auto& member : members_) {
      if (!member->file || (file != Poller::any_file && member->file != file)) continue;
      member->state = Member::State::unarmed;
      if (!member->end->is_open()) continue;
      member->end->home()->check_peers(true);
      is_in_doubt |= !member->end->is_over();
    }
    if (file == Poller::any_file) recheck_at_ = never;
    if (is_in_doubt && recheck_ < last_recheck) recheck_at_ = Clock::now() + recheck_;
  }

  std::shared_ptr<Poller> poller_ = std::make_shared<Poller>();  // a peer may be ringing it
  std::vector<std::unique_ptr<Member>> members_;                 // by id
  std::size_t next_id_ = 0;
  std::size_t next_turn_ = 0;
  std::size_t files_ = 0;
  bool is_armed_ = false;
  bool has_descriptor_ = false;
  IdlePolicy idle_;
  Deadline next_drain_{};
  Deadline recheck_at_ = never;
  Clock::duration recheck_ = first_recheck;
};

}  // namespace weir::detail
