// Sources and sinks: files, the standard streams and TCP.
//
// Each opens at its first step, in the process that runs it, and a failure ends the run. An address
// is "PORT", "HOST:PORT" or "[IPV6]:PORT", and without a host it is loopback. A bad address or
// option throws std::invalid_argument at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "weir/byte_reader.hpp"
#include "weir/detail/line_operators.hpp"
#include "weir/lines.hpp"
#include "weir/operators.hpp"

namespace weir {

struct ReadOptions {
  /// Keep reading the last file as it grows, is rotated or is truncated, until the run is stopped.
  bool follow = false;
  /// In bytes. A longer line is an error, unless `cut_long_lines` keeps its start instead,
  /// without any NULs before it.
  std::size_t longest_line = std::size_t{1} << 20;
  bool cut_long_lines = false;
  /// A block of a large, plain file is read by the node that first asks for its text, so the
  /// replicas of a region share the reading, also on other ranks that have the file. Such a file is
  /// opened at once, and read up to its size at that time. A block inside a long line is empty.
  bool split = false;
};

/// A source of the `Lines` of these files, in order; "-" is standard input. gzip is inflated, and
/// UTF-16 with a byte-order mark becomes UTF-8. An empty block marks the end of each file. A block
/// holds up to 128 KiB, so give an edge that carries them a small `Stream::buffer`.
detail::LineSource read_files(std::vector<std::string> paths, const ReadOptions& options = {});

struct ListenOptions {
  /// End once this many clients have come and gone. With 0, listen until the run is stopped.
  std::uint64_t clients = 0;
  /// A client beyond this many at once is disconnected.
  std::size_t most_connections = 256;
  /// In bytes. A longer line disconnects its client, unless `cut_long_lines` keeps its start
  /// instead.
  std::size_t longest_line = std::size_t{128} << 10;
  bool cut_long_lines = false;
  /// Is told the address, on the source's worker, once clients can connect. Port 0 takes a free
  /// one.
  std::function<void(const std::string& address)> on_listening{};
  /// Also take syslog frames with octet counts (RFC 6587), each as one line.
  bool octet_counting = false;
};

/// A source of the `Lines` that clients send, each client's in order. A client that breaks off
/// loses only its unfinished line. Such clients, and those that are disconnected, are counted on
/// standard error. There is no authentication and no encryption.
detail::LineSource listen_tcp(std::string address, ListenOptions options = {});

/// Turns `Lines` into a `std::string` for each line. `Lines::for_each` does without the copy.
inline auto split_lines() {
  return flat_map<std::string>([](const Lines& lines, auto& emit) {
    lines.for_each([&](std::string_view line) { emit(std::string(line)); });
  });
}

/// A sink that writes each string and a newline. A regular file is replaced when the stream ends,
/// and not at all if the run fails or is interrupted before that: after Ctrl-C an earlier file
/// stays, beside NAME.partial.EXT. Standard output ("-"), a pipe or a device gets each line at
/// once, and if its reader leaves, the run stops quietly.
detail::LineSink write_lines(std::string path);

/// As `write_lines`, but it writes each string as it is, with no newline.
detail::LineSink write_bytes(std::string path);

/// A sink that connects to a server and sends each string and a newline. It ends once all is
/// acknowledged. If the server goes away before that, the run fails with how much it did not get.
detail::LineSink send_lines(std::string address);

}  // namespace weir
