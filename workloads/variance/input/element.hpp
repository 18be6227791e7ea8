// The types in which values are stored.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace weir::variance {

struct ElementType {
  /// NumPy's letters, and one for the TableValue that a table is parsed into.
  enum class Kind : char { boolean = 'b', integer = 'i', natural = 'u', real = 'f', table = 't' };

  Kind kind = Kind::real;
  std::size_t size = sizeof(double);
  bool swapped = false;  ///< whether its byte order is the opposite of this machine's

  bool operator==(const ElementType&) const = default;
};

/// The type that NumPy calls `name`, as in "float32" or ">i2", if values can be read from it.
std::optional<ElementType> element_type(std::string_view name);

}  // namespace weir::variance
