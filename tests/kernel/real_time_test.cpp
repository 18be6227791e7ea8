// The manual's table of what can enter the kernel or take a page fault, row by row.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <array>
#include <atomic>
#include <cstring>
#include <future>

#include "tests/kernel/shared.hpp"
#include "weir/message_channel.hpp"
#include "weir/wait_set.hpp"

namespace weir::test {
namespace {

struct KernelEntries {
  long system_calls = 0;
  long page_faults = 0;
  bool operator==(const KernelEntries&) const = default;
};

std::atomic<long> trapped_calls;

long page_faults() {
  rusage usage{};
  ::getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_minflt + usage.ru_majflt;
}

// Runs `calls` on a thread whose system calls are counted and not made. Reading the clock or the
// CPU's number is one only where Linux has no other way, so those two are let through.
KernelEntries entries_of(const std::function<void()>& calls) {
  constexpr std::array allowed{SYS_getrusage, SYS_rt_sigreturn, SYS_clock_gettime, SYS_getcpu,
                               SYS_exit};
  std::vector<sock_filter> rules{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const unsigned call : allowed) {
    rules.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
    rules.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  }
  rules.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP));
  struct sigaction count {};
  count.sa_handler = [](int) { ++trapped_calls; };
  ::sigaction(SIGSYS, &count, nullptr);

  KernelEntries entries{-1, -1};
  std::thread([&] {
    const sock_fprog program{static_cast<unsigned short>(rules.size()), rules.data()};
    if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return;
    if (::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0) return;
    trapped_calls = 0;
    const long faults = page_faults();
    calls();
    entries = {trapped_calls, page_faults() - faults};
    ::syscall(SYS_exit, 0);  // the C library's own way out makes more calls
  }).join();
  return entries;
}

bool can_count() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  return false;
#else
  return entries_of([] { ::getppid(); }).system_calls == 1;
#endif
}

// Every call that does not wait, for several laps of each ring, also where it is refused.
KernelEntries entries_of_try_calls(bool shared, bool resident) {
  const ChannelOptions options{.capacity = 20'000, .signal_capacity = 3000, .resident = resident};
  auto plain = make_ends<long>(shared, options);
  auto marked = make_ends<long, long>(shared, options);
  auto bytes = make_ends<std::byte, MessageHeader>(shared, options);
  MessageSender out(std::move(bytes.first));
  MessageReceiver in(std::move(bytes.second));
  const auto fill = [](auto room) {
    return std::ranges::fill(room, typename decltype(room)::value_type{1}), room.size();
  };
  return entries_of([&] {
    for (int lap = 0; lap < 3; ++lap) {
      while (plain.first.try_push(1) && plain.second.peek() != nullptr) plain.first.size();
      while (plain.second.try_pop()) plain.second.size();
      do marked.first.commit(fill(marked.first.try_reserve_exactly(7)));
      while (marked.first.try_signal(1));
      while (marked.second.try_receive_at_least(7, ignore, ignore)) {
      }
      while (fill(out.try_reserve(999)) != 0) out.commit(999);
      while (in.try_receive(ignore)) {
      }
    }
  });
}

TEST_CASE("on a resident channel, a call that does not wait makes no system call and no fault" *
          doctest::skip(!can_count())) {
  for (const bool shared : {false, true}) {
    CAPTURE(shared);
    entries_of_try_calls(shared, true);  // faults the code and the stack in
    CHECK(entries_of_try_calls(shared, true) == KernelEntries{});
  }
  const KernelEntries first_touch = entries_of_try_calls(true, false);
  CHECK(first_touch.system_calls == 0);
  CHECK(first_touch.page_faults > 0);
}

TEST_CASE("a sender makes one system call for a receiver that waits, and none while it is awake" *
          doctest::skip(!can_count())) {
  for (const bool shared : {false, true}) {
    auto ends = make_ends<int>(shared, {});
    auto others = make_ends<int>(shared, {});
    const auto calls_of_pushes = [](Sender<int>& tx) {
      return entries_of([&] { tx.push(1) && tx.push(2) && tx.push(3); }).system_calls;
    };
    WaitSet set;
    set.add(ends.second);
    set.add(others.second);
    set.descriptor();
    CHECK_FALSE(set.try_wait());
    CHECK(calls_of_pushes(ends.first) == 1);
    CHECK(set.try_wait() == 0);
    CHECK(calls_of_pushes(ends.first) == 0);
    CHECK(calls_of_pushes(others.first) == 0);
  }
}

TEST_CASE("between threads, status and connected make no system call" *
          doctest::skip(!can_count())) {
  auto ends = make_channel<int>();
  const auto ask = [&] { ends.first.connected(), ends.second.status(); };
  CHECK(entries_of(ask).system_calls == 0);
}

TEST_CASE("an end that spins stays out of the kernel, and one that sleeps does not" *
          doctest::skip(!can_count())) {
  const auto calls_of_waiting = [](Wait wait) {
    auto ends = make_channel<int>({.wait = wait});
    return entries_of([&] { (void)ends.second.try_pop_for(300us); }).system_calls;
  };
  // It yields after it has lost its CPU, which on a busy machine happens in some of the tries.
  long fewest = calls_of_waiting(Wait::spin);
  for (int i = 0; i < 20 && fewest != 0; ++i) fewest = calls_of_waiting(Wait::spin);
  CHECK(fewest == 0);
  long most = 0;
  for (int i = 0; i < 20 && most == 0; ++i) most = calls_of_waiting(Wait::sleep);
  CHECK(most > 0);
}

TEST_CASE("a channel beyond the limit on locked memory names that limit, and leaves nothing") {
  const Name name;
  Child child([&] {
    const rlimit limit{65536, 65536};
    if (::setrlimit(RLIMIT_MEMLOCK, &limit) != 0) return 1;
    if (::geteuid() == 0 && ::setuid(61'001) != 0) return 0;  // root has no limit
    ::prctl(PR_SET_DUMPABLE, 1);
    const auto is_refused = [](const auto& make) {
      try {
        make({.capacity = 1 << 20, .resident = true});
      } catch (const ChannelError& error) {
        return std::strstr(error.what(), "RLIMIT_MEMLOCK or `ulimit -l`, is 65536") != nullptr;
      }
      return false;
    };
    if (!is_refused([](const ChannelOptions& options) { make_channel<int>(options); })) return 2;
    return is_refused([&](const ChannelOptions& big) { open_sender<int>(name.text, big); }) ? 0 : 3;
  });
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)  // their mlock does nothing
  CHECK(child.join() == 0);
  CHECK_FALSE(name.exists());
#endif
}

TEST_CASE("a large ring asks for huge pages") {
  if (::access("/sys/kernel/mm/transparent_hugepage", F_OK) != 0) {
    MESSAGE("skipped: this system has no huge pages");
    return;
  }
  const auto advised = [] {
    const std::string maps = read_file("/proc/self/smaps");
    std::size_t count = 0;
    for (std::size_t at = 0; (at = maps.find(" hg", at)) != std::string::npos; ++at) ++count;
    return count;
  };
  for (const bool shared : {false, true}) {
    const std::size_t before = advised();
    const auto ends = make_ends<std::byte>(shared, {.capacity = 40 << 20});
    CHECK(advised() > before);
  }
}

}  // namespace
}  // namespace weir::test
