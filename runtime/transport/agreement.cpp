#include "runtime/transport/agreement.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

#include "runtime/plan/by_distance.hpp"
#include "runtime/transport/report.hpp"
#include "support/text.hpp"
#include "weir/codec.hpp"
#include "weir/pinning.hpp"

namespace weir::detail {
namespace {

// The first exchange of every version is this text and nothing else, so any two can tell.
constexpr std::string_view version = "weir " WEIR_VERSION ", protocol 1";

std::vector<std::string> exchange_text(World& world, std::string_view mine) {
  const auto bytes = std::as_bytes(std::span(mine));
  std::vector<std::string> texts;
  for (const auto& theirs : world.exchange({bytes.begin(), bytes.end()})) {
    texts.emplace_back(reinterpret_cast<const char*>(theirs.data()), theirs.size());
  }
  return texts;
}

// The first rank that differs from rank 0, or the number of ranks.
std::size_t first_to_differ(const std::vector<std::string>& texts) {
  const auto differs = [&](const std::string& text) { return text != texts[0]; };
  return static_cast<std::size_t>(std::find_if(texts.begin(), texts.end(), differs) -
                                  texts.begin());
}

// A reader's path may differ from host to host, so each rank says which readers it could run.
std::vector<Host> exchange_hosts(World& world, const Host& mine, const Shape& shape) {
  std::vector<std::string> readers;
  for (const Shape::Node& node : shape.nodes) {
    if (!node.file.empty() && node.file != "-" && ::access(node.file.c_str(), R_OK) == 0) {
      readers.push_back(node.name);
    }
  }
  std::vector<std::byte> bytes;
  Encoder(bytes).write(mine.name, mine.cpus, mine.memory, mine.quota, mine.topology.cpus, readers);

  std::vector<Host> hosts;
  for (const std::vector<std::byte>& theirs : world.exchange(bytes)) {
    Decoder in(theirs);
    Host host{in.read<std::string>(), in.read<std::vector<unsigned>>(), in.read<std::uint64_t>(),
              in.read<std::optional<double>>()};
    host.topology.cpus = in.read<std::vector<Cpu>>();
    readers = in.read<std::vector<std::string>>();
    for (const Shape::Node& node : shape.nodes) {
      if (std::find(readers.begin(), readers.end(), node.name) != readers.end()) {
        host.files.push_back(node.file);
      }
    }
    hosts.push_back(std::move(host));
  }
  return hosts;
}

// All that must be the same on every rank, one fact a line.
std::string terms_of(Plan plan, const Settings& settings) {
  plan.cluster.clear();  // it has each rank's own paths
  std::string terms = fmt::format("--dry-run {}\n--profile {}\n{}", settings.dry_run ? "on" : "off",
                                  settings.profile.empty() ? "off" : "on", plan_text(plan));
  if (settings.pin_rule) terms.insert(0, fmt::format("--pin {}\n", name_of(*settings.pin_rule)));
  for (const Shape::Edge& edge : plan.shape.edges) {
    terms += fmt::format("{} has items of {} bytes\n", edge.name, edge.item_size);
  }
  return terms;
}

// FNV-1a, which unlike std::hash is the same in every build.
std::uint64_t fingerprint(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

void agree_on_terms(World& world, const std::string& terms) {
  const std::size_t rank =
      first_to_differ(exchange_text(world, std::to_string(fingerprint(terms))));
  if (rank == world.size()) return;

  const bool party = world.rank() == 0 || world.rank() == rank;
  const std::vector<std::string> texts = exchange_text(world, party ? terms : "");
  const std::string &ours = texts[0], &theirs = texts[rank];
  const auto same = static_cast<std::size_t>(
      std::mismatch(ours.begin(), ours.end(), theirs.begin(), theirs.end()).first - ours.begin());
  const std::size_t start = ours.substr(0, same).rfind('\n') + 1;
  const auto line = [&](const std::string& text) {
    return quoted_excerpt(text.substr(start, text.find('\n', start) - start));
  };
  throw std::runtime_error(
      fmt::format("the ranks disagree on the plan: rank 0 has {} where rank {} has {}", line(ours),
                  rank, line(theirs)));
}

// No two ranks move the same worker, so each takes over whatever another has changed.
void agree_on_cpus(World& world, Plan& plan, PinRule rule) {
  const auto cpus_of_workers = [&] {
    std::vector<unsigned> cpus(plan.workers.size());
    for (std::size_t i = 0; i < cpus.size(); ++i) cpus[i] = plan.workers[i].cpu;
    return cpus;
  };
  const std::vector<unsigned> before = cpus_of_workers();
  all_or_none(&world, [&] { pin_by_distance(plan, plan.cluster, world.rank(), rule); });
  std::vector<std::byte> bytes;
  Encoder(bytes).write(cpus_of_workers());
  for (const std::vector<std::byte>& theirs : world.exchange(bytes)) {
    const auto after = Decoder(theirs).read<std::vector<unsigned>>();
    for (std::size_t i = 0; i < before.size(); ++i) {
      if (after[i] != before[i]) plan.workers[i].cpu = after[i];
    }
  }
}

}  // namespace

void agree_on_version(World& world) {
  const std::vector<std::string> versions = exchange_text(world, version);
  const std::size_t rank = first_to_differ(versions);
  if (rank == versions.size()) return;
  throw std::runtime_error(
      fmt::format("the ranks disagree on the version: rank 0 is {}, rank {} is {}",
                  quoted_excerpt(versions[0]), rank, quoted_excerpt(versions[rank])));
}

void all_or_none(World* world, const std::function<void()>& step) {
  if (world == nullptr) return step();
  Report all;
  std::size_t rank = 0;
  for (const std::vector<std::byte>& bytes : world->exchange(Report::of(step).encode())) {
    all.pool(Report::decode(bytes), rank++);
  }
  all.throw_failure();
}

Plan agree_on_plan(World& world, const ScalableShape& scalable, const Settings& settings) {
  Host host;
  all_or_none(&world, [&] { host = this_host(allowed_cpus()); });
  const std::vector<Host> ranks = exchange_hosts(world, host, scalable.narrowest());

  Plan plan;
  all_or_none(&world, [&] { plan = make_plan(scalable, settings, ranks); });
  agree_on_terms(world, terms_of(plan, settings));
  if (settings.pin_rule) agree_on_cpus(world, plan, *settings.pin_rule);
  return plan;
}

}  // namespace weir::detail
