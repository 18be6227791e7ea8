// Each child is tied to the parent by a socket. The kernel closes a dead process's end, so either
// side notices at once, and neither mistakes a pause for death.
#include "runtime/transport/processes.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <thread>

#include "runtime/exec/interrupt.hpp"
#include "support/text.hpp"

namespace weir::detail {
namespace {

// Once the job is abandoned, a child ends by itself unless a node is stuck in its step.
constexpr std::chrono::milliseconds longest_exit{500};
constexpr int check_milliseconds = 100;

std::string title_of(const Plan& plan, std::size_t process, pid_t pid) {
  constexpr std::size_t most_shown = 200;
  std::string nodes;
  for (const Plan::Worker& worker : plan.workers) {
    if (worker.process != process) continue;
    for (const std::size_t node : worker.nodes) nodes += ", " + plan.shape.nodes[node].name;
  }
  if (nodes.size() > most_shown) nodes = nodes.substr(0, nodes.rfind(',', most_shown)) + ", ...";
  return fmt::format("process {} (pid {}, running {})", process, pid,
                     nodes.empty() ? "no node" : nodes.substr(2));
}

// False at the end of the stream.
bool receive_byte(const Descriptor& socket) {
  char byte = 0;
  ssize_t size = 0;
  while ((size = ::recv(socket.get(), &byte, 1, 0)) < 0 && errno == EINTR) continue;
  return size > 0;
}

// The message that the children print if the parent dies. The first to take the token prints it.
struct ParentDeathMessage {
  std::string text;
  Descriptor token{::eventfd(1, EFD_CLOEXEC | EFD_NONBLOCK)};

  void print_once() const {
    eventfd_t value = 0;
    if (::eventfd_read(token.get(), &value) == 0) ::dprintf(STDERR_FILENO, "%s\n", text.c_str());
  }
};

[[noreturn]] void run_child(Job& job, std::size_t process, const Descriptor& socket,
                            const ParentDeathMessage& parent_death) noexcept {
  InterruptScope::ignore_signals();
  std::thread([&] {
    receive_byte(socket);
    parent_death.print_once();
    ::_exit(1);
  }).detach();
  job.run(process);
  flush_standard_streams();
  ::send(socket.get(), "", 1, MSG_NOSIGNAL);  // tells the parent that this exit is a normal one
  exit_quietly();
}

class Children {
 public:
  Children(Job& job, const Plan& plan) : job_(job), plan_(plan) {}
  Children(const Children&) = delete;
  Children& operator=(const Children&) = delete;
  ~Children() {
    for (const Child& child : children_) end_and_reap(child.pid);
  }

  void start(std::size_t process, const ParentDeathMessage& parent_death) {
    const std::string action = fmt::format("cannot start process {}", process);
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw_system_error(errno, action);
    }
    Descriptor parents(ends[0]);
    const Descriptor childs(ends[1]);
    const pid_t pid = ::fork();
    if (pid < 0) throw_system_error(errno, action);
    if (pid == 0) {
      // A child that kept the parent's ends open would hide the parent's death.
      children_.clear();
      parents = Descriptor();
      run_child(job_, process, childs, parent_death);
    }
    children_.push_back({process, pid, std::move(parents)});
  }

  /// Returns once all have ended.
  void watch() {
    Clock::time_point deadline = Clock::time_point::max();
    while (!children_.empty()) {
      std::vector<pollfd> events;
      events.reserve(children_.size() + 1);
      for (const Child& child : children_) events.push_back({child.socket.get(), POLLIN, 0});
      if (!job_.interrupted()) events.push_back({InterruptScope::descriptor(), POLLIN, 0});
      ::poll(events.data(), events.size(), check_milliseconds);
      if (InterruptScope::interrupted()) job_.interrupt();
      for (std::size_t i = children_.size(); i-- > 0;) {
        if (events[i].revents == 0) continue;
        collect(children_[i]);
        children_.erase(children_.begin() + static_cast<std::ptrdiff_t>(i));
      }
      if (job_.abandoned()) deadline = std::min(deadline, Clock::now() + longest_exit);
      if (Clock::now() >= deadline) end_stuck_children();
    }
  }

 private:
  struct Child {
    std::size_t process = 0;
    pid_t pid = 0;
    Descriptor socket;
  };

  // A child that was already dying keeps its own status. There is no status if SIGCHLD is ignored.
  static std::optional<int> end_and_reap(pid_t pid) {
    ::kill(pid, SIGKILL);
    int status = 0;
    while (::waitpid(pid, &status, 0) < 0) {
      if (errno != EINTR) return std::nullopt;
    }
    return status;
  }

  // One whose workers have all ended only waits for a reader to take what it has printed.
  void end_stuck_children() {
    std::erase_if(children_, [&](const Child& child) {
      if (!job_.has_workers_in(child.process) && !job_.has_lost_workers()) return false;
      end_and_reap(child.pid);
      note(fmt::format("warning: {} was stuck after the failure, and has been killed",
                       title_of(plan_, child.process, child.pid)));
      return true;
    });
  }

  void collect(const Child& child) {
    const bool finished = receive_byte(child.socket);
    const std::optional<int> status = end_and_reap(child.pid);
    if (finished) return;
    std::string how;
    if (status && WIFSIGNALED(*status)) {
      how = fmt::format(" of signal {} ({})", WTERMSIG(*status), ::strsignal(WTERMSIG(*status)));
    } else if (status) {
      how = fmt::format(" with exit status {}", WEXITSTATUS(*status));
    }
    job_.fail_with_loss(title_of(plan_, child.process, child.pid) + " died" + how);
  }

  Job& job_;
  const Plan& plan_;
  std::vector<Child> children_;  // that have not ended yet
};

void run_with_children(BridgedJob& whole, const Plan& plan) {
  Job& job = whole.job();
  const ParentDeathMessage parent_death{
      fmt::format("{}: {} died", program_invocation_short_name, title_of(plan, 0, ::getpid()))};
  flush_standard_streams();  // or each child would write what is buffered once more

  Children children(job, plan);
  std::size_t last = 0;
  for (const Plan::Worker& worker : plan.workers) {
    if (std::exchange(last, worker.process) != worker.process)
      children.start(worker.process, parent_death);
  }
  const std::jthread supervisor = whole.supervise(plan.shape);
  const std::jthread watcher([&] { children.watch(); });
  job.run(0);
}

}  // namespace

Report run_processes(BridgedJob& whole, const Plan& plan) {
  Job& job = whole.job();
  if (plan.hosts.size() > 1) {
    run_with_children(whole, plan);
  } else {
    const std::jthread supervisor = whole.supervise(plan.shape);
    job.run(0);
  }
  return {.failure = job.failure(),
          .interrupted = job.interrupted() || InterruptScope::interrupted(),
          .counts = whole.counts()};
}

void flush_standard_streams() {
  std::cout.flush();
  std::fflush(nullptr);
}

void exit_quietly() {
  flush_standard_streams();
  ::_exit(0);
}

}  // namespace weir::detail
