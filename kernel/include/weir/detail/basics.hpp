// The few words that every room of the kernel uses.
#pragma once

#include <cstddef>

namespace weir::detail {

inline constexpr std::size_t cache_line = 64;
/// Keeps data apart even from a prefetcher that takes lines in pairs.
inline constexpr std::size_t line_pair = 2 * cache_line;

constexpr std::size_t round_up(std::size_t size, std::size_t multiple) {
  return (size + multiple - 1) / multiple * multiple;
}

enum class Side { sender, receiver };

constexpr Side opposite(Side side) { return side == Side::sender ? Side::receiver : Side::sender; }

/// How hard an end tries to learn what the other has done.
enum class Effort {
  poll,     ///< reads its credit, and its position only once patience runs out: for wait loops
  patient,  ///< as `look`, but in a stream it first polls for a moment: for calls that do not wait
  look,     ///< reads its position: sees all that it has done, and slows it down
};

/// Keeps the code for `condition` out of a per-item loop. `[[unlikely]]` is too weak for that, and
/// `[[gnu::cold]]` can take the rest of the caller's loop with it.
[[gnu::always_inline]] inline bool rarely(bool condition) noexcept {
  return __builtin_expect_with_probability(condition, true, 0.001);
}

/// Follows a call that may have changed `cursor`, on the rare path of a per-item loop. The compiler
/// then has its value on every path and keeps it in a register, so that no item has to wait for the
/// last one's store.
template <class T>
[[gnu::always_inline]] inline void reload(T& cursor) noexcept {
  T value = cursor;
  asm("" : "+r"(value));
  cursor = value;
}

}  // namespace weir::detail
