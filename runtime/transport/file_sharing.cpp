#include "runtime/transport/file_sharing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>

#include "runtime/transport/agreement.hpp"
#include "weir/codec.hpp"

namespace weir::detail {
namespace {

struct FileCopy {
  std::uint64_t number;
  std::uint64_t rank;
  std::uint64_t size;
  std::uint64_t inode;
  std::int64_t changed_at;
  std::uint64_t checksum;
};

// By the number of the file, and then by rank.
using FileCopies = std::map<std::uint64_t, std::vector<FileCopy>>;

FileCopies exchange_copies(World& world, const std::vector<FileCopy>& ours) {
  std::vector<std::byte> bytes;
  Encoder(bytes).write(ours);
  FileCopies copies;
  for (const std::vector<std::byte>& theirs : world.exchange(bytes)) {
    for (const FileCopy& copy : Decoder(theirs).read<std::vector<FileCopy>>()) {
      copies[copy.number].push_back(copy);
    }
  }
  return copies;
}

// No tool can give a copy its original's time of change, so ranks that agree on that and on the
// inode see one file, on one host or a shared file system. Different sizes need no reading either.
bool needs_checksum(const std::vector<FileCopy>& copies) {
  return std::ranges::any_of(copies, [&](const FileCopy& one) {
    return std::ranges::any_of(copies, [&](const FileCopy& other) {
      return one.size == other.size &&
             (one.inode != other.inode || one.changed_at != other.changed_at);
    });
  });
}

void compare_copies(OpenFile& file, const FileCopy& ours, const std::vector<FileCopy>& copies) {
  for (const FileCopy& theirs : copies) {
    // A log that grew between the openings is one file, which the rank of its source reads alone.
    if (theirs.rank == ours.rank || (theirs.inode == ours.inode && theirs.size != ours.size))
      continue;
    if (theirs.size != ours.size || theirs.checksum != ours.checksum) {
      throw std::runtime_error(fmt::format(
          "rank {}'s copy of {} differs in {} from rank {}'s: make them equal, or remove one",
          theirs.rank, file.path, theirs.size != ours.size ? "size" : "content", ours.rank));
    }
    file.is_on_rank[theirs.rank] = true;
  }
}

}  // namespace

std::vector<std::shared_ptr<OpenFile>> share_files(World* world) {
  std::vector<std::shared_ptr<OpenFile>> files = open_shared_files();
  for (const auto& file : files) file->is_inherited = true;
  if (world == nullptr) return files;

  std::vector<FileCopy> ours;
  for (const auto& file : files) {
    ours.push_back({file->number, world->rank(), file->size, file->inode, file->changed_at, 0});
    file->is_on_rank.assign(world->size(), false);
  }
  FileCopies copies = exchange_copies(*world, ours);
  all_or_none(world, [&] {
    for (std::size_t i = 0; i < files.size(); ++i) {
      if (needs_checksum(copies[ours[i].number])) ours[i].checksum = files[i]->checksum();
    }
  });
  copies = exchange_copies(*world, ours);
  all_or_none(world, [&] {
    for (std::size_t i = 0; i < files.size(); ++i) {
      compare_copies(*files[i], ours[i], copies[ours[i].number]);
    }
  });
  return files;
}

}  // namespace weir::detail
