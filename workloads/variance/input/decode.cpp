#include "workloads/variance/input/decode.hpp"

#include <fmt/format.h>

#include <string>
#include <utility>

#include "workloads/variance/input/formats.hpp"
#include "workloads/variance/input/npy_header.hpp"
#include "workloads/variance/input/table/read.hpp"

namespace weir::variance {
namespace {

constexpr std::size_t signature_bytes = 8;

class Decoder final : public Datasets {
 public:
  Decoder(std::unique_ptr<Chunks> bytes, InputOptions options)
      : file_(std::move(bytes)), options_(std::move(options)) {}

  Piece next() override {
    while (!datasets_) {
      const Chunk chunk = file_.peek();
      if (chunk.kind == Piece::Kind::waiting) return chunk.as_piece();
      datasets_ = read_start(chunk);
    }
    return datasets_->next();
  }

 private:
  // Returns nothing until the start of the file is long enough to go by.
  std::unique_ptr<Datasets> read_start(const Chunk& chunk) {
    if (start_.size() < signature_bytes && !chunk.is_end()) {
      start_ += file_.take(signature_bytes - start_.size());
      return nullptr;
    }
    const bool is_cut_magic = start_.size() > 1 && npy_magic.starts_with(start_);
    const bool is_npy = start_.starts_with(npy_magic) || is_cut_magic;
    if (!is_npy && !options_.dtype) {
      return table_datasets(std::move(start_), std::move(file_), options_);
    }
    if (const char* flag = flag_for_tables(options_)) {
      throw BadInput(fmt::format("{} is for tables, and this is an array", flag));
    }
    if (is_npy) return read_npy_header(chunk);
    return raw_datasets(std::move(start_), std::move(file_), *options_.dtype, options_);
  }

  std::unique_ptr<Datasets> read_npy_header(const Chunk& chunk) {
    start_ += file_.take(npy_header_size(start_) - start_.size());
    if (npy_header_size(start_) == start_.size()) {
      return npy_datasets(start_, std::move(file_), options_);
    }
    if (!chunk.is_end()) return nullptr;
    throw BadInput(fmt::format("offset {}: the file is truncated in its header", start_.size()));
  }

  Cursor file_;
  InputOptions options_;
  std::string start_;
  std::unique_ptr<Datasets> datasets_;
};

}  // namespace

const char* flag_for_tables(const InputOptions& options) {
  return !options.columns.empty()                     ? "--columns"
         : !options.missing.empty()                   ? "--missing"
         : options.header > 0                         ? "--header"
         : options.footer > 0                         ? "--footer"
         : options.labels && !options.labels->empty() ? "--labels"
                                                      : nullptr;
}

std::unique_ptr<Datasets> decode(std::unique_ptr<Chunks> bytes, InputOptions options) {
  return std::make_unique<Decoder>(std::move(bytes), std::move(options));
}

}  // namespace weir::variance
