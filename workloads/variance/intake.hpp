// What u has to send, apart from how it is sent. All modes and engines share it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "workloads/variance/datasets.hpp"
#include "workloads/variance/partials.hpp"

namespace weir::variance {

/// At most `block_size` values, not yet filtered, and the mark that follows them, if any.
struct Batch {
  std::span<const double> values;
  std::optional<Mark> mark;

  bool empty() const { return values.empty() && !mark; }
};

/// Cuts a source's pieces into batches, and decides which marks the receivers need.
class Intake {
 public:
  /// Receivers that count need a mark only where a dataset's length differs from the last one's.
  Intake(std::function<std::unique_ptr<Datasets>()> open, bool receivers_count)
      : open_(std::move(open)), receivers_count_(receivers_count) {}

  /// The next batch, valid until the next call. If there is none, `pause` says why.
  std::optional<Batch> next() {
    if (!in_piece_) {
      if (!source_) source_ = open_();
      piece_ = source_->next();
      if (piece_.kind != Piece::Kind::values) return std::nullopt;
      in_piece_ = true;
    }
    const std::uint64_t after_piece = length_ + piece_.values.size();
    const bool as_expected = piece_.ends_dataset && after_piece == expected_;
    if (after_piece >= expected_ && !as_expected) {
      expected_ = stop_counting;
      return Batch{{}, stop_counting};
    }

    Batch batch{piece_.values.first(std::min(piece_.values.size(), block_size)), std::nullopt};
    piece_.values = piece_.values.subspan(batch.values.size());
    length_ += batch.values.size();
    in_piece_ = !piece_.values.empty();
    if (!in_piece_ && piece_.ends_dataset) {
      if (!as_expected) batch.mark = length_;
      expected_ = receivers_count_ && length_ > 0 ? length_ : stop_counting;
      length_ = 0;
    }
    return batch;
  }

  const Piece& pause() const { return piece_; }

 private:
  std::function<std::unique_ptr<Datasets>()> open_;
  std::unique_ptr<Datasets> source_;
  bool receivers_count_;
  Piece piece_;
  bool in_piece_ = false;
  std::uint64_t length_ = 0;  // of the current dataset so far
  Mark expected_ = stop_counting;
};

}  // namespace weir::variance
