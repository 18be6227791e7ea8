// The sending side of a TCP connection, which accounts for every byte.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <system_error>

#include "support/writer.hpp"
#include "weir/step.hpp"

namespace weir::detail {

class ServerConnection {
 public:
  ServerConnection(Descriptor socket, const std::string& address);

  /// To append to.
  Writer& writer() { return writer_; }

  /// Sends what it can, and never waits. Gives false, and asks for another step, until all is sent
  /// and, once the stream has `ended`, delivered. If the server has gone, throws
  /// std::runtime_error with how much it did not get.
  bool settle(Context& context, bool ended);

 private:
  using Clock = std::chrono::steady_clock;

  bool await_delivery(Context& context);
  std::uint64_t unacknowledged() const;
  [[noreturn]] void fail(std::error_code cause) const;

  Writer writer_;
  std::string address_;
  bool shut_down_ = false;
  std::optional<Clock::time_point> leave_at_;
};

}  // namespace weir::detail
