// What one message of sshd says. Remote parties choose user names, and a name can imitate any
// message, so a phrase counts only at the start and a host only where no name can put one.
#pragma once

#include <string_view>

#include "workloads/logwatch/cursor.hpp"
#include "workloads/logwatch/digest.hpp"
#include "workloads/logwatch/landmarks.hpp"

namespace weir::logwatch {

struct Message {
  Kind kind = Kind::new_date;
  std::uint64_t count = 1;
  std::string_view host{};
  std::string_view user{};
};

class MessageReader {
 public:
  explicit MessageReader(const Landmarks& landmarks)
      : spaces_(landmarks[Landmark::space]),
        rhosts_(landmarks[Landmark::rhost]),
        users_(landmarks[Landmark::user]) {}

  /// Whether `text`, a part of the surveyed block, is a failure or a login.
  [[gnu::always_inline]] bool read(Cursor text, Message& message) const {
    if (text.skip("message repeated ") && !unwrap_repeat(text, message.count)) return false;
    if (text.skip("pam_") || text.skip("(pam_")) {
      text.at = spaces_.find(text.at, text.end);
      text.skip(' ');
    } else if (text.skip("PAM ")) {
      if (!read_more(text, message.count)) return false;
    } else if (text.skip("Failed ")) {
      return read_failed(text, message);
    } else if (text.skip("Accepted ")) {
      return read_accepted(text, message);
    }
    if (text.skip("authentication failure")) return read_pam_fields(text, message);
    return text.skip("session opened for user ") && read_session(text, message);
  }

 private:
  static bool unwrap_repeat(Cursor& text, std::uint64_t& count) {
    if (!text.read_count(count) || !(text.skip(" times: [") || text.skip(" time: ["))) return false;
    text.skip(' ');
    if (text.rest().ends_with(']')) --text.end;
    return count != 0;
  }

  static bool read_more(Cursor& text, std::uint64_t& count) {
    std::uint64_t more = 0;
    if (!text.read_count(more) || more == 0 || !text.skip(" more ")) return false;
    count = more > largest_count / count ? largest_count : count * more;
    return true;
  }

  // The first field of that name, as a user name comes after the real fields.
  [[gnu::always_inline]] static bool find_field(Cursor& text, const Bitmap& candidates,
                                                std::string_view name) {
    for (; (text.at = candidates.find(text.at, text.end)) != text.end; ++text.at) {
      if (text.skip(name)) return true;
    }
    return false;
  }

  bool read_pam_fields(Cursor fields, Message& message) const {
    Cursor host = fields;
    if (!find_field(host, rhosts_, " rhost=")) return false;
    host.end = spaces_.find(host.at, host.end);
    message.kind = Kind::pam_failure;
    message.host = host.rest();
    if (find_field(fields, users_, " user=")) {
      const bool one_word = spaces_.find(fields.at, fields.end) == fields.end;
      message.user = one_word ? fields.rest() : before_next_field(fields.rest());
    }
    return host.size() != 0;
  }

  // The rarer messages are read out of line.
  static std::string_view before_next_field(std::string_view value);
  static bool read_failed(Cursor text, Message& message);
  static bool read_accepted(Cursor text, Message& message);
  static bool read_session(Cursor text, Message& message);

  Bitmap spaces_;
  Bitmap rhosts_;
  Bitmap users_;
};

}  // namespace weir::logwatch
