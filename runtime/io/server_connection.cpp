#include "runtime/io/server_connection.hpp"

#include <fmt/format.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <array>
#include <stdexcept>
#include <utility>

namespace weir::detail {

ServerConnection::ServerConnection(Descriptor socket, const std::string& address)
    : writer_(std::move(socket), address), address_(address) {}

bool ServerConnection::settle(Context& context, bool ended) {
  bool flushed = false;
  try {
    flushed = writer_.flush();
  } catch (const std::system_error& error) {
    fail(error.code());
  }
  if (flushed && !ended) writer_.watch_reader(context);
  if (writer_.closed()) fail(std::make_error_code(std::errc::connection_reset));
  if (!flushed) writer_.readiness().wake(context);
  return flushed && (!ended || await_delivery(context));
}

// A send succeeds even if the server has gone. Only its acknowledgement shows that the bytes came,
// and only its closing without a reset that it read them. But some servers never close.
bool ServerConnection::await_delivery(Context& context) {
  constexpr std::chrono::seconds time_to_close{1};
  constexpr std::chrono::milliseconds look_period{10};  // no event tells of an acknowledgement
  const int socket = writer_.descriptor();
  if (!shut_down_) shut_down_ = ::shutdown(socket, SHUT_WR) == 0;

  std::array<char, 16 << 10> reply;
  const long received = count_or_error(::recv(socket, reply.data(), reply.size(), MSG_DONTWAIT));
  int error = 0;
  socklen_t size = sizeof error;
  ::getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &size);  // after the end, recv reports none
  if (received < 0 && received != -EAGAIN && received != -EINTR)
    error = static_cast<int>(-received);
  if (error != 0 && writer_.sent() != 0) fail({error, std::generic_category()});

  const Clock::time_point now = Clock::now();
  if (unacknowledged() == 0) {
    if (!leave_at_) leave_at_ = now + time_to_close;
    if (received == 0 || now >= *leave_at_) return true;
  }
  if (received != 0) context.wake_when_readable(socket);
  context.wake_at(now + look_period);
  return false;
}

std::uint64_t ServerConnection::unacknowledged() const {
  int count = 0;
  ::ioctl(writer_.descriptor(), SIOCOUTQ, &count);
  return count > 0 && shut_down_ ? count - 1 : count;  // the end of the stream counts as a byte
}

void ServerConnection::fail(std::error_code cause) const {
  const std::uint64_t lost = writer_.unsent() + unacknowledged();
  const std::uint64_t all = writer_.unsent() + writer_.sent();
  throw std::runtime_error(fmt::format(
      "the server at {} went away ({}): {}", address_, cause.message(),
      lost != 0 ? fmt::format("at least {} of the {} bytes so far were not delivered", lost, all)
                : fmt::format("up to {} bytes were not delivered: its host took them, but it may "
                              "not have read them",
                              all)));
}

}  // namespace weir::detail
