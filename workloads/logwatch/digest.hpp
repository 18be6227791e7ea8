// All that the rules need from a block of lines.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/logwatch/stamp.hpp"

namespace weir::logwatch {

enum class Kind : std::uint8_t {
  new_date,         ///< any line on another date than the one before it
  pam_failure,      ///< "authentication failure", "PAM N more authentication failures"
  failed_password,  ///< "Failed password", "Failed keyboard-interactive"
  accepted,
  session_opened,
};

/// Names are cut to this many bytes, which is as long as a host or login name can be.
inline constexpr std::size_t longest_name = 255;

/// A place in a digest's `names`. It holds no pointer, so it means the same in any process.
struct Name {
  std::uint32_t start : 24;
  std::uint32_t size : 8;
};

struct Event {
  Stamp stamp;
  std::uint64_t count = 1;  ///< how many failures the line stands for
  std::uint32_t line = 0;   ///< from 1, within the block
  Kind kind = Kind::new_date;
  Name host{};
  Name user{};
  Name time{};     ///< of a login: the stamp as the log has it
  Name process{};  ///< of a login: the machine and the process number
};

struct Tally {
  std::uint32_t lines = 0;
  std::uint32_t readable = 0;  ///< blank lines are neither readable nor unparsed
  std::uint32_t unparsed = 0;
  std::uint32_t first_unparsed = 0;  ///< from 1, within the block
};

struct Digest {
  Tally tally;
  std::vector<Event> events;
  std::string names;

  std::string_view operator[](Name name) const { return {names.data() + name.start, name.size}; }
};

}  // namespace weir::logwatch
