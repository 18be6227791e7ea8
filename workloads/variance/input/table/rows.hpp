// The values of a table whose layout is known.
#pragma once

#include <memory>
#include <string>

#include "workloads/variance/input/chunks.hpp"
#include "workloads/variance/input/options.hpp"
#include "workloads/variance/input/table/layout.hpp"

namespace weir::variance {

/// What the rows of a table are for.
enum class TableUse : std::uint8_t {
  datasets,     ///< one each
  lone_column,  ///< all are one dataset, so none may have two values
  sequence,     ///< to be cut anew: missing cells keep their places
  matrix,       ///< to be transposed: also, each is padded to the layout's data columns
};

/// Reads `head` without giving its values, so that a doubt about a row comes before any result.
/// `whole` says that the table ends there. Throws Ambiguous, and leaves other faults for later.
void refuse_ambiguous_rows(std::string head, bool whole, Layout layout, TableUse use,
                           InputOptions options);

/// The rows of TableValue in `head` and then in `rest`. `options.note` must be set.
std::unique_ptr<Chunks> table_rows(std::string head, Cursor rest, Layout layout, TableUse use,
                                   const InputOptions& options);

}  // namespace weir::variance
