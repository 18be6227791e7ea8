// Nodes with one input and many outputs. Each sends a thing only once there is room for it
// everywhere that it must go, so a retry never sends it twice.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <utility>

#include "weir/detail/key.hpp"
#include "weir/ports.hpp"

namespace weir::detail {

/// Copies a signal to every output, or to none.
template <class T>
bool try_signal_all(const Signal& signal, const Ports& ports) {
  for (std::size_t i = 0; i < ports.outputs.size(); ++i) {
    if (!ports.output<T>(i).can_signal()) return false;
  }
  for (std::size_t i = 0; i < ports.outputs.size(); ++i) {
    (void)ports.output<T>(i).try_signal(signal);  // there is room
  }
  return true;
}

/// What a fan-out does when no item is next: it copies a signal to every output, or ends.
template <class In, class Out = In>
Step signal_all_or_end(const Ports& ports) {
  Input<In>& input = ports.input<In>();
  const Signal* signal = input.signal();
  if (signal == nullptr) return input.ended() ? Step::finished : Step::starved;
  if (!try_signal_all<Out>(*signal, ports)) return Step::blocked;
  input.take_signal();
  return Step::progressed;
}

template <class T>
class Broadcast final : public Node {
 public:
  Step step(Context& /*context*/, const Ports& ports) override {
    const std::span<const T> items = ports.input<T>().items();
    if (items.empty()) return signal_all_or_end<T>(ports);

    std::size_t count = items.size();
    for (std::size_t i = 0; i < ports.outputs.size(); ++i) {
      count = std::min(count, ports.output<T>(i).vacancy(std::max<std::size_t>(count, 1)));
    }
    for (std::size_t i = 0; i < ports.outputs.size(); ++i) {
      for (std::span<const T> rest = items.first(count); !rest.empty();) {
        rest = rest.subspan(send_some(rest, ports.output<T>(i)));
      }
    }
    ports.input<T>().take(count);
    return count != 0 ? Step::progressed : Step::blocked;
  }
};

struct InTurn {
  template <class T>
  std::size_t operator()(const T& /*item*/, std::size_t ways) {
    return std::exchange(next, next + 1 == ways ? 0 : next + 1);
  }

  std::size_t next = 0;
};

/// A split and a region mix keys differently, or one replica would get all that a split has picked.
template <class KeyOf, bool in_region = false>
struct ByKey {
  template <class T>
  std::size_t operator()(const T& item, std::size_t ways) {
    const auto& key = std::invoke(key_of, item);
    // The hash of an integer is the integer, so mix it: keys that are all even must spread too.
    std::uint64_t hash = KeyHash<decltype(key)>{}(key)*golden_ratio;
    if constexpr (in_region) hash = (hash ^ hash >> 32) * golden_ratio;
    return (hash >> 32) * ways >> 32;
  }

  KeyOf key_of;
};

/// Asks `route(item, ways)` once for each item where it goes, and has `try_send(item, way)` send
/// it.
template <class Route>
class Router {
 public:
  explicit Router(Route route) : route_(std::move(route)) {}

  template <class T, class TrySend>
  Step send(std::span<T> items, const Ports& ports, TrySend try_send) {
    std::size_t sent = 0;
    for (StepBudget budget(*ports.timer); sent < items.size() && !budget.is_spent_after(sent);
         ++sent) {
      if (!way_) way_ = route_(items[sent], ports.outputs.size());
      if (!try_send(items[sent], *way_)) break;
      way_.reset();
    }
    ports.input<T>().take(sent);
    return sent != 0 ? Step::progressed : Step::blocked;
  }

 private:
  Route route_;
  std::optional<std::size_t> way_;  // of the item that found no room
};

template <class T, class Route>
class Split final : public Node {
 public:
  explicit Split(Route route) : router_(std::move(route)) {}

  Step step(Context& /*context*/, const Ports& ports) override {
    const std::span<T> items = ports.input<T>().items();
    if (items.empty()) return signal_all_or_end<T>(ports);
    return router_.send(items, ports, [&](T& item, std::size_t way) {
      return ports.output<T>(way).try_push(std::move(item));
    });
  }

 private:
  Router<Route> router_;
};

}  // namespace weir::detail
