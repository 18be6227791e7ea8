#include "pinning/quota.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

namespace weir::detail {
namespace {

bool lists_cpu(const std::string& names) {
  return ("," + names + ",").find(",cpu,") != std::string::npos;
}

struct Groups {
  std::string v1;  // of the hierarchy with the cpu controller
  std::string v2;
};

// Each line is ID:CONTROLLERS:PATH, and v2 names no controllers.
Groups own_groups(const std::string& root) {
  Groups groups;
  std::ifstream file(root + "/proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(file, id, ':') &&
                                          std::getline(file, controllers, ':') &&
                                          std::getline(file, path);) {
    if (controllers.empty()) groups.v2 = path;
    if (lists_cpu(controllers)) groups.v1 = path;
  }
  return groups;
}

// No limit reads as "max" under v2 and as -1 under v1.
std::optional<double> limit_in(const std::string& folder, bool v2) {
  double quota = 0;
  double period = 0;
  if (v2) {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

// A container often sees only its own subtree, `mounted`, under the mount point.
std::string below_mount(const std::string& group, const std::string& mounted) {
  if (mounted == "/") return group == "/" ? "" : group;
  return group.starts_with(mounted + "/") ? group.substr(mounted.size()) : "";
}

}  // namespace

std::optional<double> cpu_quota(const std::string& root) {
  const Groups groups = own_groups(root);
  std::optional<double> tightest;
  std::ifstream mounts(root + "/proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    const std::size_t separator = line.find(" - cgroup");
    if (separator == std::string::npos) continue;
    std::string unused, mounted, mount_point, type, options;
    std::istringstream(line) >> unused >> unused >> unused >> mounted >> mount_point;
    std::istringstream(line.substr(separator)) >> unused >> type >> unused >> options;
    const bool v2 = type == "cgroup2";
    if (!v2 && !lists_cpu(options)) continue;

    const std::string top = root + mount_point;
    std::string folder = top + below_mount(v2 ? groups.v2 : groups.v1, mounted);
    for (; folder.size() >= top.size(); folder.resize(folder.rfind('/'))) {
      const std::optional<double> limit = limit_in(folder, v2);
      if (limit && (!tightest || *limit < *tightest)) tightest = limit;
      if (folder.size() == top.size()) break;
    }
  }
  return tightest;
}

std::size_t workers_within(std::optional<double> quota, std::size_t cpus) {
  if (!quota || *quota >= static_cast<double>(cpus)) return cpus;
  return std::max<std::size_t>(1, static_cast<std::size_t>(*quota));
}

}  // namespace weir::detail
