// The places in the channel's headers that ask for an ordering, a barrier or a time limit. They are
// found as they run, so a new one is checked without being listed anywhere.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

namespace weir::model {

/// As a default argument, `Place place = {}` is the caller's.
struct Place {
  Place(const char* in_function = __builtin_FUNCTION(), const char* in_file = __builtin_FILE(),
        unsigned at_line = __builtin_LINE())
      : function(in_function), file(in_file), line(at_line) {}

  const char* function;
  const char* file;
  unsigned line;
};

struct Site {
  std::string_view file_name() const {
    const std::string_view path = place.file;
    return path.substr(path.rfind('/') + 1);
  }

  const char* safeguard = nullptr;
  const char* call = nullptr;
  Place place;
  unsigned scenarios = 0;  ///< a bit for each that has come here
};

/// Allocates nothing, since Relacy would report that as a leak.
class Sites {
 public:
  /// Notes a site, and says whether it is the one that this run goes without.
  bool is_weakened(const char* safeguard, const char* call, const Place& place) {
    const auto same = [](const char* a, const char* b) {
      return a == b || std::string_view(a) == b;
    };
    const auto is_here = [&](const Site& site) {
      return site.place.line == place.line && same(site.place.file, place.file) &&
             same(site.safeguard, safeguard);
    };
    if (weakened != nullptr) return is_here(*weakened);
    std::size_t i = 0;
    while (i != count_ && !is_here(sites_[i])) ++i;
    if (i == count_) sites_.at(count_++) = {safeguard, call, place};
    sites_[i].scenarios |= 1U << scenario;
    return false;
  }

  std::span<const Site> found() const { return {sites_.data(), count_}; }

  unsigned scenario = 0;
  const Site* weakened = nullptr;

 private:
  std::array<Site, 64> sites_;
  std::size_t count_ = 0;
};

inline Sites sites;

}  // namespace weir::model
