// In these tests' scripts, the item 123 has the time 12 and the key 3.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "tests/runtime/exec/streams.hpp"
#include "weir/windows.hpp"

namespace weir::test {

inline int key_of(int item) { return (item % 10 + 10) % 10; }
inline int time_of(int item) { return (item - key_of(item)) / 10; }

inline void append_word(std::string& text, const std::string& word) {
  text += text.empty() ? word : ' ' + word;
}

/// For an operator that is driven by hand.
template <class OnItem>
struct Emit : OnItem {
  static void signal(const Signal& /*signal*/) {}
};
template <class OnItem>
Emit(OnItem) -> Emit<OnItem>;

/// Drives an operator by hand over `items`, and returns what it says of late ones.
template <class Op>
std::pair<std::uint64_t, std::uint64_t> late_of(Op op, const std::vector<int>& items) {
  auto bound = detail::bind<int>(std::move(op));
  const auto drop = [](const auto& /*result*/) {};
  for (const int item : items) bound.on_item(int{item}, drop);
  return {bound.late_items().count, bound.late_items().most_behind};
}

}  // namespace weir::test
