// Runs one operator, fused or not, as a node.
#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <memory>
#include <type_traits>
#include <utility>

#include "weir/detail/chain.hpp"
#include "weir/detail/outlet.hpp"

namespace weir::detail {

template <class In, class Op>
class OperatorNode final : public Node {
  using Out = typename Op::Output;
  static constexpr bool is_source = std::is_same_v<In, Nothing>;

 public:
  explicit OperatorNode(Op op) : op_(std::move(op)) {}

  Step step(Context& context, const Ports& ports) override {
    const bool sent = outlet_.begin(context, ports);
    const Step step = outlet_.holds() ? Step::blocked : advance(context, ports);
    return sent && step != Step::finished ? Step::progressed : step;
  }

  bool stops_at_once() const override { return false; }
  bool acts_on_end() const override { return !item_driven<Op>; }
  LateItems late_items() const override { return late_items_of(op_); }

 private:
  Step advance(Context& context, const Ports& ports) {
    const Step own = own_step(context);
    if (own == Step::blocked) return own;
    if (outlet_.holds() || catch_up()) return Step::progressed;
    if (ended_ && own == Step::progressed) return own;
    if (ended_ && failure_) std::rethrow_exception(failure_);
    if (ended_) return Step::finished;

    try {
      const Step step = own == Step::finished ? own : feed(context, ports);
      if (step != Step::finished) return own == Step::progressed ? own : step;
      call_on_end(op_, outlet_);
    } catch (...) {
      failure_ = std::current_exception();  // what the node has made so far goes out first
    }
    ended_ = true;
    return Step::progressed;
  }

  // An operator that has thrown may be in no state to go on, but a sink may have output to write.
  Step own_step(Context& context) {
    if constexpr (std::is_void_v<Out>) return call_on_step(op_, context, outlet_);
    try {
      if (!failure_) return call_on_step(op_, context, outlet_);
    } catch (...) {
      give_up();
    }
    return Step::starved;
  }

  // Results that were due before a failure still go out, unless it lies on their way.
  bool catch_up() {
    try {
      return MayLag<Op> && !has_given_up_ && call_catch_up(op_, outlet_);
    } catch (...) {
      give_up();
      return true;
    }
  }

  void give_up() {
    if (!failure_) failure_ = std::current_exception();
    ended_ = has_given_up_ = true;
  }

  Step feed(Context& context, const Ports& ports) requires is_source {
    if (context.stopping()) {
      if (context.failed()) throw UpstreamFailed{};
      if (!drains_after_stop<Op>) return Step::finished;
    }
    Step last = Step::progressed;
    const std::size_t made = run_batch(ports, batch_.limit(), [&](Op& op, std::size_t, auto& emit) {
      const Step step = op.produce(context, emit);
      if (!rarely(step != Step::progressed)) return true;
      last = step;
      return false;
    });
    if (last == Step::progressed) return made != 0 ? last : Step::blocked;
    return made != 0 && last != Step::finished ? Step::progressed : last;
  }

  Step feed(Context& /*context*/, const Ports& ports) requires(!is_source) {
    Input<In>& input = ports.input<In>();
    if (const std::span<In> items = input.items(); !items.empty()) {
      const std::size_t most = std::min(items.size(), batch_.limit());
      const std::size_t taken = run_batch(ports, most, [items](Op& op, std::size_t i, auto& emit) {
        op.on_item(std::move(items[i]), emit);
        return true;
      });
      input.take(taken);
      return taken != 0 ? Step::progressed : Step::blocked;
    }
    if (const Signal* signal = input.signal()) {
      pass_signal(op_, *signal, outlet_);
      input.take_signal();
      return Step::progressed;
    }
    return input.ended() ? Step::finished : Step::starved;
  }

  // Calls `one(op, index, emit)` until it returns false, `most` times, or until there is no room or
  // time. Returns how often it returned true.
  template <class One>
  std::size_t run_batch(const Ports& ports, std::size_t most, One one) {
    if constexpr (AtMostOne<Op> && std::is_trivially_copyable_v<Out>) {
      Output<Out>& output = ports.output<Out>();
      const std::span<Out> room = output.room(most);
      if (room.empty()) return 0;
      most = std::min(most, room.size());
      return batch_.run(most, *ports.timer, [&](StepBudget budget) {
        SlotOutlet<Out> emit(output, room.data());
        return loop(most, budget, one, emit);
      });
    } else {
      return batch_.run(most, *ports.timer,
                        [&](StepBudget budget) { return loop(most, budget, one, outlet_); });
    }
  }

  template <class One, class Emit>
  std::size_t loop(std::size_t most, StepBudget budget, One& one, Emit& emit) {
    if constexpr (std::is_trivially_copyable_v<Op> && sizeof(Op) <= 2 * cache_line) {
      // No pointer can alias a local, so the operator's state stays in registers.
      Op local = std::move(op_);
      const std::size_t done = unrolled_loop(most, budget, one, local, emit);
      std::construct_at(&op_, std::move(local));
      return done;
    } else {
      std::size_t done = 0;
      while (done < most && !emit.holds() && !budget.is_spent_after(done) && one(op_, done, emit)) {
        ++done;
      }
      return done;
    }
  }

  // Whole strides come first: a loop of a constant length needs no test of the count for each item.
  template <class One, class Emit>
  [[gnu::always_inline]] static std::size_t unrolled_loop(std::size_t most, StepBudget budget,
                                                          One& one, Op& op, Emit& emit) {
    constexpr bool has_rings = !is_source || !std::is_void_v<Out>;
    constexpr std::size_t stride = has_rings ? StepBudget::stride : 16;
    std::size_t done = 0;
    while (most - done >= stride) {
      if (budget.has_run_out() && done >= StepBudget::stride) return done;
      if constexpr (has_rings) {  // g++ vectorises this form
#pragma GCC unroll 16
        for (std::size_t i = 0; i < stride; ++i) {
          if (rarely(emit.holds() || !one(op, done + i, emit))) return done + i;
        }
        done += stride;
      } else {  // and in this one, which is unrolled whole, it keeps the exits out of the way
#pragma GCC unroll 16
        for (std::size_t i = 0; i < stride; ++i, ++done) {
          if (rarely(emit.holds() || !one(op, done, emit))) return done;
        }
      }
    }
    while (done < most && !emit.holds() && one(op, done, emit)) ++done;
    return done;
  }

  Op op_;
  Outlet<Out> outlet_;
  BatchSize batch_;
  bool ended_ = false;
  bool has_given_up_ = false;
  std::exception_ptr failure_;
};

/// Runs a function over whole ports as a node.
template <class Body, class Inputs, class Outputs>
class BodyNode;

template <class Body, class... Ins, class... Outs>
class BodyNode<Body, std::tuple<Ins...>, std::tuple<Outs...>> final : public Node {
 public:
  explicit BodyNode(Body body) : body_(std::move(body)) {}

  bool acts_on_end() const override { return true; }

  Step step(Context& context, const Ports& ports) override {
    return call(context, ports, std::index_sequence_for<Ins...>{},
                std::index_sequence_for<Outs...>{});
  }

 private:
  template <std::size_t... i, std::size_t... o>
  Step call(Context& context, [[maybe_unused]] const Ports& ports, std::index_sequence<i...>,
            std::index_sequence<o...>) {
    return body_(context, ports.input<Ins>(i)..., ports.output<Outs>(o)...);
  }

  Body body_;
};

}  // namespace weir::detail
