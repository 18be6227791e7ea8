#include "workloads/variance/input/table/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <utility>
#include <vector>

#include "support/text.hpp"
#include "workloads/variance/input/limits.hpp"
#include "workloads/variance/input/table/cells.hpp"
#include "workloads/variance/input/table/number.hpp"

namespace weir::variance {
namespace {

using detail::quoted_excerpt;
using Role = Layout::Role;

constexpr std::size_t cells_per_call = 2048;

// Things of one kind that were left out, for one note at the end.
struct Omissions {
  std::uint64_t count = 0;
  std::uint64_t first_line = 0;

  void add(std::uint64_t line, std::uint64_t more = 1) {
    if (count == 0) first_line = line;
    count += more;
  }

  void report(const Notes& note, std::string_view what) const {
    if (count > 0) note(fmt::format("{}: {}, the first on line {}", what, count, first_line));
  }
};

[[noreturn]] void refuse(const Cell& cell, const std::string& cause) {
  throw BadInput(fmt::format("line {}, column {}: {}", cell.line, cell.column + 1, cause));
}

class Table final : public Chunks {
 public:
  Table(std::string head, Cursor rest, Layout layout, TableUse use, const InputOptions& options)
      : file_(std::move(rest)),
        window_(std::move(head)),
        text_(window_),
        splitter_(layout.separator),
        layout_(std::move(layout)),
        use_(use),
        skips_totals_(!options.labels),
        note_(options.note),
        on_label_(use == TableUse::datasets ? options.on_label : nullptr) {}

  Chunk next() override {
    if (fault_) std::rethrow_exception(fault_);
    values_.clear();
    try {
      return parse_some();
    } catch (const BadInput&) {
      fault_ = std::current_exception();  // the values before it may complete a dataset
      return values(false);
    }
  }

 private:
  Chunk parse_some() {
    using Found = CellSplitter::Found;
    Cell cell;
    for (std::size_t i = 0; i < cells_per_call && values_.size() < cells_per_call; ++i) {
      switch (splitter_.next(text_, last_, cell)) {
        case Found::cell:
          take(cell);
          take_bare_numbers_after(cell);
          break;
        case Found::row_end:
          if (end_row() && use_ == TableUse::datasets) return values(true);
          break;
        case Found::comment:
          comments_.add(cell.line);
          break;
        case Found::nothing:
          return !values_.empty() ? values(false) : last_ ? finish() : refill();
      }
    }
    return values(false);
  }

  Chunk values(bool ends_row) const {
    return Chunk::of(
        {reinterpret_cast<const char*>(values_.data()), values_.size() * sizeof(TableValue)},
        ends_row);
  }

  Chunk refill() {
    const Chunk chunk = file_.peek();
    last_ = chunk.is_end();
    window_.erase(0, window_.size() - text_.size());
    window_ += file_.take(chunk.bytes.size());
    text_ = window_;
    return Chunk::wait_for(chunk.descriptor);
  }

  Chunk finish() {
    if (std::exchange(finished_, true)) return Chunk::end();
    comments_.report(note_, "comments skipped");
    totals_.report(note_, "rows of totals skipped (--labels keeps them)");
    empty_rows_.report(note_, "rows of only empty cells skipped");
    missing_.report(note_, "missing cells left out of their datasets");
    bare_labels_.report(note_, "rows with a label and no values");
    return values(use_ == TableUse::lone_column);
  }

  void take(const Cell& cell) {
    if (cell.column == 0) row_ = {cell.line, cell.line <= layout_.last_title};
    if (row_.skipped) return;
    const Role role = layout_.role(cell.column);
    if (cell.text.empty()) {
      if (role != Role::data) return;
      ++row_.gap;
      row_.gap_in_table += cell.column < layout_.width ? 1 : 0;
    } else if (role == Role::data || role == Role::margin) {
      take_data(cell, role);
    } else if (role == Role::label && skips_totals_ && row_.values == 0 &&
               is_one_of(cell.text, {"total", "totals", "grand total"})) {
      totals_.add(cell.line);
      row_.skipped = true;
    } else {
      row_.labelled = true;
      if (on_label_ && role == Role::label && label_.empty()) label_ = cell.text;
    }
  }

  // Only where no cell needs a decision: past the labels, with no gap to account for.
  void take_bare_numbers_after(const Cell& cell) {
    const std::size_t column = cell.column + 1;
    const bool bounded = use_ == TableUse::lone_column || use_ == TableUse::matrix;
    if (row_.values == 0 || row_.gap > 0 || column < layout_.roles.size()) return;
    if (layout_.separator == no_separator || layout_.rest != Role::data) return;
    const std::size_t most =
        bounded ? layout_.width - std::min(column, layout_.width) : cells_per_call;
    const std::size_t count = take_bare_numbers(text_, layout_.separator, layout_.mark,
                                                std::min(most, cells_per_call), values_);
    splitter_.skip_cells(count);
    row_.values += count;
  }

  void take_data(const Cell& cell, Role role) {
    const TableValue value = value_of(cell);
    if (use_ != TableUse::datasets) check_place(cell, role);
    if (row_.gap > 0) {
      missing_.add(cell.line, row_.gap);
      if (use_ != TableUse::datasets)
        values_.insert(values_.end(), row_.gap, TableValue::missing());
      row_.values += std::exchange(row_.gap, 0);
      row_.gap_in_table = 0;
    }
    values_.push_back(value);
    ++row_.values;
  }

  void check_place(const Cell& cell, Role role) const {
    if (row_.gap > max_columns) {
      refuse(cell, fmt::format("more than the limit of {} empty cells in a row", max_columns));
    }
    if (use_ == TableUse::sequence || (role == Role::data && cell.column < layout_.width)) return;
    refuse(cell, use_ == TableUse::lone_column
                     ? "a second value, in what began as a lone column (--by rows makes each row "
                       "a dataset)"
                     : "a value in a column that the first rows do not have (name it in a header)");
  }

  TableValue value_of(const Cell& cell) {
    if (!layout_.mark && cell.text.size() > 1) settle_mark(cell);
    const auto number = parse_number(cell.text, layout_.mark.value_or(DecimalMark::point));
    if (number) return *number;
    const CellKind kind = kind_of(cell.text);
    if (kind != CellKind::missing) {
      refuse(cell, quoted_excerpt(cell.text) + " is not a number" + advice(cell, kind));
    }
    missing_.add(cell.line);
    return TableValue::missing();
  }

  void settle_mark(const Cell& cell) {
    const auto is_mark = [](char byte) { return byte == '.' || byte == ','; };
    if (std::none_of(cell.text.begin(), cell.text.end(), is_mark)) return;
    const CellKind kind = kind_of(cell.text);
    // Semicolons are the separator of just those places where a point marks thousands.
    if (kind == CellKind::comma_or_group ||
        (kind == CellKind::point_or_group && layout_.separator == ';')) {
      refuse(cell, quoted_excerpt(cell.text) +
                       " may have a decimal mark or a mark of thousands: give --decimal point or "
                       "--decimal comma");
    }
    if (kind == CellKind::point_or_group) {
      note_(fmt::format(
          "line {}: the point in {} was taken as a decimal point (if it marks thousands, give "
          "--decimal comma)",
          cell.line, quoted_excerpt(cell.text)));
    }
    layout_.mark = kind == CellKind::comma ? DecimalMark::comma : DecimalMark::point;
  }

  std::string advice(const Cell& cell, CellKind kind) const {
    if (is_number(kind)) {
      return fmt::format(" with a decimal {}, which this table has (see --decimal)",
                         layout_.mark == DecimalMark::comma ? "comma" : "point");
    }
    if (kind == CellKind::jumble) return " (--separator says what splits the cells)";
    if (row_.line == layout_.first_line) {
      return fmt::format(" (if the line is a title, give --header {})", row_.line);
    }
    return cell.column == 0 && layout_.width > 1 ? " (if it is a label, give --labels 1)" : "";
  }

  // Returns whether the row was one of data.
  bool end_row() {
    const bool empty = row_.values == 0 && !row_.labelled;
    if (on_label_ && !empty && !row_.skipped) on_label_(label_);
    label_.clear();
    if (empty && !row_.skipped) empty_rows_.add(row_.line);
    if (empty || row_.skipped) return false;
    if (row_.values == 0) bare_labels_.add(row_.line);
    if (use_ == TableUse::matrix) {
      pad_row();
    } else if (row_.gap_in_table > 0) {
      missing_.add(row_.line, row_.gap_in_table);
    }
    return true;
  }

  void pad_row() {
    const std::size_t lacking = layout_.data_columns - row_.values;
    padding_allowed_ += (row_.values + row_.gap) * max_padding_per_cell;
    if (lacking > padding_allowed_) {
      throw BadInput(fmt::format(
          "line {}: rows this uneven are over the limit of --by columns: {} absent cells for each "
          "one present",
          row_.line, max_padding_per_cell));
    }
    padding_allowed_ -= lacking;
    missing_.add(row_.line, lacking);
    values_.insert(values_.end(), lacking, TableValue::missing());
  }

  struct Row {
    std::uint64_t line = 0;
    bool skipped = false;
    bool labelled = false;
    std::size_t values = 0;        // given so far, missing ones too
    std::size_t gap = 0;           // empty cells since the last of them
    std::size_t gap_in_table = 0;  // those of them that are not mere trailing separators
  };

  Cursor file_;
  std::string window_;
  std::string_view text_;  // the end of `window_` that is still to be split
  bool last_ = false;
  bool finished_ = false;
  CellSplitter splitter_;

  Layout layout_;
  TableUse use_;
  bool skips_totals_;
  Notes note_;
  Notes on_label_;

  Row row_;
  std::string label_;  // the row's first, if it is to be named
  std::vector<TableValue> values_;
  std::uint64_t padding_allowed_ = max_padding;
  std::exception_ptr fault_;
  Omissions comments_;
  Omissions totals_;
  Omissions empty_rows_;
  Omissions missing_;
  Omissions bare_labels_;
};

}  // namespace

std::unique_ptr<Chunks> table_rows(std::string head, Cursor rest, Layout layout, TableUse use,
                                   const InputOptions& options) {
  return std::make_unique<Table>(std::move(head), std::move(rest), std::move(layout), use, options);
}

}  // namespace weir::variance
