#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <stdexcept>

#include "runtime/io/line_input.hpp"
#include "runtime/io/server_connection.hpp"
#include "runtime/io/socket.hpp"
#include "support/output_file.hpp"
#include "weir/io.hpp"

namespace weir {
namespace detail {

LineSource::LineSource(std::function<std::unique_ptr<LineInput>()> open, std::string file)
    : open_(std::move(open)), file_(std::move(file)) {}
LineSource::LineSource(LineSource&&) noexcept = default;
LineSource::~LineSource() = default;

Step LineSource::read(Context& context, std::optional<Lines>& lines) {
  if (!input_) input_ = open_();
  const ReadStatus status = input_->read(lines);
  if (status != ReadStatus::not_yet) {
    return status == ReadStatus::data ? Step::progressed : Step::finished;
  }
  input_->readiness().wake(context);
  return Step::starved;
}

struct LineSink::Connection {
  // Each says whether it is open now, and otherwise asks for another step.
  bool open_file(const std::string& path, Context& context) {
    if (file || stream) return true;
    struct stat status {};
    if (::stat(path.c_str(), &status) == 0 && S_ISFIFO(status.st_mode)) {
      Descriptor fifo(::open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
      if (fifo) {
        stream.emplace(std::move(fifo), path);
        return true;
      }
      if (errno == ENXIO) {  // it has no reader yet, and there is no descriptor to wait on for one
        context.wake_at(std::chrono::steady_clock::now() + std::chrono::milliseconds(50));
        return false;
      }
    }
    file.emplace(path);
    return true;
  }

  bool connect(const std::string& address, Context& context) {
    if (server) return true;
    if (!connector) connector.emplace(address);
    if (std::optional<Descriptor> socket = connector->connect()) {
      server.emplace(std::move(*socket), address);
    } else {
      connector->readiness().wake(context);
    }
    return server.has_value();
  }

  Writer& writer() { return file ? file->writer() : server ? server->writer() : *stream; }

  std::optional<OutputFile> file;
  std::optional<Connector> connector;
  std::optional<ServerConnection> server;
  std::optional<Writer> stream;
};

LineSink::LineSink(Kind kind, std::string destination, std::string_view line_end)
    : kind_(kind), destination_(std::move(destination)), line_end_(line_end) {}
LineSink::LineSink(LineSink&&) noexcept = default;
LineSink::~LineSink() = default;

void LineSink::append(std::string_view line) {
  connection_->writer().append(line);
  connection_->writer().append(line_end_);
}

// No item comes before this has once returned something other than `blocked`.
Step LineSink::settle(Context& context) {
  if (!connection_) connection_ = std::make_unique<Connection>();
  const bool open = kind_ == Kind::file ? connection_->open_file(destination_, context)
                                        : connection_->connect(destination_, context);
  if (!open) return Step::blocked;
  if (std::optional<ServerConnection>& server = connection_->server) {
    return server->settle(context, ended_) ? Step::starved : Step::blocked;
  }

  std::optional<OutputFile>& file = connection_->file;
  Writer& writer = connection_->writer();
  // Nobody waits for a hidden file's lines, so they gather into large writes.
  const bool must_flush = ended_ || writer.full() || !file || !file->is_hidden();
  if (must_flush && !writer.flush()) {
    writer.readiness().wake(context);
    return Step::blocked;
  }
  if (!ended_) writer.watch_reader(context);
  if (writer.closed()) context.stop_without_reader();
  if (ended_ && file && !context.failed()) {
    context.interrupted() ? file->commit_partial() : file->commit();
  }
  return Step::starved;
}

}  // namespace detail

detail::LineSource read_files(std::vector<std::string> paths, const ReadOptions& options) {
  if (options.longest_line == 0) throw std::invalid_argument("longest_line must be at least 1");
  const bool reads_standard_input = std::find(paths.begin(), paths.end(), "-") != paths.end();
  std::string file = reads_standard_input ? "-" : paths.empty() ? "" : paths.front();
  constexpr std::size_t most_held_open = 256;
  std::vector<SharedFile> shared;
  if (options.split && !options.follow) {
    for (const std::string& path : std::span(paths).first(std::min(paths.size(), most_held_open)))
      shared.emplace_back(path);
  }
  return {[paths = std::move(paths), options, shared] {
            return detail::open_files(paths, options, shared);
          },
          std::move(file)};
}

detail::LineSource listen_tcp(std::string address, ListenOptions options) {
  detail::parse_address(address);
  if (options.longest_line == 0 || options.most_connections == 0) {
    throw std::invalid_argument("longest_line and most_connections must be at least 1");
  }
  if (options.octet_counting && options.longest_line < 64) {
    throw std::invalid_argument("with octet_counting, longest_line must be at least 64");
  }
  return {[address = std::move(address), options = std::move(options)] {
            return detail::open_listener(address, options);
          },
          {}};
}

detail::LineSink write_lines(std::string path) {
  return {detail::LineSink::Kind::file, std::move(path)};
}

detail::LineSink write_bytes(std::string path) {
  return {detail::LineSink::Kind::file, std::move(path), ""};
}

detail::LineSink send_lines(std::string address) {
  detail::parse_address(address);
  return {detail::LineSink::Kind::server, std::move(address)};
}

}  // namespace weir
