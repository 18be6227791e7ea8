// The operators that wrap one function. See operators.hpp for their contracts.
#pragma once

#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

#include "weir/detail/chain.hpp"
#include "weir/detail/port.hpp"

namespace weir::detail {

/// `Op<In, F>`, once `In` is known.
template <template <class...> class Op, class F>
struct Unbound {
  static constexpr bool is_unbound = true;

  template <class In>
  Op<In, F> bind() && {
    return {std::move(function)};
  }

  F function;
};

template <class Ignored, class F>
struct Generate {
  using Output = typename std::invoke_result_t<F&>::value_type;
  static constexpr bool at_most_one = true;

  [[gnu::always_inline]] Step produce(Context& /*context*/, auto& emit) {
    std::optional<Output> item = next();
    if (rarely(!item)) return Step::finished;
    emit(std::move(*item));
    return Step::progressed;
  }

  F next;
};

template <class T, class F>
struct Produce {
  using Output = T;

  [[gnu::always_inline]] Step produce(Context& /*context*/, auto& emit) {
    return function(emit) ? Step::progressed : Step::finished;
  }

  F function;
};

template <class In, class F>
struct Map {
  static_assert(std::is_invocable_v<F&, In&&>, "map's function cannot take this stream's items");
  using Output = std::remove_cvref_t<std::invoke_result_t<F&, In&&>>;
  static constexpr bool at_most_one = true;

  [[gnu::always_inline]] void on_item(In&& item, auto& emit) {
    emit(std::invoke(function, std::move(item)));
  }

  F function;
};

template <class In, class F>
struct Filter {
  static_assert(std::predicate<F&, const In&>, "filter's function cannot test this stream's items");
  using Output = In;
  static constexpr bool at_most_one = true;

  [[gnu::always_inline]] void on_item(In&& item, auto& emit) {
    // Near even odds: left to guess, g++ moves the rest of an unrolled chain out of the loop.
    const bool kept = std::invoke(keeps, std::as_const(item));
    if (__builtin_expect_with_probability(kept, true, 0.6)) emit(std::move(item));
  }

  F keeps;
};

template <class T, class F>
struct FlatMap {
  using Output = T;

  template <class In>
  [[gnu::always_inline]] void on_item(In&& item, auto& emit) {
    function(std::forward<In>(item), emit);
  }

  F function;
};

template <class OnItem, class OnSignal>
struct SinkHandlers {
  OnItem on_item;
  OnSignal on_signal;
};

struct IgnoreSignal {
  void operator()(const Signal& /*signal*/) const noexcept {}
};

template <class In, class Handlers>
struct Sink {
  using OnItem = decltype(Handlers::on_item);
  static_assert(std::is_invocable_v<OnItem&, In&&>, "sink's function cannot take these items");
  using Output = void;
  static constexpr bool can_stop = std::is_same_v<std::invoke_result_t<OnItem&, In&&>, bool>;

  [[gnu::always_inline]] void on_item(In&& item, auto& emit) {
    if constexpr (!can_stop) {
      handlers.on_item(std::move(item));
    } else if (!stopped && !handlers.on_item(std::move(item))) {
      stopped = true;
      emit.stop();
    }
  }

  void on_signal(const Signal& signal, auto& /*emit*/) {
    if (!stopped) handlers.on_signal(signal);
  }

  Handlers handlers;
  bool stopped = false;
};

}  // namespace weir::detail
