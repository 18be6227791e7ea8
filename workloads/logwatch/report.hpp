// Findings as text, without a closing newline. Names stay plain text in every format.
#pragma once

#include <string>

#include "workloads/logwatch/detector.hpp"

namespace weir::logwatch {

enum class Format { table, json };

/// In a table, the `first` break-in brings the column titles with it.
std::string describe(const BreakIn& break_in, Format format, bool first);

std::string describe(const Summary& summary, Format format);

}  // namespace weir::logwatch
