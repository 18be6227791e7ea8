#include "workloads/variance/work.hpp"

#include <algorithm>
#include <chrono>

namespace weir::variance {

[[gnu::noinline]] void Work::do_for(std::size_t items) {
  owed_ += per_item_ * static_cast<double>(items);
  const auto count = static_cast<std::uint64_t>(owed_);
  owed_ -= static_cast<double>(count);
  std::uint64_t product = product_;
  for (std::uint64_t i = 0; i < count; ++i) {
    product *= product;
    asm volatile("" : "+r"(product));  // or the compiler might drop a result that nobody reads
  }
  product_ = product;
}

// The best of many short tries, since an interruption can only slow one down.
double multiplications_per_ns() {
  using Clock = std::chrono::steady_clock;
  constexpr int tries = 300;
  constexpr std::size_t multiplications = 100'000;
  Work work(1);
  Clock::duration best = Clock::duration::max();
  for (int i = 0; i < tries; ++i) {
    const Clock::time_point start = Clock::now();
    work.do_for(multiplications);
    best = std::min(best, Clock::now() - start);
  }
  return multiplications / std::chrono::duration<double, std::nano>(best).count();
}

}  // namespace weir::variance
