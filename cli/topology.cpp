#include "pinning/topology.hpp"

#include <cstdio>

#include "cli/command.hpp"
#include "pinning/quota.hpp"

namespace weir::cli {

Command topology_command() {
  return {.name = "topology",
          .summary = "The CPUs that this process may use, and how they share cores and caches",
          .examples = {"weir topology"},
          .flags = {},
          .run = [] {
            using namespace detail;
            std::fputs(topology_text(this_topology(), cpu_quota()).c_str(), stdout);
          }};
}

}  // namespace weir::cli
