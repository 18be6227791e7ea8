// The total of a sliding window, at a constant cost for each pane.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace weir::detail {

/// A queue of accumulators as two stacks, which asks only that `combine` be associative. Each pane
/// before `split_` holds the total from itself up to the split, and `newer_` is the total of the
/// panes after it. When the older ones are used up, the split moves to the end. So a pane is
/// combined at most twice, and a total takes one more.
template <class Accumulator>
class PaneQueue {
 public:
  std::size_t size() const noexcept { return panes_.size() - oldest_; }
  void push(const Accumulator& initial) { panes_.push_back({initial}); }
  void pop() noexcept { ++oldest_; }

  /// May be changed until a `total` has covered it.
  Accumulator& newest() noexcept { return panes_.back().value; }

  /// Of the oldest `count` panes: one at least, and all that are left of the last total's.
  template <class Combine>
  Accumulator total(Combine& combine, std::size_t count) {
    if (oldest_ >= split_) move_split(combine, count);
    for (; totalled_ < oldest_ + count; ++totalled_) {
      if (const Accumulator& pane = panes_[totalled_].value; newer_) {
        combine(*newer_, pane);
      } else {
        newer_.emplace(pane);
      }
    }
    Accumulator all = panes_[oldest_].value;
    if (newer_) combine(all, std::as_const(*newer_));
    return all;
  }

 private:
  struct Pane {  // or a bool would get std::vector<bool>
    Accumulator value;
  };

  template <class Combine>
  void move_split(Combine& combine, std::size_t count) {
    panes_.erase(panes_.begin(), panes_.begin() + static_cast<std::ptrdiff_t>(oldest_));
    for (std::size_t i = count - 1; i > 0; --i) {
      combine(panes_[i - 1].value, std::as_const(panes_[i].value));
    }
    oldest_ = 0;
    split_ = totalled_ = count;
    newer_.reset();
  }

  std::vector<Pane> panes_;
  std::size_t oldest_ = 0;
  std::size_t split_ = 0;
  std::size_t totalled_ = 0;  // the end of the panes that are in `newer_`
  std::optional<Accumulator> newer_;
};

}  // namespace weir::detail
