// The two ends of a parallel region.
//
// The dealer feeds one replica at a time, and ends that replica's turn with a signal that names the
// next. Replicas forward signals in place, so the merger restores the input's order by reading one
// replica until such a signal sends it to another. It stores nothing, however many items a replica
// drops or makes. And it cannot deadlock: the oldest work in the region is always at the replica
// that the merger is reading.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include "weir/detail/fan_out.hpp"
#include "weir/ports.hpp"

namespace weir::detail {

template <class T>
class Dealer : public Node {
 protected:
  bool try_turn_to(std::size_t replica, const Ports& ports) {
    if (replica == current) return true;
    const Signal turn{.id = replica, .stamp{.kind = SignalKind::turn}};
    if (!ports.output<T>(current).try_signal(turn)) return false;
    current = replica;
    return true;
  }

  /// A user's signal goes through whichever replica has the turn.
  Step signal_or_end(const Ports& ports) {
    Input<T>& input = ports.input<T>();
    const Signal* signal = input.signal();
    if (signal == nullptr) return input.ended() ? Step::finished : Step::starved;
    if (!ports.output<T>(current).try_signal(*signal)) return Step::blocked;
    input.take_signal();
    return Step::progressed;
  }

  std::size_t current = 0;
};

/// Gives each run of items to the next replica that has room, so a faster one gets more.
template <class T>
class BatchDealer final : public Dealer<T> {
 public:
  Step step(Context& /*context*/, const Ports& ports) override {
    Step step = deal(ports);
    if (step != Step::progressed) return step;
    for (std::size_t turns = 1; turns < ports.outputs.size() && step == Step::progressed; ++turns) {
      step = deal(ports);
    }
    return Step::progressed;
  }

 private:
  Step deal(const Ports& ports) {
    const std::span<T> items = ports.input<T>().items();
    if (items.empty()) return this->signal_or_end(ports);

    const std::size_t width = ports.outputs.size();
    for (std::size_t skipped = 0; skipped < width; ++skipped) {
      const std::size_t replica = (this->current + 1 + skipped) % width;
      Output<T>& output = ports.output<T>(replica);
      if (output.vacancy() == 0) continue;
      if (!this->try_turn_to(replica, ports)) break;
      // Turns start short and grow, so that a few dear items spread as evenly as many cheap ones.
      const std::size_t turn = std::min(dealt_ / (16 * width), output.capacity() / 4);
      const std::size_t sent =
          send_some(items.first(std::clamp<std::size_t>(turn, 1, items.size())), output);
      ports.input<T>().take(sent);
      dealt_ += sent;
      return Step::progressed;
    }
    return Step::blocked;
  }

  std::size_t dealt_ = 0;
};

/// Gives all the items of one key to one replica.
template <class T, class KeyOf>
class KeyDealer final : public Dealer<T> {
 public:
  explicit KeyDealer(KeyOf key_of) : router_({std::move(key_of)}) {}

  Step step(Context& /*context*/, const Ports& ports) override {
    const std::span<T> items = ports.input<T>().items();
    if (items.empty()) return this->signal_or_end(ports);
    return router_.send(items, ports, [&](T& item, std::size_t replica) {
      Output<T>& output = ports.output<T>(replica);
      return (replica == this->current ||
              (output.vacancy() != 0 && this->try_turn_to(replica, ports))) &&
             output.try_push(std::move(item));
    });
  }

 private:
  Router<ByKey<KeyOf, true>> router_;
};

template <class T>
class Merger final : public Node {
 public:
  Step step(Context& /*context*/, const Ports& ports) override {
    Step step = follow(ports);
    if (step != Step::progressed) return step;
    for (int runs = 1; runs < runs_per_step && step == Step::progressed; ++runs)
      step = follow(ports);
    return Step::progressed;
  }

  bool awaits(std::size_t input) const override { return input == current_; }

 private:
  static constexpr int runs_per_step = 64;

  Step follow(const Ports& ports) {
    Input<T>& input = ports.input<T>(current_);
    Output<T>& output = ports.output<T>();
    if (const std::span<T> items = input.items(); !items.empty()) {
      return forward_items(items, input, output);
    }
    const Signal* signal = input.signal();
    if (signal == nullptr) return input.ended() ? Step::finished : Step::starved;
    if (signal->stamp.kind == SignalKind::turn) {
      current_ = signal->id;
    } else if (!output.try_signal(*signal)) {
      return Step::blocked;
    }
    input.take_signal();
    return Step::progressed;
  }

  std::size_t current_ = 0;
};

}  // namespace weir::detail
