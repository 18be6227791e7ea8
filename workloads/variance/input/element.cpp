#include "workloads/variance/input/element.hpp"

#include <array>
#include <bit>
#include <limits>

namespace weir::variance {
namespace {

using Kind = ElementType::Kind;

struct Spelling {
  std::string_view code;
  std::string_view name;
  std::string_view alias;
  Kind kind;
  std::size_t size;
};

constexpr std::array<Spelling, 14> spellings{{
    {"b1", "bool", "?", Kind::boolean, 1},
    {"i1", "int8", "byte", Kind::integer, 1},
    {"i2", "int16", "short", Kind::integer, 2},
    {"i4", "int32", "intc", Kind::integer, 4},
    {"i8", "int64", "longlong", Kind::integer, 8},
    {"u1", "uint8", "ubyte", Kind::natural, 1},
    {"u2", "uint16", "ushort", Kind::natural, 2},
    {"u4", "uint32", "uintc", Kind::natural, 4},
    {"u8", "uint64", "ulonglong", Kind::natural, 8},
    {"f2", "float16", "half", Kind::real, 2},
    {"f4", "float32", "single", Kind::real, 4},
    {"f8", "float64", "double", Kind::real, 8},
    {"f12", "float96", "float96", Kind::real, 12},
    {"f16", "float128", "longdouble", Kind::real, 16},
}};

// A file does not say which long double it holds. Like NumPy, take it to be this machine's.
bool is_readable(std::size_t size) {
  constexpr bool x87 = std::numeric_limits<long double>::digits == 64;
  return size <= sizeof(double) || size == sizeof(long double) || x87;
}

}  // namespace

std::optional<ElementType> element_type(std::string_view name) {
  const bool swapped = name.starts_with(std::endian::native == std::endian::little ? '>' : '<');
  if (name.find_first_of("<>=|") == 0) name.remove_prefix(1);
  for (const Spelling& type : spellings) {
    if ((name == type.code || name == type.name || name == type.alias) && is_readable(type.size)) {
      return ElementType{type.kind, type.size, swapped && type.size > 1};
    }
  }
  return std::nullopt;
}

}  // namespace weir::variance
