// Ctrl-C, for as long as a graph runs.
#pragma once

namespace weir::detail {

/// While one exists, SIGINT sets a flag instead of ending the program, unless the program has a
/// handler of its own. A later SIGINT ends the program as usual. Any thread may make one.
class InterruptScope {
 public:
  InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

  static bool interrupted() noexcept;
  /// Becomes readable at the interrupt, and stays so.
  static int descriptor() noexcept;
};

}  // namespace weir::detail
