// A temporary file that has no name, so that nothing is left behind however the run ends.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace weir::variance {

/// Lies in $TMPDIR, or else in /var/tmp. Failures throw std::system_error.
class SpillFile {
 public:
  SpillFile();
  SpillFile(const SpillFile&) = delete;
  SpillFile& operator=(const SpillFile&) = delete;
  ~SpillFile();

  void write(std::uint64_t offset, std::span<const char> bytes);
  void read(std::uint64_t offset, std::span<char> bytes) const;

 private:
  [[noreturn]] void fail(const char* action, int error) const;

  std::string folder_;
  int descriptor_ = -1;
};

}  // namespace weir::variance
