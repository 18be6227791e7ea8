#include "runtime/plan/plan_file.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "pinning/cpu_list.hpp"
#include "runtime/io/reader.hpp"
#include "runtime/plan/flags.hpp"
#include "runtime/plan/limits.hpp"
#include "support/text.hpp"
#include "weir/pinning.hpp"

namespace weir::detail {
namespace {

using Count = Written<std::size_t>;
using Word = Written<std::string>;

// Just past the string that starts at `start`, in any of TOML's four forms.
std::size_t end_of_string(std::string_view text, std::size_t start) {
  const char quote = text[start];
  const bool triple = text.substr(start).starts_with(std::string(3, quote));
  const std::string mark(triple ? 3 : 1, quote);
  for (std::size_t i = start + mark.size(); i < text.size(); ++i) {
    if (text[i] == '\\' && quote == '"') {
      ++i;
    } else if (text.substr(i).starts_with(mark)) {
      return triple ? text.find_first_not_of(quote, i) : i + 1;
    }
  }
  return text.size();
}

// toml++ limits the nesting of values, but has no option for keys. It recurses once for each part
// of a dotted key, and searches a list of the tables that dots and [[headers]] made for each new
// one.
void check_tables(std::string_view text, const PlanFile& file) {
  std::size_t dots = 0;
  std::size_t header_start = std::string_view::npos;
  std::set<std::string_view> headers;
  for (std::size_t i = 0; i < text.size();) {
    const char byte = text[i];
    if (byte == '.') ++dots;
    if (text.substr(i).starts_with("[[")) header_start = i;
    if (byte == ']' && header_start != std::string_view::npos) {
      headers.insert(text.substr(header_start, i - header_start));
      header_start = std::string_view::npos;
    }
    if (dots + headers.size() > max_plan_tables) {
      file.refuse(1 + static_cast<std::size_t>(std::count(text.begin(), text.begin() + i, '\n')),
                  fmt::format("more than the limit of {} dots in keys and different [[headers]]",
                              max_plan_tables));
    }
    if (byte == '"' || byte == '\'') {
      i = end_of_string(text, i);
    } else {
      i = byte == '#' ? text.find('\n', i) : i + 1;
    }
  }
}

class Parser {
 public:
  explicit Parser(PlanFile& file) : file_(file) {}

  void parse(const toml::table& root) {
    check_version(root);
    check_keys(root, {"format_version", "processes", "width", "buffer", "widths", "buffers", "host",
                      "worker"});
    file_.processes = count(root, "processes", 1, max_hosts);
    file_.width = count(root, "width", 1, max_width);
    file_.buffer = count(root, "buffer", 1, max_buffer);
    file_.widths = sizes(root, "widths", max_width);
    file_.buffers = sizes(root, "buffers", max_buffer);
    for (const toml::table* host : tables(root, "host")) add_host(*host);
    for (const toml::table* worker : tables(root, "worker")) add_worker(*worker);
  }

 private:
  template <class Part>
  static std::size_t line_of(const Part& part) {
    return part.source().begin.line;
  }

  void check_version(const toml::table& root) const {
    const std::optional<Count> version = count(root, "format_version", 1, INT32_MAX);
    if (!version) file_.refuse(1, "a plan starts with format_version = 1; --dry-run prints one");
    if (version->value > plan_format_version) {
      file_.refuse(version->line, fmt::format("format_version {} is newer than this weir's, {}",
                                              version->value, plan_format_version));
    }
  }

  void check_keys(const toml::table& table, const std::vector<std::string>& known) const {
    for (const auto& [key, value] : table) {
      if (std::find(known.begin(), known.end(), key.str()) != known.end()) continue;
      file_.refuse(line_of(key), fmt::format("unknown key {}; choose from {}",
                                             quoted_excerpt(key.str()), choices_text(known)));
    }
  }

  std::optional<Count> count(const toml::table& table, std::string_view key, std::size_t least,
                             std::size_t most) const {
    const toml::node* node = table.get(key);
    if (node == nullptr) return std::nullopt;
    const auto value = static_cast<std::size_t>(node->value_exact<std::int64_t>().value_or(-1));
    if (value < least || value > most) {
      file_.refuse(line_of(*node), fmt::format("{} must be a whole number from {} to {}",
                                               quoted_excerpt(key), least, most));
    }
    return Count{value, line_of(*node)};
  }

  Word word(const toml::node& node, std::string_view what) const {
    if (!node.is_string()) file_.refuse(line_of(node), fmt::format("{} must be in quotes", what));
    return {node.as_string()->get(), line_of(node)};
  }

  std::vector<Word> words(const toml::table& table, std::string_view key) const {
    const toml::node* node = table.get(key);
    if (node == nullptr) return {};
    if (!node->is_array()) {
      file_.refuse(line_of(*node), fmt::format(R"('{}' must be a list such as ["a", "b"])", key));
    }
    std::vector<Word> result;
    for (const toml::node& entry : *node->as_array()) result.push_back(word(entry, "a name"));
    return result;
  }

  std::vector<PlanFile::Size> sizes(const toml::table& root, std::string_view key,
                                    std::size_t most) const {
    const toml::node* node = root.get(key);
    if (node == nullptr) return {};
    const toml::table* table = node->as_table();
    if (table == nullptr) file_.refuse(line_of(*node), fmt::format("expected a table [{}]", key));
    std::vector<PlanFile::Size> result;
    for (const auto& [name, value] : *table) {
      result.push_back(
          {{std::string(name.str()), line_of(name)}, count(*table, name.str(), 1, most)->value});
    }
    return result;
  }

  std::vector<const toml::table*> tables(const toml::table& root, std::string_view key) const {
    const toml::node* node = root.get(key);
    if (node == nullptr) return {};
    if (!node->is_array_of_tables()) {
      file_.refuse(line_of(*node), fmt::format("each {0} starts with [[{0}]]", key));
    }
    std::vector<const toml::table*> result;
    for (const toml::node& entry : *node->as_array()) result.push_back(entry.as_table());
    return result;
  }

  std::vector<unsigned> cpus_of(const toml::table& host) const {
    const toml::node* node = host.get("cpus");
    if (node == nullptr) file_.refuse(line_of(host), R"(a host needs cpus, as in 8 or "0-3,8")");
    if (!node->is_string()) {
      return numbered_hosts({count(host, "cpus", 1, max_cpus)->value}).front().cpus;
    }
    try {
      return parse_cpu_list(node->as_string()->get());
    } catch (const std::invalid_argument& error) {
      file_.refuse(line_of(*node), error.what());
    }
  }

  void add_host(const toml::table& table) {
    constexpr std::size_t most_mib = std::size_t{1} << 32;
    check_keys(table, {"name", "cpus", "memory_mib", "files"});
    Host host{fmt::format("host{}", file_.hosts.size()), cpus_of(table)};
    if (const toml::node* name = table.get("name")) host.name = word(*name, "a name").value;
    if (const auto mib = count(table, "memory_mib", 1, most_mib)) host.memory = mib->value << 20;
    for (Word& path : words(table, "files")) host.files.push_back(std::move(path.value));

    cpus_ += host.cpus.size();
    if (file_.hosts.size() == max_hosts || cpus_ > max_cluster_cpus) {
      file_.refuse(line_of(table), fmt::format("the limit is {} hosts with {} CPUs in all",
                                               max_hosts, max_cluster_cpus));
    }
    file_.hosts.push_back({std::move(host), line_of(table)});
  }

  void add_worker(const toml::table& table) {
    check_keys(table, {"process", "cpu", "nodes"});
    file_.workers.push_back({count(table, "process", 0, max_hosts - 1),
                             count(table, "cpu", 0, max_cpus - 1), words(table, "nodes")});
    if (!table.contains("nodes")) file_.refuse(line_of(table), "a worker needs a list of nodes");
  }

  PlanFile& file_;
  std::size_t cpus_ = 0;
};

}  // namespace

void PlanFile::refuse(std::size_t line, std::string_view cause) const {
  throw std::runtime_error(fmt::format("{}, line {}: {}", printable(path), line, cause));
}

PlanFile parse_plan_file(std::string_view text, const std::string& path) {
  PlanFile file;
  file.path = path;
  check_tables(text, file);
  try {
    Parser(file).parse(toml::parse(text));
  } catch (const toml::parse_error& error) {
    file.refuse(error.source().begin.line, printable(error.description()));
  }
  return file;
}

PlanFile read_plan_file(const std::string& path) {
  if (path.empty()) return {};
  return parse_plan_file(read_text_file(path, max_plan_bytes), path);
}

}  // namespace weir::detail
