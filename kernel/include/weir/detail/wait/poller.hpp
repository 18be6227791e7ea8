// The descriptor that a wait set sleeps on. The memory-model check replaces this file.
//
// An end in this process rings an eventfd. An end in another process reads or writes a byte of the
// segment's file, which inotify reports: that needs no name of its own, and exactly the channel's
// permissions. inotify also reports that a process has closed the file, as one does when it dies.
#pragma once

#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "weir/detail/errors.hpp"
#include "weir/detail/platform.hpp"

namespace weir::detail {

/// Not in /proc/self, which lists no descriptors once the main thread has exited.
inline std::array<char, 40> path_of_descriptor(int descriptor) noexcept {
  std::array<char, 40> path{};
  std::snprintf(path.data(), path.size(), "/proc/thread-self/fd/%d", descriptor);
  return path;
}

class Poller {
 public:
  /// Stands for every file in what `drain` reports.
  static constexpr int any_file = -1;

  Poller() { include(bell_); }

  int descriptor() const noexcept { return epoll_.number; }
  void ring() const noexcept { ::eventfd_write(bell_.number, 1); }

  /// Watches a segment's file for the end `side`. Both ends of one file get the same number.
  int watch(int file, Side side) {
    if (!files_) {
      include(files_.emplace(::inotify_init1(IN_CLOEXEC | IN_NONBLOCK), "an inotify instance"));
    }
    const std::uint32_t bell = side == Side::receiver ? IN_MODIFY : IN_ACCESS;
    return checked(::inotify_add_watch(files_->number, path_of_descriptor(file).data(),
                                       bell | departures | IN_MASK_ADD),
                   "an inotify watch");
  }

  void unwatch(int file) noexcept { ::inotify_rm_watch(files_->number, file); }

  /// Must precede `set_alarm`.
  void add_timer() {
    include(
        timer_.emplace(::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK), "a timer"));
  }

  /// Makes the descriptor readable from `time` on, in place of any earlier alarm.
  void set_alarm(Clock::time_point time) noexcept {
    if (std::exchange(alarm_, time) == time) return;
    const bool is_off = time == Clock::time_point::max();
    const itimerspec once{{}, is_off ? timespec{} : to_timespec(time.time_since_epoch())};
    ::timerfd_settime(timer_->number, TFD_TIMER_ABSTIME, &once, nullptr);
  }

  /// Returns when the descriptor is readable, after `limit`, or earlier.
  void wait(Clock::duration limit) const noexcept {
    pollfd readable{descriptor(), POLLIN, 0};
    const timespec timeout = to_timespec(limit);
    ::ppoll(&readable, 1, &timeout, nullptr);
  }

  /// Forgets every ring. Calls `on_departure` with each watched file that has been closed or has
  /// lost its name.
  template <class OnDeparture>
  void drain(OnDeparture on_departure) {
    eventfd_t rings = 0;
    ::eventfd_read(bell_.number, &rings);
    if (files_) read_file_events(on_departure);
  }

 private:
  static constexpr std::uint32_t departures = IN_CLOSE_WRITE | IN_ATTRIB;

  struct Descriptor {
    Descriptor(int made, const char* what) : number(checked(made, what)) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { ::close(number); }

    int number;
  };

  static int checked(int result, const char* what) {
    if (result >= 0) return result;
    const bool is_limit = errno == EMFILE || errno == ENOSPC;
    const std::string cause = std::generic_category().message(errno) +
                              (is_limit ? " (see `ulimit -n` and `sysctl fs.inotify`)" : "");
    throw_error<ChannelError>(std::string("a wait set cannot get ") + what + ": " + cause);
  }

  void include(const Descriptor& source) const {
    epoll_event event{.events = EPOLLIN, .data = {.fd = source.number}};
    checked(::epoll_ctl(descriptor(), EPOLL_CTL_ADD, source.number, &event), "an epoll watch");
  }

  // Events on a file carry no name, so all have one size. A lost event is `any_file`'s.
  template <class OnDeparture>
  void read_file_events(OnDeparture& on_departure) {
    std::array<std::byte, 256 * sizeof(inotify_event)> events;
    for (ssize_t size = events.size(); size == events.size();) {
      size = ::read(files_->number, events.data(), events.size());
      for (ssize_t at = 0; at < size; at += sizeof(inotify_event)) {
        inotify_event event;
        std::memcpy(&event, &events[at], sizeof event);
        if ((event.mask & (departures | IN_Q_OVERFLOW)) != 0) on_departure(event.wd);
      }
    }
  }

  Descriptor epoll_{::epoll_create1(EPOLL_CLOEXEC), "an epoll instance"};
  Descriptor bell_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "an eventfd"};
  std::optional<Descriptor> timer_;
  std::optional<Descriptor> files_;
  Clock::time_point alarm_ = Clock::time_point::max();
};

}  // namespace weir::detail
