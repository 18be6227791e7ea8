// The tuned engine: whole runs over the library's edge, behind the vector filter. The three modes
// differ only in what a slot holds and in where a mark goes.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <tuple>
#include <type_traits>

#include "weir/ports.hpp"
#include "workloads/variance/intake.hpp"
#include "workloads/variance/variant.hpp"

namespace weir::variance {

template <Mode mode>
struct Tuned {
  static constexpr bool tagged = mode == Mode::tagging;
  using Slot = std::conditional_t<tagged, Token, double>;
  /// What the edges from u to one receiver carry.
  using Edges = std::tuple<Slot>;

  class Sender {
   public:
    Sender(Output<Slot>& to_v, Output<Slot>& to_w, std::optional<std::size_t> /*threshold*/)
        : outlets_{{{to_v}, {to_w}}} {}

    void load(Batch batch) {
      if (mode != Mode::nofilter)
        batch.values = {kept_.data(), filter(batch.values, 0, kept_.data())};
      for (Outlet& outlet : outlets_) outlet.rest = batch;
    }

    bool is_loaded() const { return !outlets_[0].rest.empty() || !outlets_[1].rest.empty(); }

    /// Sends what there is room for, and says whether there was any.
    bool send() {
      const bool to_v = outlets_[0].send();
      const bool to_w = outlets_[1].send();
      return to_v || to_w;
    }

    bool flush() { return true; }

   private:
    struct Outlet {
      bool send() {
        const std::size_t wanted = rest.values.size() + (tagged && rest.mark ? 1 : 0);
        std::size_t filled = 0;
        if (wanted > 0) {
          filled = fill(output.room(wanted));
          output.commit(filled);
        }
        if (tagged || !rest.values.empty() || !rest.mark ||
            !output.try_signal({.id = *rest.mark})) {
          return filled > 0;
        }
        rest.mark.reset();
        return true;
      }

      std::size_t fill(std::span<Slot> room) {
        const auto values = rest.values.first(std::min(rest.values.size(), room.size()));
        rest.values = rest.values.subspan(values.size());
        if constexpr (tagged) {
          if (!values.empty()) tag(values, room.data());
          if (rest.mark && values.size() < room.size()) {
            room[values.size()] = {*rest.mark + 1, 0};
            rest.mark.reset();
            return values.size() + 1;
          }
        } else {
          std::copy(values.begin(), values.end(), room.begin());
        }
        return values.size();
      }

      Output<Slot>& output;
      Batch rest{};  // each edge takes the batch at its own pace
    };

    alignas(64) std::array<double, block_size> kept_;
    std::array<Outlet, 2> outlets_;
  };

  class Receiver {
   public:
    explicit Receiver(Input<Slot>& input) : input_(input) {}

    /// Moves what has come into `sums`, until that has a Partial. Says whether anything came.
    bool receive(BlockSums& sums) {
      const std::span<Slot> run = input_.items();
      if (run.empty()) {
        const Signal* signal = input_.signal();
        if (signal == nullptr) return false;
        sums.take_mark(signal->id);
        input_.take_signal();
        return true;
      }
      std::size_t taken = 0;
      if constexpr (tagged) {
        if (run.front().tag == Token::item) {
          const std::span<double> room = sums.room();
          taken = untag(run.first(std::min(run.size(), room.size())), room.data());
        }
        const bool marked = taken < run.size() && run[taken].tag != Token::item;
        const Mark mark = marked ? run[taken].tag - 1 : 0;
        input_.take(taken + (marked ? 1 : 0));
        sums.commit(taken);
        if (marked) sums.take_mark(mark);
      } else {
        const std::span<double> room = sums.room();
        taken = std::min(run.size(), room.size());
        std::copy_n(run.begin(), taken, room.begin());
        input_.take(taken);  // before any summing, so that u has its room back at once
        sums.commit(taken);
      }
      return true;
    }

    bool ended() { return input_.ended(); }

   private:
    Input<Slot>& input_;
  };
};

}  // namespace weir::variance
