// The lossy reader of a broadcast. Include weir/broadcast.hpp for it.
#pragma once

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "weir/channel/handlers.hpp"
#include "weir/detail/end/tapping.hpp"

namespace weir {

/// Never holds the publisher up. Its handlers get copies, so no item is torn. When it has been
/// lapped, it is told what it missed, and goes on just after a signal. Its calls fail, wait and
/// belong to a thread as those of a `Receiver` do.
template <Item T, Item S = NoSignal>
class Tap {
  static constexpr bool has_signals = !std::same_as<S, NoSignal>;

  template <class OnItems, class OnSignal, class OnGap>
  static constexpr bool fit(OnItems* /*on_items*/, OnSignal* /*on_signal*/, OnGap* /*on_gap*/) {
    return ItemHandler<OnItems, const T> && detail::Handler<OnSignal, const S&> &&
           detail::Handler<OnGap, Gap>;
  }
  template <class OnItems, class OnGap>
  static constexpr bool fit(OnItems* /*on_items*/, OnGap* /*on_gap*/) {
    return !has_signals && ItemHandler<OnItems, const T> && detail::Handler<OnGap, Gap>;
  }
  static constexpr bool fit(...) { return false; }
  template <class... Handlers>
  static constexpr bool accepts = fit(static_cast<std::decay_t<Handlers>*>(nullptr)...);

 public:
  /// An end that is closed, as one is after a move.
  Tap() = default;

  /// Takes `on_items, on_signal, on_gap`, or `on_items, on_gap` if there are no signals, and calls
  /// one of them. After a gap, drop what has come since the last signal: its frame is not whole.
  template <class... Handlers>
  bool receive(Handlers&&... handlers) requires accepts<Handlers...> {
    return end_.find(detail::never) && hand_over(handlers...);
  }

  template <class... Handlers>
  [[nodiscard]] bool try_receive(Handlers&&... handlers) requires accepts<Handlers...> {
    return end_.find(detail::at_once) && hand_over(handlers...);
  }

  template <class Rep, class Period, class... Handlers>
  [[nodiscard]] bool try_receive_for(std::chrono::duration<Rep, Period> timeout,
                                     Handlers&&... handlers) requires accepts<Handlers...> {
    return end_.find(detail::deadline_after(timeout)) && hand_over(handlers...);
  }

  void close() noexcept { end_.close(); }
#if defined(__cpp_lib_jthread)
  void stop_on(std::stop_token token) { end_.stop_on(std::move(token)); }
#endif
  Status status() { return end_.status(); }
  bool connected() const { return end_.connected(); }
  std::size_t size() const noexcept { return end_.size(); }
  std::size_t capacity() const noexcept { return end_.capacity(); }
  /// The number of the next item: all before it were handed over, missed, or sent before it came.
  std::uint64_t position() const noexcept { return end_.position(); }

  using Misuse = detail::a_tap_needs_handlers_for_a_span_of_items_for_any_signal_and_for_a_gap;
  template <class... Handlers>
  Misuse* receive(Handlers&&...) requires(!accepts<Handlers...>) = delete;
  template <class... Handlers>
  Misuse* try_receive(Handlers&&...) requires(!accepts<Handlers...>) = delete;
  template <class... Handlers>
  Misuse* try_receive_for(auto, Handlers&&...) requires(!accepts<Handlers...>) = delete;

 private:
  friend struct detail::Access;

  explicit Tap(detail::TappingEnd end) : end_(std::move(end)) {}

  bool hand_over(auto& on_items, auto& on_gap) {
    detail::NoHandler on_signal;
    return hand_over(on_items, on_signal, on_gap);
  }

  bool hand_over(auto& on_items, auto& on_signal, auto& on_gap) {
    const detail::TappingEnd::Loan loan(end_);
    detail::EdgeTap& edge = end_.edge;
    if (edge.has_gap()) {
      on_gap(end_.gap());
      edge.take_gap();
    } else if (edge.run() != 0) {
      const std::span run(reinterpret_cast<const T*>(edge.items()), edge.run());
      edge.take(detail::hand_items_to(on_items, run));
    } else {
      on_signal(*reinterpret_cast<const S*>(edge.signal()));
      edge.take_signal();
    }
    return true;
  }

  detail::TappingEnd end_;
};

}  // namespace weir
