#include "tests/fuzz/targets.hpp"

#include "support/text.hpp"
#include "tests/workloads/variance/input/in_memory.hpp"
#include "workloads/variance/input/convert.hpp"
#include "workloads/variance/input/table/number.hpp"
#include "workloads/variance/input/table/rows.hpp"

namespace weir::fuzz {
namespace {

using namespace variance;

testing::Reading read_twice(std::string_view input, const InputOptions& options,
                            const testing::Decode& decoder = decode) {
  testing::Reading whole = testing::read_all(input, options, input.size(), decoder);
  const testing::Reading in_parts =
      testing::read_all(input, options, 1 + input.size() % 13, decoder);
  require(whole == in_parts, "the outcome does not depend on where chunks are cut");
  require(whole.kept_contract && in_parts.kept_contract, "datasets end, at their stated length");
  whole.notes.push_back(whole.fault);
  for (const std::string& message : whole.notes) {
    require(detail::printable(message) == message, "a message is one line of plain text");
  }
  return whole;
}

// A fuzzer's input is seldom longer than a head, which is parsed in one piece. This reads it as the
// part after one.
void read_after_head(std::string_view input, const Layout& layout, TableUse use) {
  read_twice(input, {}, [&](std::unique_ptr<Chunks> bytes, const InputOptions& options) {
    return converted(table_rows({}, Cursor(std::move(bytes)), layout, use, options),
                     {ElementType::Kind::table, sizeof(TableValue)}, 0);
  });
}

std::size_t count_values(const testing::Reading& reading) {
  std::size_t count = 0;
  for (const auto& dataset : reading.datasets) count += dataset.size();
  return count;
}

}  // namespace

void npy(std::string_view input) {
  const testing::Reading rows = read_twice(input, {});
  const testing::Reading columns = read_twice(input, {.by = By::columns, .cut = 1});
  require(
      !rows.fault.empty() || !columns.fault.empty() || count_values(rows) == count_values(columns),
      "rows and columns hold equally many values");
  read_twice(input, {.dtype = element_type(">f2"), .dataset_size = 3});
  read_twice(input, {.dataset_size = 2, .by = By::columns});
}

void table(std::string_view input) {
  read_twice(input, {});
  read_twice(input, {.by = By::columns});
  read_twice(input, {.dataset_size = 2, .decimal = DecimalMark::comma, .header = 1});
  read_twice(input, {.separator = ' ', .labels = std::vector<std::size_t>{1}});
  read_twice(input, {.footer = 2, .missing = {"*", "-9"}, .summaries = Summaries::skip});
  for (const char separator : {',', ';', ' '}) {
    const Layout layout{separator, std::nullopt, 1, {Layout::Role::label}, 3, 2};
    read_after_head(input, layout, TableUse::datasets);
  }
}

}  // namespace weir::fuzz
