// The datasets of a file or of standard input.
#pragma once

#include <memory>

#include "workloads/variance/datasets.hpp"
#include "workloads/variance/input/options.hpp"

namespace weir::variance {

/// Opens nothing before the first next(), so only the process that reads needs the file.
/// Every fault and note names the input.
std::unique_ptr<Datasets> open_datasets(InputOptions options);

}  // namespace weir::variance
