// Bytes in, datasets out: the format is told from the content.
#pragma once

#include <memory>

#include "workloads/variance/datasets.hpp"
#include "workloads/variance/input/chunks.hpp"
#include "workloads/variance/input/options.hpp"

namespace weir::variance {

/// The datasets in `bytes`, which may come from anywhere: `options.path` is not used, and
/// `options.note` must be set. Faults in the content are thrown by next(), as BadInput.
std::unique_ptr<Datasets> decode(std::unique_ptr<Chunks> bytes, InputOptions options);

/// A flag that was given to leave something out, which no array can obey. Null if there is none.
const char* flag_for_tables(const InputOptions& options);

}  // namespace weir::variance
