// The key under which an aggregate or a join keeps state.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace weir::detail {

template <class Key>
struct KeyOwner {
  using Type = Key;
};

template <class Char, class Traits>
struct KeyOwner<std::basic_string_view<Char, Traits>> {
  using Type = std::basic_string<Char, Traits>;
};

/// What `key_of(item)` returns, but for a view of the item, which the key outlives.
template <class KeyOf, class T>
using KeptKey =
    typename KeyOwner<std::remove_cvref_t<std::invoke_result_t<KeyOf&, const T&>>>::Type;

/// `key` as a `Key`, with no copy if it is one already. Use the result in the same expression.
template <class Key, class Given>
decltype(auto) as_kept(Given&& key) {
  if constexpr (std::is_same_v<std::remove_cvref_t<Given>, Key>) {
    return std::forward<Given>(key);
  } else {
    return Key(key);
  }
}

}  // namespace weir::detail
