// A lone item crosses in one cache line. A receiver that waits for each item would fetch the line
// with the sender's position, and only then the line with the item. So it asks the sender to put a
// copy of each small item beside the position, for as long as items come one by one. The
// benchmark's `round trip` needs this.
//
// The copy is guarded as by a seqlock, with the position as the sequence number: the sender moves
// its position before it overwrites the copy. A copy that is missing or torn costs nothing but
// time, since the item is in its slot as well.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <tuple>
#include <type_traits>
#include <utility>

#include "weir/detail/edge/layout.hpp"

namespace weir::detail {

/// 48 bytes fit in the line, or 40 beside the position in the control ring.
template <class T, class S>
inline constexpr bool is_copied_when_alone =
    std::is_trivially_copyable_v<T>&& std::is_trivially_move_constructible_v<T> && !is_untyped<T> &&
    sizeof(T) <= (std::is_same_v<S, NoSignal> ? 48 : 40);

/// The indexes of an item's words. With a loop over them, the copy would not stay in registers.
template <class T>
inline constexpr std::make_index_sequence<(sizeof(T) + 7) / 8> each_word{};

template <std::size_t word, class Words>
auto& word_of_copy(Words& sender) noexcept {
  if constexpr (word < std::tuple_size_v<decltype(EndWords::copy)>) {
    return sender.copy[word];
  } else {
    return sender.signals;
  }
}

/// Calls `publish`, which stores `position`, and leaves a copy of the item before it.
template <class T, class Publish, std::size_t... word>
[[gnu::always_inline]] inline void publish_with_copy(EndWords& sender, const T* item,
                                                     Position position, Publish publish,
                                                     std::index_sequence<word...>) noexcept {
  std::array<std::uint64_t, sizeof...(word)> copy{};
  std::memcpy(copy.data(), item, sizeof(T));  // first, since the receiver may change the item
  publish();
  // Each pairs with the acquire of the same word in `read`, which then sees the new position.
  (word_of_copy<word>(sender).store(copy[word], std::memory_order_release), ...);
  // Pairs with the first acquire in `read`.
  sender.copied.store(position, std::memory_order_release);
}

/// The receiver's side.
template <class T, class S>
class LoneItems {
  static constexpr bool is_possible = is_copied_when_alone<T, S>;

 public:
  bool are_copied() const noexcept { return is_possible && in_a_row_ == lone_to_ask; }
  bool holds(const T* item) const noexcept {
    return is_possible && static_cast<const void*>(item) == item_.data();
  }

  /// Call when an empty ring has got `found` items.
  void count(EndWords& receiver, std::size_t found) noexcept {
    if (!is_possible) return;
    // Relaxed: the request guards no data.
    if (found == 1 && !are_copied() && ++in_a_row_ == lone_to_ask) {
      receiver.state.fetch_or(state::wants_copies, std::memory_order_relaxed);
    } else if (found > 1 && std::exchange(in_a_row_, 0) == lone_to_ask) {
      receiver.state.fetch_and(~state::wants_copies, std::memory_order_relaxed);
    }
  }

  /// A copy of the item at `position` if that is the last that was sent, or null.
  [[gnu::always_inline]] T* copy_of(const EndWords& sender, Position position) noexcept {
    if constexpr (is_possible) return read(sender, position + 1, each_word<T>);
    return nullptr;
  }

 private:
  static constexpr unsigned lone_to_ask = 2;

  template <std::size_t... word>
  [[gnu::always_inline]] T* read(const EndWords& sender, Position position,
                                 std::index_sequence<word...>) noexcept {
    // Pairs with the last release in `publish_with_copy`: no word is older than this item.
    if (sender.copied.load(std::memory_order_acquire) != position) return nullptr;
    // Each pairs with the word's release.
    const std::array copy{word_of_copy<word>(sender).load(std::memory_order_acquire)...};
    if (sender.position.load(std::memory_order_relaxed) != position) return nullptr;  // nor newer
    return static_cast<T*>(std::memcpy(item_.data(), copy.data(), sizeof copy));
  }

  unsigned in_a_row_ = 0;
  alignas(is_possible ? alignof(T) : 1) std::array<std::byte, is_possible ? 48 : 0> item_{};
};

}  // namespace weir::detail
