#include "runtime/exec/interrupt.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <mutex>
#include <vector>

#include "support/descriptor.hpp"

namespace weir::detail {
namespace {

using Clock = std::chrono::steady_clock;

// Launchers such as timeout(1) deliver one interrupt twice: to the process and to its group.
constexpr std::chrono::milliseconds same_interrupt{500};

std::mutex mutex;
int scopes = 0;
std::vector<int> handled;
std::atomic<int> wake_up{-1};
std::atomic<Clock::time_point> first_interrupt{};

void on_interrupt(int number) {
  const int saved = errno;
  const Clock::time_point now = Clock::now();
  Clock::time_point first{};
  if (first_interrupt.compare_exchange_strong(first, now)) {
    ::eventfd_write(wake_up, 1);
  } else if (now - first > same_interrupt) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
  errno = saved;
}

}  // namespace

InterruptScope::InterruptScope() {
  const std::scoped_lock lock(mutex);
  if (scopes == 0) {
    wake_up = ::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (wake_up < 0) throw_system_error(errno, "cannot make an eventfd");
    first_interrupt = Clock::time_point{};
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
      struct sigaction current {};
      ::sigaction(number, nullptr, &current);
      if (current.sa_handler != SIG_DFL) continue;
      std::signal(number, on_interrupt);
      handled.push_back(number);
    }
  }
  ++scopes;
}

InterruptScope::~InterruptScope() {
  const std::scoped_lock lock(mutex);
  if (--scopes != 0) return;
  for (const int number : handled) std::signal(number, SIG_DFL);
  handled.clear();
  ::close(wake_up.exchange(-1));
  first_interrupt = Clock::time_point{};
}

void InterruptScope::ignore_signals() noexcept {
  std::signal(SIGINT, SIG_IGN);
  for (const int number : handled) std::signal(number, SIG_IGN);
}

bool InterruptScope::interrupted() noexcept {
  return first_interrupt.load(std::memory_order_relaxed) != Clock::time_point{};
}

int InterruptScope::descriptor() noexcept { return wake_up; }

}  // namespace weir::detail
