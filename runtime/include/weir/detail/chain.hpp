// Fusion: two operators composed at compile time, so that an item goes from one to the next by a
// function call. Also the defaults for the members that an operator may leave out.
#pragma once

#include <algorithm>
#include <concepts>
#include <string>
#include <type_traits>
#include <utility>

#include "weir/detail/late_items.hpp"
#include "weir/step.hpp"

namespace weir::detail {

/// The input type of a source.
struct Nothing {};

/// Stands for any `emit` where an operator's members are being looked for.
struct AnyEmit {
  template <class T>
  void operator()(T&& item);
  void signal(const Signal& signal);
  void stop();
};

/// An operator whose types depend on its input's has a member `bind<In>()` that settles them.
template <class In, class Op>
auto bind(Op op) {
  if constexpr (requires { typename Op::Output; }) {
    return op;
  } else {
    return std::move(op).template bind<In>();
  }
}

template <class In, class Op>
using Bound = decltype(detail::bind<In>(std::declval<Op>()));

template <class Op>
concept HasOnSignal = requires(Op& op, const Signal& signal, AnyEmit& emit) {
  op.on_signal(signal, emit);
};
template <class Op>
concept HasOnStep = requires(Op& op, Context& context, AnyEmit& emit) {
  op.on_step(context, emit);
};
template <class Op>
concept HasOnEnd = requires(Op& op, AnyEmit& emit) {
  op.on_end(emit);
};

/// Emits no signal and at most one item per item, so it can write straight into the free slots.
template <class Op>
concept AtMostOne = Op::at_most_one;

/// Holds results back when there are too many to make at once: see backlog.hpp.
template <class Op>
concept MayLag = Op::may_lag;

/// Acts on items alone, so its output does not depend on which replica sees a signal or the end.
template <class Op>
inline constexpr bool item_driven = !HasOnSignal<Op> && !HasOnStep<Op> && !HasOnEnd<Op>;

/// May emit between batches, and so also after its `on_end`.
template <class Op>
inline constexpr bool takes_steps = HasOnStep<Op> || MayLag<Op>;

/// What an operator is known to remember from one item to the next. A user's own is trusted.
enum class State { none, per_key, shared };

template <class Op>
inline constexpr State state_of = State::none;

/// A region can take its key from such an operator.
template <class Op>
inline constexpr bool is_keyed_aggregate = false;

/// A region must tell such an operator how far time has come.
template <class Op>
inline constexpr bool is_event_time_aggregate = false;

/// A region must tell such an operator where in the whole stream each item stood.
template <class Op>
inline constexpr bool is_count_aggregate = false;

/// Holds something that works only in the process that built the graph.
template <class Op>
inline constexpr bool stays_with_caller = false;

/// A source that has accepted items which it has not yet emitted. After a stop it is asked to
/// produce until it says that it has finished.
template <class Op>
inline constexpr bool drains_after_stop = false;

/// Lets the operator react to a signal, then forwards it. The operator sees no stamp: a merge
/// would take a copy that it emits for the original.
template <class Op, class Emit>
void pass_signal(Op& op, const Signal& signal, Emit& emit) {
  if constexpr (HasOnSignal<Op>) {
    const Signal unstamped{signal.id, signal.value};
    op.on_signal(unstamped, emit);
  }
  emit.signal(signal);
}

template <class Op, class Emit>
Step call_on_step(Op& op, Context& context, Emit& emit) {
  if constexpr (HasOnStep<Op>) return op.on_step(context, emit);
  return Step::starved;
}

template <class Op, class Emit>
void call_on_end(Op& op, Emit& emit) {
  if constexpr (HasOnEnd<Op>) op.on_end(emit);
}

template <class Op>
bool lags(const Op& op) {
  if constexpr (MayLag<Op>) return op.lags();
  return false;
}

/// Is called in every step. Emits some of what is held back, and says whether there was any.
template <class Op, class Emit>
bool call_catch_up(Op& op, Emit& emit) {
  if constexpr (MayLag<Op>) return op.catch_up(emit);
  return false;
}

template <class Op>
std::string file_read_by(const Op& op) {
  if constexpr (requires { std::string(op.file()); }) return op.file();
  return {};
}

template <class First, class Second>
struct Chain {
  using Middle = typename First::Output;
  using Output = typename Second::Output;
  static constexpr bool at_most_one = AtMostOne<First> && AtMostOne<Second>;
  static constexpr bool may_lag = MayLag<First> || MayLag<Second>;

  /// The first operator's `emit`.
  template <class Emit>
  struct Link {
    // NOLINTNEXTLINE(performance-unnecessary-value-param): the next operator may keep it
    [[gnu::always_inline]] void operator()(Middle item) { second.on_item(std::move(item), emit); }
    void signal(const Signal& signal) { pass_signal(second, signal, emit); }
    void stop() { emit.stop(); }

    Second& second;
    Emit& emit;
  };

  template <class Emit>
  [[gnu::always_inline]] Step produce(Context& context, Emit& emit) {
    Link<Emit> link{second, emit};
    return first.produce(context, link);
  }

  template <class In, class Emit>
  [[gnu::always_inline]] void on_item(In&& item, Emit& emit) {
    Link<Emit> link{second, emit};
    first.on_item(std::forward<In>(item), link);
  }

  template <class Emit>
  friend void pass_signal(Chain& chain, const Signal& signal, Emit& emit) {
    Link<Emit> link{chain.second, emit};
    pass_signal(chain.first, signal, link);
  }

  bool lags() const { return detail::lags(first) || detail::lags(second); }

  template <class Emit>
  bool catch_up(Emit& emit) {
    Link<Emit> link{second, emit};
    return call_catch_up(second, emit) || call_catch_up(first, link);
  }

  template <class Emit>
  Step on_step(Context& context, Emit& emit) {
    const Step later = call_on_step(second, context, emit);
    if constexpr (takes_steps<First>) {
      if (later == Step::blocked || phase == Phase::first_is_done) return later;
      Link<Emit> link{second, emit};
      const Step earlier = later == Step::finished ? later : call_on_step(first, context, link);
      if (phase == Phase::first_has_ended && !detail::lags(first) &&
          (earlier == Step::starved || earlier == Step::finished)) {
        phase = Phase::first_is_done;
        call_on_end(second, emit);
        return Step::progressed;
      }
      if (earlier != Step::starved) return earlier;
    }
    return later;
  }

  template <class Emit>
  void on_end(Emit& emit) {
    Link<Emit> link{second, emit};
    call_on_end(first, link);
    if constexpr (takes_steps<First>) {
      phase = Phase::first_has_ended;  // the second ends once the first has nothing more for it
    } else {
      call_on_end(second, emit);
    }
  }

  std::string file() const { return file_read_by(first); }
  LateItems late_items() const { return late_items_of(first) += late_items_of(second); }

  enum class Phase { running, first_has_ended, first_is_done };

  First first;
  Second second;
  [[no_unique_address]] std::conditional_t<takes_steps<First>, Phase, Nothing> phase{};
};

template <class First, class Second>
inline constexpr bool takes_steps<Chain<First, Second>> = takes_steps<First> || takes_steps<Second>;

template <class First, class Second>
inline constexpr bool item_driven<Chain<First, Second>> =
    std::conjunction_v<std::bool_constant<item_driven<First>>,
                       std::bool_constant<item_driven<Second>>>;

template <class First, class Second>
inline constexpr State state_of<Chain<First, Second>> = std::max(state_of<First>, state_of<Second>);

template <class First, class Second>
inline constexpr bool stays_with_caller<Chain<First, Second>> =
    stays_with_caller<First> || stays_with_caller<Second>;

template <class First, class Second>
inline constexpr bool drains_after_stop<Chain<First, Second>> = drains_after_stop<First>;

/// The operator that gets a chain's input.
template <class Op>
Op& first_of(Op& op) {
  return op;
}

template <class First, class Second>
auto& first_of(Chain<First, Second>& chain) {
  return detail::first_of(chain.first);
}

/// Calls `use` with the `emit` of `first_of(op)`, which leads through the rest of the chain.
template <class Op, class Emit, class Use>
void with_first_emit(Op& /*op*/, Emit& emit, Use use) {
  use(emit);
}

template <class First, class Second, class Emit, class Use>
void with_first_emit(Chain<First, Second>& chain, Emit& emit, Use use) {
  typename Chain<First, Second>::template Link<Emit> link{chain.second, emit};
  with_first_emit(chain.first, link, use);
}

/// The same as `use(operator, its emit)` for every operator of a chain, in order.
template <class Op, class Emit, class Use>
void for_each_operator(Op& op, Emit& emit, const Use& use) {
  use(op, emit);
}

template <class First, class Second, class Emit, class Use>
void for_each_operator(Chain<First, Second>& chain, Emit& emit, const Use& use) {
  typename Chain<First, Second>::template Link<Emit> link{chain.second, emit};
  for_each_operator(chain.first, link, use);
  for_each_operator(chain.second, emit, use);
}

/// A chain whose input type is not known yet.
template <class First, class Second>
struct Fused {
  static constexpr bool is_unbound = true;

  template <class In>
  auto bind() && {
    using Leading = Bound<In, First>;
    using Middle = typename Leading::Output;
    static_assert(!std::is_void_v<Middle>, "nothing can be fused after a sink");
    return Chain<Leading, Bound<Middle, Second>>{detail::bind<In>(std::move(first)),
                                                 detail::bind<Middle>(std::move(second))};
  }

  First first;
  Second second;
};

template <class Op>
concept AnyOperator = Op::is_unbound || requires {
  typename Op::Output;
};

/// Here, so that argument-dependent lookup finds it for the operators that the library makes.
template <AnyOperator First, AnyOperator Second>
Fused<First, Second> operator|(First first, Second second) {
  return {std::move(first), std::move(second)};
}

}  // namespace weir::detail
