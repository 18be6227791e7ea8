// Where the data of a table starts.
#pragma once

#include <cstddef>
#include <span>

#include "workloads/variance/input/options.hpp"
#include "workloads/variance/input/sample.hpp"

namespace weir::variance {

using SampleRows = std::span<const SampleRow>;

/// How many rows are titles: all of them if none is data. Notes what it took as titles.
std::size_t count_titles(SampleRows rows, const Notes& note);

/// Whether the first cells of at least `least` rows count up from 0 or 1, as row numbers do.
bool first_column_counts(SampleRows rows, std::size_t least);

}  // namespace weir::variance
