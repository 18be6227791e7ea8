// What u has to send, apart from how it is sent. All modes and engines share it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <utility>

#include "workloads/variance/datasets.hpp"
#include "workloads/variance/partials.hpp"

namespace weir::variance {

/// At most `block_size` values, not yet filtered, and the mark that follows them, if any.
struct Batch {
  std::span<const double> values;
  Mark mark = no_mark;

  bool empty() const { return values.empty() && mark == no_mark; }
};

/// Cuts a source's pieces into batches, and decides which marks the receivers need.
class Intake {
 public:
  /// Receivers that count need a mark only where a dataset's length differs from the last one's.
  Intake(std::function<std::unique_ptr<Datasets>()> open, bool receivers_count)
      : open_(std::move(open)), receivers_count_(receivers_count) {}

  /// Gives the next batch, whose values are valid until the next call. If there is none, the
  /// source has `ended`, or waits for its `descriptor`.
  bool next(Batch& batch) {
    if (rest_.empty() && !ends_dataset_ && !fetch()) return false;
    const std::uint64_t after_piece = length_ + rest_.size();
    const bool as_expected = ends_dataset_ && after_piece == expected_;
    if (after_piece >= expected_ && !as_expected) {
      expected_ = stop_counting;
      batch = {{}, stop_counting};
      return true;
    }

    const std::size_t count = std::min(rest_.size(), block_size);
    batch = {rest_.first(count), no_mark};
    rest_ = rest_.subspan(count);
    length_ += count;
    if (rest_.empty() && std::exchange(ends_dataset_, false)) {
      if (!as_expected) batch.mark = length_;
      expected_ = receivers_count_ && length_ > 0 ? length_ : stop_counting;
      length_ = 0;
    }
    return true;
  }

  bool ended() const { return ended_; }
  int descriptor() const { return descriptor_; }

 private:
  bool fetch() {
    if (!source_) source_ = open_();
    const Piece piece = source_->next();
    if (piece.kind != Piece::Kind::values) {
      ended_ = piece.kind == Piece::Kind::end;
      descriptor_ = piece.descriptor;
      return false;
    }
    rest_ = {piece.values.data(), piece.values.size()};
    ends_dataset_ = piece.ends_dataset;
    return true;
  }

  std::function<std::unique_ptr<Datasets>()> open_;
  std::unique_ptr<Datasets> source_;
  bool receivers_count_;
  std::span<const double> rest_;  // of the latest piece
  bool ends_dataset_ = false;
  bool ended_ = false;
  int descriptor_ = -1;
  std::uint64_t length_ = 0;  // of the current dataset so far
  Mark expected_ = stop_counting;
};

}  // namespace weir::variance
