// Columns out of rows, in bounded memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "workloads/variance/input/chunks.hpp"
#include "workloads/variance/input/limits.hpp"

namespace weir::variance {

struct Matrix {
  std::size_t element_size = 1;         ///< 1, 2, 4, 8, 12 or 16
  std::uint64_t width = 1;              ///< at least 1
  std::optional<std::uint64_t> height;  ///< none: as many rows as the source has
};

/// Reads matrices from `source`, one after another and row by row, and gives each column as a
/// row. Holds two buffers of `memory` bytes; a matrix over `memory` goes through a temporary file.
std::unique_ptr<Chunks> transposed(std::unique_ptr<Chunks> source, const Matrix& matrix,
                                   std::size_t memory = transpose_memory);

}  // namespace weir::variance
