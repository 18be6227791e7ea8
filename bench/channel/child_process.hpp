// Forked processes that never outlive the benchmark.
#pragma once

#include <sys/types.h>

#include <functional>
#include <vector>

namespace weir::bench {

/// Returns the result of a system call, or throws std::system_error if it is negative.
long checked(long result, const char* call);

/// Is for the main thread, while there is no other.
class ChildProcess {
 public:
  /// Runs `work` in a child, whose standard output goes to `output()`. If it throws, the child
  /// prints the reason and fails.
  explicit ChildProcess(const std::function<void()>& work);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  /// Sends SIGTERM to a child that is still running, and waits for it.
  ~ChildProcess();

  /// A pipe, which hangs up when the child ends.
  int output() const { return output_; }

  /// Waits for the child to end, and throws if it failed.
  void join();

 private:
  pid_t id_ = 0;
  int output_ = -1;
};

/// Joins each as it ends: a peer would spin for ever once its other end has failed.
void join_all(std::vector<ChildProcess*> children);

}  // namespace weir::bench
