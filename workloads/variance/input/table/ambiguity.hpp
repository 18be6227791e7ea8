// The one rule for tables: where two readings fit, neither is guessed.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "workloads/variance/input/chunks.hpp"

namespace weir::variance {

/// What a part of a table may be, and the flag that says so.
struct Meaning {
  std::string_view text;
  std::string flag;
};

struct Ambiguous : BadInput {
  Ambiguous(std::uint64_t line, std::string_view part, const Meaning& one, const Meaning& other)
      : BadInput(fmt::format("line {}: {} may be {} (give {}) or {} (give {})", line, part,
                             one.text, one.flag, other.text, other.flag)) {}
};

}  // namespace weir::variance
