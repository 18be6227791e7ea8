// Nodes with many inputs and one output.
//
// While such a node awaits one input it must hold back the others, and that can stop the very
// source that it waits for. So it can set items aside. To do so without limit would let a fast
// input fill the memory whenever another is merely slow, so the limit rises only when the
// supervisor (runtime/exec/supervisor.hpp) has found the node in a circle of waits.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "weir/detail/outlet.hpp"
#include "weir/detail/signal_aligner.hpp"
#include "weir/detail/timeline.hpp"

namespace weir::detail {

/// How many items a merge or a join may hold while another input is silent.
inline constexpr std::size_t max_waiting_items = std::size_t{1} << 24;

/// What has been taken from one input and not yet passed on.
template <class T>
struct Lane {
  /// Takes a short run of items or one signal. False if that, or the input's end, is not there yet.
  template <class From, class Wrap>
  bool fill(Input<From>& input, Wrap wrap) {
    constexpr std::size_t longest_run = 256;
    if (state != InputState::open) return false;
    if (const std::span<From> items = input.items(); !items.empty()) {
      const std::span<From> run = items.first(std::min(items.size(), longest_run));
      for (From& item : run) waiting.emplace_back(std::in_place_index<0>, wrap(item));
      input.take(run.size());
    } else if (const Signal* signal = PortAccess::any_signal(input); signal == nullptr) {
      if (!PortAccess::edge(input).ended()) return false;
      state = InputState::ended;
    } else if (signal->stamp.kind == SignalKind::failure) {
      state = InputState::failed;
    } else {
      waiting.emplace_back(std::in_place_index<1>, *signal);
      input.take_signal();
    }
    return true;
  }

  std::deque<ItemOrSignal<T>> waiting;
  InputState state = InputState::open;  ///< of what comes after `waiting`
};

class FanIn : public Node {
 public:
  std::optional<std::size_t> room() const final { return lane_limit; }

  void make_room() final {
    if (lane_limit >= max_waiting_items) {
      throw std::runtime_error("more than " + std::to_string(max_waiting_items) +
                               " items are waiting for another input; send signals to bound them");
    }
    lane_limit = std::max(4 * lane_limit, usual_lane_limit);
  }

 protected:
  static constexpr std::size_t usual_lane_limit = 1024;

  FanIn(Ancestry ancestry, std::size_t limit) : aligner(std::move(ancestry)), lane_limit(limit) {}

  SignalAligner aligner;
  std::size_t lane_limit;
};

/// Passes items on as they arrive.
template <class T>
class Merge final : public FanIn {
 public:
  explicit Merge(const Ancestry& ancestry)
      : FanIn(ancestry, 0), lanes_(ancestry.size()), phases_(ancestry.size(), Phase::flowing) {}

  Step step(Context& /*context*/, const Ports& ports) override {
    Output<T>& output = ports.output<T>();
    bool progressed = false, blocked = false;
    const std::size_t first = first_;
    for (std::size_t turn = 0; turn < lanes_.size(); ++turn) {
      const std::size_t i = (first + turn) % lanes_.size();
      if (phases_[i] != Phase::flowing) continue;
      const Step step = pass_on(i, ports.input<T>(i), output);
      if (step == Step::progressed) first_ = i + 1;  // scarce room goes to each input in turn
      progressed |= step == Step::progressed;
      blocked |= step == Step::blocked;
    }
    for (; aligner.next() != nullptr && output.try_signal(*aligner.next()); progressed = true) {
      for (const std::size_t i : aligner.release()) phases_[i] = Phase::flowing;
    }
    if (progressed) return Step::progressed;
    if (blocked || aligner.next() != nullptr) return Step::blocked;
    if (std::ranges::count(phases_, Phase::flowing) != 0) return set_aside(ports);
    if (std::ranges::count(phases_, Phase::failed) != 0) throw UpstreamFailed{};
    aligner.check_none_waits();
    return Step::finished;
  }

  bool awaits(std::size_t input) const override { return phases_[input] == Phase::flowing; }

 private:
  enum class Phase { flowing, at_signal, ended, failed };

  static T&& moved(T& item) { return std::move(item); }

  Step pass_on(std::size_t i, Input<T>& input, Output<T>& output) {
    Lane<T>& lane = lanes_[i];
    if (lane.waiting.empty() && lane.state == InputState::open) {
      if (const std::span<T> items = input.items(); !items.empty()) {
        return forward_items(items, input, output);
      }
      if (!lane.fill(input, moved)) return Step::starved;
    }
    return take_from_lane(i, output) ? Step::progressed : Step::blocked;
  }

  bool take_from_lane(std::size_t i, Output<T>& output) {
    auto& [waiting, state] = lanes_[i];
    if (waiting.empty()) {
      // The signals that a failed input did not bring must never pass.
      if (state == InputState::ended) aligner.end(i);
      phases_[i] = state == InputState::ended ? Phase::ended : Phase::failed;
      return true;
    }
    const std::size_t before = waiting.size();
    for (; !waiting.empty() && phases_[i] == Phase::flowing; waiting.pop_front()) {
      if (const Signal* signal = std::get_if<1>(&waiting.front())) {
        aligner.arrive(i, *signal);
        phases_[i] = Phase::at_signal;
      } else if (before - waiting.size() == output.capacity() ||
                 !output.try_push(std::move(std::get<0>(waiting.front())))) {
        break;
      }
    }
    return waiting.size() != before;
  }

  Step set_aside(const Ports& ports) {
    bool any = false;
    for (std::size_t i = 0; i < lanes_.size(); ++i) {
      if (phases_[i] != Phase::at_signal || lanes_[i].waiting.size() >= lane_limit) continue;
      any |= lanes_[i].fill(ports.input<T>(i), moved);
    }
    return any ? Step::progressed : Step::starved;
  }

  std::vector<Lane<T>> lanes_;
  std::vector<Phase> phases_;
  std::size_t first_ = 0;
};

/// Feeds an operator from several inputs in the order of `Op::time_of`, ties going to the earlier
/// input. It decides only when it knows what comes next on every input, so the order owes nothing
/// to timing. `Op::read(ports, index, visit)` calls `visit` with that input, whatever its type.
template <class Op>
class TimeOrdered final : public FanIn {
 public:
  TimeOrdered(Op op, const Ancestry& ancestry)
      : FanIn(ancestry, usual_lane_limit), op_(std::move(op)), lanes_(ancestry.size()) {
    for (std::size_t i = lanes_.size(); i-- > 0;) unknown_.push_back(i);
  }

  Step step(Context& context, const Ports& ports) override {
    const bool sent = outlet_.begin(context, ports);
    if (outlet_.holds()) return sent ? Step::progressed : Step::blocked;
    if (failure_) std::rethrow_exception(failure_);
    try {
      const Step step = advance(ports);
      return sent && step == Step::starved ? Step::progressed : step;
    } catch (...) {
      failure_ = std::current_exception();  // what the node has made so far goes out first
      return Step::progressed;
    }
  }

  bool awaits(std::size_t input) const override {
    return !unknown_.empty() && input == unknown_.back();
  }

 private:
  Step advance(const Ports& ports) {
    // A step is long enough to pay for the worker's round, which has a node for each input.
    const std::size_t most = std::max<std::size_t>(1024, lanes_.size());
    StepBudget budget(*ports.timer);
    std::size_t done = 0;
    while (done < most && !outlet_.holds() && !budget.is_spent_after(done) && learn_heads(ports) &&
           pass_on_first(ports)) {
      ++done;
    }
    if (done != 0) return Step::progressed;
    if (!unknown_.empty()) return set_aside(ports);
    aligner.check_none_waits();
    return Step::finished;
  }

  bool fill(const Ports& ports, std::size_t i) {
    return Op::read(ports, i, [&](auto& input, auto wrap) { return lanes_[i].fill(input, wrap); });
  }

  // Says whether it is now known what comes next on every input.
  bool learn_heads(const Ports& ports) {
    for (; !unknown_.empty(); unknown_.pop_back()) {
      const std::size_t i = unknown_.back();
      auto& [waiting, state] = lanes_[i];
      if (waiting.empty()) fill(ports, i);
      if (waiting.empty()) {
        if (state == InputState::open) return false;
        if (state == InputState::failed) throw UpstreamFailed{};
        aligner.end(i);
      } else if (const Signal* signal = std::get_if<1>(&waiting.front())) {
        aligner.arrive(i, *signal);
        waiting.pop_front();
        ++at_signals_;
      } else {
        by_time_.push_back(i);
        std::push_heap(by_time_.begin(), by_time_.end(), is_later());
      }
    }
    return true;
  }

  bool pass_on_first(const Ports& ports) {
    if (const Signal* signal = aligner.next()) {
      outlet_.signal(*signal);
      unknown_ = aligner.release();
      at_signals_ -= unknown_.size();
      return true;
    }
    if (by_time_.empty()) return false;
    std::pop_heap(by_time_.begin(), by_time_.end(), is_later());
    const std::size_t first = unknown_.emplace_back(by_time_.back());
    by_time_.pop_back();
    op_.on_item(std::move(std::get<0>(lanes_[first].waiting.front())), at_signals_ == 0, outlet_);
    lanes_[first].waiting.pop_front();
    if constexpr (Op::needs_order) {
      streak_ = std::exchange(last_input_, first) == first ? streak_ + 1 : 1;
      if (streak_ % usual_lane_limit == 0) {
        for (const std::size_t passed_over : by_time_) check_order(ports, passed_over);
      }
    }
    return true;
  }

  // A time far in the future stops its input for as long as another has items, which may be for
  // ever. So the items behind it are found to be late before their turn has come.
  void check_order(const Ports& ports, std::size_t i) {
    constexpr std::size_t most_checked = 256;
    const auto& waiting = lanes_[i].waiting;
    std::int64_t latest = start_of_time;
    for (std::size_t at = 0; at < std::min(most_checked, waiting.size()); ++at) {
      if (at + 1 == waiting.size()) fill(ports, i);
      if (waiting[at].index() != 0) continue;
      const std::int64_t time = op_.time_of(std::get<0>(waiting[at]));
      if (time < latest) throw_late_item(time, latest);
      latest = time;
    }
  }

  Step set_aside(const Ports& ports) {
    bool any = false;
    for (std::size_t i = 0; i < lanes_.size(); ++i) {
      if (lanes_[i].waiting.size() < lane_limit) any |= fill(ports, i);
    }
    return any ? Step::progressed : Step::starved;
  }

  auto is_later() {
    return [this](std::size_t a, std::size_t b) {
      const auto time_a = op_.time_of(std::get<0>(lanes_[a].waiting.front()));
      const auto time_b = op_.time_of(std::get<0>(lanes_[b].waiting.front()));
      return a < b ? time_b < time_a : !(time_a < time_b);
    };
  }

  Op op_;
  std::vector<Lane<typename Op::Input>> lanes_;
  // Each input is in one of these two, or waits in the aligner, or has ended.
  std::vector<std::size_t> unknown_;
  std::vector<std::size_t> by_time_;  // a heap of those that have an item next
  std::size_t at_signals_ = 0;
  std::size_t last_input_ = 0;
  std::size_t streak_ = 0;  // of items from that input
  Outlet<typename Op::Output> outlet_;
  std::exception_ptr failure_;
};

/// For `TimeOrdered`: passes the items of inputs of one type on unchanged.
template <class T, class TimeOf>
struct Interleave {
  static constexpr bool needs_order = false;
  using Input = T;
  using Output = T;

  template <class Visit>
  static bool read(const Ports& ports, std::size_t index, Visit visit) {
    return visit(ports.input<T>(index), [](T& item) { return std::move(item); });
  }

  auto time_of(const T& item) { return std::invoke(time, item); }
  void on_item(T&& item, bool /*is_earliest*/, auto& emit) { emit(std::move(item)); }

  TimeOf time;
};

}  // namespace weir::detail
