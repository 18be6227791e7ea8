// The results of a sweep, and the three forms in which they are written.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "bench/harness/machine.hpp"
#include "bench/sweep/row.hpp"

namespace weir::bench {

inline constexpr int results_version = 3;

struct Results {
  Facts machine;
  Facts build;
  std::vector<Record> rows;
  bool finished = false;  ///< or else some rows, or some of their repeats, are still to come
};

enum class Format : std::uint8_t { table, csv, json };

/// CSV and JSON hold the same facts; the table is for reading and has fewer. There must be a row.
std::string results_text(const Results& results, Format format);

/// Reads back the CSV or JSON of this version. Throws std::runtime_error with the cause.
Results parse_results(std::string_view text);

}  // namespace weir::bench
