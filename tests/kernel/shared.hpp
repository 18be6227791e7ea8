// What the tests between processes share.
#pragma once

#include <sys/stat.h>

#include <fstream>
#include <sstream>
#include <string>

#include "tests/kernel/support.hpp"
#include "weir/shared_channel.hpp"

namespace weir::test {

inline std::string read_file(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

inline void write_file(const std::string& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

/// A name of this test's own. Whatever has it is removed at the end.
struct Name {
  Name() = default;
  Name(const Name&) = delete;
  Name& operator=(const Name&) = delete;
  ~Name() { ::unlink(path.c_str()); }

  bool exists() const { return ::access(path.c_str(), F_OK) == 0; }

  Sender<int, int> sender(std::size_t capacity = 8) const {
    return open_sender<int, int>(text, {.capacity = capacity});
  }
  Receiver<int, int> receiver(std::size_t capacity = 8) const {
    return open_receiver<int, int>(text, {.capacity = capacity});
  }

  static inline int count = 0;
  const std::string text =
      "weir-test-" + std::to_string(::getpid()) + '-' + std::to_string(++count);
  const std::string path = "/dev/shm/" + text;
};

/// Leaves a named end as its process's death would, without a process of its own.
template <class End>
void crash(End&& end) {
  auto& inner = detail::Access::end_of(end);
  inner.yield_to_successor();
  const int nothing = ::open("/dev/null", O_RDONLY | O_CLOEXEC);
  ::dup3(nothing, inner.home()->descriptor(), O_CLOEXEC);  // drops its lock
  ::close(nothing);
  end = {};
}

/// Waits for one run or signal.
bool await_one(auto& rx, std::chrono::milliseconds timeout = patience) {
  return rx.try_receive_for(
      timeout, [](std::span<const int>) {}, [](int) {});
}

}  // namespace weir::test
