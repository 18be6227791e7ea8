// Ctrl-C and the other signals that ask a program to end, for as long as a graph runs.
#pragma once

namespace weir::detail {

/// While one exists, SIGINT, SIGTERM and SIGHUP set a flag instead of ending the program, unless it
/// handles or ignores that signal. A later one ends the program as usual. Any thread may make one.
class InterruptScope {
 public:
  InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

  /// For a forked child, whose parent gets the signals too and stops the job.
  static void ignore_signals() noexcept;

  static bool interrupted() noexcept;
  /// Becomes readable at the interrupt, and stays so.
  static int descriptor() noexcept;
};

}  // namespace weir::detail
