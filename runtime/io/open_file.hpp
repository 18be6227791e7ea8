// What stands behind a SharedFile.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "support/descriptor.hpp"

namespace weir::detail {

struct OpenFile {
  /// Every process builds the same graph, so it opens the same files in the same order, even if
  /// their paths differ from host to host.
  std::uint64_t number = 0;
  std::string path;
  Descriptor descriptor{};  ///< empty unless it is a regular file that is large enough to split
  std::uint64_t size = 0;
  std::uint64_t inode = 0;
  std::int64_t changed_at = 0;  ///< its ctime, in nanoseconds

  // Set before a run's workers start.
  std::atomic<bool> is_inherited = false;  ///< by the processes that the run forks
  std::vector<bool> is_on_rank{};          ///< whether each other rank has the same file

  bool is_on_another_rank() const { return std::ranges::count(is_on_rank, true) > 0; }

  /// As SharedFile::read.
  void read(std::uint64_t offset, std::span<char> into) const;

  /// Of every byte.
  std::uint64_t checksum() const;
};

/// Every file of this process that has a descriptor, in the order of their numbers.
std::vector<std::shared_ptr<OpenFile>> open_shared_files();

}  // namespace weir::detail
