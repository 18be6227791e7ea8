// A command-line flag as data, so that one table serves the parser, the manual and completion.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace weir::detail {

struct Flag {
  std::string name;   ///< "--buffer"; an operand is "FILE", or "FILE..." for one or more
  std::string value;  ///< what help calls the value, as in "N"; empty for a switch or an operand
  std::string help;
  /// Stores one value. Throws std::invalid_argument with the cause and the valid choices; the
  /// caller adds the flag's name.
  std::function<void(const std::string&)> set;
  std::vector<std::string> choices{};  ///< the words that shell completion offers
};

}  // namespace weir::detail
