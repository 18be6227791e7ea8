// Byte messages between processes. The sender writes every byte, and the receiver reads it.
//
// A link has `claim(side)`, `send(fill)`, which calls `fill` with room for one message, and
// `receive(read)`, which calls `read` with one message. Both wait.
#pragma once

#include <cstddef>
#include <cstring>
#include <span>

#include "bench/channel/trial.hpp"

namespace weir::bench {

/// How many messages a link holds. 256 is the longest queue that iceoryx allows.
constexpr std::size_t depth_for(std::size_t bytes) { return bytes <= 4096 ? 256 : 4; }

/// Calls `visit.template operator()<bytes>()`.
template <class Visit>
void for_each_message_size(Visit visit) {
  visit.template operator()<64>();
  visit.template operator()<4096>();
  visit.template operator()<2 << 20>();
}

/// A broadcast of messages goes to this many processes.
inline constexpr unsigned subscribing_processes = 2;

/// The same for the sizes that are broadcast.
template <class Visit>
void for_each_broadcast_size(Visit visit) {
  visit.template operator()<64>();
  visit.template operator()<4096>();
}

template <class Link, std::size_t bytes>
class Messages final : public Trial {
 public:
  template <class... Args>
  explicit Messages(const Args&... args) : link_(bytes, args...) {}

  void claim(Side side) override { link_.claim(side); }

  [[gnu::flatten]] void send(Number first, Number last) override {
    for (Number i = first; i != last; ++i) {
      link_.send([i](std::byte* room) {
        for (std::size_t at = 0; at < bytes; at += sizeof i) std::memcpy(room + at, &i, sizeof i);
      });
    }
  }

  [[gnu::flatten]] Number receive(Number first, Number last) override {
    Number error = 0;
    for (Number i = first; i != last; ++i) {
      Number wrong = 1;  // until a message has been read
      link_.receive(
          [&](std::span<const std::byte> message) { wrong = error_in_message(message, i); });
      error |= wrong;
    }
    return error;
  }

 private:
  static Number error_in_message(std::span<const std::byte> message, Number number) {
    if (message.size() != bytes) return 1;
    Number error = 0;
    for (std::size_t at = 0; at < bytes; at += sizeof(Number)) {
      Number word = 0;
      std::memcpy(&word, message.data() + at, sizeof word);
      error |= word ^ number;
    }
    return error;
  }

  Link link_;
};

}  // namespace weir::bench
