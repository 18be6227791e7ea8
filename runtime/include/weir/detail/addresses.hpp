// Finds pointers in a type that is otherwise plain bytes. C++20 cannot list a struct's members, but
// it can try to initialise each in turn from something that converts only to addresses.
// Private members, and those after the first `probed_members`, stay hidden.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

namespace weir::detail {

inline constexpr std::size_t probed_members = 24;

template <class T>
constexpr bool has_address_member();

template <class T>
inline constexpr bool holds_address = std::is_pointer_v<T> ||
                                      std::is_member_function_pointer_v<T> ||
                                      has_address_member<T>() || requires {
  typename T::iterator_category;
};

template <class T>
inline constexpr bool holds_address<const T> = holds_address<T>;
template <class Char, class Traits>
inline constexpr bool holds_address<std::basic_string_view<Char, Traits>> = true;
template <class T, std::size_t extent>
inline constexpr bool holds_address<std::span<T, extent>> = true;
template <class T>
inline constexpr bool holds_address<std::reference_wrapper<T>> = true;
template <class T, std::size_t size>
inline constexpr bool holds_address<std::array<T, size>> = holds_address<T>;
template <class T>
inline constexpr bool holds_address<std::optional<T>> = holds_address<T>;
template <class... Ts>
inline constexpr bool holds_address<std::variant<Ts...>> = (holds_address<Ts> || ...);

// The conversions are never called. They have bodies because a member's constructor may name them.
template <std::size_t>
struct AnyMember {
  template <class T>
  operator T() const {
    __builtin_unreachable();
  }
};

template <class Owner>
struct AddressMember {
  template <class T>
  requires(!std::is_same_v<T, Owner> && holds_address<T>) operator T() const {
    __builtin_unreachable();
  }
};

struct NoMember {};  // only a constructor that takes anything takes this

template <class T, std::size_t... index>
constexpr bool has_address_after(std::index_sequence<index...>) {
  return requires { T{AnyMember<index>{}..., AddressMember<T>{}}; }
  &&!requires { T{AnyMember<index>{}..., NoMember{}}; };
}

template <class T>
constexpr bool has_address_member() {
  if constexpr (std::is_class_v<T> && std::is_aggregate_v<T> && !std::is_empty_v<T>) {
    return []<std::size_t... count>(std::index_sequence<count...>) {
      return (has_address_after<T>(std::make_index_sequence<count>{}) || ...);
    }
    (std::make_index_sequence<probed_members>{});
  } else {
    return false;
  }
}

}  // namespace weir::detail
