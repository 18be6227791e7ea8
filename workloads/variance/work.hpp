// Extra arithmetic for each item, which stands in for a heavier stage.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weir::variance {

/// A chain of multiplications, each of which needs the one before. So it keeps a core busy for a
/// time that grows with its length alone, and touches no memory that the rings could be using.
class Work {
 public:
  explicit Work(double multiplications_per_item) : per_item_(multiplications_per_item) {}

  bool is_none() const { return per_item_ == 0; }

  /// Is never inlined, so that every mode, and the calibration, runs the same instructions.
  void do_for(std::size_t items);

 private:
  double per_item_;
  double owed_ = 0;  // the fraction of a multiplication that is left from earlier items
  std::uint64_t product_ = 3;
};

/// How many of those multiplications the calling thread's CPU does in a nanosecond, when nothing
/// interrupts it. Takes some tens of milliseconds.
double multiplications_per_ns();

}  // namespace weir::variance
