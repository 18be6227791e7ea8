// The parsers under test. A target takes any bytes, and throws only if a property is broken.
#pragma once

#include <array>
#include <stdexcept>
#include <string_view>

namespace weir::fuzz {

void npy(std::string_view input);
void table(std::string_view input);
void log_lines(std::string_view input);
void cpu_list(std::string_view input);
void segment_header(std::string_view input);

struct Target {
  std::string_view name;  ///< also that of its folder in seeds/
  void (*run)(std::string_view);
};

inline constexpr std::array targets{
    Target{"npy", npy},
    Target{"table", table},
    Target{"log_lines", log_lines},
    Target{"cpu_list", cpu_list},
    Target{"segment_header", segment_header},
};

inline void require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

}  // namespace weir::fuzz
