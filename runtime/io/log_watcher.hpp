// Wakes the reader of a log when it changes, and knows where rotation has put its successors.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "runtime/io/file_source.hpp"
#include "support/descriptor.hpp"

namespace weir::detail {

/// The kernel queues the renames in the log's folder, so a reader that is far behind can replay
/// them. A timer stands in where inotify is refused, or sees nothing, as on network file systems.
class LogWatcher {
 public:
  /// Make it before the log is opened.
  explicit LogWatcher(std::string path);

  /// From now on, wakes when `file` is written to.
  void watch(const FileSource& file);

  /// Takes the events so far, so that `readiness` waits for the next.
  void take_events();

  Readiness readiness() const { return {epoll_.get()}; }

  /// The log's path without symbolic links.
  const std::filesystem::path& target() const { return target_; }

  /// Whether `file` has the log's name now.
  bool is_current(const FileSource& file) const;

  /// The oldest file that has had the log's name after `current`, once it is in use. Notes each
  /// that is gone.
  std::unique_ptr<FileSource> open_successor(const FileSource& current);

 private:
  struct Successor {
    std::filesystem::path path;  // empty if it has left the folder
    std::uint32_t cookie = 0;    // of the rename that took its last name
  };
  struct Event {
    std::filesystem::path path;
    std::uint32_t mask;
    std::uint32_t cookie;
  };

  bool watch_folder_of(const std::filesystem::path& file);
  std::vector<Event> read_events();
  void replay(const Event& event);
  void retarget(const std::filesystem::path& target);
  std::string next_path() const;

  std::string path_;
  std::filesystem::path link_;  // `path_` without symbolic links in its folder
  std::filesystem::path target_;
  Descriptor inotify_;
  Descriptor timer_;
  Descriptor epoll_;
  int file_watch_ = -1;
  std::map<int, std::filesystem::path> folders_;  // by watch
  std::deque<Successor> successors_;
  // Since `target_` was set: how often the link was made anew, and the new files named like it.
  std::size_t new_links_ = 0;
  std::vector<std::filesystem::path> namesakes_;
};

}  // namespace weir::detail
