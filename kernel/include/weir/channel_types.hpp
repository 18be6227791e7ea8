// The options, outcomes and errors that every kind of channel shares.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <type_traits>

namespace weir {

/// What a channel can carry, as an item or as a signal.
template <class T>
concept Item = std::move_constructible<T> && std::same_as<T, std::remove_cvref_t<T>>;

/// The signal type of a channel that has no signals.
struct NoSignal {};

/// What an end does while it waits.
enum class Wait {
  sleep,  ///< spins for some microseconds, then sleeps until the other end wakes it
  spin,   ///< never sleeps: wakes soonest after a silence, and uses a whole CPU
};

struct ChannelOptions {
  /// Exactly this many items fit.
  std::size_t capacity = 1024;
  /// Exactly this many signals fit. The default is `capacity`.
  std::optional<std::size_t> signal_capacity{};
  /// How many items an end passes before it grants credit for them: less than `capacity`, and a
  /// quarter of it by default. It affects speed, never what is visible.
  std::optional<std::size_t> threshold{};
  Wait wait = Wait::sleep;
};

/// Whether an end can go on, and if not, why.
enum class Status {
  open,
  closed,     ///< one of the ends was closed or destroyed
  peer_died,  ///< the process at the other end ended without closing it
};

/// A shared-memory segment cannot be used, or the other process has damaged it.
class ChannelError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace weir
