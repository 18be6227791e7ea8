// The part of a channel's end that does not depend on what it carries: its life, how it sleeps and
// wakes its peer, and what can cut a wait short.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <exception>
#include <memory>
#include <utility>

#include "weir/channel_types.hpp"
#include "weir/detail/end/home.hpp"
#include "weir/detail/wait/idle_policy.hpp"
#include "weir/detail/wait/stop_request.hpp"

namespace weir::detail {

/// The most that is held back from the other end while the user's code goes through it item by
/// item, and while it is copied.
inline constexpr std::size_t short_run_bytes = 2048;
inline constexpr std::size_t long_run_bytes = 32768;

/// An end's place in a wait set.
class Membership {
 public:
  virtual void end_has_moved(End& end) noexcept = 0;
  /// The end may have become ready without its peer doing anything.
  virtual void end_has_changed() noexcept = 0;
  virtual void end_is_leaving() noexcept = 0;

 protected:
  ~Membership() = default;
};

/// Aligned so that two ends share no cache line when they lie side by side.
class alignas(line_pair) End {
 public:
  End(const End&) = delete;
  End& operator=(const End&) = delete;

  /// Whether the next call would not wait.
  virtual bool is_ready(Effort effort) = 0;
  /// Whether the other side will do no more. Ask this first: all that it did is then visible.
  virtual bool is_over() const noexcept = 0;
  /// Closes in silence, since the same process has opened this end again. False in a handler.
  virtual bool yield_to_successor() noexcept = 0;

  bool is_open() const noexcept { return own_.is_open; }
  bool is_stopped() const noexcept { return own_.stop && own_.stop->has_fired(); }
  Seat seat() const noexcept { return own_.claim.seat; }
  /// Null in an end that was default-constructed or moved from.
  const std::shared_ptr<Home>& home() const noexcept { return own_.claim.home; }
  Membership*& membership() noexcept { return own_.membership; }
  /// Whether a wait set waits for more than one item or slot.
  bool needs_block() const noexcept { return own_.needed > 1; }

  std::size_t capacity() const noexcept { return home() ? home()->capacity() : 0; }

  /// The items in the channel, as the positions stood a moment ago.
  std::size_t size() const noexcept {
    if (!is_open()) return 0;
    const EndWords* const reader = seat().side == Side::sender ? nullptr : seat().words;
    return std::min<std::size_t>(backlog(home()->edge, reader).items, capacity());
  }

  /// Whether a live end is attached on the other side.
  bool connected() const {
    if (!is_open() || !home()->is_ours()) return false;
    home()->check_peers(true);
    if (seat().side == Side::sender) return home()->count_receivers() != 0;
    return state::is_attached(home()->edge.words().sender.state.load(std::memory_order_relaxed));
  }

  /// Up to `bytes` of items, and few enough that the other end can work on one such run while this
  /// end has the next in hand.
  std::size_t run_of(std::size_t bytes) const noexcept {
    if (!home()) return 1;
    const EdgeLayout& layout = home()->edge.layout;
    return std::max<std::size_t>(std::min(bytes / layout.item.size, layout.capacity / 4), 1);
  }

#if defined(__cpp_lib_jthread)
  void stop_on(std::stop_token token) {
    if (!is_open()) return;
    const auto wake = [home = home().get(), side = seat().side] {
      if (home->is_ours()) home->wake(side);
    };
    own_.stop = std::make_unique<WakeOnStop<decltype(wake)>>(std::move(token), wake);
  }
#endif

  // Waking.

  /// The word in which this end says that it waits.
  Notices& notices() const noexcept { return home()->words->waiting_of(seat().side).notices; }
  Sleeper& sleeper() noexcept { return own_.sleeper; }

  void disarm(Notice flags) const noexcept {
    const bool shares_word = seat().side == Side::receiver && home()->edge.audience != nullptr;
    if (!shares_word) Sleeper::disarm(notices(), flags);
  }

  /// Follows every change that the other end may be waiting for.
  [[gnu::always_inline]] void notify() noexcept {
    const Notice seen = notices_after_store(*own_.their_notices);
    if (rarely((seen & (notice::fence | notice::napping)) != 0)) wake_peer(seen);
  }

  /// Whether the other end last ran on this thread's CPU.
  bool shares_cpu() const noexcept {
    const int cpu = tell_cpu();
    const Waiting& theirs = home()->words->waiting_of(opposite(seat().side));
    return cpu >= 0 && theirs.cpu.load(std::memory_order_relaxed) == cpu;
  }

 protected:
  End() = default;
  End(Claim claim, Wait how) {
    Home& home = *claim.home;
    own_.their_notices = &home.words->waiting_of(opposite(claim.seat.side)).notices;
    // A process that dies wakes nobody, so the other one gets up to check.
    own_.idle = home.scope == Scope::threads ? IdlePolicy(how)
                                             : IdlePolicy(how, std::chrono::milliseconds(100));
    own_.claim = std::move(claim);
    own_.is_open = true;
    settle_in();
  }

  ~End() { leave_set(); }

  /// This end must be closed.
  void move_from(End& other) noexcept {
    leave_set();
    std::swap(own_, other.own_);
    const Own last = std::exchange(other.own_, {});  // destroyed whole, and so in the right order
    settle_in();
  }

  /// Whether an exception is destroying this end.
  bool is_unwinding() const noexcept { return std::uncaught_exceptions() > own_.exceptions; }

  /// Makes this end closed, and says whether the home has to be told.
  bool shut() noexcept {
    if (!std::exchange(own_.is_open, false) || !home()->is_ours()) return false;
    if (own_.membership != nullptr) own_.membership->end_has_changed();
    return true;
  }

  /// Waits until `ready(effort)` holds. False if the deadline, a stop request or `is_over()` comes
  /// first. This is the slow path of every call, on an end that is open.
  template <class Ready, class IsOver>
  [[gnu::always_inline]] bool await(Deadline deadline, Ready ready, IsOver is_over) {
    // An end that never has to wait may still move to another CPU.
    if (rarely(++own_.slow_calls % 16 == 0)) tell_cpu();
    if (deadline == at_once) return ready(Effort::patient);
    return ready(Effort::poll) || keep_waiting(deadline, ready, is_over);
  }

  /// How many items or slots a wait set waits for: what the last call lacked, if it failed.
  std::size_t needed() const noexcept { return own_.needed; }
  void set_needed(std::size_t count) noexcept {
    if (rarely(count < own_.needed) && own_.membership != nullptr) {
      own_.membership->end_has_changed();
    }
    own_.needed = count;
  }

  const IdlePolicy& idle_policy() const noexcept { return own_.idle; }

  /// For a receiver that needs more than the sender has sent.
  void end_peers_nap() const noexcept {
    if ((own_.their_notices->load(std::memory_order_relaxed) & notice::napping) == 0) return;
    home()->wake(Side::sender, claim_wake_up(*own_.their_notices, notice::napping));
  }

 private:
  static constexpr std::chrono::milliseconds nap_time{1};
  static constexpr std::size_t least_gain_of_nap = 8;  // slots
  static constexpr unsigned waits_after_useless_nap = 64;

  void settle_in() noexcept {
    own_.exceptions = std::uncaught_exceptions();
    if (own_.membership != nullptr) own_.membership->end_has_moved(*this);
    if (home() && home()->scope == Scope::processes) home()->holder = this;
  }

  void leave_set() noexcept {
    if (own_.membership != nullptr) own_.membership->end_is_leaving();
  }

  // Relaxed, here and in `shares_cpu`: these are hints.
  int tell_cpu() const noexcept {
    const int cpu = current_cpu();
    Atomic<std::int32_t>& mine = home()->words->waiting_of(seat().side).cpu;
    if (mine.load(std::memory_order_relaxed) != cpu) mine.store(cpu, std::memory_order_relaxed);
    return cpu;
  }

  [[gnu::noinline]] void wake_peer(Notice seen) noexcept {
    Notice waiting = (seen & notice::fence) != 0 ? own_.waker.fence(*own_.their_notices) : 0;
    if ((seen & notice::napping) != 0 && is_half_free()) {
      waiting |= claim_wake_up(*own_.their_notices, notice::napping);
    }
    if (waiting == 0) return;
    tell_cpu();  // for the other end's next wait
    home()->wake(opposite(seat().side), waiting);
  }

  bool is_half_free() const noexcept {
    const EdgeView& edge = home()->edge;
    const Progress left = backlog(edge);
    return left.items <= edge.layout.capacity / 2 &&
           left.signals <= edge.layout.signal_capacity / 2;
  }

  // A subscriber with nothing to read in a ring that is half full waits for another subscriber,
  // which may need this CPU. The benchmark's `broadcast, messages` shows it.
  bool waits_for_sibling() const noexcept {
    const bool subscribes = seat().side == Side::receiver && seat().words != nullptr &&
                            home()->edge.audience != nullptr;
    return subscribes && home()->has_rings && !is_half_free();
  }

  template <class Ready, class IsOver>
  [[gnu::noinline]] bool keep_waiting(Deadline deadline, Ready ready, IsOver is_over) {
    bool is_ready = false;
    const auto done = [&](Effort effort) {
      const bool gives_up = is_over() || (effort == Effort::look && is_stopped());
      is_ready = ready(gives_up ? Effort::look : effort);
      return is_ready || gives_up;
    };
    bool may_nap = seat().side == Side::sender;
    const auto rest = [&](Clock::duration limit) {
      std::exchange(may_nap, false) && naps_now() ? nap(limit, done) : sleep(limit, done);
    };
    while (!own_.idle.wait(deadline, shares_cpu() || waits_for_sibling(), done, rest)) {
      home()->check_peers(false);
      if (Clock::now() >= deadline) return done(Effort::look) && is_ready;
    }
    return is_ready;
  }

  template <class Done>
  void sleep(Clock::duration limit, Done& done) {
    const Notice armed = sleeper().arm(notices(), notice::asleep);
    limit = std::min(limit, sleeper().may_sleep_for());
    if (!done(Effort::look)) futex_wait(notices(), armed, limit, home()->scope);
    disarm(notice::asleep);
  }

  bool naps_now() noexcept {
    if (own_.waits_until_nap == 0) return true;
    --own_.waits_until_nap;
    return false;
  }

  // A sender that is woken for every free slot takes turns with a slow receiver, item by item, as
  // the benchmark's `producers` shows. So it first naps, and is woken when half of the ring is
  // free. It relies on no wake-up, so nothing here needs an ordering. A receiver that took only a
  // few may have been waiting for the sender, which then goes without naps for a while.
  template <class Done>
  void nap(Clock::duration limit, Done& done) {
    const Notice armed = notices().fetch_or(notice::napping, std::memory_order_relaxed);
    const Progress before = backlog(home()->edge);
    if (!done(Effort::look)) {
      futex_wait(notices(), armed, std::min<Clock::duration>(limit, nap_time), home()->scope);
      const Progress after = backlog(home()->edge);
      const std::size_t gain = before.items - after.items + (before.signals - after.signals);
      if (gain != 0 && gain < least_gain_of_nap && !is_half_free()) {
        own_.waits_until_nap = waits_after_useless_nap;
      }
    }
    disarm(notice::napping);
  }

  struct Own {
    Notices* their_notices = nullptr;
    bool is_open = false;
    int exceptions = 0;  // that were under way when this end got its place
    unsigned slow_calls = 0;
    unsigned waits_until_nap = 0;
    std::size_t needed = 1;
    Claim claim;
    std::unique_ptr<StopRequest> stop;  // after `claim`, whose home it uses
    Membership* membership = nullptr;
    Waker waker;
    Sleeper sleeper;
    IdlePolicy idle;
  } own_;
};

/// The library's own way into the private parts of its public classes.
struct Access {
  template <class T, class... Args>
  static T make(Args&&... args) {
    return T(std::forward<Args>(args)...);
  }

  template <class T>
  static auto& end_of(T& sender_or_receiver) noexcept {
    return sender_or_receiver.end_;
  }
};

}  // namespace weir::detail
