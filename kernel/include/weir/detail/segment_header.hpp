// The start of a shared-memory segment: what it holds, and who has claimed its ends.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>

#include "weir/channel_types.hpp"
#include "weir/detail/channel_end.hpp"
#include "weir/detail/edge_layout.hpp"

namespace weir::detail {

/// Covers this file, edge_layout.hpp, the meaning of the words in both, and segment_file.hpp's
/// locks.
inline constexpr std::uint32_t segment_version = 1;
inline constexpr std::array<char, 8> segment_magic{'w', 'e', 'i', 'r', 'c', 'h', 'a', 'n'};
inline constexpr std::size_t segment_alignment = 4096;

/// One line, whatever the name holds.
inline std::string segment_message(std::string name, const std::string& cause) {
  for (char& letter : name) {
    if (static_cast<unsigned char>(letter) < ' ') letter = '?';
  }
  return "shared channel '" + name + "': " + cause;
}

[[noreturn]] inline void refuse_segment(const std::string& name, const std::string& cause) {
  throw ChannelError(segment_message(name, cause));
}

/// Written once. Every version starts with the magic and the version.
struct SegmentHeader {
  std::array<char, 8> magic = segment_magic;
  std::uint32_t version = segment_version;
  std::uint32_t complete = 0;  ///< 0 until the creator has set up all the rest
  std::uint64_t item_size = 0;
  std::uint64_t item_alignment = 0;
  std::uint64_t signal_size = 0;  ///< of a slot of the control ring; 0 without signals
  std::uint32_t signal_alignment = 0;
  std::uint32_t bare_signal_size = 0;  ///< tells apart signals whose slots are padded alike
  std::uint64_t capacity = 0;
  std::uint64_t signal_capacity = 0;
  std::uint64_t threshold = 0;

  /// Throws std::invalid_argument if the options are impossible.
  static SegmentHeader describe(const ChannelOptions& options, SlotType item, SlotType signal) {
    const EdgeLayout edge(options, item, signal);
    return {.item_size = item.size,
            .item_alignment = item.alignment,
            .signal_size = signal.size,
            .signal_alignment = static_cast<std::uint32_t>(signal.alignment),
            .capacity = edge.capacity,
            .signal_capacity = edge.signal_capacity,
            .threshold = edge.threshold};
  }

  ChannelOptions options() const { return {capacity, signal_capacity, threshold}; }

  EdgeLayout layout() const {
    return {options(), {item_size, item_alignment}, {signal_size, signal_alignment}};
  }

  /// The edge's block follows the first page.
  std::size_t segment_bytes() const { return segment_alignment + layout().bytes; }
};

/// The first page of a segment. All zero is its initial state, but for the header and the hints.
struct SegmentFront {
  SegmentHeader header;
  std::array<Atomic<std::uint32_t>, 2> claimed{};  // by `Side`
  ChannelHints hints;
};
static_assert(sizeof(SegmentFront) <= segment_alignment);

/// Checks the first bytes of a file of `file_size` bytes. The result is a private copy, whose
/// layout fits the file if it is complete. Throws ChannelError with the cause.
inline SegmentHeader parse_segment_header(std::span<const std::byte> bytes, std::uint64_t file_size,
                                          const std::string& name) {
  const auto truncated = [&](std::size_t needed) {
    refuse_segment(name, "it is truncated: " + std::to_string(file_size) + " bytes of " +
                             std::to_string(needed));
  };
  SegmentHeader header;
  if (!bytes.empty()) {
    std::memcpy(static_cast<void*>(&header), bytes.data(), std::min(bytes.size(), sizeof header));
  }
  if (header.magic != segment_magic) refuse_segment(name, "it is not a weir segment");
  if (header.version != segment_version) {
    refuse_segment(name, "its layout has version " + std::to_string(header.version) +
                             ", and this program knows version " + std::to_string(segment_version));
  }
  if (bytes.size() < sizeof header) truncated(sizeof header);

  for (const std::uint64_t alignment :
       {header.item_alignment, std::uint64_t{header.signal_alignment}}) {
    if (std::has_single_bit(alignment) && alignment <= segment_alignment) continue;
    refuse_segment(name, "its header is damaged: an alignment is " + std::to_string(alignment));
  }
  if (header.item_size == 0) refuse_segment(name, "its header is damaged: the item size is 0");
  try {
    const std::size_t needed = header.segment_bytes();
    if (header.complete != 0 && file_size < needed) truncated(needed);
  } catch (const std::invalid_argument& error) {
    refuse_segment(name, std::string("its header is damaged: ") + error.what());
  }
  return header;
}

/// Throws ChannelError, naming the first thing in which a segment is not what this end expects.
inline void check_agreement(const SegmentHeader& found, const SegmentHeader& wanted,
                            const std::string& name) {
  const auto check = [&](const char* what, auto SegmentHeader::*field) {
    if (found.*field == wanted.*field) return;
    refuse_segment(name, std::string("its ") + what + " is " + std::to_string(found.*field) +
                             ", but this end's is " + std::to_string(wanted.*field));
  };
  check("item size", &SegmentHeader::item_size);
  check("item alignment", &SegmentHeader::item_alignment);
  check("signal size", &SegmentHeader::bare_signal_size);
  check("signal slot size", &SegmentHeader::signal_size);
  check("signal alignment", &SegmentHeader::signal_alignment);
  check("capacity", &SegmentHeader::capacity);
  check("signal capacity", &SegmentHeader::signal_capacity);
}

}  // namespace weir::detail
