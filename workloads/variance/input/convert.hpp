// The last stage of reading: rows of stored elements become datasets of doubles.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "workloads/variance/datasets.hpp"
#include "workloads/variance/input/chunks.hpp"
#include "workloads/variance/input/element.hpp"

namespace weir::variance {

/// One dataset for each row, with magnitudes under `cut` made zero. `length` is that of every
/// row, if known. Aligned native doubles that need no cut are not copied.
///
/// Where a double may be too coarse (64-bit integers from 2^52 up, long doubles), each dataset's
/// first value is subtracted before rounding. That keeps its variance, but not its mean.
std::unique_ptr<Datasets> converted(std::unique_ptr<Chunks> rows, ElementType type, double cut,
                                    std::optional<std::uint64_t> length = {});

}  // namespace weir::variance
