// The copies that logrotate's copytruncate leaves beside a log, with lines that are not yet read.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/io/byte_source.hpp"

struct gzFile_s;

namespace weir::detail {

/// What a log holds between two truncations is a generation. It is known by its head, the first
/// bytes behind any hole of NULs, since its copy may be renamed and compressed.
inline constexpr std::size_t head_bytes = 4096;

/// Plain or gzip. Reading it may wait for the disk.
class LogCopy final : public ByteSource {
 public:
  /// Stands at its head, which is empty if the file cannot be read.
  explicit LogCopy(const std::filesystem::path& path);

  /// Damage ends it, with a note.
  ReadResult read(std::span<char> into) override;

  /// To where the reader stood in the log.
  void seek(std::uint64_t offset);

  const std::string& name() const { return name_; }
  const std::string& head() const { return head_; }
  bool is_compressed() const;

 private:
  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string head_;
};

class LogCopies {
 public:
  /// Takes every file that lies beside `log` now for an earlier generation.
  explicit LogCopies(std::filesystem::path log);

  /// Looks for copies that have appeared. They stay open, whatever becomes of their names.
  void look();

  /// The head of the oldest one, unless that is of the generation with the `current` head.
  std::optional<std::string> missed_before(const std::string& current) const;

  /// The fullest copy of the generation with this head, or null. None of its copies comes again.
  std::unique_ptr<LogCopy> take(std::string head);

 private:
  struct Entry {
    std::filesystem::path path;
    ino_t inode;
    std::int64_t modified;
    std::optional<std::int64_t> rank;  // among rotated files by name, oldest first; none for others

    bool operator==(const Entry& other) const { return path == other.path && inode == other.inode; }
  };
  struct Found {
    Entry entry;
    std::unique_ptr<LogCopy> copy;
  };
  struct Known {
    ino_t inode;
    std::string head;
  };

  std::vector<Entry> list() const;
  bool is_known(const Found& found) const;

  std::filesystem::path log_;
  std::int64_t since_ = 0;  // no copy that is still to come was modified before this
  std::vector<Known> known_;
  std::vector<Found> found_;  // oldest first
};

}  // namespace weir::detail
