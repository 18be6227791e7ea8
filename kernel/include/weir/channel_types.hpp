// The options, outcomes and errors that every kind of channel shares.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <type_traits>

namespace weir {

/// What a channel can carry, as an item or as a signal.
template <class T>
concept Item = std::move_constructible<T> && std::same_as<T, std::remove_cvref_t<T>>;

/// The signal type of a channel that has no signals.
struct NoSignal {};

/// The signal type of a channel of byte messages. See message_channel.hpp.
struct MessageHeader {
  std::uint64_t size = 0;
};

/// What a tap has missed.
struct Gap {
  bool operator==(const Gap&) const = default;

  std::uint64_t items = 0;  ///< or messages
  std::uint64_t signals = 0;
};

/// What an end does while it waits.
enum class Wait {
  sleep,  ///< spins for as long as that has lately paid, then sleeps until it is woken
  spin,   ///< never sleeps: wakes soonest after a silence, and uses a whole CPU
};

struct ChannelOptions {
  /// Exactly this many items fit.
  std::size_t capacity = 1024;
  /// Exactly this many signals fit. The default is `capacity`. For byte messages it is at most
  /// 65,536, or `capacity / 16` if that is more.
  std::optional<std::size_t> signal_capacity{};
  /// How many items an end passes before it grants credit for them: less than `capacity`, and a
  /// quarter of it by default. It affects speed, never what is visible.
  std::optional<std::size_t> threshold{};
  Wait wait = Wait::sleep;
  /// Between processes: names what the items mean, as in "Tick/2". Both ends must give the same.
  std::string_view schema{};
  /// Touches and locks all of the channel's memory now, so that no later call takes a page fault.
  bool resident = false;
  /// Between processes: takes the capacities of the other end. A sender that comes first uses
  /// these.
  bool any_capacity = false;
  /// For a subscriber: its place is kept under this name while it is away.
  std::string_view id{};
};

/// Whether an end can go on, and if not, why.
enum class Status {
  open,
  closed,     ///< one of the ends was closed or destroyed
  peer_died,  ///< the other process died or can no longer come, or an exception destroyed the
              ///< sender
};

/// A shared-memory segment cannot be used, or the other process has damaged it.
class ChannelError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace weir
