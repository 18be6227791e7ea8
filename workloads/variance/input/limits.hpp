// The limits on input. docs/variance.md states each of them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weir::variance {

inline constexpr std::size_t max_npy_header_bytes = 1 << 20;
inline constexpr std::size_t max_axes = 64;
/// Datasets without values take no room in a file, so only this bounds the output of one.
inline constexpr std::uint64_t max_empty_datasets = 1 << 24;
/// Keeps the bytes of one dataset well inside 64 bits.
inline constexpr std::uint64_t max_dataset_size = std::uint64_t{1} << 56;

inline constexpr std::size_t max_cell_bytes = 1 << 16;
/// The layout of a table is decided from its head, which must reach its first number.
inline constexpr std::size_t max_head_bytes = 8 << 20;
inline constexpr std::size_t max_head_lines = 500;
inline constexpr std::size_t max_footer_bytes = 1 << 20;
/// For `--by columns` and `--labels`. A row that is a dataset may have any length.
inline constexpr std::size_t max_columns = 1 << 20;
/// `--by columns` pads short rows: by this many cells, and this many more for each real one.
inline constexpr std::uint64_t max_padding = 1 << 22;
inline constexpr std::uint64_t max_padding_per_cell = 16;

/// Beyond this much, input that must be transposed spills to a temporary file.
inline constexpr std::size_t transpose_memory = 8 << 20;

}  // namespace weir::variance
