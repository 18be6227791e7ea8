#include "workloads/variance/input/table/read.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "support/refused_formats.hpp"
#include "workloads/variance/input/convert.hpp"
#include "workloads/variance/input/formats.hpp"
#include "workloads/variance/input/limits.hpp"
#include "workloads/variance/input/table/footer.hpp"
#include "workloads/variance/input/table/number.hpp"
#include "workloads/variance/input/table/rows.hpp"

namespace weir::variance {
namespace {

using namespace std::string_view_literals;

// A stray control character in a label is still text. Binary numbers have many.
void refuse_binary(std::string_view head) {
  const auto is_control = [](char byte) {
    return (byte & 0xFF) < ' ' && "\t\n\f\r\x1A\x1B"sv.find(byte) == std::string_view::npos;
  };
  head = head.substr(0, 4096);
  const std::size_t controls = std::count_if(head.begin(), head.end(), is_control);
  if (controls < 2 || controls * 32 < head.size()) return;
  throw BadInput(fmt::format(
      "offset {}: this is neither text nor a .npy file; for raw binary, name its type with --dtype "
      "(text in UTF-16 needs its byte-order mark)",
      std::find_if(head.begin(), head.end(), is_control) - head.begin()));
}

// Finds where the head of a table ends. That depends on its content alone, so that a pipe and a
// file lead to the same layout.
class HeadMeter {
 public:
  explicit HeadMeter(std::uint64_t titles) : titles_(titles) {}

  /// How many more of these bytes belong to the head.
  std::size_t measure(std::string_view bytes) {
    std::size_t count = 0;
    for (; count < bytes.size() && !is_complete(); ++count, ++size_) {
      const char byte = bytes[count];
      if (byte == '\n' || byte == '\r') {
        lines_ += first_ != ' ' && first_ != '#' ? 1 : 0;
        first_ = ' ';
      } else if (first_ == ' ') {
        first_ = byte;
      }
    }
    return count;
  }

  bool is_complete() const {
    const std::uint64_t rows = lines_ - std::min(lines_, titles_);
    const bool enough_long_rows = rows >= 16 && size_ >= max_head_bytes / 8;
    return rows > max_head_lines || enough_long_rows || size_ >= max_head_bytes;
  }

 private:
  std::uint64_t titles_;
  std::uint64_t lines_ = 0;  // neither blank nor comments
  std::size_t size_ = 0;
  char first_ = ' ';  // of this line, after spaces
};

class TableDatasets final : public Datasets {
 public:
  TableDatasets(std::string start, Cursor rest, InputOptions options)
      : head_(std::move(start)), file_(std::move(rest)), options_(std::move(options)) {
    meter_.measure(head_);
  }

  Piece next() override {
    while (!datasets_) {
      const Chunk chunk = file_.peek();
      if (chunk.kind == Piece::Kind::waiting) return chunk.as_piece();
      head_ += file_.take(meter_.measure(chunk.bytes));
      if (meter_.is_complete() || chunk.is_end()) datasets_ = read_head(!meter_.is_complete());
    }
    return datasets_->next();
  }

 private:
  std::unique_ptr<Datasets> read_head(bool whole) {
    if (const auto* format = detail::refused_format(head_)) {
      throw BadInput(fmt::format("this {}", format->cause));
    }
    refuse_binary(head_);
    Layout layout = layout_of(head_, whole, options_);
    const std::size_t columns = layout.data_columns;
    const TableUse use = options_.dataset_size                     ? TableUse::sequence
                         : columns == 1 && options_.by != By::rows ? TableUse::lone_column
                         : options_.by == By::columns              ? TableUse::matrix
                                                                   : TableUse::datasets;
    if (use == TableUse::matrix && columns > max_columns) {
      throw BadInput(fmt::format("line {}: more than the limit of {} columns for --by columns",
                                 layout.first_line, max_columns));
    }
    refuse_ambiguous_rows(head_, whole, layout, use, options_);
    note_what_is_skipped(layout, options_);
    if (options_.on_layout) options_.on_layout(layout, use);

    constexpr ElementType type{ElementType::Kind::table, sizeof(TableValue)};
    auto rows = table_rows(std::move(head_), std::move(file_), std::move(layout), use, options_);
    if (use == TableUse::datasets || use == TableUse::lone_column) {
      return converted(std::move(rows), type, options_.cut);
    }
    return matrix_datasets(std::move(rows), type, options_.dataset_size.value_or(columns),
                           options_);
  }

  std::string head_;
  Cursor file_;
  InputOptions options_;
  HeadMeter meter_{options_.header.value_or(0)};
  std::unique_ptr<Datasets> datasets_;
};

}  // namespace

std::unique_ptr<Datasets> table_datasets(std::string start, Cursor rest, InputOptions options) {
  if (const std::uint64_t lines = options.footer.value_or(0); lines > 0) {
    rest = Cursor(without_footer(std::exchange(start, {}), std::move(rest), lines));
  }
  return std::make_unique<TableDatasets>(std::move(start), std::move(rest), std::move(options));
}

}  // namespace weir::variance
