#include "runtime/io/log_watcher.hpp"

#include <fmt/format.h>
#include <sys/epoll.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include "support/text.hpp"

namespace weir::detail {
namespace {

bool is_same_file(const struct stat& named, const FileSource& file) {
  struct stat opened {};
  return ::fstat(file.descriptor(), &opened) == 0 && named.st_ino == opened.st_ino &&
         named.st_dev == opened.st_dev;
}

bool is_arrival(std::uint32_t mask) { return (mask & (IN_CREATE | IN_MOVED_TO)) != 0; }

std::string without_digits(std::string text) {
  std::erase_if(text, [](char byte) { return byte >= '0' && byte <= '9'; });
  return text;
}

}  // namespace

LogWatcher::LogWatcher(std::string path)
    : path_(std::move(path)),
      link_(std::filesystem::weakly_canonical(std::filesystem::absolute(path_).parent_path()) /
            std::filesystem::path(path_).filename()),
      target_(std::filesystem::weakly_canonical(path_)),
      inotify_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)),
      timer_(::timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC)),
      epoll_(::epoll_create1(EPOLL_CLOEXEC)) {
  constexpr timespec period{0, 100'000'000};
  constexpr itimerspec periodic{period, period};
  epoll_event readable{EPOLLIN, {}};
  if (::timerfd_settime(timer_.get(), 0, &periodic, nullptr) != 0 ||
      ::epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, timer_.get(), &readable) != 0) {
    throw_system_error(errno, "cannot make a timer to follow " + path_);
  }
  if (::epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, inotify_.get(), &readable) != 0 ||
      !watch_folder_of(link_) || !watch_folder_of(target_)) {
    note("inotify is refused, so " + path_ +
         " is polled: a file may be missed if it is renamed twice in a row");
  }
}

void LogWatcher::watch(const FileSource& file) {
  ::inotify_rm_watch(inotify_.get(), file_watch_);
  const std::string path = "/proc/self/fd/" + std::to_string(file.descriptor());
  file_watch_ = ::inotify_add_watch(inotify_.get(), path.c_str(), IN_MODIFY);
}

bool LogWatcher::watch_folder_of(const std::filesystem::path& file) {
  const int watch = ::inotify_add_watch(inotify_.get(), file.parent_path().c_str(),
                                        IN_CREATE | IN_MOVE | IN_DELETE);
  if (watch >= 0) folders_[watch] = file.parent_path();
  return watch >= 0;
}

bool LogWatcher::is_current(const FileSource& file) const {
  struct stat named {};
  return ::stat(target_.c_str(), &named) == 0 && is_same_file(named, file);
}

std::vector<LogWatcher::Event> LogWatcher::read_events() {
  std::vector<Event> events;
  alignas(inotify_event) std::array<char, 4096> bytes;
  [[maybe_unused]] const long ticks = ::read(timer_.get(), bytes.data(), sizeof(std::uint64_t));
  for (long size = 0; (size = ::read(inotify_.get(), bytes.data(), bytes.size())) > 0;) {
    for (std::size_t at = 0; at < static_cast<std::size_t>(size);) {
      const auto& event = *reinterpret_cast<const inotify_event*>(&bytes[at]);
      at += sizeof event + event.len;
      if ((event.mask & IN_Q_OVERFLOW) != 0) {
        note("too much changed in the folder of " + path_ + ": a rotated file may be missed");
        successors_.clear();
        events.clear();
      } else if (event.len != 0) {
        events.push_back({folders_[event.wd] / event.name, event.mask, event.cookie});
      }
    }
  }
  return events;
}

void LogWatcher::take_events() {
  const std::vector<Event> events = read_events();
  std::error_code is_missing;
  const std::filesystem::path target = std::filesystem::canonical(path_, is_missing);
  const auto is_new_link = [&](const Event& event) {
    return link_ != target_ && event.path == link_ && is_arrival(event.mask);
  };
  // Only the last link can still be read, and the events after it are of its target.
  auto links_to_come = std::ranges::count_if(events, is_new_link);
  for (const Event& event : events) {
    if (links_to_come > 0 && is_new_link(event)) {
      ++new_links_;
      if (--links_to_come == 0 && !is_missing) retarget(target);
    } else {
      replay(event);
    }
  }
  if (!is_missing) retarget(target);
}

void LogWatcher::replay(const Event& event) {
  const bool arrived = is_arrival(event.mask);
  bool is_known = false;
  for (Successor& file : successors_) {
    const bool was_awaited = event.mask == IN_CREATE && file.path == event.path;
    if (was_awaited || (arrived && event.cookie != 0 && event.cookie == file.cookie)) {
      file = {event.path};
      is_known = true;
    } else if (file.path == event.path && event.mask == IN_DELETE && event.path != target_) {
      file.path += ".gz";  // where logrotate puts what it compresses
    } else if (file.path == event.path) {
      file = {"", arrived ? 0 : event.cookie};
    }
  }
  if (arrived && !is_known && event.path == target_) successors_.push_back({event.path});

  std::erase(namesakes_, event.path);
  if (arrived && link_ != target_ && event.path != target_ &&
      without_digits(event.path) == without_digits(target_)) {
    namesakes_.push_back(event.path);
  }
}

// No event says where a link pointed. But if as many files named like the log have appeared as
// links were missed, it pointed to those.
void LogWatcher::retarget(const std::filesystem::path& target) {
  const std::size_t missed = std::max<std::size_t>(std::exchange(new_links_, 0), 1) - 1;
  if (target == target_) return;
  std::erase(namesakes_, target);
  if (namesakes_.size() == missed) {
    for (const std::filesystem::path& path : namesakes_) successors_.push_back({path});
  } else if (missed != 0) {
    note(fmt::format("{} has pointed to {} more file{} between {} and {}, which could not be found",
                     path_, missed, missed == 1 ? "" : "s", target_.string(), target.string()));
  }
  namesakes_.clear();
  successors_.push_back({target});
  target_ = target;
  watch_folder_of(target_);
}

std::string LogWatcher::next_path() const {
  return successors_.empty() ? target_ : successors_.front().path;
}

std::unique_ptr<FileSource> LogWatcher::open_successor(const FileSource& current) {
  for (;;) {
    const bool was_queued = !successors_.empty();
    const std::string path = next_path();
    struct stat named {};
    const bool exists = ::stat(path.c_str(), &named) == 0;
    // A daemon writes to its old file until it is told to reopen, so an empty new one must wait.
    if (exists && named.st_size == 0 && successors_.size() <= 1) return nullptr;

    std::unique_ptr<FileSource> file;
    try {
      if (exists && !is_same_file(named, current)) file = std::make_unique<FileSource>(path);
    } catch (const std::system_error& error) {
      if (error.code() != std::errc::no_such_file_or_directory) throw;
      continue;
    }
    take_events();
    // The name may have passed to another file while it was being opened.
    if (was_queued == successors_.empty() || next_path() != path) continue;
    if (!was_queued) return file;
    successors_.pop_front();
    if (file) return file;
    if (!exists) note(path_ + " was rotated, and one of its files went before it could be read");
  }
}

}  // namespace weir::detail
