// The places in the channel's headers that ask for an ordering or a barrier. They are found as
// they run, so a new one is checked without being listed anywhere.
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
  const char* what = nullptr;
  Place place;
};

/// Allocates nothing, since Relacy would report that as a leak.
class Sites {
 public:
  /// Notes a site, and says whether it is the one that this run goes without.
  bool is_weakened(const char* what, const Place& place) {
    std::size_t i = 0;
    while (i != count_ && !(sites_[i].place.line == place.line &&
                            std::string_view(sites_[i].place.file) == place.file)) {
      ++i;
    }
    if (i == count_) sites_.at(count_++) = {what, place};
    return &sites_[i] == weakened;
  }

  std::span<const Site> found() const { return {sites_.data(), count_}; }

  const Site* weakened = nullptr;

 private:
  std::array<Site, 64> sites_;
  std::size_t count_ = 0;
};

inline Sites sites;

}  // namespace weir::model
