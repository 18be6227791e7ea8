// How a shared-memory segment lies in its file. The file's first page is a header, which says what
// the channel carries and where its body is. The body is a front, with the words that the ends
// share, and then the rings. A file has more than one body only while an older one is still in use.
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
#include <string_view>

#include "weir/channel_types.hpp"
#include "weir/detail/end/cargo.hpp"
#include "weir/detail/end/home.hpp"
#include "weir/detail/end/pages.hpp"

namespace weir::detail {

/// Covers this file, the words and rings that it lays out, their meaning, and file.hpp's locks.
inline constexpr std::uint32_t segment_version = 3;
inline constexpr std::array<char, 8> segment_magic{'w', 'e', 'i', 'r', 'c', 'h', 'a', 'n'};
inline constexpr std::size_t segment_alignment = 4096;

/// One line, whatever a name or a schema holds.
inline std::string segment_message(const std::string& name, const std::string& cause) {
  std::string message = "shared channel '" + name + "': " + cause;
  for (char& letter : message) {
    if (static_cast<unsigned char>(letter) < ' ') letter = '?';
  }
  return message;
}

[[noreturn]] inline void refuse_segment(const std::string& name, const std::string& cause) {
  throw ChannelError(segment_message(name, cause));
}

/// A short text in a segment.
struct StoredText {
  static constexpr std::size_t most = 255;

  static StoredText of(std::string_view text) {
    StoredText stored;
    stored.size = static_cast<std::uint8_t>(text.copy(stored.letters.data(), most));
    return stored;
  }

  /// Throws std::invalid_argument if the option `what` is too long.
  static StoredText of_option(const char* what, std::string_view text) {
    if (text.size() <= most) return of(text);
    throw std::invalid_argument(std::string(what) + " has " + std::to_string(text.size()) +
                                " bytes, but may have " + std::to_string(most));
  }

  std::string str() const { return {letters.data(), size}; }

  std::uint8_t size = 0;
  std::array<char, most> letters{};
};

struct Capacities {
  std::uint64_t items = 0;
  std::uint64_t signals = 0;
  std::uint64_t threshold = 0;
};

/// The start of a body.
struct SegmentFront {
  ChannelWords words;
  Endings endings;
  Capacities capacities;               ///< for a reader that came before the rings were made
  Atomic<std::uint32_t> has_rings{0};  ///< publishes them
  Atomic<std::uint32_t> retired{0};    ///< the name no longer leads to this body
  char bell = 0;  ///< reading or writing it with a system call wakes whoever watches the file
};

struct BroadcastFront {
  SegmentFront front;
  Audience audience;
  std::array<StoredText, Audience::most> ids;  ///< of the seats that are kept
};

/// Each version adds to the end of the last one's, and leaves the rest of its page zero.
struct SegmentHeader {
  std::array<char, 8> magic = segment_magic;
  std::uint32_t version = segment_version;
  std::uint32_t complete = 0;  ///< 0 until the body is set up, and again once it is retired
  std::uint64_t item_size = 0;
  std::uint64_t item_alignment = 0;
  std::uint64_t signal_size = 0;  ///< of a slot of the control ring; 0 without signals
  std::uint32_t signal_alignment = 0;
  std::uint32_t bare_signal_size = 0;  ///< tells apart signals whose slots are padded alike
  Capacities capacities{};
  // Version 1 ends here.
  std::uint64_t page_size = 0;
  std::uint64_t body_offset = 0;
  StoredText schema{};
  StoredText item_type{};  ///< as NumPy writes it, such as "float64"; empty if no end has a name
  StoredText signal_type{};
  std::uint64_t unused = 0;
  // Version 2 ends here.
  std::uint8_t has_messages = 0;
  std::uint8_t is_broadcast = 0;
  std::uint8_t has_rings = 1;  ///< 0 while only readers that take any capacity have come

  /// Throws std::invalid_argument if the options are impossible.
  static SegmentHeader describe(const ChannelOptions& options, const Cargo& cargo) {
    const EdgeLayout edge = cargo.layout(options);
    return {.item_size = cargo.item.size,
            .item_alignment = cargo.item.alignment,
            .signal_size = edge.signal.size,
            .signal_alignment = static_cast<std::uint32_t>(edge.signal.alignment),
            .bare_signal_size = static_cast<std::uint32_t>(cargo.signal.size),
            .capacities = {edge.capacity, edge.signal_capacity, edge.threshold},
            .page_size = detail::page_size(),
            .body_offset = detail::page_size(),
            .schema = StoredText::of_option("schema", options.schema),
            .has_messages = cargo.has_messages};
  }

  EdgeLayout layout() const {
    const Cargo cargo{
        {item_size, item_alignment}, {bare_signal_size, signal_alignment}, has_messages != 0};
    return cargo.layout({capacities.items, capacities.signals, capacities.threshold}, page_size);
  }

  std::size_t front_bytes() const {
    return round_up(is_broadcast != 0 ? sizeof(BroadcastFront) : sizeof(SegmentFront), page_size);
  }

  /// The data ring's tail is a second mapping, and takes no room in the file.
  std::size_t body_bytes() const {
    const EdgeLayout edge = layout();
    return front_bytes() + (has_rings != 0 ? edge.items_offset + edge.items_bytes : 0);
  }
};

/// Checks the first bytes of a file of `file_size` bytes. The result is a private copy. If it is
/// complete and of this version, its body fits the file. Throws ChannelError with the cause.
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
  if (header.version == 0 || header.version > segment_version) {
    refuse_segment(name, "its layout has version " + std::to_string(header.version) +
                             ", and this program knows version " + std::to_string(segment_version));
  }
  const std::size_t header_bytes = header.version == 1   ? offsetof(SegmentHeader, page_size)
                                   : header.version == 2 ? offsetof(SegmentHeader, has_messages)
                                                         : sizeof header;
  if (bytes.size() < header_bytes) truncated(header_bytes);
  if (header.version != segment_version) {
    const SegmentHeader rest{.page_size = segment_alignment};
    std::memcpy(reinterpret_cast<std::byte*>(&header) + header_bytes,
                reinterpret_cast<const std::byte*>(&rest) + header_bytes,
                sizeof header - header_bytes);
  }

  for (const std::uint64_t alignment :
       {header.item_alignment, std::uint64_t{header.signal_alignment}}) {
    if (std::has_single_bit(alignment) && alignment <= segment_alignment) continue;
    refuse_segment(name, "its header is damaged: an alignment is " + std::to_string(alignment));
  }
  if (header.item_size == 0) refuse_segment(name, "its header is damaged: the item size is 0");
  if (!std::has_single_bit(header.page_size) || header.page_size < segment_alignment ||
      header.page_size > huge_page || header.body_offset % header.page_size != 0 ||
      header.body_offset > EdgeLayout::max_ring_bytes) {
    refuse_segment(name, "its header is damaged: its body does not start on a page");
  }
  try {
    const std::size_t needed = header.body_offset + header.body_bytes();
    if (header.version == segment_version && header.complete != 0 && file_size < needed) {
      truncated(needed);
    }
  } catch (const std::invalid_argument& error) {
    refuse_segment(name, std::string("its header is damaged: ") + error.what());
  }
  return header;
}

}  // namespace weir::detail
