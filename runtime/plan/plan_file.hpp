// A plan file as written: well formed, but not yet compared with a graph or a machine.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/plan/host.hpp"

namespace weir::detail {

constexpr int plan_format_version = 1;

template <class T>
struct Written {
  T value;
  std::size_t line = 0;
};

struct PlanFile {
  struct Size {
    Written<std::string> name;
    std::size_t value = 0;
  };

  struct Worker {
    std::optional<Written<std::size_t>> process;
    std::optional<Written<std::size_t>> cpu;
    std::vector<Written<std::string>> nodes;
  };

  std::string path;
  std::optional<Written<std::size_t>> processes;
  std::optional<Written<std::size_t>> width;   ///< of the regions that `widths` does not name
  std::optional<Written<std::size_t>> buffer;  ///< of the edges that `buffers` does not name
  std::vector<Size> widths;
  std::vector<Size> buffers;
  std::vector<Written<Host>> hosts;
  std::vector<Worker> workers;

  /// Throws std::runtime_error that reads "PATH, line N: CAUSE".
  [[noreturn]] void refuse(std::size_t line, std::string_view cause) const;
};

/// `path` is for messages.
PlanFile parse_plan_file(std::string_view text, const std::string& path);

/// No path gives the plan that asks for nothing.
PlanFile read_plan_file(const std::string& path);

}  // namespace weir::detail
