// What contenders need of the processor. The channel has the like among its private headers, but a
// peer must not change, or be compiled again, when the channel does.
#pragma once

#include <cstddef>

namespace weir::bench {

/// Processors fetch cache lines in pairs, so what two threads write is kept this far apart.
inline constexpr std::size_t line_pair = 128;

/// One turn of a spin loop.
inline void relax() {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");
#endif
}

}  // namespace weir::bench
