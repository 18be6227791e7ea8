// The tuned engine: whole runs over the library's edge, behind the vector filter. The modes
// differ only in what a slot holds and in where a mark goes.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#include "weir/ports.hpp"
#include "workloads/variance/intake.hpp"
#include "workloads/variance/variant.hpp"

namespace weir::variance {

/// How values and marks share the slots of one ring.
template <class Slot>
struct Marked;

template <>
struct Marked<Token> {
  static constexpr auto write = tag;
  static constexpr auto read = untag;
  static Token slot_of(Mark mark) { return {mark + 1, 0}; }
  static Mark mark_of(const Token& token) { return token.tag - 1; }
};

template <>
struct Marked<Word> {
  static constexpr auto write = box;
  static constexpr auto read = unbox;
  static constexpr auto slot_of = word_of;
  static constexpr auto mark_of = mark_in;
};

template <Mode mode>
struct Tuned {
  /// Whether a mark takes a slot of the data ring, or else is a signal.
  static constexpr bool tagged = mode == Mode::tagging || mode == Mode::inband;
  using Slot = std::conditional_t<mode == Mode::tagging, Token,
                                  std::conditional_t<mode == Mode::inband, Word, double>>;
  /// What the edges from u to one receiver carry.
  using Edges = std::tuple<Slot>;

  class Sender {
   public:
    Sender(Output<Slot>& to_v, Output<Slot>& to_w, std::optional<std::size_t> /*threshold*/)
        : to_v_{to_v}, to_w_{to_w} {}

    bool is_idle() const { return to_v_.rest.empty() && to_w_.rest.empty(); }

    void load(Batch batch) {
      if constexpr (mode != Mode::nofilter) {
        batch.values = {kept_.data(), filter(batch.values, kept_.data())};
      }
      to_v_.rest = to_w_.rest = batch;
    }

    /// Sends what there is room for, and says whether there was any.
    bool send() {
      const bool v_had_room = to_v_.send();
      return to_w_.send() || v_had_room;
    }

    bool flush() { return true; }

   private:
    struct Outlet {
      bool send() {
        const std::size_t wanted = rest.values.size() + (tagged && rest.mark != no_mark ? 1 : 0);
        // Not `room(wanted)`, which would cross the ring's end at the price of a copy.
        const std::size_t filled =
            wanted > 0 && output.vacancy(wanted) != 0 ? fill(output.room()) : 0;
        output.commit(filled);
        const bool signal_is_due = !tagged && rest.values.empty() && rest.mark != no_mark;
        if (!signal_is_due || !output.try_signal({.id = rest.mark})) return filled > 0;
        rest.mark = no_mark;
        return true;
      }

      std::size_t fill(std::span<Slot> room) {
        if (room.empty()) return 0;
        const auto values = rest.values.first(std::min(rest.values.size(), room.size()));
        rest.values = rest.values.subspan(values.size());
        if constexpr (tagged) {
          Marked<Slot>::write(values, room.data());
          if (rest.mark != no_mark && values.size() < room.size()) {
            room[values.size()] = Marked<Slot>::slot_of(std::exchange(rest.mark, no_mark));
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
    Outlet to_v_;
    Outlet to_w_;
  };

  class Receiver {
   public:
    explicit Receiver(Input<Slot>& input) : input_(input) {}

    /// Moves what has come into `sums`, at most a block. Says whether anything came.
    bool receive(BlockSums& sums) {
      const std::span<Slot> run = input_.items();
      if (run.empty()) {
        const Signal* signal = input_.signal();
        if (signal == nullptr) return false;
        sums.take_mark(signal->id);
        input_.take_signal();
        return true;
      }
      const std::span<double> room = sums.room();
      std::size_t count = std::min(run.size(), room.size());
      Mark mark = no_mark;
      if constexpr (tagged) {
        const std::size_t looked_at =
            std::exchange(count, Marked<Slot>::read(run.first(count), room.data()));
        if (count < looked_at) mark = Marked<Slot>::mark_of(run[count]);
      } else {
        std::copy_n(run.begin(), count, room.begin());
      }
      input_.take(count + (mark != no_mark ? 1 : 0));  // before summing, so u has its room at once
      sums.commit(count);
      if (mark != no_mark) sums.take_mark(mark);
      return true;
    }

    /// Whether more has come, as far as can be told without asking the other core.
    bool has_more() { return input_.has_next(); }

    bool ended() { return input_.ended(); }

   private:
    Input<Slot>& input_;
  };
};

}  // namespace weir::variance
