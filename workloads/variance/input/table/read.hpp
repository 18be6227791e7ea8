// A table from its first byte: the head settles the layout, and then the rows are read.
#pragma once

#include <memory>
#include <string>

#include "workloads/variance/datasets.hpp"
#include "workloads/variance/input/chunks.hpp"
#include "workloads/variance/input/options.hpp"

namespace weir::variance {

/// Takes the bytes that were read to recognise the format, and the rest of the file.
std::unique_ptr<Datasets> table_datasets(std::string start, Cursor rest, InputOptions options);

}  // namespace weir::variance
