// Streams with signals among their items, and how a plain queue carries them.
#pragma once

#include <utility>

#include "bench/channel/trial.hpp"

namespace weir::bench {

/// A signal goes before each item whose number is a multiple of `period`, a power of two.
inline bool signal_precedes(Number number, Number period) { return (number & (period - 1)) == 0; }

/// Checks that each signal comes before the item that it names, and that none is missing.
class SignalCheck {
 public:
  SignalCheck(Number first, Number period) : period_(period), due_(due_from(first)) {}

  Number error_in_signal(Number signal, Number next_item) {
    return (signal ^ next_item) | (signal ^ std::exchange(due_, due_ + period_));
  }

  Number error_at_end(Number last) const { return due_ ^ due_from(last); }

 private:
  Number due_from(Number number) const { return (number + period_ - 1) & -period_; }

  Number period_;
  Number due_;
};

struct Token {
  static constexpr Number item = 0;

  Number tag;  ///< `item`, or the signal that stands here
  Number value;
};

/// A token of 16 bytes: a tag beside any 8-byte value.
struct TagBeside {
  static Token item(Number value) { return {Token::item, value}; }
  static Token signal(Number value) { return {value, 0}; }
  static bool is_item(const Token& token) { return token.tag == Token::item; }
  static Number item_in(const Token& token) { return token.value; }
  static Number signal_in(const Token& token) { return token.tag; }
};

/// A token of 8 bytes, for values that can spare their top bit.
struct TagBit {
  static constexpr Number bit = Number{1} << 63;

  static Number item(Number value) { return value; }
  static Number signal(Number value) { return value | bit; }
  static bool is_item(Number token) { return (token & bit) == 0; }
  static Number item_in(Number token) { return token; }
  static Number signal_in(Number token) { return token & ~bit; }
};

/// Signals on a queue that has none: a tag tells them from items.
template <class Queue, class Tag = TagBeside>
class WithTags final : public Trial {
 public:
  explicit WithTags(Number period) : period_(period) {}

  [[gnu::flatten]] void send(Number first, Number last) override {
    const Number period = period_;
    for (Number i = first; i != last; ++i) {
      if (signal_precedes(i, period)) queue_.push(Tag::signal(i));
      queue_.push(Tag::item(i));
    }
  }

  [[gnu::flatten]] Number receive(Number first, Number last) override {
    SignalCheck check(first, period_);
    Number error = 0;
    while (first != last) {
      const auto token = queue_.pop();
      error |= Tag::is_item(token) ? Tag::item_in(token) ^ first++
                                   : check.error_in_signal(Tag::signal_in(token), first);
    }
    return error | check.error_at_end(last);
  }

 private:
  Number period_;
  alignas(line_pair) Queue queue_;
};

}  // namespace weir::bench
