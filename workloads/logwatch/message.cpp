#include "workloads/logwatch/message.hpp"

namespace weir::logwatch {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

// In "USER from HOST port 22 ssh2" only the last " from " is surely sshd's own.
bool read_user_and_host(std::string_view text, Message& message) {
  constexpr std::string_view from = " from ";
  const std::size_t place = text.rfind(from);
  if (place == nowhere) return false;
  const std::string_view rest = text.substr(place + from.size());
  message.user = text.substr(0, place);
  message.host = rest.substr(0, rest.find(' '));
  return !message.host.empty();
}

}  // namespace

// A user name may hold spaces, so it runs up to the next word with an equals sign.
std::string_view MessageReader::before_next_field(std::string_view value) {
  const std::size_t equals = value.find('=', value.find(' '));
  if (equals != nowhere) value = value.substr(0, value.rfind(' ', equals));
  return value.substr(0, value.find_last_not_of(' ') + 1);
}

bool MessageReader::read_failed(Cursor text, Message& message) {
  if (!text.skip("password") && !text.skip("keyboard-interactive")) return false;
  if (!text.skip(" for ") && !text.skip_past(" for ")) return false;
  if (!text.skip("invalid user ")) text.skip("illegal user ");
  message.kind = Kind::failed_password;
  return read_user_and_host(text.rest(), message);
}

bool MessageReader::read_accepted(Cursor text, Message& message) {
  // "Accepted key ... found at" and "Accepted certificate ID ..." are no logins.
  if (!text.skip_past(" ") || !text.skip("for ")) return false;
  message.kind = Kind::accepted;
  // A description of the key may follow, with free text from a certificate.
  return read_user_and_host(text.rest().substr(0, text.rest().find(" ssh2: ")), message);
}

bool MessageReader::read_session(Cursor text, Message& message) {
  std::string_view user = text.rest();
  if (user.ends_with(" by")) user.remove_suffix(3);
  message.kind = Kind::session_opened;
  message.user = user.substr(0, std::min(user.find("(uid="), user.find(" by ")));
  return !message.user.empty();
}

}  // namespace weir::logwatch
