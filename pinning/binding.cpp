// Binding uses the system calls themselves: hwloc would first have to read the whole topology,
// which a short run on a few CPUs never needs.
#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <mutex>
#include <system_error>

#include "pinning/cpu_list.hpp"
#include "weir/pinning.hpp"

namespace weir {
namespace {

using Mask = std::array<cpu_set_t, detail::max_cpus / CPU_SETSIZE>;

std::vector<unsigned> cpus_of(pid_t thread) {
  Mask mask{};
  if (sched_getaffinity(thread, sizeof mask, mask.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot read the allowed CPUs");
  }
  const auto count = static_cast<std::size_t>(CPU_COUNT_S(sizeof mask, mask.data()));
  std::vector<unsigned> cpus;
  for (unsigned cpu = 0; cpus.size() < count; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

// Linux has no mask for a process: the main thread's stands for it. While that thread has the
// binding that we gave it, the mask from before counts.
struct MainThread {
  std::mutex mutex;
  std::vector<unsigned> bound;
  std::vector<unsigned> before;

  std::vector<unsigned> allowed() const {
    const std::vector<unsigned> now = cpus_of(getpid());
    return now == bound ? before : now;
  }
};

MainThread& main_thread() {
  static MainThread state;
  return state;
}

}  // namespace

std::vector<unsigned> allowed_cpus() {
  const std::lock_guard lock(main_thread().mutex);
  return main_thread().allowed();
}

std::vector<unsigned> this_thread_cpus() { return cpus_of(0); }

void bind_this_thread(unsigned cpu) { bind_this_thread(std::vector<unsigned>{cpu}); }

void bind_this_thread(std::vector<unsigned> cpus) {
  if (cpus.empty()) throw std::invalid_argument("a thread needs at least one CPU");
  std::sort(cpus.begin(), cpus.end());
  cpus.erase(std::unique(cpus.begin(), cpus.end()), cpus.end());

  MainThread& main = main_thread();
  std::unique_lock lock(main.mutex);
  const std::vector<unsigned> allowed = main.allowed();
  // Moving to a busy CPU can take a time slice, for which other threads need not wait.
  if (gettid() != getpid()) lock.unlock();

  Mask mask{};
  for (const unsigned cpu : cpus) {
    detail::require_allowed(cpu, allowed);
    CPU_SET_S(cpu, sizeof mask, mask.data());
  }
  // Another program, such as taskset -p, may change the mask before it is read back.
  constexpr int most_attempts = 3;
  std::vector<unsigned> actual;
  for (int attempt = 0; attempt < most_attempts && actual != cpus; ++attempt) {
    if (sched_setaffinity(0, sizeof mask, mask.data()) != 0) {
      const int error = errno;
      throw std::system_error(error, std::generic_category(),
                              "cannot bind a thread to CPU " + format_cpu_list(cpus));
    }
    actual = this_thread_cpus();
  }
  if (lock.owns_lock()) {
    main.bound = actual;
    main.before = allowed;
  }
  if (actual != cpus) {
    throw std::runtime_error(fmt::format("a thread asked for CPU {} and was bound to {}",
                                         format_cpu_list(cpus), format_cpu_list(actual)));
  }
}

}  // namespace weir
