// The count of items that `reorder` has dropped.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

namespace weir::detail {

/// `later - earlier`, which may not fit in a signed integer.
constexpr std::uint64_t time_between(std::int64_t earlier, std::int64_t later) {
  return static_cast<std::uint64_t>(later) - static_cast<std::uint64_t>(earlier);
}

struct LateItems {
  void add(std::int64_t time, std::int64_t latest) { *this += {1, time_between(time, latest)}; }

  LateItems& operator+=(const LateItems& other) {
    count += other.count;
    most_behind = std::max(most_behind, other.most_behind);
    return *this;
  }

  std::uint64_t count = 0;
  std::uint64_t most_behind = 0;  ///< the latest time so far, in the data's own unit
};

/// None, unless the operator is a `reorder` or has one fused into it.
template <class Op>
LateItems late_items_of(const Op& op) {
  if constexpr (requires { LateItems{} += op.late_items(); }) return op.late_items();
  return {};
}

}  // namespace weir::detail
