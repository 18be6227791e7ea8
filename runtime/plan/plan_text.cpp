// Written by hand and not through toml++, which would sort the keys and drop the comments.
#include <fmt/format.h>

#include "runtime/plan/plan.hpp"
#include "runtime/plan/plan_file.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "weir/pinning.hpp"

namespace weir::detail {
namespace {

// A JSON string is also a TOML string.
std::string list_text(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : ", ") + json_quoted(word);
  return "[" + text + "]";
}

}  // namespace

std::string plan_text(const Plan& plan) {
  const bool several = plan.hosts.size() > 1;
  std::string text;
  for (const std::string& note : plan.notes) text += "# " + printable(note) + '\n';
  text += fmt::format("format_version = {}\n", plan_format_version);
  if (several) text += fmt::format("processes = {}\n", plan.hosts.size());

  for (const Host& host : plan.cluster) {
    text += fmt::format("\n[[host]]\nname = {}\ncpus = \"{}\"\nmemory_mib = {}\n",
                        json_quoted(host.name), format_cpu_list(host.cpus), host.memory >> 20);
    if (!host.files.empty()) text += fmt::format("files = {}\n", list_text(host.files));
  }

  for (const Plan::Worker& worker : plan.workers) {
    text += "\n[[worker]]\n";
    if (several) text += fmt::format("process = {}", worker.process);
    if (several && !plan.cluster.empty()) text += "  # " + printable(plan.hosts[worker.process]);
    if (several) text += '\n';
    std::vector<std::string> names;
    names.reserve(worker.nodes.size());
    for (const std::size_t node : worker.nodes) names.push_back(plan.shape.nodes[node].name);
    text += fmt::format("cpu = {}\nnodes = {}\n", worker.cpu, list_text(names));
  }

  if (!plan.regions.empty()) text += "\n[widths]  # replicas of each parallel region\n";
  for (std::size_t region = 0; region < plan.regions.size(); ++region) {
    text += fmt::format("{} = {}\n", json_quoted(plan.regions[region]), plan.widths[region]);
  }

  if (!plan.shape.edges.empty()) text += "\n[buffers]  # slots in each edge's data ring\n";
  for (const Shape::Edge& edge : plan.shape.edges) {
    text += fmt::format("{} = {}\n", json_quoted(edge.name), edge.capacity);
  }
  return text;
}

}  // namespace weir::detail
