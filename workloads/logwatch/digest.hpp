// All that the rules need from a block of lines.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/logwatch/stamp.hpp"

namespace weir::logwatch {

enum class Kind : std::uint8_t {
  new_date,  ///< any line on another date than the one before it
  failure,
  accepted,
  session_opened,
  // From here on, lines that mean something only beside others, and only to the host rule.
  passed,        ///< a right password, short of a login: "authentication success", "Partial"
  disconnected,  ///< before a login, with the host's address
  repeat,        ///< "last message repeated N times": that failure, if it is in the same block
};

/// Who gave the verdict on a password.
enum class Reporter : std::uint8_t {
  pam_unix,       ///< logs only the first failure in a process
  pam_unix_more,  ///< and at its end, "PAM N more authentication failures"
  pam_sss,
  pam_krb5,
  pam_ldap,
  other_module,
  sshd_pam_error,    ///< "error: PAM: ... for USER from HOST"
  sshd_password,     ///< "Failed password", "Accepted password"
  sshd_interactive,  ///< the same for keyboard-interactive
  none,              ///< a line of sshd's that is about no password
};

constexpr bool is_module(Reporter reporter) { return reporter <= Reporter::other_module; }

/// The others give a host's name if sshd looks names up.
constexpr bool gives_address(Reporter reporter) { return reporter >= Reporter::sshd_password; }

/// Names are cut to this many bytes, which is as long as a host or login name can be.
inline constexpr std::size_t longest_name = 255;

/// A place in a digest's `names`. It holds no pointer, so it means the same in any process.
struct Name {
  std::uint32_t start : 24;
  std::uint32_t size : 8;
};

struct Event {
  Stamp stamp;
  std::uint64_t count = 1;      ///< how many failures the line stands for
  std::uint32_t line : 24 = 0;  ///< from 1, within the block
  Kind kind : 4 = Kind::new_date;
  Reporter reporter : 4 {};   // zero, as a store of one byte would stall the setting of `line`
  std::uint32_t process = 0;  ///< 0 if the line gives no number
  Name host{};
  Name user{};
  Name machine{};  ///< of a login or a repeat
  Name time{};     ///< of a login: the stamp as the log has it
};

struct Tally {
  std::uint32_t lines = 0;
  std::uint32_t readable = 0;  ///< blank lines are neither readable nor unparsed
  std::uint32_t unparsed = 0;
  std::uint32_t first_unparsed = 0;  ///< from 1, within the block
  std::uint32_t foreign_months = 0;  ///< unparsed lines such as "Okt 08 10:44:36 ..."
};

/// What a machine logged last in a block, which a repeat in a later block means.
struct LastLine {
  static constexpr std::int32_t no_failure = -1;
  static constexpr std::int32_t only_repeats = -2;

  Name machine{};
  std::int32_t failure = only_repeats;  ///< otherwise its place among the events
};

struct Digest {
  Tally tally;
  std::vector<Event> events;
  std::vector<LastLine> last_lines;  ///< that of the block's last line comes last
  std::string names;

  std::string_view operator[](Name name) const { return {names.data() + name.start, name.size}; }
};

}  // namespace weir::logwatch
