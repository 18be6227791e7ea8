// The pages under a channel: huge ones for a large ring, and locked ones on request.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <system_error>

#include "weir/detail/edge/layout.hpp"
#include "weir/detail/errors.hpp"

namespace weir::detail {

inline constexpr std::size_t huge_page = std::size_t{2} << 20;

inline std::size_t page_size() noexcept {
  return static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
}

/// Asks for huge pages wherever a whole one fits. Linux may have none to offer, which is no error.
inline void advise_huge_pages(std::span<std::byte> memory) noexcept {
  const auto address = reinterpret_cast<std::uintptr_t>(memory.data());
  const std::size_t before = round_up(address, huge_page) - address;
  if (memory.size() < before + huge_page) return;
  const std::size_t bytes = (memory.size() - before) / huge_page * huge_page;
  ::madvise(memory.data() + before, bytes, MADV_HUGEPAGE);
}

/// Faults whole pages in and locks them. Throws ChannelError with the limit.
inline void make_resident(std::span<std::byte> memory) {
  if (::mlock(memory.data(), memory.size()) == 0) {
    // Shared pages come in clean, and on some processors the first write to a clean page faults.
    constexpr int populate_write = 23;  // MADV_POPULATE_WRITE, which older headers lack
    ::madvise(memory.data(), memory.size(), populate_write);
    return;
  }
  const std::string cause = std::generic_category().message(errno);
  rlimit limit{};
  ::getrlimit(RLIMIT_MEMLOCK, &limit);
  throw_error<ChannelError>(
      "cannot lock " + std::to_string(memory.size()) + " bytes for a resident channel (" + cause +
      "): this process's limit on locked memory, RLIMIT_MEMLOCK or `ulimit -l`, is " +
      (limit.rlim_cur == RLIM_INFINITY ? "unlimited" : std::to_string(limit.rlim_cur) + " bytes"));
}

struct Unmap {
  void operator()(std::byte* memory) const noexcept { ::munmap(memory, bytes); }
  std::size_t bytes = 0;
};
using Mapping = std::unique_ptr<std::byte, Unmap>;

/// Addresses with no memory behind them yet, or null.
inline Mapping reserve_addresses(std::size_t bytes) noexcept {
  void* const first = ::mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return {first == MAP_FAILED ? nullptr : static_cast<std::byte*>(first), Unmap{bytes}};
}

/// The same for `bytes` whose first lies `offset` beyond a multiple of `alignment`.
class AlignedAddresses {
 public:
  AlignedAddresses() = default;
  AlignedAddresses(std::size_t bytes, std::size_t alignment, std::size_t offset = 0)
      : mapping_(reserve_addresses(bytes + alignment)) {
    if (!mapping_) throw_out_of_memory();
    const std::size_t shift = offset - reinterpret_cast<std::uintptr_t>(mapping_.get());
    span_ = {mapping_.get() + shift % alignment, bytes};
  }

  std::span<std::byte> span() const noexcept { return span_; }

 private:
  Mapping mapping_;
  std::span<std::byte> span_;
};

inline bool map_file(int file, std::span<std::byte> place, std::uint64_t offset,
                     bool is_writable = true) noexcept {
  return ::mmap(place.data(), place.size(), PROT_READ | (is_writable ? PROT_WRITE : 0),
                MAP_SHARED | MAP_FIXED, file, static_cast<off_t>(offset)) != MAP_FAILED;
}

/// Puts memory of this process's own behind whole pages of addresses.
inline void make_writable(std::span<std::byte> place) {
  if (::mprotect(place.data(), place.size(), PROT_READ | PROT_WRITE) != 0) throw_out_of_memory();
}

/// An edge's rings within one process. Large, resident or mirrored ones have pages of their own.
class PrivateRings {
 public:
  PrivateRings(const EdgeLayout& layout, bool resident) : alignment_{layout.alignment} {
    if (!resident && !layout.mirrored && layout.items_bytes < huge_page) {
      data_ = static_cast<std::byte*>(::operator new(layout.bytes, alignment_));
      return;
    }
    pages_ = {round_up(layout.bytes, page_size()), std::max(layout.alignment, huge_page)};
    const std::span<std::byte> all = pages_.span();
    data_ = all.data();
    // Linux refuses a request for more than all its memory. The tail is a request of its own, so
    // that it does not count against the rings.
    make_writable(all.first(layout.items_offset + layout.items_bytes));
    const std::span<std::byte> items = all.subspan(layout.items_offset, layout.items_bytes);
    layout.mirrored ? mirror(items) : make_writable(all);
    advise_huge_pages(items);
    if (resident) make_resident(all);
  }

  PrivateRings(const PrivateRings&) = delete;
  PrivateRings& operator=(const PrivateRings&) = delete;
  ~PrivateRings() {
    if (pages_.span().empty()) ::operator delete(data_, alignment_);
  }

  std::byte* data() const noexcept { return data_; }

 private:
  static void mirror(std::span<std::byte> items) {
    const int file = ::memfd_create("weir", MFD_CLOEXEC);
    const bool is_mapped = file >= 0 && ::ftruncate(file, static_cast<off_t>(items.size())) == 0 &&
                           map_file(file, items, 0) &&
                           map_file(file, {items.data() + items.size(), items.size()}, 0);
    const std::string cause = is_mapped ? "" : std::generic_category().message(errno);
    if (file >= 0) ::close(file);
    if (!is_mapped) throw_error<ChannelError>("cannot map a broadcast's ring twice: " + cause);
  }

  std::align_val_t alignment_;
  AlignedAddresses pages_;
  std::byte* data_ = nullptr;
};

}  // namespace weir::detail
