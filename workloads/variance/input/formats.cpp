#include "workloads/variance/input/formats.hpp"

#include <functional>
#include <numeric>
#include <span>
#include <utility>

#include "workloads/variance/input/array.hpp"
#include "workloads/variance/input/convert.hpp"
#include "workloads/variance/input/limits.hpp"
#include "workloads/variance/input/npy_header.hpp"
#include "workloads/variance/input/transpose.hpp"

namespace weir::variance {
namespace {

using Axes = std::span<const std::uint64_t>;

std::uint64_t product(Axes axes) {
  return std::accumulate(axes.begin(), axes.end(), std::uint64_t{1}, std::multiplies<>());
}

// Fortran order stores the axes in reverse. Each pass brings the innermost one to the front of
// those that are left.
std::unique_ptr<Chunks> in_c_order(std::unique_ptr<Chunks> elements, const NpyHeader& header) {
  std::vector<std::uint64_t> axes = header.shape;
  std::erase(axes, 1);
  for (std::size_t i = 0; i + 1 < axes.size(); ++i) {
    const Matrix matrix{header.type.size, axes[i], product(Axes(axes).subspan(i + 1))};
    elements = transposed(std::move(elements), matrix, transpose_memory / (axes.size() - 1));
  }
  return elements;
}

}  // namespace

std::unique_ptr<Datasets> matrix_datasets(std::unique_ptr<Chunks> elements, ElementType type,
                                          std::uint64_t width, const InputOptions& options) {
  auto rows = options.by == By::columns
                  ? transposed(std::move(elements), {type.size, width, std::nullopt})
                  : rows_of(std::move(elements), type.size, width, options.note);
  return converted(std::move(rows), type, options.cut);
}

std::unique_ptr<Datasets> npy_datasets(const std::string& header, Cursor rest,
                                       const InputOptions& options) {
  const NpyHeader array = parse_npy_header(header);
  const ElementType type = array.type;
  if (options.dtype && options.dtype != type) {
    throw BadInput("--dtype is for raw binary, and this .npy file names another type itself");
  }
  const std::uint64_t count = product(array.shape);
  auto elements = array_body(std::move(rest), header.size(), count * type.size);

  const bool flat = array.shape.size() < 2;
  const bool by_columns = options.by == By::columns && !flat;
  const std::uint64_t height = flat ? 1 : array.shape.front();
  const std::uint64_t width = flat ? count : product(Axes(array.shape).subspan(1));
  if (count == 0) {
    const std::uint64_t datasets = options.dataset_size ? 0 : by_columns ? width : height;
    return converted(empty_rows(std::move(elements), datasets), type, options.cut, 0);
  }

  // Such an array has its columns one after another already.
  const bool stored_by_columns = array.fortran_order && array.shape.size() == 2;
  const bool as_stored = stored_by_columns && by_columns && !options.dataset_size;
  if (array.fortran_order && !as_stored) elements = in_c_order(std::move(elements), array);
  if (options.dataset_size) {
    return matrix_datasets(std::move(elements), type, *options.dataset_size, options);
  }
  const std::uint64_t length = by_columns ? height : width;
  auto rows = by_columns && !as_stored
                  ? transposed(std::move(elements), {type.size, width, height})
                  : rows_of(std::move(elements), type.size, length, options.note);
  return converted(std::move(rows), type, options.cut, length);
}

std::unique_ptr<Datasets> raw_datasets(std::string start, Cursor rest, ElementType type,
                                       const InputOptions& options) {
  auto elements = raw_body(std::move(start), std::move(rest), type.size);
  if (!options.dataset_size) return converted(std::move(elements), type, options.cut);
  return matrix_datasets(std::move(elements), type, *options.dataset_size, options);
}

}  // namespace weir::variance
