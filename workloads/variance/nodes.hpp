// The bodies of the four nodes. `Link` is Paper<mode> or Tuned<mode>: how u reaches v and w.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "weir/ports.hpp"
#include "workloads/variance/counter.hpp"
#include "workloads/variance/graph.hpp"
#include "workloads/variance/intake.hpp"
#include "workloads/variance/partials.hpp"
#include "workloads/variance/work.hpp"

namespace weir::variance {

/// Bounds a step, so that the nodes of one worker take turns.
inline constexpr int moves_in_a_step = 32;

/// u.
template <class Link>
class Splitter {
 public:
  Splitter(std::function<std::unique_ptr<Datasets>()> source, const GraphOptions& options)
      : intake_(std::move(source), options.mode == Mode::nofilter),
        threshold_(options.threshold),
        counter_(options, &Traffic::u) {}

  template <class... Slots>
  Step operator()(Context& context, Output<Slots>&... outputs) {
    if (!sender_) sender_ = std::make_unique<typename Link::Sender>(outputs..., threshold_);
    int moves = 0;
    while (moves < moves_in_a_step && (sender_->is_idle() ? load() : sender_->send())) ++moves;
    if (moves > 0) return Step::progressed;
    if (!sender_->is_idle() || !sender_->flush()) {
      counter_.stall(outputs...);
      return Step::blocked;
    }

    if (fault_) std::rethrow_exception(fault_);
    if (intake_.ended()) {
      counter_.finish(outputs...);
      return Step::finished;
    }
    if (intake_.descriptor() < 0) return Step::progressed;
    context.wake_when_readable(intake_.descriptor());
    return Step::starved;
  }

 private:
  bool load() {
    if (fault_) return false;
    try {
      Batch batch;
      if (!intake_.next(batch)) return false;
      sender_->load(batch);
      return true;
    } catch (...) {
      fault_ = std::current_exception();  // the datasets before it must get through first
      return false;
    }
  }

  Intake intake_;
  std::optional<std::size_t> threshold_;
  Counter counter_;
  std::unique_ptr<typename Link::Sender> sender_;
  std::exception_ptr fault_;
};

/// v or w.
template <class Link, class... Slots>
class Summer {
 public:
  Summer(BlockSums::Sum sum, const GraphOptions& options, Traffic::Node Traffic::*node)
      : sum_(sum),
        counts_(options.mode == Mode::nofilter),
        work_(options.work),
        counter_(options, node) {}

  Step operator()(Context& /*context*/, Input<Slots>&... inputs, Output<Partial>& output) {
    if (!sums_) {
      sums_ = std::make_unique<BlockSums>(sum_, counts_);
      receiver_.emplace(inputs...);
    }
    for (int move = 0; move < moves_in_a_step; ++move) {
      if (sums_->is_complete()) {
        const std::span<Partial> room = output.room();
        if (room.empty()) return move > 0 ? Step::progressed : Step::blocked;
        sums_->finish_block(room.front());
        output.commit(1);
      } else if (move > 0 && !receiver_->has_more()) {
        break;  // asking now would mostly be in vain, and keep the worker's other nodes waiting
      } else if (!receive()) {
        return move > 0 ? Step::progressed : found_nothing(inputs..., output);
      }
    }
    return Step::progressed;
  }

 private:
  // The work follows each run at once, so that u refills the ring meanwhile.
  bool receive() {
    const std::size_t held = sums_->held();
    const bool received = receiver_->receive(*sums_);
    if (!work_.is_none()) [[unlikely]] {
      work_.do_for(sums_->held() - held);
    }
    return received;
  }

  Step found_nothing(Input<Slots>&... inputs, Output<Partial>& output) {
    if (receiver_->ended()) {
      counter_.finish(inputs...);
      return Step::finished;
    }
    counter_.stall(inputs..., output);  // a dataset of zeros moves only the output
    return Step::starved;
  }

  BlockSums::Sum sum_;
  bool counts_;
  Work work_;
  Counter counter_;
  std::unique_ptr<BlockSums> sums_;
  std::optional<typename Link::Receiver> receiver_;
};

/// x.
class Joiner {
 public:
  Joiner(std::function<std::unique_ptr<Variances>()> open, std::uint64_t ddof)
      : open_(std::move(open)), combiner_(ddof) {}

  Step operator()(Context& context, Input<Partial>& sums, Input<Partial>& squares) {
    if (!results_) results_ = open_();
    const bool was_held = held_;
    const bool progressed = !held_ && join(sums, squares);
    const bool ending = from_v_.ended && from_w_.ended;
    held_ = !results_->settle(context, ending);
    if (ending && !held_) return Step::finished;
    if (progressed || (was_held && !held_)) return Step::progressed;
    return held_ ? Step::blocked : Step::starved;
  }

 private:
  // x never waits on one input alone, since the paper's receivers may be a threshold apart. What
  // queues here is bounded, because u is never more than its rings ahead of either.
  struct Side {
    void set_aside(Input<Partial>& input, std::span<const Partial> run) {
      queue.insert(queue.end(), run.begin(), run.end());
      input.take(run.size());
    }

    // A failure counts as an end, since the other side may still hold the rest of a good dataset.
    void check_end(Input<Partial>& input) { ended = ended || input.state() != InputState::open; }

    std::deque<Partial> queue;
    bool ended = false;
  };

  bool join(Input<Partial>& sums, Input<Partial>& squares) {
    const std::span<const Partial> from_v = sums.items();
    const std::span<const Partial> from_w = squares.items();
    const std::size_t pairs = std::min(from_v.size(), from_w.size());
    if (pairs > 0 && from_v_.queue.empty() && from_w_.queue.empty()) {
      for (std::size_t i = 0; i < pairs; ++i) combine(from_v[i], from_w[i]);
      sums.take(pairs);
      squares.take(pairs);
      return true;
    }
    if (from_v.empty() && from_w.empty()) {
      from_v_.check_end(sums);
      from_w_.check_end(squares);
      return false;
    }
    from_v_.set_aside(sums, from_v);
    from_w_.set_aside(squares, from_w);
    for (; !from_v_.queue.empty() && !from_w_.queue.empty(); from_w_.queue.pop_front()) {
      combine(from_v_.queue.front(), from_w_.queue.front());
      from_v_.queue.pop_front();
    }
    return true;
  }

  void combine(const Partial& sum, const Partial& squares) {
    if (const std::optional<double> variance = combiner_.add(sum, squares))
      results_->put(*variance);
  }

  std::function<std::unique_ptr<Variances>()> open_;
  std::unique_ptr<Variances> results_;
  Combiner combiner_;
  Side from_v_;
  Side from_w_;
  bool held_ = false;
};

}  // namespace weir::variance
