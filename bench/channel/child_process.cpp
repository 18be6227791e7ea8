#include "bench/channel/child_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace weir::bench {
namespace {

[[noreturn]] void run_as_child(const std::function<void()>& work, pid_t parent) {
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (::getppid() != parent) ::_exit(1);
  // Handlers run last to first. So `exit` destroys the static objects that the work made, such as
  // iceoryx's runtime, and stops short of the parent's.
  std::atexit([] { ::_exit(0); });
  try {
    work();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    ::_exit(1);
  }
  std::exit(0);
}

}  // namespace

long checked(long result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

ChildProcess::ChildProcess(const std::function<void()>& work) {
  std::array<int, 2> ends{};
  checked(::pipe2(ends.data(), O_CLOEXEC), "pipe");
  std::fflush(stdout);
  const pid_t parent = ::getpid();
  id_ = static_cast<pid_t>(checked(::fork(), "fork"));
  if (id_ == 0) {
    ::dup2(ends[1], STDOUT_FILENO);
    run_as_child(work, parent);
  }
  ::close(ends[1]);
  output_ = ends[0];
}

ChildProcess::~ChildProcess() {
  if (id_ != 0) {
    ::kill(id_, SIGTERM);
    ::waitpid(id_, nullptr, 0);
  }
  ::close(output_);
}

void ChildProcess::join() {
  int status = 0;
  checked(::waitpid(std::exchange(id_, 0), &status, 0), "waitpid");
  if (status != 0) throw std::runtime_error("a child process failed");
}

void join_all(std::vector<ChildProcess*> children) {
  while (!children.empty()) {
    std::vector<pollfd> hang_ups(children.size());
    for (std::size_t i = 0; i != children.size(); ++i) hang_ups[i].fd = children[i]->output();
    checked(::poll(hang_ups.data(), hang_ups.size(), -1), "poll");
    for (std::size_t i = 0; i != children.size(); ++i) {
      if (hang_ups[i].revents != 0) std::exchange(children[i], nullptr)->join();
    }
    std::erase(children, nullptr);
  }
}

}  // namespace weir::bench
