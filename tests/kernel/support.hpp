// What the channel's tests share.
#pragma once

#include <doctest/doctest.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <functional>
#include <string>
#include <thread>
#include <utility>

#include "weir/message_channel.hpp"
#include "weir/shared_channel.hpp"

namespace weir::test {

using namespace std::chrono_literals;

/// Long enough that only a hang reaches it, on a machine that is busy with other things.
inline constexpr std::chrono::seconds patience{20};

inline constexpr auto ignore = [](auto&&) {};

/// A channel whose positions start at `start`.
template <class T, class S = NoSignal>
std::pair<Sender<T, S>, Receiver<T, S>> channel_at(detail::Position start,
                                                   const ChannelOptions& options) {
  const auto home = std::make_shared<detail::HeapHome>(
      detail::cargo_of<T, S>.layout(options),
      detail::HeapHome::Setup{.destroy_leftovers = detail::destroy_leftovers<T, S>,
                              .start = start});
  return {detail::Access::make<Sender<T, S>>(home->claim(detail::Side::sender), options.wait),
          detail::Access::make<Receiver<T, S>>(home->claim(detail::Side::receiver), options.wait)};
}

/// Both ends in this process, on the heap or on a segment.
template <class T, class S = NoSignal>
std::pair<Sender<T, S>, Receiver<T, S>> make_ends(bool shared, const ChannelOptions& options) {
  if (!shared) return make_channel<T, S>(options);
  InheritedChannel<T, S> channel(options);
  return {InheritedChannel(channel).claim_sender(), channel.claim_receiver()};
}

/// All that has arrived, as in "1 2 <7> 3 " for three items and a signal. A tap's gap is "[ITEMS
/// SIGNALS] ".
template <class End>
std::string drain(End& rx) {
  std::string text;
  const auto on_items = [&](std::span<const int> items) {
    for (const int item : items) text += std::to_string(item) + ' ';
  };
  const auto on_signal = [&](int signal) { text += '<' + std::to_string(signal) + "> "; };
  const auto on_gap = [&](Gap gap) {
    text += '[' + std::to_string(gap.items) + ' ' + std::to_string(gap.signals) + "] ";
  };
  for (bool more = true; more;) {
    if constexpr (requires { rx.try_receive(on_items, on_signal, on_gap); }) {
      more = rx.try_receive(on_items, on_signal, on_gap);
    } else {
      more = rx.try_receive(on_items, on_signal);
    }
  }
  return text;
}

inline bool send_text(MessageSender& tx, std::string_view text) {
  return tx.try_send(std::as_bytes(std::span(text)));
}

inline std::string next_text(MessageReceiver& rx) {
  std::string text = "(none)";
  (void)rx.try_receive([&](std::span<const std::byte> bytes) {
    text.assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  });
  return text;
}

/// Whether the release check has asked for the long form of a test.
inline bool is_long_form() { return std::getenv("WEIR_LONG_TESTS") != nullptr; }

template <class Error>
void check_refusal(const std::function<void()>& action, const std::string& words) {
  std::string message = "nothing was thrown";
  try {
    action();
  } catch (const Error& error) {
    message = error.what();
  }
  INFO(message, "\nshould have: ", words);
  CHECK(message.find(words) != std::string::npos);
}

/// A forked process. It exits with what `body` returns, or is killed with this object.
class Child {
 public:
  static constexpr int threw = 99;

  explicit Child(const std::function<int()>& body) : id_(::fork()) {
    REQUIRE(id_ >= 0);
    if (id_ != 0) return;
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    try {
      ::_exit(body());
    } catch (...) {
      ::_exit(threw);
    }
  }

  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { kill(); }

  void signal(int number) const { ::kill(id_, number); }

  void stop() const {
    signal(SIGSTOP);
    ::waitpid(id_, nullptr, WUNTRACED);
  }

  void kill() {
    if (id_ <= 0) return;
    signal(SIGKILL);
    join();
  }

  /// Its exit status, or minus the signal that ended it.
  int join() {
    int status = 0;
    ::waitpid(std::exchange(id_, 0), &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  }

 private:
  pid_t id_;
};

/// Ends a child as a crash would: no destructor runs.
[[noreturn]] inline void crash() { ::_exit(0); }

inline double thread_cpu_seconds() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

/// The share of a CPU that the calling thread uses in `action`.
inline double cpu_share_of(const std::function<void()>& action) {
  const auto start = std::chrono::steady_clock::now();
  const double used = thread_cpu_seconds();
  action();
  return (thread_cpu_seconds() - used) /
         std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace weir::test
