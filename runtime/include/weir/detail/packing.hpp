// The little that a bridge to another process must know about an edge's item type.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

#include "weir/codec.hpp"
#include "weir/ports.hpp"

namespace weir::detail {

struct Packing {
  bool as_is = false;  ///< the ring itself can be shared
  /// Moves items from an input until `bytes` has about `limit`, and counts them from zero. A part
  /// of a file fills a batch, or a link would hold so much work that a region could not balance it.
  /// If a codec throws, `bytes` and `count` have the items before that one.
  void (*pack)(Port&, std::vector<std::byte>& bytes, std::size_t limit, Recipient&,
               std::size_t& count) = nullptr;
  std::optional<Signal> (*take_signal)(Port&) = nullptr;
  bool (*ended)(Port&) = nullptr;
  /// Moves as many of `count` items to an output as it has room for, and returns how many.
  std::size_t (*unpack)(Port&, Decoder& bytes, std::size_t count) = nullptr;
  bool (*try_signal)(Port&, const Signal&) = nullptr;
};

template <class T>
struct PackingOf {
  static void pack(Port& port, std::vector<std::byte>& bytes, std::size_t limit,
                   Recipient& recipient, std::size_t& count) {
    auto& input = static_cast<Input<T>&>(port);
    const std::span<const T> items = input.items();
    Encoder out(bytes, &recipient);
    if constexpr (crosses_as_is<T>) {
      const std::size_t fitting = (limit - bytes.size() + sizeof(T) - 1) / sizeof(T);
      const std::span<const T> run = items.first(std::min(items.size(), fitting));
      out.write_bytes(std::as_bytes(run));
      count = run.size();
    } else {
      // Each item has its length before it, so that a faulty codec cannot misread the next.
      for (; count < items.size() && bytes.size() < limit && !recipient.gets_part_of_file;
           ++count) {
        const std::size_t start = bytes.size();
        try {
          out.write(std::uint64_t{0}, items[count]);
        } catch (...) {
          bytes.resize(start);
          throw;
        }
        const std::uint64_t length = bytes.size() - start - sizeof length;
        std::memcpy(&bytes[start], &length, sizeof length);
      }
    }
    input.take(count);
  }

  static std::optional<Signal> take_signal(Port& port) {
    auto& input = static_cast<Input<T>&>(port);
    const Signal* next = PortAccess::any_signal(input);
    if (next == nullptr) return std::nullopt;
    const Signal signal = *next;
    input.take_signal();
    return signal;
  }

  static bool ended(Port& port) { return PortAccess::edge(static_cast<Input<T>&>(port)).ended(); }

  static std::size_t unpack(Port& port, Decoder& bytes, std::size_t count) {
    auto& output = static_cast<Output<T>&>(port);
    if constexpr (crosses_as_is<T>) {
      const std::span<T> room = output.room(count);
      count = std::min(count, room.size());
      std::memcpy(static_cast<void*>(room.data()), bytes.read_bytes(count * sizeof(T)).data(),
                  count * sizeof(T));
      output.commit(count);
    } else {
      count = std::min(count, output.vacancy(count));
      for (std::size_t i = 0; i < count; ++i) {
        Decoder in(bytes.read_bytes(bytes.read<std::uint64_t>()));
        T item = in.read<T>();
        if (in.size() != 0) throw std::runtime_error("a weir::Codec read less than it wrote");
        (void)output.try_push(std::move(item));  // there is room
      }
    }
    return count;
  }

  static bool try_signal(Port& port, const Signal& signal) {
    return static_cast<Output<T>&>(port).try_signal(signal);
  }

  static constexpr Packing table{crosses_as_is<T>, pack, take_signal, ended, unpack, try_signal};
};

/// Null for a type that cannot cross.
template <class T>
inline constexpr const Packing* packing_of = nullptr;
template <can_cross T>
inline constexpr const Packing* packing_of<T> = &PackingOf<T>::table;

}  // namespace weir::detail
