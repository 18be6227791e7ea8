// The body of a segment as one process maps it: its front, and apart from that its rings, with the
// data ring mapped a second time behind itself.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>

#include "weir/detail/segment/file.hpp"

namespace weir::detail {

class SegmentBody {
 public:
  enum class Use { read_and_write, read };

  /// Maps the front. The rings have addresses, but no memory until `map_rings`.
  SegmentBody(const SegmentFile& file, const SegmentHeader& described,
              Use use = Use::read_and_write)
      : header(described), front_(header.front_bytes(), page_size()) {
    map(file, front_.span(), header.body_offset, use);
    edge = {.shared = &front().words.edge,
            .layout = header.layout(),
            .endings = &front().endings,
            .audience = header.is_broadcast != 0 ? &broadcast().audience : nullptr};
    if (use == Use::read_and_write) reserve_rings();
  }

  /// Gets the memory for a new body, and sets it up. The file's header does not yet lead to it.
  static SegmentBody create(const SegmentFile& file, const SegmentHeader& header) {
    file.allocate(header.body_offset, header.body_bytes());
    SegmentBody body(file, header);
    std::construct_at(&body.front());
    return body;  // the rest of a broadcast's front starts as zeros
  }

  /// For the capacities in `header`. It allocates nothing unless it fails.
  void map_rings(const SegmentFile& file) {
    edge.layout = header.layout();
    reserve_rings();
    const std::span<std::byte> all = rings_.span();
    const std::size_t stored = all.size() - edge.layout.items_bytes;
    map(file, all.first(stored), rings_offset());
    map(file, all.subspan(stored), rings_offset() + edge.layout.items_offset);
    advise_huge_pages(all.subspan(edge.layout.items_offset, edge.layout.items_bytes));
  }

  void make_resident() const {
    detail::make_resident(front_.span());
    detail::make_resident(rings_.span());
  }

  SegmentFront& front() const {
    return *std::launder(reinterpret_cast<SegmentFront*>(front_.span().data()));
  }
  BroadcastFront& broadcast() const { return reinterpret_cast<BroadcastFront&>(front()); }

  /// By its `end_number`. Taps have none.
  EndWords& words_of(std::size_t end) const {
    if (end >= end_number::first_seat) return edge.audience->seats[end - end_number::first_seat];
    return end == end_number::sender ? edge.words().sender : edge.words().receiver;
  }

  /// Calls `visit` with the number of the receiver, or of each seat that was ever taken.
  template <class Visit>
  void for_each_reader(Visit visit) const {
    if (edge.audience == nullptr) return visit(end_number::receiver);
    for_each_seat(edge.audience->used.load(),
                  [&](std::size_t index) { visit(end_number::first_seat + index); });
  }

  SegmentHeader header;  ///< a private copy
  EdgeView edge;

 private:
  std::uint64_t rings_offset() const { return header.body_offset + header.front_bytes(); }

  // A huge page needs an address and a file offset that are aligned alike.
  void reserve_rings() {
    const EdgeLayout& layout = edge.layout;
    const std::size_t alignment = layout.items_bytes >= huge_page ? huge_page : page_size();
    rings_ = {layout.items_offset + 2 * layout.items_bytes, alignment, rings_offset()};
    edge.rings = rings_.span().data();
  }

  // A mapping keeps its description open, in children too, so it must not be one with locks.
  static void map(const SegmentFile& file, std::span<std::byte> place, std::uint64_t offset,
                  Use use = Use::read_and_write) {
    const bool writes = use == Use::read_and_write;
    const int unlocked = file.open_again(writes ? O_RDWR : O_RDONLY);
    const bool is_mapped = unlocked >= 0 && map_file(unlocked, place, offset, writes);
    const int error = errno;
    if (unlocked >= 0) ::close(unlocked);
    errno = error;
    if (!is_mapped) file.fail("cannot map it");
  }

  AlignedAddresses front_;
  AlignedAddresses rings_;
};

/// Gives a file a new body, and makes it the current one. A crash on the way leaves the file as it
/// was, or marked incomplete.
inline void create_segment(const SegmentFile& file, const SegmentHeader& header) {
  file.write_header(header, false);
  SegmentBody::create(file, header);
  file.write_header(header, true);
}

}  // namespace weir::detail
