// The words which hint that the numbers beside them or under them are not data.
#pragma once

#include <cstdint>
#include <string_view>

namespace weir::variance {

/// What the label of a row, or the name of a column, says about its numbers.
enum class Summary : std::uint8_t {
  none,
  possible,  ///< as Max and SD, which are also names
  likely,    ///< as Mean and East total
  total,
};
Summary summary_named(std::string_view label);

/// What the name of a column says about its numbers.
enum class Key : std::uint8_t {
  none,
  if_first,  ///< as run and sample: if they are whole and come before any other
  if_whole,  ///< as id and year
  time,      ///< if they come first and ascend
};
Key key_named(std::string_view name);

}  // namespace weir::variance
