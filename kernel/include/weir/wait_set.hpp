// One thread waits on many ends, of any types, between threads or processes.
//
//   weir::WaitSet set;
//   for (auto& rx : receivers) set.add(rx);
//   while (const auto ready = set.wait(token)) receivers[*ready].try_receive(on_items);
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

#include "weir/channel.hpp"
#include "weir/detail/end/watch_list.hpp"

namespace weir {

/// A set and its ends belong to one thread at a time. An end is ready when its next call would not
/// wait, so also when its stream has ended. Ready ends take turns. Where Linux refuses a
/// descriptor, the constructor or `add` throws ChannelError with the cause.
class WaitSet {
 public:
  WaitSet() : WaitSet(Wait::sleep) {}
  explicit WaitSet(Wait how) : list_(std::make_unique<detail::WatchList>(how)) {}

  /// Adds an end of any kind, of a channel or a broadcast. Ids count from 0, and none
  /// is used twice. The id follows an end that is moved, and an end that is destroyed or assigned
  /// to leaves the set. Throws std::invalid_argument for an end that is in a set already.
  template <class End>
  std::size_t add(End& end) {
    return list_->add(detail::Access::end_of(end));
  }

  /// Does nothing for an id that is not in the set.
  void remove(std::size_t id) noexcept { list_->remove(id); }

  /// The id of a ready end. Empty only if the set is.
  std::optional<std::size_t> wait() {
    if (list_->empty()) return std::nullopt;
    return wait_until(detail::never);
  }

#if defined(__cpp_lib_jthread)
  /// Empty once `token` has fired, even if an end is ready.
  std::optional<std::size_t> wait(const std::stop_token& token) {
    if (token.stop_requested()) return std::nullopt;
    // Registering with a token takes its lock, which an end that is ready need not pay for.
    if (const std::size_t id = list_->find_ready_now(); id != detail::WatchList::none) return id;
    const std::stop_callback wake(token, [&poller = list_->poller()] { poller.ring(); });
    return if_any(list_->wait(detail::never, [&] { return token.stop_requested(); }));
  }
#endif

  [[nodiscard]] std::optional<std::size_t> try_wait() { return wait_until(detail::at_once); }

  template <class Rep, class Period>
  [[nodiscard]] std::optional<std::size_t> try_wait_for(
      std::chrono::duration<Rep, Period> timeout) {
    return wait_until(detail::deadline_after(timeout));
  }

  /// For epoll, Asio or io_uring: after an empty `try_wait`, it becomes readable once an end is
  /// ready. Call `try_wait` then until it is empty again. Do not read or close it.
  int descriptor() { return list_->descriptor(); }

 private:
  std::optional<std::size_t> wait_until(detail::Deadline deadline) {
    return if_any(list_->wait(deadline, [] { return false; }));
  }

  static std::optional<std::size_t> if_any(std::size_t id) noexcept {
    if (id == detail::WatchList::none) return std::nullopt;
    return id;
  }

  std::unique_ptr<detail::WatchList> list_;
};

}  // namespace weir
