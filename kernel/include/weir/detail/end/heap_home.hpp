// The home of a channel or a broadcast between threads.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "weir/detail/end/home.hpp"
#include "weir/detail/end/pages.hpp"
#include "weir/detail/wait/poller.hpp"

namespace weir::detail {

inline std::string too_many_subscribers() {
  return "a broadcast has " + std::to_string(Audience::most) +
         " subscribers at most, those that are away with an id included";
}

class HeapHome final : public Home, public std::enable_shared_from_this<HeapHome> {
 public:
  struct Setup {
    bool resident = false;
    bool is_broadcast = false;
    void (*destroy_leftovers)(const EdgeView&) noexcept = nullptr;
    Position start = 0;
  };

  HeapHome(const EdgeLayout& layout, const Setup& setup)
      : words_(setup.start),
        rings_(layout, setup.resident),
        audience_(setup.is_broadcast ? std::make_unique<Audience>() : nullptr),
        destroy_leftovers_(setup.destroy_leftovers),
        pollers_(1 + (setup.is_broadcast ? Audience::most : 1)) {
    words = &words_;
    edge = {&words_.edge, rings_.data(), layout, setup.start, nullptr, audience_.get()};
    if (!audience_) return;
    admits_receivers = true;
    audience_->announced_items.store(setup.start, std::memory_order_relaxed);
    audience_->announced_signals.store(setup.start, std::memory_order_relaxed);
  }

  ~HeapHome() override {
    if (destroy_leftovers_ != nullptr) destroy_leftovers_(edge);
  }

  /// The sender, or the receiver of a channel.
  Claim claim(Side side) {
    // Relaxed: whatever gives the ends to their threads orders this.
    words_.edge.of(side).state.store(state::present, std::memory_order_relaxed);
    return {shared_from_this(), {side, &words_.edge.of(side)}};
  }

  Claim subscribe() override {
    const std::scoped_lock lock(mutex_);
    for (std::size_t index = 0; index != Audience::most; ++index) {
      EndWords& seat = audience_->seats[index];
      // Pairs with the release of a close: the seat's last holder is done with it.
      if (holds_sender(seat.state.load(std::memory_order_acquire))) continue;
      take_seat(edge, index);
      wake(Side::sender);
      return {shared_from_this(), {Side::receiver, &seat}};
    }
    throw_error<ChannelError>(too_many_subscribers());
  }

  void set_poller(Seat seat, const std::shared_ptr<Poller>& poller) override {
    const bool is_subscriber = audience_ && seat.side == Side::receiver && seat.words != nullptr;
    const std::size_t index = seat.side == Side::sender ? 0 : 1;
    const std::scoped_lock lock(pollers_mutex_);
    pollers_[index + (is_subscriber ? seat.words - audience_->seats.data() : 0)] = poller;
  }

 private:
  // The lock is contended only while an end joins or leaves a wait set.
  void ring_pollers(Side side) noexcept override {
    const std::size_t last = side == Side::sender ? 1 : pollers_.size();
    for (std::size_t index = side == Side::sender ? 0 : 1; index != last; ++index) {
      std::unique_lock lock(pollers_mutex_);
      while (index + 1 != last && !pollers_[index]) ++index;
      const std::shared_ptr<Poller> poller = pollers_[index];
      lock.unlock();
      if (poller) poller->ring();
    }
  }

  ChannelWords words_;
  PrivateRings rings_;
  std::unique_ptr<Audience> audience_;
  void (*destroy_leftovers_)(const EdgeView&) noexcept;
  Mutex mutex_;
  std::mutex pollers_mutex_;
  std::vector<std::shared_ptr<Poller>> pollers_;  // the sender's, and then each reader's
};

}  // namespace weir::detail
