// `weir topology`.
#pragma once

#include <string>
#include <vector>

#include "support/flags.hpp"

namespace weir::cli {

struct TopologyOptions {
  bool measure = false;
  bool json = false;
  std::string picture;
  std::string machine;
};

std::vector<detail::Flag> topology_flags(TopologyOptions& options);

void print_topology(const TopologyOptions& options);

}  // namespace weir::cli
