#include "weir/shared_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <stdexcept>

#include "runtime/io/open_file.hpp"

namespace weir {
namespace detail {
namespace {

// Under this size, sharing the work saves less than it costs.
constexpr off_t least_split_bytes = 1 << 20;

struct FileRegistry {
  static FileRegistry& instance() {
    static FileRegistry registry;
    return registry;
  }

  std::mutex mutex;
  std::uint64_t count = 0;
  std::map<std::uint64_t, std::weak_ptr<OpenFile>> files;
};

std::shared_ptr<OpenFile> open_and_register(const std::string& path) {
  auto file = std::make_shared<OpenFile>();
  file->path = path;
  // Looking before opening leaves a FIFO alone.
  struct stat status {};
  if (path != "-" && ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
      status.st_size >= least_split_bytes) {
    file->descriptor = Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (::fstat(file->descriptor.get(), &status) == 0) file->size = status.st_size;
    file->inode = status.st_ino;
    file->changed_at = status.st_ctim.tv_sec * std::int64_t{1'000'000'000} + status.st_ctim.tv_nsec;
  }
  FileRegistry& registry = FileRegistry::instance();
  const std::scoped_lock lock(registry.mutex);
  file->number = registry.count++;
  std::erase_if(registry.files, [](const auto& entry) { return entry.second.expired(); });
  if (file->size >= least_split_bytes) registry.files[file->number] = file;
  return file;
}

bool seems_cached(const OpenFile& file) {
  constexpr std::uint64_t samples = 32;
  constexpr int most_misses = 3;  // the kernel drops a few pages even of a file in use
  char byte = 0;
  const iovec into{&byte, 1};
  int misses = 0;
  for (std::uint64_t i = 0; i < samples && misses <= most_misses; ++i) {
    const auto offset = static_cast<off_t>((file.size - 1) * i / (samples - 1));
    if (count_or_error(::preadv2(file.descriptor.get(), &into, 1, offset, RWF_NOWAIT)) == -EAGAIN)
      ++misses;
  }
  return misses <= most_misses;
}

}  // namespace

void OpenFile::read(std::uint64_t offset, std::span<char> into) const {
  while (!into.empty()) {
    const long count = count_or_error(
        ::pread(descriptor.get(), into.data(), into.size(), static_cast<off_t>(offset)));
    if (count == -EINTR) continue;
    if (count < 0) {
      throw_system_error(static_cast<int>(-count),
                         fmt::format("cannot read {} at offset {}", path, offset));
    }
    if (count == 0) {
      throw std::runtime_error(fmt::format(
          "{}: offset {}: the file was truncated while it was being read", path, offset));
    }
    into = into.subspan(static_cast<std::size_t>(count));
    offset += static_cast<std::uint64_t>(count);
  }
}

std::uint64_t OpenFile::checksum() const {
  uLong sum = 0;
  std::vector<char> bytes(std::size_t{256} << 10);
  for (std::uint64_t offset = 0; offset < size; offset += bytes.size()) {
    bytes.resize(std::min<std::uint64_t>(bytes.size(), size - offset));
    read(offset, bytes);
    sum = ::crc32_z(sum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  }
  return sum;
}

std::vector<std::shared_ptr<OpenFile>> open_shared_files() {
  FileRegistry& registry = FileRegistry::instance();
  const std::scoped_lock lock(registry.mutex);
  std::vector<std::shared_ptr<OpenFile>> files;
  for (const auto& [number, entry] : registry.files) {
    if (std::shared_ptr<OpenFile> file = entry.lock()) files.push_back(std::move(file));
  }
  return files;
}

}  // namespace detail

SharedFile::SharedFile(const std::string& path) : file_(detail::open_and_register(path)) {}

bool SharedFile::worth_splitting() const {
  return size() >= detail::least_split_bytes &&
         (file_->is_on_another_rank() || detail::seems_cached(*file_));
}

const std::string& SharedFile::path() const { return file_->path; }
std::uint64_t SharedFile::size() const { return file_->size; }

void SharedFile::read(std::uint64_t offset, std::span<char> into) const {
  file_->read(offset, into);
}

bool SharedFile::reaches(const Encoder& out) const {
  if (out.recipient_ == nullptr) return false;
  const std::optional<std::size_t> rank = out.recipient_->rank;
  return rank ? *rank < file_->is_on_rank.size() && file_->is_on_rank[*rank]
              : file_->is_inherited.load();
}

void Codec<SharedFile>::encode(const SharedFile& file, Encoder& out) {
  if (!file.reaches(out))
    throw std::runtime_error(file.path() + " is not shared with the process that it is sent to");
  out.recipient_->gets_part_of_file = true;
  out.write(file.file_->number);
}

SharedFile Codec<SharedFile>::decode(Decoder& in) {
  detail::FileRegistry& registry = detail::FileRegistry::instance();
  const std::scoped_lock lock(registry.mutex);
  return SharedFile(
      std::shared_ptr<const detail::OpenFile>(registry.files.at(in.read<std::uint64_t>())));
}

}  // namespace weir
