// The flags of every command that runs a graph, and the parsers that all flags share. A parser
// throws std::invalid_argument with the valid choices; its caller adds the flag's name.
#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "runtime/plan/flag.hpp"
#include "weir/run_options.hpp"

namespace weir::detail {

/// The flags store into `options`, which must outlive them.
std::vector<Flag> run_flags(RunOptions& options);

/// A whole number from `least` to `most`.
std::size_t parse_count(std::string_view text, std::size_t least = 0,
                        std::size_t most = std::numeric_limits<std::size_t>::max());

/// A finite number from `least` to `most`.
double parse_number(std::string_view text, double least = std::numeric_limits<double>::lowest(),
                    double most = std::numeric_limits<double>::max());

/// The index of `text` among `words`.
std::size_t parse_choice(std::string_view text, const std::vector<std::string>& words);

/// The entries of a comma list without the blanks around them. None may be empty.
std::vector<std::string> split_list(std::string_view text);

/// `parse` applied to each entry of a comma list.
template <class Parse>
auto parse_list(std::string_view text, Parse parse) {
  std::vector<std::invoke_result_t<Parse&, const std::string&>> values;
  for (const std::string& entry : split_list(text)) values.push_back(parse(entry));
  return values;
}

/// "a, b or c" for a message, cut short if there are many.
std::string choices_text(const std::vector<std::string>& words);

struct Pin {
  std::string node;
  unsigned cpu = 0;
};

/// The value of `--pin`.
std::vector<Pin> parse_pins(std::string_view text);

/// The value of `--cluster`, as the number of CPUs of each host.
std::vector<std::size_t> parse_cluster(std::string_view text);

}  // namespace weir::detail
