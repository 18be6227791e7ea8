#include "workloads/variance/input/split_array.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "workloads/variance/input/array.hpp"
#include "workloads/variance/input/convert.hpp"
#include "workloads/variance/input/decode.hpp"
#include "workloads/variance/input/npy_header.hpp"

namespace weir::variance {
namespace {

using Rows = SplitArray::Rows;

// A step reads whole datasets, and must stay short.
constexpr std::uint64_t most_bytes_each = 32 << 20;
constexpr std::size_t most_header_bytes = 4096;

std::optional<Rows> npy_rows(std::string_view start, const InputOptions& options) {
  const std::size_t offset = npy_header_size(start);
  if (offset > start.size() || options.dtype || options.dataset_size) return std::nullopt;
  const NpyHeader header = parse_npy_header(start.substr(0, offset));
  if (header.fortran_order || header.shape.size() < 2) return std::nullopt;
  Rows rows{header.type, offset, 1, header.shape.front()};
  for (const std::uint64_t axis : std::span(header.shape).subspan(1)) rows.length *= axis;
  return rows;
}

std::optional<Rows> rows_in(const SharedFile& file, const InputOptions& options) {
  std::string start(most_header_bytes, 0);
  file.read(0, start);
  if (start.starts_with("\x1F\x8B")) return {};
  if (start.starts_with(npy_magic)) {
    try {
      return npy_rows(start, options);
    } catch (const BadInput&) {
      return std::nullopt;
    }
  }
  if (!options.dtype || !options.dataset_size) return std::nullopt;
  const std::uint64_t length = *options.dataset_size;
  return Rows{*options.dtype, 0, length, file.size() / (length * options.dtype->size)};
}

class Range final : public Chunks {
 public:
  Range(SharedFile file, std::uint64_t offset, std::uint64_t size)
      : file_(std::move(file)), offset_(offset), end_(offset + size) {}

  Chunk next() override {
    if (offset_ == end_) return Chunk::end();
    const std::size_t size = std::min<std::uint64_t>(end_ - offset_, buffer_.size());
    file_.read(offset_, {buffer_.data(), size});
    offset_ += size;
    return Chunk::of({buffer_.data(), size});
  }

 private:
  SharedFile file_;
  std::uint64_t offset_;
  std::uint64_t end_;
  alignas(64) std::array<char, read_bytes> buffer_;
};

}  // namespace

std::optional<SplitArray> SplitArray::open(const SharedFile& file, const InputOptions& options) {
  if (options.by == By::columns || flag_for_tables(options) || !file.worth_splitting()) {
    return std::nullopt;
  }
  const std::optional<Rows> rows = rows_in(file, options);
  if (!rows || rows->offset + rows->count * rows->bytes_each() != file.size() ||
      rows->bytes_each() > most_bytes_each) {
    return std::nullopt;
  }
  return SplitArray{file, *rows, options.cut};
}

std::unique_ptr<Datasets> SplitArray::read() const {
  auto bytes = std::make_unique<Range>(file, rows.offset, rows.count * rows.bytes_each());
  return converted(rows_of(std::move(bytes), rows.type.size, rows.length, {}), rows.type, cut,
                   rows.length);
}

}  // namespace weir::variance
