// Each format as a chain of stages, from the bytes of a file to its datasets.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "workloads/variance/datasets.hpp"
#include "workloads/variance/input/chunks.hpp"
#include "workloads/variance/input/options.hpp"

namespace weir::variance {

/// The datasets of elements that form rows of `width`.
std::unique_ptr<Datasets> matrix_datasets(std::unique_ptr<Chunks> elements, ElementType type,
                                          std::uint64_t width, const InputOptions& options);

// These take the bytes that were read to recognise the format, and the rest of the file.

std::unique_ptr<Datasets> npy_datasets(const std::string& header, Cursor rest,
                                       const InputOptions& options);

std::unique_ptr<Datasets> raw_datasets(std::string start, Cursor rest, ElementType type,
                                       const InputOptions& options);

}  // namespace weir::variance
