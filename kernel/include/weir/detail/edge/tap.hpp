// A reader of a broadcast that the sender does not wait for. It copies a run out, with the signal
// after it, and then checks that neither was overwritten meanwhile, as a seqlock's reader does.
// When it has been lapped, it starts again just after a signal, and counts what lay between.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

#include "weir/detail/edge/credit.hpp"
#include "weir/detail/edge/stream.hpp"

namespace weir::detail {

/// It hands over what it holds in this order: a gap, items, a signal. Nothing here waits.
class EdgeTap {
 public:
  /// The memory for its copies: a signal's slot, and then a ring's worth of items.
  static std::size_t copy_offset(const EdgeLayout& layout) {
    return round_up(layout.signal.size, layout.alignment);
  }
  static std::size_t copy_bytes(const EdgeLayout& layout) {
    return copy_offset(layout) + layout.ring_capacity * layout.item.size + cache_line;
  }

  EdgeTap() = default;

  /// Starts where the sender is. Nobody may be starting a stream.
  explicit EdgeTap(const EdgeView& edge)
      : stream(edge, state::generation(edge.words().sender.state.load(std::memory_order_relaxed))),
        taken_(edge.progress_of(edge.words().sender)),
        known_(taken_),
        next_(taken_) {
    const Progress first = start_of_stream(edge);
    seeks_boundary_ = edge.layout.has_signals() && taken_ != first;
    if (seeks_boundary_ && taken_.signals != first.signals) --next_.signals;  // it may lie here
  }

  /// Must precede `refresh`. A ring that is not mirrored gives runs only up to its end.
  void use_rings(const EdgeView& edge, std::byte* copies) noexcept {
    data_ = edge.data_ring();
    control_ = edge.control_ring();
    audience_ = edge.audience;
    signal_copy_ = copies;
    signal_offset_ = signal_offset(edge.layout.signal);
    items_copy_ = copies + copy_offset(edge.layout);
  }

  /// What has been handed over, as items, signals or gaps.
  Progress taken() const noexcept { return taken_; }

  /// Tries to get something to hand over. With `needs_signal`, items come only with their signal.
  bool refresh(Effort effort, bool needs_signal = false) {
    if (holds_anything()) return true;
    const bool is_over = stream.is_over();
    // A sender that laps every attempt is busy, and will wake this reader again.
    for (int attempt = 0; attempt < 3 || is_over; ++attempt) {
      if (is_over || attempt != 0 || std::exchange(has_left_items_, false)) effort = Effort::look;
      catch_up(effort, needs_signal);
      if (is_lapped() || !find_boundary(is_over) || !copy_out(needs_signal, is_over)) {
        fall_back();
      } else if (holds_anything() || effort != Effort::patient) {
        break;  // or else credit for signals that were passed over may have stood in for a look
      }
    }
    if (!seeks_boundary_) gap_ = {next_.items - taken_.items, next_.signals - taken_.signals};
    return holds_anything();
  }

  bool has_gap() const noexcept { return gap_ != Progress{}; }
  Progress gap() const noexcept { return gap_; }
  void take_gap() noexcept {
    gap_ = {};
    taken_ = next_;
  }

  std::byte* items() const noexcept { return items_; }
  std::size_t run() const noexcept { return run_; }
  /// What is left of a run without a signal is copied again, with the items that have followed.
  void take(std::size_t count) noexcept {
    has_left_items_ = count != run() && !has_signal_;
    items_ += count * data_.slot_size;
    run_ = has_signal_ ? run_ - count : 0;
    taken_.items = next_.items += count;
  }

  /// The signal after the run, or null.
  std::byte* signal() const noexcept {
    return has_signal_ ? signal_copy_ + signal_offset_ : nullptr;
  }
  void take_signal() noexcept {
    has_signal_ = false;
    taken_.signals = ++next_.signals;
  }

  StreamReader stream;

 private:
  bool has_signals() const noexcept { return control_.capacity != 0; }
  bool holds_anything() const noexcept { return has_gap() || run() != 0 || has_signal_; }
  bool knows_signal() const noexcept { return !has_reached(next_.signals, known_.signals); }

  void catch_up(Effort effort, bool needs_signal) {
    const bool takes_items = !needs_signal && !seeks_boundary_;
    const auto enough = [&] {
      return effort != Effort::look &&
             (knows_signal() || (takes_items && !has_reached(next_.items, known_.items)));
    };
    patience_.catch_up(effort, data_.slot_size, enough, [&](ReportKind report) {
      const Progress before = known_;
      const Progress sent = stream.read(report, has_signals());
      known_ = {later(known_.items, sent.items), later(known_.signals, sent.signals)};
      return known_.items - before.items + (known_.signals - before.signals);
    });
  }

  bool is_lapped() const noexcept {
    return !has_reached(next_.items + data_.capacity, known_.items) ||
           !has_reached(later(next_.signals, taken_.signals) + control_.capacity, known_.signals);
  }

  // No slot from here on had been overwritten before this call.
  Progress oldest_intact() const noexcept {
    thread_fence(std::memory_order_acquire);  // pairs with the fence in `announce_to_taps`
    const Position items = audience_->announced_items.load(std::memory_order_relaxed);
    const Position signals = audience_->announced_signals.load(std::memory_order_relaxed);
    return {items - data_.bytes / data_.slot_size, signals - control_.bytes / control_.slot_size};
  }

  // Into the newer half of the ring, so that the sender does not lap it again at once.
  void fall_back() noexcept {
    const Progress intact = oldest_intact();
    const auto ahead = [](Position next, Position oldest, Position known, std::size_t capacity) {
      return later(next, earlier(later(oldest, known - (capacity + 1) / 2), known));
    };
    next_ = {ahead(next_.items, intact.items, known_.items, data_.capacity),
             ahead(next_.signals, intact.signals, known_.signals, control_.capacity)};
    seeks_boundary_ = has_signals();
  }

  // Copies the next signal, and gives its place.
  Position copy_signal() const noexcept {
    copy_unguarded(signal_copy_, control_.slot_at(next_.signals), control_.slot_size);
    Position place = 0;
    std::memcpy(&place, signal_copy_, sizeof place);
    return place;
  }

  // Passes signals until one lies at or after the next item. False if one was overwritten.
  bool find_boundary(bool is_over) noexcept {
    while (seeks_boundary_ && knows_signal()) {
      const Position place = copy_signal();
      if (!has_reached(next_.signals, oldest_intact().signals)) return false;
      ++next_.signals;
      seeks_boundary_ = !has_reached(place, next_.items);
      next_.items = later(next_.items, place);
      known_.items = later(known_.items, place);
    }
    if (seeks_boundary_ && is_over) {
      next_ = known_;
      seeks_boundary_ = false;
    }
    return true;
  }

  // False if what it copied was overwritten.
  bool copy_out(bool needs_signal, bool is_over) noexcept {
    if (seeks_boundary_) return true;
    if (needs_signal && !knows_signal()) {
      if (is_over) next_.items = known_.items;
      return true;
    }
    const std::size_t before = (knows_signal() ? copy_signal() : known_.items) - next_.items;
    if (before > data_.capacity) return false;
    std::byte* const first = data_.slot_at(next_.items);
    const std::size_t rest_of_lap = (data_.slots + data_.bytes - first) / data_.slot_size;
    const std::size_t count = data_.mirrored ? before : std::min(before, rest_of_lap);
    items_ = items_copy_ + reinterpret_cast<std::uintptr_t>(first) % cache_line;  // aligned alike
    copy_unguarded(items_, first, count * data_.slot_size);

    const Progress intact = oldest_intact();
    if (count != 0 && !has_reached(next_.items, intact.items)) return false;
    if (knows_signal() && !has_reached(next_.signals, intact.signals)) return false;
    known_.items = later(known_.items, next_.items + count);
    has_signal_ = knows_signal() && count == before;
    run_ = count;
    return true;
  }

  RingView data_;
  RingView control_;
  const Audience* audience_ = nullptr;
  Patience<Side::receiver> patience_;
  Progress taken_;
  Progress known_;  // what has been sent, at least
  Progress next_;   // where it reads: beyond `taken_` by a gap
  Progress gap_;
  bool seeks_boundary_ = false;

  std::byte* items_copy_ = nullptr;
  std::byte* items_ = nullptr;
  std::size_t run_ = 0;
  std::byte* signal_copy_ = nullptr;
  std::size_t signal_offset_ = 0;
  bool has_signal_ = false;
  bool has_left_items_ = false;
};

}  // namespace weir::detail
