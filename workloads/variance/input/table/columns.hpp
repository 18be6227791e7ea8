// Which columns of a table hold its data.
#pragma once

#include <vector>

#include "workloads/variance/input/table/layout.hpp"
#include "workloads/variance/input/table/sample.hpp"

namespace weir::variance {

/// Sets the roles of a layout that has its separator, width and names, and lines the names up with
/// the columns. `header` may be null, and `comment` is the one above the data. Throws Ambiguous if
/// a column may be data or labels.
void assign_roles(Layout& layout, const SampleRow* header, SampleRows data,
                  std::string_view comment, const InputOptions& options);

}  // namespace weir::variance
