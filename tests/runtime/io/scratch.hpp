// Files, pipes and sandboxes for the tests of input and output.
#pragma once

#include <doctest/doctest.h>
#include <fcntl.h>
#include <ftw.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <thread>

#include "support/descriptor.hpp"
#include "tests/support/refusal.hpp"

namespace weir::test {

inline void put(int descriptor, std::string_view bytes) {
  CHECK(::write(descriptor, bytes.data(), bytes.size()) == static_cast<long>(bytes.size()));
}

inline std::string drain(int descriptor) {
  std::string all;
  std::array<char, 4096> part{};
  for (long size = 0; (size = ::read(descriptor, part.data(), part.size())) > 0;) {
    all.append(part.data(), static_cast<std::size_t>(size));
  }
  return all;
}

inline std::string content_of(const std::string& path) {
  return drain(detail::Descriptor(::open(path.c_str(), O_RDONLY)).get());
}

/// Bytes that do not repeat at any power of two.
inline std::string pattern(std::size_t size) {
  std::string bytes;
  for (std::size_t number = 0; bytes.size() < size; ++number) bytes += std::to_string(number) + ' ';
  return bytes.substr(0, size);
}

/// The message of what `action` throws; empty if it throws nothing.
inline std::string failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return {};
}

class Scratch {
 public:
  Scratch() {
    const char* const parent = std::getenv("TMPDIR");
    folder_ = std::string(parent != nullptr ? parent : "/tmp") + "/weir-test-XXXXXX";
    REQUIRE(::mkdtemp(folder_.data()) != nullptr);
  }
  ~Scratch() {
    const auto remove = [](const char* path, const struct stat*, int, FTW*) {
      return std::remove(path);
    };
    ::nftw(folder_.c_str(), remove, 8, FTW_DEPTH | FTW_PHYS);
  }

  std::string path(const std::string& name) const { return folder_ + "/" + name; }

  std::string file(const std::string& name, std::string_view content, int how = O_TRUNC) const {
    put(detail::Descriptor(::open(path(name).c_str(), O_WRONLY | O_CREAT | how, 0644)).get(),
        content);
    return path(name);
  }

 private:
  std::string folder_;
};

inline std::string gzip(std::string_view text) {
  const Scratch scratch;
  gzFile file = gzopen(scratch.path("z").c_str(), "wb");
  gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  gzclose(file);
  return content_of(scratch.path("z"));
}

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    CHECK(::pipe(ends.data()) == 0);
    out = detail::Descriptor(ends[0]);
    in = detail::Descriptor(ends[1]);
  }
  std::string path() const { return "/dev/fd/" + std::to_string(out.get()); }

  detail::Descriptor in;
  detail::Descriptor out;
};

/// Runs `test` on a thread to which the kernel refuses `call`.
inline void without_system_call(unsigned call, const std::function<void()>& test,
                                unsigned error = EPERM) {
  std::thread([&] {
    if (refuse_system_call(call, error)) return test();
    MESSAGE("skipped: this system has no seccomp filters");
  }).join();
}

/// Runs `test` as it is, then on threads to which the kernel refuses io_uring as containers do.
inline void with_and_without_io_uring(const std::function<void()>& test) {
  test();
  for (const unsigned call : {unsigned{SYS_io_uring_setup}, unsigned{SYS_io_uring_enter}}) {
    without_system_call(call, [&] { CHECK(failure_of(test) == ""); });
  }
}

}  // namespace weir::test
