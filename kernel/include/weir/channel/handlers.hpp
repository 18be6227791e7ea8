// What the handlers of a receiving end must look like. Include weir/channel.hpp for it.
#pragma once

#include <concepts>
#include <span>
#include <type_traits>

#include "weir/channel_types.hpp"

namespace weir {

/// Is given a run of items. Returns nothing to take them all, or how many of the first it takes.
template <class F, class T>
concept ItemHandler = std::invocable<F&, std::span<T>> &&
    (std::is_void_v<std::invoke_result_t<F&, std::span<T>>> ||
     std::integral<std::invoke_result_t<F&, std::span<T>>>)&&!std::
        same_as<std::invoke_result_t<F&, std::span<T>>, bool>;

namespace detail {

/// Of a signal, a message or a gap. It returns nothing, since a result would be dropped.
template <class F, class Argument>
concept Handler =
    std::invocable<F&, Argument> && std::is_void_v<std::invoke_result_t<F&, Argument>>;

struct NoHandler {
  void operator()(const NoSignal& /*never sent*/) const noexcept {}
};

// The results of calls that are deleted. The compiler's message quotes their names.
struct this_channel_has_signals_so_use_receive_with_a_signal_handler;
struct an_item_handler_takes_a_span_of_items_and_returns_void_or_a_count;
struct a_signal_handler_takes_the_signal_and_returns_void;
struct a_message_handler_takes_a_span_of_bytes_and_returns_void;
struct a_tap_needs_handlers_for_a_span_of_items_for_any_signal_and_for_a_gap;

}  // namespace detail
}  // namespace weir
