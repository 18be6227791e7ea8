#include "workloads/variance/input/cached_array.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "workloads/variance/input/array.hpp"
#include "workloads/variance/input/convert.hpp"
#include "workloads/variance/input/npy_header.hpp"

namespace weir::variance {
namespace {

using detail::FileSource;
using Rows = CachedArray::Rows;

// Under this size, sharing the work saves less than it costs to set up.
constexpr off_t least_bytes = 4 << 20;
// A step reads whole datasets, and must stay short.
constexpr std::uint64_t most_bytes_each = 32 << 20;
constexpr std::size_t most_header_bytes = 4096;
constexpr off_t cache_probes = 32;
constexpr int most_misses = 3;  // the kernel drops a few pages even of a file in use

// The same file even if its name has since been given to another.
std::string path_of(const FileSource& file) {
  return fmt::format("/proc/self/fd/{}", file.descriptor());
}

bool seems_cached(const FileSource& file, off_t size) {
  char byte = 0;
  const iovec into{&byte, 1};
  int misses = 0;
  for (off_t i = 0; i <= cache_probes && misses <= most_misses; ++i) {
    const off_t offset = (size - 1) / cache_probes * i;
    if (::preadv2(file.descriptor(), &into, 1, offset, RWF_NOWAIT) < 0 && errno == EAGAIN) ++misses;
  }
  return misses <= most_misses;
}

// Returns 0 only at the end of the file.
std::size_t read_waiting(FileSource& file, std::span<char> into) {
  for (;;) {
    const detail::ReadResult result = file.read(into);
    if (result.status != detail::ReadStatus::not_yet) return result.size;
    file.readiness().wait();
  }
}

std::optional<Rows> npy_rows(std::string_view start, const InputOptions& options) {
  const std::size_t offset = npy_header_size(start);
  if (offset > start.size() || options.dtype || options.dataset_size) return std::nullopt;
  const NpyHeader header = parse_npy_header(start.substr(0, offset));
  if (header.fortran_order || header.shape.size() < 2) return std::nullopt;
  Rows rows{header.type, offset, 1, header.shape.front()};
  for (const std::uint64_t axis : std::span(header.shape).subspan(1)) rows.length *= axis;
  return rows;
}

std::optional<Rows> rows_in(FileSource& file, std::uint64_t size, const InputOptions& options) {
  std::string start(most_header_bytes, 0);
  if (read_waiting(file, start) < start.size() || start.starts_with("\x1F\x8B")) return {};
  if (start.starts_with(npy_magic)) {
    try {
      return npy_rows(start, options);
    } catch (const BadInput&) {
      return std::nullopt;
    }
  }
  if (!options.dtype || !options.dataset_size) return std::nullopt;
  const std::uint64_t length = *options.dataset_size;
  return Rows{*options.dtype, 0, length, size / (length * options.dtype->size)};
}

}  // namespace

class CachedArray::Range final : public Chunks {
 public:
  Range(const CachedArray& array, std::uint64_t offset, std::uint64_t size)
      : array_(array), left_(size) {
    const std::lock_guard lock(array.mutex_);
    if (array.idle_.empty()) array.idle_.emplace_back(path_of(*array.file_));
    borrowed_.splice(borrowed_.end(), array.idle_, array.idle_.begin());
    borrowed_.front().seek(offset);
  }

  ~Range() override {
    const std::lock_guard lock(array_.mutex_);
    array_.idle_.splice(array_.idle_.begin(), borrowed_);
  }

  Chunk next() override {
    if (left_ == 0) return Chunk::end();
    FileSource& file = borrowed_.front();
    const std::size_t size = read_waiting(file, {buffer_.data(), std::min(left_, buffer_.size())});
    if (size == 0) {
      throw BadInput(fmt::format("{}: offset {}: the file was truncated while it was being read",
                                 array_.file_->name(), file.offset()));
    }
    left_ -= size;
    return Chunk::of({buffer_.data(), size});
  }

 private:
  const CachedArray& array_;
  std::list<FileSource> borrowed_;  // one
  std::size_t left_;
  alignas(64) std::array<char, read_bytes> buffer_;
};

std::shared_ptr<const CachedArray> CachedArray::open(const InputOptions& options) {
  // Looking before opening leaves a FIFO alone.
  struct stat status {};
  if (options.by == By::columns || options.path == "-" ||
      ::stat(options.path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
      status.st_size < least_bytes) {
    return nullptr;
  }
  auto file = std::make_unique<FileSource>(options.path);
  if (!seems_cached(*file, status.st_size) || ::access(path_of(*file).c_str(), R_OK) != 0) {
    return nullptr;
  }
  const auto size = static_cast<std::uint64_t>(status.st_size);
  const std::optional<Rows> rows = rows_in(*file, size, options);
  if (!rows || rows->offset + rows->count * rows->bytes_each() != size ||
      rows->bytes_each() > most_bytes_each) {
    return nullptr;
  }
  return std::make_shared<CachedArray>(std::move(file), *rows, options.cut);
}

std::unique_ptr<Datasets> CachedArray::read(std::uint64_t first, std::uint64_t count) const {
  auto bytes = std::make_unique<Range>(*this, rows_.offset + first * rows_.bytes_each(),
                                       count * rows_.bytes_each());
  return converted(rows_of(std::move(bytes), rows_.type.size, rows_.length, {}), rows_.type, cut_,
                   rows_.length);
}

}  // namespace weir::variance
