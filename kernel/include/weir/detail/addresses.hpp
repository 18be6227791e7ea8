// Finds pointers in a type that is otherwise plain bytes, since they mean nothing in another
// process.
//
// C++20 cannot list a struct's members, but it can try to initialise them all from something that
// converts to anything but an address. That works for aggregates only. A class with a constructor
// or with private members stays hidden: a constructor that takes a pointer may well copy its text.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

namespace weir::detail {

/// Each element of a C array counts as a member. To look further would slow the compiler down.
inline constexpr std::size_t probed_members = 8191;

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
inline constexpr bool holds_address<std::initializer_list<T>> = true;
template <class T>
inline constexpr bool holds_address<std::reference_wrapper<T>> = true;
template <class T, std::size_t size>
inline constexpr bool holds_address<std::array<T, size>> = holds_address<T>;
template <class T>
inline constexpr bool holds_address<std::optional<T>> = holds_address<T>;
template <class... Ts>
inline constexpr bool holds_address<std::variant<Ts...>> = (holds_address<Ts> || ...);

// The conversions are never called. They have bodies because a member's constructor may name them.
struct AnyMember {
  template <class T>
  operator T() const {
    __builtin_unreachable();
  }
};

template <class Owner>
struct PlainMember {
  template <class T>
  requires(!std::is_same_v<T, Owner> && !holds_address<T>) operator T() const {
    __builtin_unreachable();
  }

 private:
  // Not const, or a member's constructor that takes anything would be preferred to this. Not
  // deleted, or clang would go on to initialise just the first member of a nested struct.
  template <class T>
  requires(!std::is_same_v<T, Owner> && holds_address<T>) operator T() { __builtin_unreachable(); }
};

template <class T, class Member, std::size_t... index>
constexpr bool is_initialised_by(std::index_sequence<index...>) {
  return requires { T{(void(index), Member{})...}; };
}

template <class T, class Member, std::size_t count>
constexpr bool takes_members = is_initialised_by<T, Member>(std::make_index_sequence<count>{});

// How many members T has, given that it takes `known` and has fewer than `known + 2 * step`.
template <class T, std::size_t known, std::size_t step>
constexpr std::size_t bisect_members() {
  if constexpr (step == 0) {
    return known;
  } else {
    constexpr bool more = takes_members<T, AnyMember, known + step>;
    return bisect_members < T, more ? known + step : known, step / 2 > ();
  }
}

// A list that is too short is refused as well, if it leaves out a member that has no default.
template <class T, std::size_t known = 0, std::size_t step = 1>
constexpr std::size_t count_members() {
  constexpr std::size_t most_without_default = 64;
  if constexpr (!takes_members<T, AnyMember, known>) {
    if constexpr (known < most_without_default) return count_members<T, known + 1>();
    return 0;
  } else if constexpr (step > probed_members) {
    return known;
  } else if constexpr (takes_members<T, AnyMember, known + step>) {
    return count_members<T, known + step, 2 * step>();
  } else {
    return bisect_members<T, known, step / 2>();
  }
}

template <class T>
constexpr bool has_address_member() {
  if constexpr (std::is_class_v<T> && std::is_aggregate_v<T> && !std::is_empty_v<T>) {
    constexpr std::size_t count = count_members<T>();
    return count != 0 && !takes_members<T, PlainMember<T>, count>;
  } else {
    return false;
  }
}

}  // namespace weir::detail
