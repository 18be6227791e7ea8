// The operators behind channel_io.hpp, which has their contracts.
#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

#include "weir/detail/chain.hpp"
#include "weir/wait_set.hpp"

namespace weir::detail {

template <class S>
inline constexpr bool is_plain_signal =
    std::same_as<S, NoSignal> || std::same_as<S, Signal> || std::is_arithmetic_v<S>;

struct ToGraphSignal {
  template <class S>
  Signal operator()(const S& signal) const {
    static_assert(is_plain_signal<S>, "give from_channel a function that makes a weir::Signal");
    if constexpr (std::same_as<S, Signal>) return signal;
    if constexpr (std::integral<S>) return {.id = static_cast<std::uint64_t>(signal)};
    if constexpr (std::floating_point<S>) return {.value = static_cast<double>(signal)};
    return {};
  }
};

template <class S>
struct ToChannelSignal {
  static_assert(is_plain_signal<S>, "give to_channel a function that takes a weir::Signal");

  S operator()([[maybe_unused]] const Signal& signal) const {
    if constexpr (std::same_as<S, Signal>) return signal;
    if constexpr (std::integral<S>) return static_cast<S>(signal.id);
    if constexpr (std::floating_point<S>) return static_cast<S>(signal.value);
    return {};
  }
};

/// An end for which a worker waits.
template <class End>
class AwaitedEnd {
 public:
  explicit AwaitedEnd(End awaited) : end(std::move(awaited)) {
    if (const auto& home = Access::end_of(end).home()) name_ = home->name();
  }

  /// For a step in which a call on the end has failed, although its status is open.
  void wait(Context& context) {
    if (!set_) set_.emplace().add(end);
    // While the worker only spins, the peer is spared a system call for each item.
    if ((context.will_sleep() && set_->try_wait()) || Access::end_of(end).is_over()) {
      context.wake_at({});  // at once
    } else {
      context.wake_when_readable(set_->descriptor());
    }
  }

  /// Throws if `status` says that its peer has died.
  bool is_open(Status status) const {
    if (status == Status::peer_died) {
      throw ChannelError("the other end of its " + noun() + " has died");
    }
    return status == Status::open;
  }

  /// Whether the token of its own `stop_on` has fired.
  bool is_stopped() { return Access::end_of(end).is_stopped(); }
  bool has_name() const { return !name_.empty(); }
  /// "channel", and its name if it has one.
  std::string noun() const { return has_name() ? "channel '" + name_ + "'" : "channel"; }

  End end;

 private:
  std::string name_;
  std::optional<WaitSet> set_;  // made on the worker, after any fork
};

/// `Receiving` is a receiver or a subscriber, or with an `OnGap` a tap.
template <class T, class Receiving, class ToGraph, class OnGap = std::monostate>
class ChannelSource {
 public:
  using Output = T;

  ChannelSource(Receiving reader, ToGraph to_graph, OnGap on_gap = {})
      : channel_(std::move(reader)), to_graph_(std::move(to_graph)), on_gap_(std::move(on_gap)) {}
  ChannelSource(ChannelSource&&) = default;  // NOLINT(performance-noexcept-move-constructor)
  // What a run has not taken, as after a failure or --dry-run, stays for the next receiver.
  ~ChannelSource() { Access::end_of(channel_.end).close(true); }

  Step produce(Context& context, auto& emit) {
    if (due_ || context.stopping() || channel_.is_stopped()) return drain(context, emit);
    if (take(SIZE_MAX, emit) != 0) return Step::progressed;
    // A worker that other nodes keep busy never asks the set, and must learn of a death too.
    if (!channel_.is_open(channel_.end.status())) return Step::finished;
    channel_.wait(context);
    return Step::starved;
  }

 private:
  static constexpr std::size_t most_at_once = 64;
  static constexpr bool is_tap = !std::same_as<OnGap, std::monostate>;

  // Emits a signal or up to `most` items, and says how many of either.
  std::size_t take(std::size_t most, auto& emit) {
    std::size_t count = 1;
    const auto on_items = [&](auto run) {
      // What a tap's handler leaves is copied again, and may be overwritten meanwhile.
      count = is_tap ? run.size() : std::min({run.size(), most, most_at_once});
      for (auto& item : run.first(count)) emit(T(std::move(item)));
      return count;
    };
    // Without another graph's stamp.
    const auto emit_signal = [&](const Signal& signal) {
      emit.signal(Signal{signal.id, signal.value});
    };
    const auto on_signal = [&](auto& signal) { emit_signal(to_graph_(signal)); };
    if constexpr (is_tap) {
      const auto on_gap = [&](Gap gap) {
        if constexpr (std::is_void_v<std::invoke_result_t<OnGap&, Gap>>) {
          on_gap_(gap);
        } else {
          emit_signal(on_gap_(gap));
        }
      };
      return channel_.end.try_receive(on_items, on_signal, on_gap) ? count : 0;
    } else {
      return channel_.end.try_receive(on_items, on_signal) ? count : 0;
    }
  }

  Step drain(Context& context, auto& emit) {
    auto& end = Access::end_of(channel_.end);
    if (is_tap || !end.is_open()) return Step::finished;
    if (!due_) due_ = begin_stop(context);
    if (due_ == 0U) {
      // What a dead sender has left would go with its last receiver.
      end.home()->check_peers(true);
      if (end.is_over() && end.edge.stream.ending() == Status::peer_died) due_ = SIZE_MAX;
    }
    if (const std::size_t count = due_ == 0U ? 0 : take(*due_, emit)) {
      *due_ -= count;
      return Step::progressed;
    }
    end.close(channel_.end.status() == Status::open);
    return Step::finished;
  }

  // How many items and signals are still to emit. A busy sender must not keep the run alive.
  std::size_t begin_stop(Context& context) {
    auto& end = Access::end_of(channel_.end);
    Home& home = *end.home();
    const bool is_subscriber = home.edge.audience != nullptr;
    if (!is_subscriber && !channel_.has_name()) {
      // There is no next receiver, so the sender's calls must fail from here on.
      home.Home::leave(end.seat(), state::closed, 0);
      return SIZE_MAX;
    }
    // A node that has stopped the run may drop what comes, which is safe where it lies.
    const bool is_kept = !is_subscriber || (end.seat().words->state.load() & state::kept) != 0;
    if (is_kept && context.stopping() && !context.interrupted()) return 0;
    const Progress held = backlog(home.edge, end.seat().words);
    return held.items + held.signals;
  }

  AwaitedEnd<Receiving> channel_;
  ToGraph to_graph_;
  OnGap on_gap_;
  std::optional<std::size_t> due_;  // after a stop: the items and signals still to emit
};

template <class T, class S, class ToChannel>
class ChannelSink {
 public:
  using Output = void;

  ChannelSink(Sender<T, S> sender, ToChannel to_channel)
      : channel_(std::move(sender)), to_channel_(std::move(to_channel)) {}
  ChannelSink(ChannelSink&&) = default;  // NOLINT(performance-noexcept-move-constructor): a deque
  ~ChannelSink() { Access::end_of(channel_.end).close(true); }

  void on_item(T item, auto& /*emit*/) {
    if (held_.empty() && channel_.end.try_push(std::move(item))) return;
    // NOLINTNEXTLINE(bugprone-use-after-move): a refused item is not moved
    held_.emplace_back(std::in_place_index<0>, std::move(item));
  }

  template <class Other>
  requires(!std::is_convertible_v<Other, T>) void on_item(Other&& /*item*/, auto& /*emit*/) {
    static_assert(std::is_convertible_v<Other, T>,
                  "to_channel's Sender is for another type than the stream's items");
  }

  void on_signal(const Signal& signal, auto& /*emit*/) {
    if constexpr (has_signals) {
      held_.emplace_back(std::in_place_index<1>, to_channel_(signal));
      send_held();
    }
  }

  Step on_step(Context& context, auto& /*emit*/) {
    const bool has_sent = send_held();
    const Step step = has_sent ? Step::progressed : Step::starved;
    if (has_sent) explains_at_.reset();
    const bool goes_on = channel_.is_open(channel_.end.status());
    if (held_.empty() && has_ended_) {
      channel_.end.close();
      return step;
    }
    if (goes_on && held_.empty()) {
      context.wake_when_closed(Context::no_descriptor);  // in a set, an end with room is ready
      return step;
    }
    if (goes_on && !channel_.is_stopped()) {
      await_room(context);
      return Step::blocked;
    }
    context.stop_without_reader();
    return Step::finished;
  }

  void on_end(auto& /*emit*/) { has_ended_ = true; }

 private:
  static constexpr bool has_signals = !std::same_as<S, NoSignal>;

  bool try_send(std::variant<T, S>& next) {
    if constexpr (has_signals) {
      if (next.index() == 1) return channel_.end.try_signal(std::move(std::get<1>(next)));
    }
    return channel_.end.try_push(std::move(std::get<0>(next)));
  }

  // Says whether any of it went.
  bool send_held() {
    const std::size_t before = held_.size();
    while (!held_.empty() && try_send(held_.front())) held_.pop_front();
    return held_.size() != before;
  }

  // A stop that has waited a second for room says so once, so that it is not taken for a hang.
  void await_room(Context& context) {
    channel_.wait(context);
    if (!context.interrupted() || has_explained_) return;
    if (!explains_at_) explains_at_ = Clock::now() + std::chrono::seconds(1);
    if (Clock::now() < *explains_at_) return context.wake_at(*explains_at_);
    has_explained_ = true;
    std::fprintf(stderr,
                 "weir: the run is stopping, but to_channel waits for room in its %s, whose "
                 "receiver %s. A second Ctrl-C or signal ends the program\n",
                 channel_.noun().c_str(), channel_.end.connected() ? "takes nothing" : "is absent");
  }

  AwaitedEnd<Sender<T, S>> channel_;
  ToChannel to_channel_;
  std::deque<std::variant<T, S>> held_;  // at most one step's items
  bool has_ended_ = false;
  bool has_explained_ = false;
  std::optional<Clock::time_point> explains_at_;
};

template <class... Types>
inline constexpr bool drains_after_stop<ChannelSource<Types...>> = true;
template <class... Types>
inline constexpr bool stays_with_caller<ChannelSource<Types...>> = true;
template <class T, class S, class Convert>
inline constexpr bool stays_with_caller<ChannelSink<T, S, Convert>> = true;

}  // namespace weir::detail
