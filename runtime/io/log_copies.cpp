#include "runtime/io/log_copies.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "support/text.hpp"

namespace weir::detail {
namespace {

std::int64_t modified_at(const struct stat& status) {
  return status.st_mtim.tv_sec * std::int64_t{1'000'000'000} + status.st_mtim.tv_nsec;
}

// A head is short if its file was, so one may be the start of the other.
bool is_same_generation(std::string_view head, std::string_view other) {
  return head.starts_with(other) || other.starts_with(head);
}

// Rotation makes app.log.2, app.log-20260608 or app.2.log of app.log, perhaps with .gz.
std::optional<std::int64_t> rank_of(std::string name, const std::filesystem::path& log) {
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  name.erase(0, log.stem().string().size());
  const std::string extension = log.extension();
  if (name.starts_with(extension)) {
    name.erase(0, extension.size());
  } else if (name.ends_with(extension)) {
    name.resize(name.size() - extension.size());
  } else {
    return std::nullopt;
  }
  const bool has_separator = name.find_first_of(".-_") == 0;
  const bool has_dot = name.starts_with('.');
  std::erase_if(name, [](char byte) { return byte == '.' || byte == '-' || byte == '_'; });
  if (!has_separator || name.empty() || name.size() > 18 ||
      name.find_first_not_of("0123456789") != std::string::npos) {
    return std::nullopt;
  }
  constexpr std::size_t shortest_date = 6;
  if (name.size() >= shortest_date) return std::stoll(name);
  // app-2.log is more likely the log of a second instance.
  return has_dot ? std::optional(-std::stoll(name)) : std::nullopt;
}

}  // namespace

LogCopy::LogCopy(const std::filesystem::path& path)
    : name_(path), file_(::gzopen(path.c_str(), "rbe"), ::gzclose) {
  if (!file_) return;
  std::string bytes(head_bytes, '\0');
  z_off_t start = 0;
  while (head_.size() < head_bytes) {
    const int size = ::gzread(file_.get(), bytes.data(), head_bytes - head_.size());
    if (size <= 0) break;
    head_.append(bytes, 0, size);
    const std::size_t hole = std::min(head_.find_first_not_of('\0'), head_.size());
    head_.erase(0, hole);
    start += static_cast<z_off_t>(hole);
  }
  ::gzseek(file_.get(), start, SEEK_SET);
}

ReadResult LogCopy::read(std::span<char> into) {
  const int size = ::gzread(file_.get(), into.data(), static_cast<unsigned>(into.size()));
  if (size > 0) return {ReadStatus::data, static_cast<std::size_t>(size)};
  int error = Z_OK;
  const char* const cause = ::gzerror(file_.get(), &error);
  if (error != Z_OK) note(fmt::format("{}, so the rest of its lines are lost", cause));
  return {ReadStatus::end};
}

void LogCopy::seek(std::uint64_t offset) {
  ::gzseek(file_.get(), static_cast<z_off_t>(offset), SEEK_SET);
}

bool LogCopy::is_compressed() const { return ::gzdirect(file_.get()) == 0; }

LogCopies::LogCopies(std::filesystem::path log) : log_(std::move(log)) {
  struct stat status {};
  ::stat(log_.c_str(), &status);
  for (const Entry& entry : list()) {
    if (!entry.rank) continue;
    const LogCopy copy(entry.path);
    if (!copy.head().empty()) known_.push_back({entry.inode, copy.head()});
  }
  since_ = modified_at(status);
}

std::vector<LogCopies::Entry> LogCopies::list() const {
  std::vector<Entry> entries;
  std::error_code error;
  for (const auto& each : std::filesystem::directory_iterator(log_.parent_path(), error)) {
    const std::string name = each.path().filename();
    struct stat status {};
    if (each.path() != log_ && name.starts_with(log_.stem().string()) &&
        ::lstat(each.path().c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
        modified_at(status) >= since_) {
      entries.push_back({each.path(), status.st_ino, modified_at(status), rank_of(name, log_)});
    }
  }
  // File times are coarse, so the name breaks a tie.
  std::ranges::sort(entries, {}, [](const Entry& entry) {
    return std::tie(entry.modified, entry.rank, entry.path);
  });
  return entries;
}

bool LogCopies::is_known(const Found& found) const {
  const std::string& head = found.copy->head();
  return std::ranges::any_of(known_, [&](const Known& known) {
    return found.copy->is_compressed()
               ? head == known.head
               : found.entry.inode == known.inode && head.starts_with(known.head);
  });
}

void LogCopies::look() {
  struct stat log {};
  ::stat(log_.c_str(), &log);
  // A rotation may rename the files between the listing and their opening.
  constexpr int most_tries = 10;
  for (int tries = 0; tries < most_tries; ++tries) {
    const std::vector<Entry> entries = list();
    found_.clear();
    for (const Entry& entry : entries) {
      found_.push_back({entry, std::make_unique<LogCopy>(entry.path)});
    }
    if (list() == entries) break;
  }
  std::erase_if(found_, [](const Found& found) { return found.copy->head().empty(); });

  // An empty log looks ten times a second, so it must not open every copy that it ever had.
  std::int64_t since = modified_at(log);
  for (const Found& found : found_) {
    if (found.entry.rank && !is_known(found)) since = std::min(since, found.entry.modified);
  }
  since_ = std::max(since_, since);
}

std::optional<std::string> LogCopies::missed_before(const std::string& current) const {
  for (const Found& found : found_) {
    if (!found.entry.rank || is_known(found)) continue;
    if (!current.empty() && is_same_generation(found.copy->head(), current)) break;
    return found.copy->head();
  }
  return std::nullopt;
}

std::unique_ptr<LogCopy> LogCopies::take(std::string head) {
  std::unique_ptr<LogCopy> fullest;
  for (Found& found : std::exchange(found_, {})) {
    if (!is_same_generation(found.copy->head(), head)) continue;
    known_.push_back({found.entry.inode, found.copy->head()});
    // While a copy is being compressed, only the plain one is whole.
    if (fullest && (found.copy->head().size() < head.size() || found.copy->is_compressed()))
      continue;
    if (found.copy->head().size() > head.size()) head = found.copy->head();
    fullest = std::move(found.copy);
  }
  return fullest;
}

}  // namespace weir::detail
