// Which of a process's shared files the other processes of a run have too.
#pragma once

#include <memory>
#include <vector>

#include "runtime/io/open_file.hpp"
#include "runtime/transport/mpi_world.hpp"

namespace weir::detail {

/// Call before the workers start, on every rank of `world` if there is one. The result keeps the
/// files open for parts that arrive, also in a process that does not run their source.
/// Throws std::runtime_error on every rank if two have copies of a file that differ.
[[nodiscard]] std::vector<std::shared_ptr<OpenFile>> share_files(World* world);

}  // namespace weir::detail
