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
#include "workloads/variance/graph.hpp"
#include "workloads/variance/intake.hpp"
#include "workloads/variance/partials.hpp"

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
        bytes_sent_(options.bytes_sent) {}

  template <class... Slots>
  Step operator()(Context& context, Output<Slots>&... outputs) {
    if (!sender_) sender_ = std::make_unique<typename Link::Sender>(outputs..., threshold_);
    for (int move = 0; move < moves_in_a_step; ++move) {
      if (!sender_->is_loaded() && !load()) {
        const Step step = move > 0 ? Step::progressed : pause(context);
        if (step == Step::finished && bytes_sent_ != nullptr) *bytes_sent_ = (bytes(outputs) + ...);
        return step;
      }
      if (sender_->is_loaded() && !sender_->send()) {
        return move > 0 ? Step::progressed : Step::blocked;
      }
    }
    return Step::progressed;
  }

 private:
  bool load() {
    if (fault_) return false;
    try {
      const std::optional<Batch> batch = intake_.next();
      if (batch) sender_->load(*batch);
      return batch.has_value();
    } catch (...) {
      fault_ = std::current_exception();  // the datasets before it must get through first
      return false;
    }
  }

  Step pause(Context& context) {
    if (!sender_->flush()) return Step::blocked;
    if (fault_) std::rethrow_exception(fault_);
    const Piece& reason = intake_.pause();
    if (reason.kind == Piece::Kind::end) return Step::finished;
    if (reason.descriptor < 0) return Step::progressed;
    context.wake_when_readable(reason.descriptor);
    return Step::starved;
  }

  template <class Slot>
  static std::uint64_t bytes(Output<Slot>& output) {
    return detail::ring_of(output).position() * sizeof(Slot) +
           output.signals * sizeof(detail::PlacedSignal<Signal>);
  }

  Intake intake_;
  std::optional<std::size_t> threshold_;
  std::uint64_t* bytes_sent_;
  std::unique_ptr<typename Link::Sender> sender_;
  std::exception_ptr fault_;
};

/// v or w.
template <class Link, class... Slots>
class Summer {
 public:
  Summer(BlockSums::Sum sum, Mode mode) : sum_(sum), counts_(mode == Mode::nofilter) {}

  Step operator()(Context& /*context*/, Input<Slots>&... inputs, Output<Partial>& output) {
    if (!sums_) {
      sums_ = std::make_unique<BlockSums>(sum_, counts_);
      receiver_.emplace(inputs...);
    }
    for (int move = 0; move < moves_in_a_step; ++move) {
      if (sums_->has_partial()) {
        if (!output.try_push(sums_->partial())) return move > 0 ? Step::progressed : Step::blocked;
        sums_->drop_partial();
      } else if (!receiver_->receive(*sums_)) {
        return move > 0 ? Step::progressed : receiver_->ended() ? Step::finished : Step::starved;
      }
    }
    return Step::progressed;
  }

 private:
  BlockSums::Sum sum_;
  bool counts_;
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
    bool progressed = false;
    if (!held_) {
      progressed = from_v_.drain(sums);
      progressed |= from_w_.drain(squares);
      for (; from_v_.has_next() && from_w_.has_next(); from_v_.pop(), from_w_.pop()) {
        if (const auto variance = combiner_.add(from_v_.next(), from_w_.next())) {
          results_->put(*variance);
        }
      }
    }
    const bool ending = from_v_.ended && from_w_.ended;
    held_ = !results_->settle(context, ending);
    if (ending && !held_) return Step::finished;
    if (progressed || (was_held && !held_)) return Step::progressed;
    return held_ ? Step::blocked : Step::starved;
  }

 private:
  // x never waits on one input alone, since the paper's receivers may be a threshold apart. What
  // queues here is bounded, because u is never more than a ring ahead of either.
  struct Side {
    bool drain(Input<Partial>& input) {
      if (ended) return false;
      const std::span<Partial> run = input.items();
      queue.insert(queue.end(), run.begin(), run.end());
      input.take(run.size());
      try {
        ended = run.empty() && input.ended();
      } catch (const detail::UpstreamFailed&) {
        ended = true;  // the other side may still hold the rest of a good dataset
      }
      return ended || !run.empty();
    }

    bool has_next() const { return !queue.empty(); }
    const Partial& next() const { return queue.front(); }
    void pop() { queue.pop_front(); }

    std::deque<Partial> queue;
    bool ended = false;
  };

  std::function<std::unique_ptr<Variances>()> open_;
  std::unique_ptr<Variances> results_;
  Combiner combiner_;
  Side from_v_;
  Side from_w_;
  bool held_ = false;
};

}  // namespace weir::variance
