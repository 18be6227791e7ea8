// The paper engine's edge with no tags and no credit to pay for: one ring of plain values, in which
// a mark hides in the payload of a NaN. `inband` marks every dataset, and `nofilter` only a change
// in their length.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>

#include "runtime/bare_rings.hpp"
#include "workloads/variance/partials.hpp"

namespace weir::variance {

class BareSender {
 public:
  explicit BareSender(bare::RingSender<Word> ring) : ring_(ring) {}

  /// A NaN that would pass for a mark is sent as another NaN.
  bool try_push(double value) {
    constexpr auto nan = std::bit_cast<Word>(std::numeric_limits<double>::quiet_NaN());
    const auto word = std::bit_cast<Word>(value);
    return ring_.try_emplace(word < first_marked_word ? word : nan);
  }

  bool try_signal(Mark mark) { return ring_.try_emplace(word_of(mark)); }

 private:
  bare::RingSender<Word> ring_;
};

class BareReceiver {
 public:
  explicit BareReceiver(bare::RingReceiver<Word> ring) : ring_(ring) {}

  /// Hands over one value or one mark. False if neither has come.
  template <class OnValue, class OnMark>
  bool try_receive(OnValue&& on_value, OnMark&& on_mark) {
    const Word* word = ring_.front();
    if (word == nullptr) return false;
    if (*word < first_marked_word) {
      on_value(std::bit_cast<double>(*word));
    } else {
      on_mark(mark_in(*word));
    }
    ring_.pop();
    return true;
  }

 private:
  bare::RingReceiver<Word> ring_;
};

}  // namespace weir::variance
