// The paper engine: one item for each operation, on plain rings. Only `credit` has the paper's two
// channels q and q', under Algorithms 1 and 2; the other modes need one ring and pay for no more.
#pragma once

#include <cstddef>
#include <optional>
#include <tuple>
#include <type_traits>

#include "runtime/bare_rings.hpp"
#include "weir/ports.hpp"
#include "workloads/variance/bare_edge.hpp"
#include "workloads/variance/intake.hpp"
#include "workloads/variance/variant.hpp"

namespace weir::variance {

template <Mode mode>
struct Paper {
  template <class Bare, class ForTagging, class ForCredit>
  using ByMode = std::conditional_t<mode == Mode::tagging, ForTagging,
                                    std::conditional_t<mode == Mode::credit, ForCredit, Bare>>;
  using Slot = ByMode<Word, bare::Tagged<double>, double>;
  using Control = bare::ControlMessage<Mark>;
  /// What the edges from u to one receiver carry.
  using Edges = ByMode<std::tuple<Slot>, std::tuple<Slot>, std::tuple<Slot, Control>>;

  class Sender {
   public:
    Sender(Output<Slot>& to_v, Output<Slot>& to_w, std::optional<std::size_t> /*threshold*/)
        : to_v_{End(bare::ring_of(to_v)), to_v}, to_w_{End(bare::ring_of(to_w)), to_w} {}

    Sender(Output<double>& to_v, Output<Control>& v_control, Output<double>& to_w,
           Output<Control>& w_control, std::optional<std::size_t> threshold)
        : to_v_{credited(to_v, v_control, threshold), to_v},
          to_w_{credited(to_w, w_control, threshold), to_w} {}

    bool is_idle() const { return rest_.empty(); }
    void load(const Batch& batch) { rest_ = batch; }

    /// Sends what there is room for, and says whether there was any.
    bool send() {
      const std::size_t before = rest_.values.size();
      const bool v_had_it = v_has_it_;
      std::size_t done = 0;
      for (const double value : rest_.values) {
        const bool dropped = mode != Mode::nofilter && value == 0;
        if (!dropped && !to_both([&](End& end) { return end.try_push(value); })) break;
        ++done;
      }
      rest_.values = rest_.values.subspan(done);
      if (done == before && rest_.mark != no_mark &&
          to_both([&](End& end) { return end.try_signal(rest_.mark); })) {
        rest_.mark = no_mark;
        return true;
      }
      return done > 0 || v_has_it_ != v_had_it;
    }

    /// Before u waits or ends: says whether every item sent has its credit.
    bool flush() {
      if constexpr (mode != Mode::credit) {
        return true;
      } else {
        const bool v_is_flushed = to_v_.end.try_flush();
        return to_w_.end.try_flush() && v_is_flushed;
      }
    }

   private:
    using End = ByMode<BareSender, bare::TaggedSender<double>, bare::PaperSender<double, Mark>>;

    struct Outlet {
      End end;
      Output<Slot>& port;
    };

    static auto credited(Output<double>& data, Output<Control>& control,
                         std::optional<std::size_t> threshold) {
      return End(bare::ring_of(data), bare::ring_of(control),
                 threshold.value_or(data.capacity() / 4));
    }

    template <class TrySend>
    bool to_both(TrySend try_send) {
      if (!v_has_it_ && !try_send(to_v_.end)) return refuse(to_v_);
      v_has_it_ = !try_send(to_w_.end);
      return !v_has_it_ || refuse(to_w_);
    }

    static bool refuse(Outlet& outlet) {
      bare::note_full(outlet.port);
      return false;
    }

    Outlet to_v_;
    Outlet to_w_;
    Batch rest_{};
    bool v_has_it_ = false;  // so that a retry for w does not send v the same thing twice
  };

  class Receiver {
   public:
    explicit Receiver(Input<Slot>& input) : end_(bare::ring_of(input)), inputs_(input) {}
    Receiver(Input<double>& data, Input<Control>& control)
        : end_(bare::ring_of(data), bare::ring_of(control)), inputs_(data, control) {}

    /// Moves what has come into `sums`, at most a block. Says whether anything came.
    ///
    /// A receiver that keeps up with u takes the lines that u is writing away from it for every
    /// item or two, which halves the speed of the modes that have no credit to hold it back. So it
    /// takes only what one look finds, and after a short run lets u get ahead.
    bool receive(BlockSums& sums) {
      const auto on_item = [&](double value) { sums.take_value(value); };
      const auto on_signal = [&](Mark mark) { sums.take_mark(mark); };
      for (int pause = 0; has_caught_up_ && pause < pauses_after_short_run; ++pause) bare::relax();
      // Read first: whatever was sent before the edges closed is then visible below.
      closed_ =
          std::apply([](auto&... each) { return (bare::sender_closed(each) && ...); }, inputs_);
      const auto ring = bare::ring_of(std::get<0>(inputs_));
      const auto start = ring.position();
      bool any = false;
      while (!sums.is_complete() && end_.try_receive(on_item, on_signal)) {
        any = true;
        if (ring.owned() == 0) break;
      }
      has_caught_up_ =
          any && !sums.is_complete() && 4 * (ring.position() - start) < ring.capacity();
      return any;
    }

    /// `receive` takes all that it knows of.
    bool has_more() const { return false; }

    /// After a `receive` that found nothing. A stop may leave items that never get their credit,
    /// so the last edge, which has the marks, decides.
    bool ended() { return closed_ && std::get<std::tuple_size_v<Edges> - 1>(inputs_).ended(); }

   private:
    static constexpr int pauses_after_short_run = 4;  // 2 and 8 do as well

    ByMode<BareReceiver, bare::TaggedReceiver<double>, bare::PaperReceiver<double, Mark>> end_;
    std::conditional_t<mode == Mode::credit, std::tuple<Input<Slot>&, Input<Control>&>,
                       std::tuple<Input<Slot>&>>
        inputs_;
    bool closed_ = false;
    bool has_caught_up_ = false;
  };
};

}  // namespace weir::variance
