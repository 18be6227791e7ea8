#include "workloads/variance/input/flags.hpp"

#include <stdexcept>
#include <string>

#include "support/flags.hpp"
#include "support/text.hpp"
#include "workloads/variance/input/limits.hpp"

namespace weir::variance {
namespace {

using Words = std::vector<std::string>;

ElementType parse_dtype(const std::string& text) {
  if (const std::optional<ElementType> type = element_type(text)) return *type;
  throw std::invalid_argument(
      detail::quoted_excerpt(text) +
      " is not a type: choose bool, int8 to int64, uint8 to uint64, float16 to float64, longdouble "
      "or a code of NumPy such as '>f4'");
}

// One of `names`, or the character that it stands for.
char parse_character(const std::string& text, const Words& names, std::string_view characters) {
  if (text.size() == 1 && characters.find(text[0]) != std::string_view::npos) return text[0];
  return characters[detail::parse_choice(text, names)];
}

std::vector<std::size_t> parse_labels(const std::string& text) {
  if (text == "none" || text == "0") return {};
  return detail::parse_list(text, [](const std::string& column) {
    return detail::parse_count(column, 1, max_columns) - 1;
  });
}

}  // namespace

std::vector<detail::Flag> input_flags(InputOptions& options) {
  const Words directions{"rows", "columns"};
  const Words separators(separator_names.begin(), separator_names.end());
  const Words marks{"point", "comma"};
  const Words choices{"skip", "keep"};
  return {
      {"--by", "rows|columns", "Which way the datasets run (default: rows)",
       [=, &options](const std::string& text) {
         options.by = static_cast<By>(detail::parse_choice(text, directions));
       },
       directions},
      {"--cut", "X", "Take magnitudes under X as zero",
       [&](const std::string& text) { options.cut = detail::parse_number(text, 0); }},
      {"--dataset-size", "N", "Cut the values, in reading order, into rows of N",
       [&](const std::string& text) {
         options.dataset_size = detail::parse_count(text, 1, max_dataset_size);
       }},
      {"--dtype",
       "TYPE",
       "Read raw binary of this type, as in float32, uint16 or '>f8'",
       [&](const std::string& text) { options.dtype = parse_dtype(text); },
       {"bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float16",
        "float32", "float64", "longdouble"}},
      {"--separator", "NAME", "What splits a table's cells: " + detail::choices_text(separators),
       [=, &options](const std::string& text) {
         options.separator = parse_character(text, separators, separator_characters);
       },
       separators},
      {"--decimal", "point|comma", "A table's decimal mark",
       [=, &options](const std::string& text) {
         options.decimal = static_cast<DecimalMark>(parse_character(text, marks, ".,"));
       },
       marks},
      {"--header", "N", "How many lines stand above a table's data",
       [&](const std::string& text) { options.header = detail::parse_count(text); }},
      {"--footer", "N", "How many lines stand below a table's data",
       [&](const std::string& text) { options.footer = detail::parse_count(text); }},
      {"--summaries", "skip|keep", "Whether a table's rows such as Total and Mean are data",
       [=, &options](const std::string& text) {
         options.summaries = static_cast<Summaries>(detail::parse_choice(text, choices));
       },
       choices},
      {"--missing", "LIST", "More marks of a missing cell in a table, as in '***,-999'",
       [&](const std::string& text) { options.missing = detail::split_list(text); }},
      {"--labels", "COLUMNS", "The columns of a table that hold no data, as in 1,5, or none",
       [&](const std::string& text) { options.labels = parse_labels(text); }},
      {"--columns", "LIST", "Read only these columns of a table, by name or by number from 1",
       [&](const std::string& text) { options.columns = detail::split_list(text); }},
  };
}

}  // namespace weir::variance
