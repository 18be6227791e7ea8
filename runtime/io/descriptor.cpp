#include "runtime/io/descriptor.hpp"

#include <poll.h>
#include <unistd.h>

#include <system_error>

namespace weir::detail {

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

bool Readiness::wait(int milliseconds) const {
  pollfd request{descriptor, static_cast<short>(writable ? POLLOUT : POLLIN), 0};
  // An error or a hang-up counts as ready: the next read or write reports it.
  return TEMP_FAILURE_RETRY(::poll(&request, 1, milliseconds)) != 0;
}

void throw_system_error(int error, const std::string& what) {
  throw std::system_error(error, std::generic_category(), what);
}

}  // namespace weir::detail
