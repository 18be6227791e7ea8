// Where the data of a table starts.
#pragma once

#include <cstddef>

#include "workloads/variance/input/table/sample.hpp"

namespace weir::variance {

/// How many rows are titles: all of them if none is data. Throws Ambiguous if a row may be either.
std::size_t count_titles(const Sample& sample);

}  // namespace weir::variance
