// The lines of a log as it grows, is rotated or is truncated, however far behind its reader is.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "runtime/io/decoders.hpp"
#include "runtime/io/line_cutter.hpp"
#include "runtime/io/line_input.hpp"
#include "runtime/io/log_copies.hpp"
#include "runtime/io/log_watcher.hpp"
#include "support/text.hpp"

namespace weir::detail {
namespace {

std::string bytes_at(const FileSource& file, std::uint64_t offset, std::size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(
      std::max(::pread(file.descriptor(), bytes.data(), size, static_cast<off_t>(offset)), 0L));
  return bytes;
}

struct Head {
  std::uint64_t offset = 0;
  std::string bytes;
};

// A writer that does not append goes on at its old offset after a truncation, behind a hole.
Head head_of(const FileSource& file) {
  const off_t data = ::lseek(file.descriptor(), 0, SEEK_DATA);
  if (data < 0 && errno == ENXIO) return {};
  for (std::uint64_t offset = std::max<off_t>(data, 0);;) {
    std::string bytes = bytes_at(file, offset, head_bytes);
    if (!bytes.starts_with('\0')) return {offset, std::move(bytes)};
    offset += std::min(bytes.find_first_not_of('\0'), bytes.size());
  }
}

// The bytes of one generation of a log, which end only once it has been replaced or truncated.
class GrowingFile final : public ByteSource {
 public:
  GrowingFile(std::unique_ptr<FileSource> file, const std::string& path, LogWatcher& watcher,
              LogCopies& copies)
      : file_(std::move(file)), path_(path), watcher_(watcher), copies_(copies) {
    watcher.watch(*file_);
  }

  ReadResult read(std::span<char> into) override {
    if (truncated()) return copy_ ? copy_->read(into) : ReadResult{ReadStatus::end};
    if (std::exchange(at_end_, false)) watcher_.take_events();
    const std::optional<std::uint64_t> size = file_->size();
    if (head_.bytes.empty()) begin();
    if (truncated()) return read(into);
    const std::uint64_t offset = file_->offset();
    const ReadResult result = head_.bytes.empty() ? ReadResult{ReadStatus::end} : file_->read(into);
    if (result.status == ReadStatus::not_yet) return result;
    // Looking after the read shows that it, too, came from before any truncation.
    if (!next_ && !is_intact(offset)) {
      recover(offset);
      return read(into);
    }
    if (result.status == ReadStatus::data) {
      const std::span<char> last = into.first(result.size).last(std::min(result.size, tail_bytes));
      tail_.append(last.data(), last.size());
      tail_.erase(0, tail_.size() - std::min(tail_.size(), tail_bytes));
      return result;
    }
    if (next_) return result;
    next_ = watcher_.open_successor(*file_);
    if (next_) return read(into);  // for what was written just before the rotation
    // That took the events, one of which may have told of a write.
    if (file_->size() != size) return read(into);
    at_end_ = true;
    return {ReadStatus::not_yet};
  }

  Readiness readiness() const { return at_end_ ? watcher_.readiness() : file_->readiness(); }
  bool truncated() const { return !file_; }

  /// After the end: the file to go on with.
  std::unique_ptr<FileSource> take_next() { return std::move(next_); }

 private:
  static constexpr std::size_t tail_bytes = 4096;

  // Whole generations may have been written, copied and truncated before this one.
  void begin() {
    copies_.look();
    head_ = head_of(*file_);
    file_->seek(head_.offset);
    const std::optional<std::string> missed = copies_.missed_before(head_.bytes);
    if (!missed || next_ || !watcher_.is_current(*file_)) return;
    copy_ = copies_.take(*missed);
    note(fmt::format("{} was truncated before it had been read: its lines come from its copy {}",
                     path_, copy_->name()));
    next_ = std::move(file_);
  }

  bool is_intact(std::uint64_t offset) {
    if (!head_.bytes.empty() && tail_.size() < tail_bytes) {  // the head may still grow
      std::string head = bytes_at(*file_, head_.offset, head_bytes);
      if (!head.starts_with(head_.bytes)) return false;
      head_.bytes = std::move(head);
    }
    return bytes_at(*file_, offset - tail_.size(), tail_.size()) == tail_;
  }

  void recover(std::uint64_t offset) {
    copies_.look();
    copy_ = copies_.take(head_.bytes);
    if (copy_) copy_->seek(offset);
    note(fmt::format("{} was truncated after {} bytes had been read: {}", path_, offset,
                     copy_ ? "the rest comes from its copy " + copy_->name()
                           : "any lines beyond them are lost"));
    next_ = std::move(file_);
  }

  std::unique_ptr<FileSource> file_;  // null once it was truncated
  std::unique_ptr<LogCopy> copy_;     // read instead from then on
  std::unique_ptr<FileSource> next_;
  const std::string& path_;
  LogWatcher& watcher_;
  LogCopies& copies_;
  Head head_;
  std::string tail_;  // the last bytes read: if they change, the file was truncated, and regrown
  bool at_end_ = false;
};

class FollowedLines final : public LineInput {
 public:
  FollowedLines(std::string path, std::uint64_t input, const ReadOptions& options)
      : path_(std::move(path)), input_(input), options_(options) {
    start(std::make_unique<FileSource>(path_));
  }

  ReadStatus read(std::optional<Lines>& lines) override {
    if (!ended_) {
      const ReadStatus status = cutter_.read(*text_, lines);
      if (!options_.cut_long_lines) cutter_.refuse_overlong(path_);
      ended_ = status == ReadStatus::end;
      return ended_ ? ReadStatus::data : status;
    }
    lines = cutter_.finish(file_->truncated());
    if (!lines) start(file_->take_next());
    return ReadStatus::data;
  }

  Readiness readiness() const override { return file_->readiness(); }

 private:
  void start(std::unique_ptr<FileSource> next) {
    if (file_ == nullptr || !file_->truncated())
      copies_ = std::make_unique<LogCopies>(watcher_.target());
    auto file = std::make_unique<GrowingFile>(std::move(next), path_, watcher_, *copies_);
    file_ = file.get();
    text_ = as_utf8(gunzipped(std::move(file), path_), path_);
    cutter_ = {input_, options_.longest_line};
    ended_ = false;
  }

  std::string path_;
  std::uint64_t input_;
  ReadOptions options_;
  LogWatcher watcher_{path_};
  std::unique_ptr<LogCopies> copies_;
  std::unique_ptr<ByteSource> text_;
  GrowingFile* file_ = nullptr;  // the bottom of `text_`
  LineCutter cutter_{input_, options_.longest_line};
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<LineInput> follow_file(const std::string& path, std::uint64_t input,
                                       const ReadOptions& options) {
  return std::make_unique<FollowedLines>(path, input, options);
}

}  // namespace weir::detail
