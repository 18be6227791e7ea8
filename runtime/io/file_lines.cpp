// The lines of several files in order.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <deque>

#include "runtime/io/file_part.hpp"
#include "runtime/io/line_cutter.hpp"
#include "runtime/io/line_input.hpp"
#include "runtime/io/reader.hpp"

namespace weir::detail {
namespace {

bool is_regular_file(const std::string& path) {
  struct stat status {};
  return path != "-" && ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

class FileLines final : public LineInput {
 public:
  FileLines(std::vector<std::string> paths, const ReadOptions& options,
            std::vector<SharedFile> shared)
      : paths_(std::move(paths)), options_(options), shared_(std::move(shared)) {
    for (const std::string& path : paths_) {
      if (path == "-" || ::faccessat(AT_FDCWD, path.c_str(), R_OK, AT_EACCESS) == 0) continue;
      const int error = errno;
      throw_system_error(error, "cannot read " + path);
    }
    if (!options.follow || paths_.empty() || !is_regular_file(paths_.back())) return;
    followed_ = follow_file(paths_.back(), paths_.size() - 1, options);
    paths_.pop_back();
    // A rotation would give the older logs each other's names.
    while (open_.size() < paths_.size()) open_next();
  }

  ReadStatus read(std::optional<Lines>& lines) override {
    if (index_ == paths_.size()) return followed_ ? followed_->read(lines) : ReadStatus::end;
    if (open_.empty() && !splitting_) {
      if (index_ < shared_.size()) part_ = FilePart::first(shared_[index_], options_);
      splitting_ = part_.has_value();
      if (!splitting_) open_next();
    }
    return splitting_ ? deal_part(lines) : read_stream(lines);
  }

  Readiness readiness() const override {
    return open_.empty() ? followed_->readiness() : open_.front().reader.readiness();
  }

 private:
  struct File {
    Reader reader;
    LineCutter cutter;
    bool ended = false;
  };

  ReadStatus deal_part(std::optional<Lines>& lines) {
    splitting_ = part_.has_value();
    if (part_) {
      part_->stop_at_long_line();
      lines = part_->unread(index_);
      part_ = part_->next();
    } else {
      lines.emplace("", index_++);
    }
    return ReadStatus::data;
  }

  ReadStatus read_stream(std::optional<Lines>& lines) {
    File& file = open_.front();
    if (!file.ended) {
      const ReadStatus status = file.cutter.read(file.reader, lines);
      if (!options_.cut_long_lines) file.cutter.refuse_overlong(file.reader.name());
      file.ended = status == ReadStatus::end;
      return file.ended ? ReadStatus::data : status;
    }
    lines = file.cutter.finish();
    if (!lines) {
      lines.emplace("", index_++);
      open_.pop_front();
    }
    return ReadStatus::data;
  }

  void open_next() {
    const std::size_t index = index_ + open_.size();
    open_.push_back({Reader(paths_[index], Decoding::text), {index, options_.longest_line}});
  }

  std::vector<std::string> paths_;
  ReadOptions options_;
  std::vector<SharedFile> shared_;  // for the first paths
  std::size_t index_ = 0;           // of the file that is being read
  std::deque<File> open_;           // that file, and perhaps those after it
  bool splitting_ = false;
  std::optional<FilePart> part_;  // the next to deal out
  std::unique_ptr<LineInput> followed_;
};

}  // namespace

std::unique_ptr<LineInput> open_files(std::vector<std::string> paths, const ReadOptions& options,
                                      std::vector<SharedFile> shared) {
  return std::make_unique<FileLines>(std::move(paths), options, std::move(shared));
}

}  // namespace weir::detail
