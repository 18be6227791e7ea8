// The header of NumPy's .npy format, versions 1 to 3.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "workloads/variance/input/element.hpp"

namespace weir::variance {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
  ElementType type;
  bool fortran_order = false;
  std::vector<std::uint64_t> shape;  ///< in bytes, the product of its non-zero axes fits 63 bits
};

/// How long the header is, as far as the file's first bytes tell: ask again with that many until
/// the answer stays the same. Throws BadInput for a newer version or an overlong header.
std::size_t npy_header_size(std::string_view start);

/// Parses a whole header, from the magic string on. Throws BadInput.
NpyHeader parse_npy_header(std::string_view header);

}  // namespace weir::variance
