// What a channel's two ends have in common: a home in memory, a waiter, and a life cycle.
#pragma once

#include <memory>
#include <new>
#include <utility>

#include "weir/channel_types.hpp"
#include "weir/detail/edge.hpp"
#include "weir/detail/waiter.hpp"

namespace weir::detail {

struct ChannelHints {
  Hints sender;
  Hints receiver;
};

/// Owns the memory of a channel: on the heap, or in a segment that two processes map.
class Home {
 public:
  Home(const Home&) = delete;
  Home& operator=(const Home&) = delete;
  virtual ~Home() = default;

  /// Whether the process at the other end is gone. May answer from a check some milliseconds old.
  virtual bool peer_is_gone() { return false; }
  /// False in a forked child of the process that claimed the end.
  virtual bool is_ours() const noexcept { return true; }

  Party party(Side side) const {
    if (side == Side::sender) return {&edge.words().sender.notices, &hints->sender};
    return {&edge.words().receiver.notices, &hints->receiver};
  }

  EdgeView edge;
  ChannelHints* hints = nullptr;
  Scope scope = Scope::threads;

 protected:
  Home() = default;
};

template <class T, class S>
class HeapHome final : public Home {
 public:
  explicit HeapHome(const ChannelOptions& options, Position start = 0) {
    edge.layout = EdgeLayout(options, item_slot<T>, signal_slot<S>);
    edge.start = start;
    edge.block = static_cast<std::byte*>(::operator new(edge.layout.bytes, alignment()));
    std::construct_at(reinterpret_cast<EdgeWords*>(edge.block), start);
    hints = &hints_;
  }

  ~HeapHome() override {
    destroy_leftovers<T, S>(edge);
    std::destroy_at(&edge.words());
    ::operator delete(edge.block, alignment());
  }

 private:
  std::align_val_t alignment() const { return std::align_val_t{edge.layout.alignment}; }

  ChannelHints hints_;
};

/// Aligned so that the two ends share no cache line when they lie side by side in a pair.
template <class Edge, Side side>
class alignas(line_pair) ChannelEnd {
 public:
  ChannelEnd() = default;
  ChannelEnd(std::shared_ptr<Home> home, Wait how)
      : edge(home->edge),
        waiter_(home->party(side), home->party(opposite(side)), how, home->scope),
        home_(std::move(home)),
        open_(true) {}

  ChannelEnd(ChannelEnd&& other) noexcept { swap(other); }
  ChannelEnd& operator=(ChannelEnd&& other) noexcept {
    ChannelEnd(std::move(other)).swap(*this);
    return *this;
  }
  ~ChannelEnd() { close(); }

  /// Runs `change`, which the other end may be waiting for, and wakes it if so.
  template <class Change>
  void publish(Change change) {
    change();
    if (rarely(Waiter::has_notice(edge.words().notices))) waiter_.wake();
  }

  /// The same for sending or taking one item. False if it was sent to a receiver that had gone.
  template <class... Args>
  [[gnu::always_inline]] bool pass_item(Args&&... args) {
    const auto& notices = edge.words().notices;  // found first: publishing is a compiler barrier
    const Position next = edge.publish_one(std::forward<Args>(args)...);
    const bool passed = !rarely(Waiter::has_notice(notices)) || heed_notice(next);
    edge.ring().record(next);
    return passed;
  }

  void close() noexcept {
    if (!std::exchange(open_, false)) return;
    edge.halt();
    if (home_->is_ours()) publish([&] { edge.close(); });
  }

  /// Whether `ready(effort)` holds now. The slow path of every call that does not wait.
  template <class Ready>
  [[gnu::noinline]] bool check(Ready ready) {
    return usable() && ready(Effort::look);
  }

  /// Waits until `ready(effort)` holds. False if the deadline or the end of the channel comes
  /// first.
  template <class Ready>
  [[gnu::noinline]] bool await(Deadline deadline, Ready ready) {
    if (!usable()) return false;
    bool is_ready = ready(Effort::poll);
    if (is_ready) return true;
    waiter_.wait(deadline, [&](Effort effort) {
      // Asked first: whatever the other end did before it went is then visible to `ready`.
      const bool gone = edge.peer_closed() || (effort == Effort::look && peer_died());
      is_ready = ready(gone ? Effort::look : effort);
      return is_ready || gone;
    });
    return is_ready && usable();
  }

  /// Why a call failed. A receiver stays open until it has taken all that was sent.
  Status status() {
    if (!open_) return Status::closed;
    if (!peer_died() && !edge.peer_closed()) return Status::open;
    if constexpr (side == Side::receiver) {
      if (edge.refresh(Effort::look)) return Status::open;
    }
    return edge.peer_closed() ? Status::closed : Status::peer_died;
  }

  bool is_open() const noexcept { return open_; }

  /// Whether a call may still succeed.
  bool usable() const noexcept {
    return open_ && (side == Side::receiver || !(peer_died_ || edge.peer_closed()));
  }

  Edge edge;

 private:
  [[gnu::noinline]] bool heed_notice(Position position) {
    waiter_.wake();
    edge.ring().record(position);
    if constexpr (side == Side::sender) return !edge.left_unread();
    return true;
  }

  bool peer_died() {
    if (peer_died_ || home_->scope == Scope::threads || !home_->peer_is_gone()) return peer_died_;
    edge.halt();
    return peer_died_ = true;
  }

  void swap(ChannelEnd& other) noexcept {
    std::swap(edge, other.edge);
    std::swap(waiter_, other.waiter_);
    std::swap(home_, other.home_);
    std::swap(open_, other.open_);
    std::swap(peer_died_, other.peer_died_);
  }

  Waiter waiter_;
  std::shared_ptr<Home> home_;
  bool open_ = false;
  bool peer_died_ = false;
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
