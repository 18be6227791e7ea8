#include "tests/fuzz/targets.hpp"

#include <cstdint>
#include <span>

#include "weir/detail/segment/header.hpp"

namespace weir::fuzz {
namespace {

using namespace detail;

// By division, so that the check cannot share an overflow with the code under test.
bool fits(std::uint64_t from, std::uint64_t to, std::uint64_t slots, std::uint64_t slot_size) {
  return from <= to && (slot_size == 0 || slots <= (to - from) / slot_size);
}

void check_rings(const SegmentHeader& header, std::uint64_t file_size) {
  const EdgeLayout edge = header.layout();
  const std::uint64_t block = header.body_offset + header.front_bytes();
  require(fits(block + edge.items_offset, file_size, edge.items_bytes, 1),
          "the edge lies inside the file");
  require(fits(0, edge.items_offset, edge.signal_capacity, edge.signal.size) &&
              fits(0, edge.items_bytes, edge.ring_capacity, header.item_size),
          "the rings lie inside the edge, apart");
  require((block + edge.items_offset) % header.page_size == 0 &&
              edge.items_bytes % header.page_size == 0,
          "the data ring fills whole pages");
  require(edge.items_offset % header.item_alignment == 0 && block % header.signal_alignment == 0,
          "the rings are aligned");
  require(edge.threshold < edge.capacity, "the capacity is above the threshold");
}

}  // namespace

void segment_header(std::string_view input) {
  for (const std::uint64_t file_size : {input.size(), std::size_t{1} << 20, SIZE_MAX / 2}) {
    SegmentHeader header;
    try {
      header = parse_segment_header(std::as_bytes(std::span(input)), file_size, "fuzzed");
    } catch (const ChannelError&) {
      continue;
    }
    if (header.complete != 0 && header.has_rings != 0 && header.version == segment_version)
      check_rings(header, file_size);
  }
}

}  // namespace weir::fuzz
