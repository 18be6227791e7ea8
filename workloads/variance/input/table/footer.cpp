#include "workloads/variance/input/table/footer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/text.hpp"
#include "workloads/variance/input/limits.hpp"
#include "workloads/variance/input/table/ambiguity.hpp"

namespace weir::variance {
namespace {

// Holds back the lines that would be the footer if the text ended here.
class WithoutFooter final : public Chunks {
 public:
  WithoutFooter(std::string start, Cursor rest, std::uint64_t lines)
      : held_(std::move(start)), file_(std::move(rest)), lines_(lines) {}

  Chunk next() override {
    if (ended_) return Chunk::end();
    held_.erase(0, std::exchange(given_, 0));
    const Chunk chunk = file_.peek();
    if (chunk.kind == Piece::Kind::waiting) return chunk;
    held_ += file_.take(chunk.bytes.size());
    ended_ = chunk.is_end();
    given_ = footer_start();
    if (given_ > 0) gave_part_ = false;
    if (held_.size() - given_ > max_footer_bytes) {
      given_ = held_.size() - max_footer_bytes;
      gave_part_ = true;
    }
    if (ended_ && gave_part_) {
      throw BadInput(fmt::format("the lines of --footer {} are over the limit of {} MiB", lines_,
                                 max_footer_bytes >> 20));
    }
    return Chunk::of(std::string_view(held_).substr(0, given_));
  }

 private:
  std::size_t footer_start() const {
    std::uint64_t lines = 0;
    for (std::size_t end = held_.find_last_not_of(" \t\r\n\x1A") + 1; end > 0; --end) {
      const char byte = held_[end - 1];
      if ((byte == '\n' || (byte == '\r' && held_[end] != '\n')) && ++lines == lines_) return end;
    }
    return 0;
  }

  std::string held_;
  Cursor file_;
  std::uint64_t lines_;
  std::size_t given_ = 0;
  bool gave_part_ = false;  // of those lines, for they were too long to hold
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<Chunks> without_footer(std::string start, Cursor rest, std::uint64_t lines) {
  return std::make_unique<WithoutFooter>(std::move(start), std::move(rest), lines);
}

FooterWatch::FooterWatch(const InputOptions& options, bool by_rows)
    : summaries_(options.footer == 0 ? options.summaries.value_or(Summaries::keep)
                                     : options.summaries),
      has_footer_(options.footer.has_value()),
      trusts_totals_(!options.labels),
      by_rows_(by_rows) {}

bool FooterWatch::withholds(std::string_view label, bool is_first, bool after_values) {
  if (after_values && !is_first) return false;
  if (is_first) is_prose_ = std::ranges::any_of(label, [](char c) { return c == ' ' || c == ':'; });
  if (summaries_ == Summaries::keep) return false;
  const Summary named = summary_named(label);
  // A later label may be a rating, such as "average".
  if (is_first || named == Summary::total) summary_ = named;
  // Max may be a name, but hardly after Min.
  if (summary_ == Summary::possible && (summaries_ || may_be_summaries_)) {
    summary_ = Summary::likely;
  }
  if (after_values) summary_ = std::min(summary_, Summary::possible);
  if (summary_ < Summary::likely) return false;
  if (withheld_line_ == 0) label_ = label;
  return true;
}

// How many of the row's values are the sums above them, and more than a multiple of every term.
// None if any other value is not such a sum.
std::size_t FooterWatch::count_sums(const Row& row, double tolerance, double over_largest) const {
  std::size_t sums = 0;
  for (std::size_t i = 0; i < std::min(row.values, compared); ++i) {
    const double size = std::abs(values_[i]);
    if (size == 0) continue;
    if (!(std::abs(values_[i] - sums_[i]) <= tolerance * size)) return 0;
    sums += size > over_largest * largest_[i] ? 1 : 0;
  }
  return sums;
}

// A sum gives itself away in any language, and with no label. In few cells it may be chance.
bool FooterWatch::is_an_unnamed_sum(const Row& row) const {
  const std::size_t sums = count_sums(row, 1e-9, 1);
  if (sums == 0) return false;
  if (row.labelled) return sums > 1 || rows_ > 2;
  return rows_ > 2 && (sums > 1 || count_sums(row, 1e-9, 2) > 0);
}

bool FooterWatch::is_unlike_the_others(const Row& row) const {
  if (row.values == 0) return by_rows_ && (is_prose_ || row.cells == 1);
  if (!row.labelled || !alike_ || rows_ < 2) return false;
  const bool stands_apart = row.line > previous_line_ + 1;
  return (row.spaced && !first_.spaced) || (is_prose_ && row.cells < first_.cells) ||
         (stands_apart && row.values < first_.values);
}

void FooterWatch::end_row(const Row& row) {
  const bool withheld = summary_ >= Summary::likely;
  // The cells of a total may have been rounded apart from those above.
  const bool is_total =
      summary_ == Summary::total && trusts_totals_ && count_sums(row, 1e-3, 0) > 0;
  if (withheld && !summaries_ && !is_total && withheld_line_ == 0) withheld_line_ = row.line;
  const bool like_summary =
      !withheld && summaries_ != Summaries::keep &&
      (summary_ == Summary::possible || (rows_ > 1 && alike_ && first_.labelled && !row.labelled) ||
       is_an_unnamed_sum(row));
  const bool like_text = !withheld && !has_footer_ && is_unlike_the_others(row);

  if (withheld || like_summary || like_text || row.values == 0) {
    if (first_line_ == 0) first_line_ = row.line;
    may_be_summaries_ = may_be_summaries_ || like_summary;
    may_be_text_ = may_be_text_ || like_text;
  } else if (withheld_line_ > 0) {
    throw Ambiguous(withheld_line_, fmt::format("the row {}", detail::quoted_excerpt(label_)),
                    {"a summary of others", "--summaries skip"}, {"data", "--summaries keep"});
  } else {
    first_line_ = 0;
    may_be_summaries_ = may_be_text_ = false;
  }

  const bool is_data = !withheld && row.values > 0;
  for (std::size_t i = 0; i < std::min(row.values, compared); ++i) {
    const double value = is_data ? values_[i] : 0;
    sums_[i] += value;
    largest_[i] = std::max(largest_[i], std::abs(value));
    values_[i] = 0;
  }
  if (is_data) {
    if (rows_++ == 0) first_ = row;
    alike_ = alike_ && row.cells == first_.cells && row.labelled == first_.labelled &&
             row.spaced == first_.spaced;
    previous_line_ = row.line;
  }
  summary_ = Summary::none;
  is_prose_ = false;
}

void FooterWatch::finish(std::uint64_t last_line) const {
  const bool summaries = withheld_line_ > 0 || may_be_summaries_;
  if (!summaries && !may_be_text_) return;
  throw Ambiguous(first_line_,
                  withheld_line_ == first_line_ ? fmt::format("the rest of the table, from {} on,",
                                                              detail::quoted_excerpt(label_))
                                                : "the rest of the table",
                  {"a footer", fmt::format("--footer {}", last_line - first_line_ + 1)},
                  {"data", summaries ? "--summaries keep" : "--footer 0"});
}

}  // namespace weir::variance
