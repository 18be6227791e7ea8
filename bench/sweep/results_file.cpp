#include "bench/sweep/results_file.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "support/descriptor.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace weir::bench {
namespace {

namespace fs = std::filesystem;

std::string with_infix(fs::path path, const std::string& infix) {
  return path.replace_extension(infix + path.extension().string());
}

bool has_content(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && !fs::is_empty(path, ignored);
}

// Asks the file system first, since opening a FIFO would wait.
bool is_replaced_whole(const std::string& path) {
  detail::check_writable(path);
  std::error_code ignored;
  return !fs::is_other(path, ignored) && detail::OutputFile(path).is_hidden();
}

}  // namespace

ResultsFile::ResultsFile(std::string path, Format format)
    : path_(std::move(path)),
      format_(format),
      is_regular_(is_replaced_whole(path_)),
      partial_path_(with_infix(path_, ".partial")),
      unfinished_path_(detail::partial_path(path_)) {}

std::optional<Results> ResultsFile::resume() {
  if (!is_regular_ || format_ == Format::table) {
    throw std::invalid_argument("--resume needs --output with a file of CSV or JSON");
  }
  owns_partial_ = true;
  unfinished_path_ = has_content(partial_path_) ? partial_path_ : path_;
  if (!has_content(unfinished_path_)) return std::nullopt;
  const std::ifstream file(unfinished_path_);
  if (!file) detail::throw_system_error(errno, "cannot read " + unfinished_path_);
  try {
    return parse_results((std::ostringstream() << file.rdbuf()).str());
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("cannot resume {}: {}", unfinished_path_, error.what()));
  }
}

// It may be a night's work that was to be resumed, but must not pass for this sweep's.
void ResultsFile::set_aside_older_partial() {
  if (!is_regular_ || std::exchange(owns_partial_, true) || !has_content(partial_path_)) return;
  std::string older = with_infix(partial_path_, ".old");
  for (int number = 2; fs::exists(older); ++number) {
    older = with_infix(partial_path_, fmt::format(".old{}", number));
  }
  fs::rename(partial_path_, older);
  detail::note(fmt::format("{} is from an earlier sweep, and is now {}", partial_path_, older));
}

void ResultsFile::save_unfinished(const Results& results) {
  set_aside_older_partial();
  detail::replace_file(unfinished_path_, results_text(results, format_));
}

void ResultsFile::remove_unfinished() {
  set_aside_older_partial();
  std::error_code ignored;
  if (unfinished_path_ == partial_path_) fs::remove(partial_path_, ignored);
}

}  // namespace weir::bench
