// The stages that turn stored bytes into rows of elements.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "workloads/variance/input/chunks.hpp"
#include "workloads/variance/input/options.hpp"

namespace weir::variance {

/// The `size` bytes that follow a header of `offset` bytes. Any more or fewer are a fault.
std::unique_ptr<Chunks> array_body(Cursor file, std::uint64_t offset, std::uint64_t size);

/// A whole file as one row. It is a fault if the file is empty or stops inside an element.
std::unique_ptr<Chunks> raw_body(std::string start, Cursor rest, std::size_t element_size);

/// The same bytes in rows of `length` elements. A short last row gets a note.
std::unique_ptr<Chunks> rows_of(std::unique_ptr<Chunks> source, std::size_t element_size,
                                std::uint64_t length, Notes note);

/// `count` rows without elements, then whatever `source` has.
std::unique_ptr<Chunks> empty_rows(std::unique_ptr<Chunks> source, std::uint64_t count);

}  // namespace weir::variance
