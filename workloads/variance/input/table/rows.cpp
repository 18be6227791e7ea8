#include "workloads/variance/input/table/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "support/flags.hpp"
#include "support/text.hpp"
#include "workloads/variance/input/limits.hpp"
#include "workloads/variance/input/table/ambiguity.hpp"
#include "workloads/variance/input/table/cells.hpp"
#include "workloads/variance/input/table/footer.hpp"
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
        marks_(options.missing),
        footer_(options.footer.value_or(0)),
        needs_full_rows_(layout_.separator == ' ' && !options.separator &&
                         (use == TableUse::matrix || !options.columns.empty())),
        note_(options.note),
        on_label_(use == TableUse::datasets ? options.on_label : nullptr) {
    if (!layout_.roles.empty() || layout_.last_title > 0)
      watch_.emplace(options, use == TableUse::datasets);
  }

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
      if (std::exchange(after_row_, false) && splitter_.start_row(text_)) {
        row_ = {splitter_.line()};
        take_bare_numbers_from(0);
      }
      switch (splitter_.next(text_, last_, cell)) {
        case Found::cell:
          take(cell);
          take_bare_numbers_from(cell.column + 1);
          break;
        case Found::row_end:
          last_line_ = cell.line;
          after_row_ = !row_.is_title && layout_.roles.empty();
          if (end_row(cell.column) && use_ == TableUse::datasets) return values(true);
          break;
        case Found::comment:
          last_line_ = cell.line;
          take_comment(cell);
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
    if (watch_) watch_->finish(footer_ > 0 ? splitter_.line() - 1 + footer_ : last_line_);
    comments_.report(note_, "comments skipped");
    summaries_.report(note_, "summary rows skipped");
    empty_rows_.report(note_, "rows of only empty cells skipped");
    missing_.report(note_, "missing cells left out of their datasets");
    bare_labels_.report(note_, "rows with a label and no values");
    return values(use_ == TableUse::lone_column);
  }

  // In a table with labels, "#2,5,6" may be a row.
  void take_comment(const Cell& cell) {
    comments_.add(cell.line);
    const std::string_view text = cell.text;
    const std::size_t end = text.find(layout_.separator);
    if (cell.column > 0 || cell.line <= layout_.last_title || layout_.role(0) != Role::label ||
        text.starts_with("# ") || end == text.npos || end == 1) {
      return;
    }
    const std::string_view rest = text.substr(end + 1);
    if (!is_number(kind_of(detail::trimmed(rest.substr(0, rest.find(layout_.separator)))))) return;
    throw Ambiguous(cell.line, quoted_excerpt(text.substr(0, end)),
                    {"the start of a comment", "it '# ' in front"}, {"a label", "it in quotes"});
  }

  void take(const Cell& cell) {
    if (cell.column == 0) row_ = {cell.line, cell.line <= layout_.last_title};
    if (row_.is_title) return;
    const Role role = layout_.role(cell.column);
    row_.is_padded = row_.is_padded || cell.spaced;
    if (row_.withheld) {
      if (role != Role::data) return;
      const auto number = parse_number(cell.text, layout_.mark.value_or(DecimalMark::point));
      watch_->add(row_.values++, number.value_or(TableValue::missing()).rounded);
    } else if (cell.text.empty()) {
      if (role != Role::data) return;
      ++row_.gap;
      row_.gap_in_table += cell.column < layout_.width ? 1 : 0;
    } else if (role == Role::data || role == Role::margin) {
      take_data(cell, role);
    } else {
      row_.withheld = watch_->withholds(cell.text, !row_.labelled, row_.values > 0);
      row_.labelled = true;
      if (on_label_ && role == Role::label && label_.empty()) label_ = cell.text;
    }
  }

  // Only where no cell needs a decision: past the labels, with no gap to account for.
  void take_bare_numbers_from(std::size_t column) {
    const bool bounded = use_ == TableUse::lone_column || use_ == TableUse::matrix;
    if (row_.is_title || row_.gap > 0 || row_.withheld || column < layout_.roles.size()) return;
    if (layout_.rest != Role::data) return;
    const std::size_t most =
        bounded ? layout_.width - std::min(column, layout_.width) : cells_per_call;
    const std::string_view before = text_;
    const std::size_t count = take_bare_numbers(text_, layout_.separator, layout_.mark,
                                                std::min(most, cells_per_call), values_);
    if (count == 0) return;
    const std::string_view taken = before.substr(0, before.size() - text_.size());
    if (row_.values == 0) row_.spaced = taken.front() == ' ' && layout_.separator != ' ';
    splitter_.skip_cells(count, taken.back() != layout_.separator);
    if (needs_full_rows_ && !row_.is_padded && column + count < layout_.width) {
      row_.is_padded = taken.find("  ") != taken.npos;
    }
    count_values(count);
  }

  void take_data(const Cell& cell, Role role) {
    const TableValue value = value_of(cell);
    if (use_ != TableUse::datasets) check_place(cell, role);
    if (row_.values == 0) row_.spaced = cell.spaced && layout_.separator != ' ';
    if (row_.gap > 0) {
      missing_.add(cell.line, row_.gap);
      if (use_ != TableUse::datasets)
        values_.insert(values_.end(), row_.gap, TableValue::missing());
      row_.values += std::exchange(row_.gap, 0);
      row_.gap_in_table = 0;
    }
    values_.push_back(value);
    count_values(1);
  }

  // Of the row's newest values.
  void count_values(std::size_t count) {
    const std::span<TableValue> values = std::span(values_).last(count);
    for (TableValue& value : marks_.empty() ? values.first(0) : values) {
      if (value.is_missing() || !marks_.has(value)) continue;
      value = TableValue::missing();
      missing_.add(row_.line);
    }
    for (std::size_t i = 0; watch_ && i < std::min(count, FooterWatch::compared); ++i) {
      watch_->add(row_.values + i, values[i].rounded);
    }
    row_.values += count;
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
    if (marks_.empty() || !marks_.has(cell.text)) {
      if (!layout_.mark && cell.text.size() > 1) settle_mark(cell);
      const auto number = parse_number(cell.text, layout_.mark.value_or(DecimalMark::point));
      if (number) return *number;
      if (kind_of(cell.text) != CellKind::missing) {
        refuse(cell, quoted_excerpt(cell.text) + " is not a number" + advice(cell));
      }
    }
    missing_.add(cell.line);
    return TableValue::missing();
  }

  void settle_mark(const Cell& cell) {
    const auto is_mark = [](char byte) { return byte == '.' || byte == ','; };
    if (std::none_of(cell.text.begin(), cell.text.end(), is_mark)) return;
    const CellKind kind = kind_of(cell.text);
    const bool is_comma = kind == CellKind::comma_or_group;
    // Semicolons are the separator of just those places where a point marks thousands.
    if (is_comma || (kind == CellKind::point_or_group && layout_.separator == ';')) {
      throw Ambiguous(cell.line,
                      fmt::format("{} in column {}", quoted_excerpt(cell.text), cell.column + 1),
                      {"a fraction", is_comma ? "--decimal comma" : "--decimal point"},
                      {"a whole number", is_comma ? "--decimal point" : "--decimal comma"});
    }
    layout_.mark = kind == CellKind::comma ? DecimalMark::comma : DecimalMark::point;
  }

  std::string advice(const Cell& cell) const {
    const CellKind kind = kind_of(cell.text);
    if (is_number(kind)) {
      return fmt::format(" with a decimal {}, which this table has (see --decimal)",
                         layout_.mark == DecimalMark::comma ? "comma" : "point");
    }
    if (kind == CellKind::jumble) return " (--separator says what splits the cells)";
    return fmt::format(
        " (if it marks a missing cell, give --missing; {}{})",
        cell.column == 0 && layout_.width > 1 ? "if it is a label, --labels 1; " : "",
        row_.line == layout_.first_line
            ? fmt::format("if the line is a title, --header {}", row_.line)
            : "if the line is part of a footer, --footer");
  }

  // Returns whether the row was one of data.
  bool end_row(std::size_t cells) {
    const bool empty = row_.values == 0 && !row_.labelled;
    const bool skipped = row_.is_title || row_.withheld;
    if (watch_ && !empty) {
      watch_->end_row({row_.line, cells, row_.values, row_.labelled, row_.spaced});
    }
    if (needs_full_rows_ && row_.is_padded && cells < layout_.width && row_.values > 0 &&
        !skipped) {
      throw Ambiguous(row_.line, "the cells that this row lacks", {"its last", "--separator space"},
                      {"others", "them as NA"});
    }
    if (on_label_ && !empty && !skipped) on_label_(label_);
    label_.clear();
    if (row_.withheld) summaries_.add(row_.line);
    if (empty && !skipped) empty_rows_.add(row_.line);
    if (empty || skipped) return false;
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
    bool is_title = false;
    bool withheld = false;  // as a summary
    bool labelled = false;
    bool spaced = false;           // before its first value
    bool is_padded = false;        // before any cell
    std::size_t values = 0;        // given so far, missing ones too
    std::size_t gap = 0;           // empty cells since the last of them
    std::size_t gap_in_table = 0;  // those of them that are not mere trailing separators
  };

  Cursor file_;
  std::string window_;
  std::string_view text_;  // the end of `window_` that is still to be split
  bool last_ = false;
  bool after_row_ = false;  // of data, in a table without labels
  bool finished_ = false;
  CellSplitter splitter_;

  Layout layout_;
  TableUse use_;
  MissingMarks marks_;
  std::uint64_t footer_;
  bool needs_full_rows_;  // spaces do not show which cell of a row is absent
  Notes note_;
  Notes on_label_;

  std::optional<FooterWatch> watch_;  // unless the table is bare numbers
  std::uint64_t last_line_ = 0;       // that is not blank
  Row row_;
  std::string label_;  // the row's first, if it is to be named
  std::vector<TableValue> values_;
  std::uint64_t padding_allowed_ = max_padding;
  std::exception_ptr fault_;
  Omissions comments_;
  Omissions summaries_;
  Omissions empty_rows_;
  Omissions missing_;
  Omissions bare_labels_;
};

// What follows a head: the end, or a fault that stops a trial.
class AfterHead final : public Chunks {
 public:
  explicit AfterHead(bool is_end) : is_end_(is_end) {}
  Chunk next() override { return is_end_ ? Chunk::end() : throw BadInput("the head ends"); }

 private:
  bool is_end_;
};

}  // namespace

void refuse_ambiguous_rows(std::string head, bool whole, Layout layout, TableUse use,
                           InputOptions options) {
  options.note = [](const std::string&) {};
  options.on_label = nullptr;
  Table table(std::move(head), Cursor(std::make_unique<AfterHead>(whole)), std::move(layout), use,
              options);
  try {
    while (!table.next().is_end()) continue;
  } catch (const Ambiguous&) {
    throw;
  } catch (const BadInput&) {
    return;
  }
}

std::unique_ptr<Chunks> table_rows(std::string head, Cursor rest, Layout layout, TableUse use,
                                   const InputOptions& options) {
  return std::make_unique<Table>(std::move(head), std::move(rest), std::move(layout), use, options);
}

}  // namespace weir::variance
