// The lines of several files in order, and of the last one as it grows, rotates or is truncated.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <stdexcept>

#include "runtime/io/file_source.hpp"
#include "runtime/io/line_cutter.hpp"
#include "runtime/io/line_input.hpp"
#include "runtime/io/reader.hpp"

namespace weir::detail {
namespace {

// The last bytes that were read. If they change, the file was truncated, however it has grown
// since.
std::string bytes_before(const FileSource& file) {
  std::string bytes(std::min<std::uint64_t>(file.offset(), 256), '\0');
  const auto start = static_cast<off_t>(file.offset() - bytes.size());
  const long count = ::pread(file.descriptor(), bytes.data(), bytes.size(), start);
  bytes.resize(static_cast<std::size_t>(std::max(count, 0L)));
  return bytes;
}

// A daemon writes to its old file until it is told to reopen, so an empty new one does not count.
bool was_replaced(const FileSource& file, const std::string& path) {
  struct stat opened {};
  struct stat named {};
  return ::fstat(file.descriptor(), &opened) == 0 && ::stat(path.c_str(), &named) == 0 &&
         named.st_size > 0 && (named.st_ino != opened.st_ino || named.st_dev != opened.st_dev);
}

class FileLines final : public LineInput {
 public:
  FileLines(std::vector<std::string> paths, const ReadOptions& options)
      : paths_(std::move(paths)), options_(options) {
    for (const std::string& path : paths_) {
      if (path == "-" || ::faccessat(AT_FDCWD, path.c_str(), R_OK, AT_EACCESS) == 0) continue;
      const int error = errno;
      throw_system_error(error, "cannot read " + path);
    }
  }

  ReadStatus read(std::optional<Lines>& lines) override {
    if (!file_) {
      if (index_ == paths_.size()) return ReadStatus::end;
      file_.emplace(paths_[index_], index_, options_.longest_line);
    }
    if (file_->state == State::resting && !rest_is_over()) return ReadStatus::not_yet;
    if (file_->state == State::ended) return close(lines);

    const ReadStatus status = file_->cutter.read(file_->reader, lines);
    if (const auto offset = file_->cutter.overlong_offset(); offset && !options_.cut_long_lines) {
      throw std::runtime_error(fmt::format("{}: the line at offset {} is longer than {} bytes",
                                           file_->reader.name(), *offset, options_.longest_line));
    }
    if (status != ReadStatus::end) return status;
    if (is_followed() && file_->state != State::draining) return rest();
    file_->state = State::ended;
    return ReadStatus::data;
  }

  Readiness readiness() const override {
    return file_->state == State::resting ? Readiness{timer_.get()} : file_->reader.readiness();
  }

 private:
  enum class State {
    reading,
    resting,   // followed, and at its end for now
    draining,  // followed, and replaced by another
    ended,
  };

  struct File {
    File(const std::string& path, std::size_t index, std::size_t longest_line)
        : reader(path, Decoding::text), cutter(index, longest_line) {}

    Reader reader;
    LineCutter cutter;
    State state = State::reading;
    std::string last_bytes;
  };

  bool is_followed() {
    return options_.follow && index_ + 1 == paths_.size() && paths_[index_] != "-" &&
           file_->reader.file().size();
  }

  // A timer and not inotify, which sees nothing on network file systems.
  ReadStatus rest() {
    constexpr itimerspec tenth_of_a_second{{}, {0, 100'000'000}};
    if (!timer_) timer_ = Descriptor(::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC));
    if (!timer_ || ::timerfd_settime(timer_.get(), 0, &tenth_of_a_second, nullptr) != 0) {
      throw_system_error(errno, "cannot make a timer");
    }
    file_->state = State::resting;
    file_->last_bytes = bytes_before(file_->reader.file());
    return ReadStatus::not_yet;
  }

  bool rest_is_over() {
    if (!readiness().wait(0)) return false;
    const FileSource& file = file_->reader.file();
    if (file.size() < file.offset() || bytes_before(file) != file_->last_bytes) {
      file_->state = State::ended;
    } else {
      file_->state = was_replaced(file, paths_[index_]) ? State::draining : State::reading;
    }
    return true;
  }

  ReadStatus close(std::optional<Lines>& lines) {
    lines = file_->cutter.finish();
    if (lines) return ReadStatus::data;
    if (!is_followed()) lines.emplace("", index_++);
    file_.reset();
    return ReadStatus::data;
  }

  std::vector<std::string> paths_;
  ReadOptions options_;
  std::size_t index_ = 0;
  std::optional<File> file_;
  Descriptor timer_;
};

}  // namespace

std::unique_ptr<LineInput> open_files(std::vector<std::string> paths, const ReadOptions& options) {
  return std::make_unique<FileLines>(std::move(paths), options);
}

}  // namespace weir::detail
