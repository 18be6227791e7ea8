// How an end fetches slots before it needs them. A line that the other core holds takes a round
// trip to win, and the hardware's own prefetching is too shallow for that. Processors disagree on
// the best way, so it is chosen when an end is made. None of this changes what is delivered.
#pragma once

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include <cstddef>

namespace weir::detail {

enum class Prefetch {
  /// Up to `burst_bytes` at a time. It is also how spans and small items are always fetched.
  bursts,
  /// The same, but the sender wins a free line by storing to it. For Zen 4, where that is up to
  /// three times as fast as `prefetchw`.
  stores,
  /// With each item of `least_item_bytes` or more, the item that lies `item_distance` ahead. For
  /// Intel, Zen 3 and Zen 5, where a burst fills the miss buffers and the items' own stores wait.
  each_item,
};

inline constexpr std::size_t burst_bytes = 4096;
inline constexpr std::size_t item_distance = 1024;
inline constexpr std::size_t least_item_bytes = 16;

inline Prefetch prefetch_for_processor() noexcept {
#if defined(__x86_64__)
  unsigned signature = 0, vendor = 0, unused = 0;
  __cpuid(0, unused, vendor, unused, unused);
  if (vendor == signature_INTEL_ebx) return Prefetch::each_item;
  if (vendor != signature_AMD_ebx) return Prefetch::bursts;
  __cpuid(1, signature, unused, unused, unused);
  const unsigned family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
  const unsigned models = signature >> 16 & 0xf;  // in groups of 16
  if (family == 0x19 && (models == 1 || models >= 6)) return Prefetch::stores;
  if (family >= 0x19) return Prefetch::each_item;
#endif
  return Prefetch::bursts;
}

/// What the next end that is made will use. Tests assign to it, to run each way on any processor.
inline Prefetch& chosen_prefetch() noexcept {
  static Prefetch choice = prefetch_for_processor();
  return choice;
}

inline void prefetch_to_write(const void* address) noexcept {
#if defined(__x86_64__)
  asm volatile("prefetchw (%0)" : : "r"(address));  // the builtin needs -mprfchw
#else
  __builtin_prefetch(address, 1);
#endif
}

/// Stores a byte's own value again, so nobody else may be writing to that byte.
inline void store_to_win(std::byte& byte) noexcept {
#if defined(__x86_64__)
  asm volatile("orb $0, %0" : "+m"(byte));
#else
  prefetch_to_write(&byte);
#endif
}

}  // namespace weir::detail
