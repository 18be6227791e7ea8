#include <sys/socket.h>
#include <sys/stat.h>

#include <random>

#include "runtime/io/line_input.hpp"
#include "runtime/io/socket.hpp"
#include "tests/runtime/io/scratch.hpp"
#include "weir/graph.hpp"
#include "weir/io.hpp"

using namespace weir;
using namespace weir::detail;
using namespace weir::test;

namespace {

// Every block up to the end, each after the number of its input if that has changed.
std::string read_all(LineInput& input) {
  std::string all;
  std::uint64_t current = 0;
  for (ReadStatus status{}; status != ReadStatus::end;) {
    std::optional<Lines> lines;
    status = input.read(lines);
    if (status == ReadStatus::not_yet) REQUIRE(input.readiness().wait(30'000));
    if (!lines) continue;
    CHECK((lines->text().empty() || lines->text().ends_with('\n')));
    if (lines->input() != current) all += std::to_string(current = lines->input()) + ":";
    all += lines->text();
  }
  return all;
}

void copy_lines(std::vector<std::string> from, const std::string& to) {
  Graph graph;
  graph.from("read", read_files(std::move(from)) | split_lines()).then("write", write_lines(to));
  graph.run();
}

void send_as_client(const std::string& address, std::string_view bytes) {
  Connector connector(address);
  std::optional<Descriptor> socket;
  while (!(socket = connector.connect())) connector.readiness().wait();
  put(socket->get(), bytes);
}

}  // namespace

TEST_CASE("lines of any length come whole, or cut to exactly the limit") {
  const Scratch scratch;
  for (const std::size_t limit : {1, 7, 5000, 300'000}) {
    std::minstd_rand random(1);
    std::string text;
    std::string cut;
    for (int count = 0; count < 30; ++count) {
      const std::string line = pattern(count % 3 == 0 ? limit : random() % (2 * limit));
      text += line + "\n";
      cut += line.substr(0, limit) + "\n";
    }
    const auto input = open_files({scratch.file("a", text), scratch.file("b", "z")},
                                  {.longest_line = limit, .cut_long_lines = true});
    CHECK((read_all(*input) == cut + "1:z\n"));
  }
}

TEST_CASE("a line past the limit is named with its offset, also an endless one") {
  const Scratch scratch;
  const std::string path = scratch.file("a", "12345\n123456\n");
  CHECK(failure_of([&] { read_all(*open_files({path}, {.longest_line = 5})); }) ==
        path + ": the line at offset 6 is longer than 5 bytes");
  CHECK(failure_of([] { read_all(*open_files({"/dev/zero"}, {})); }).ends_with("1048576 bytes"));
}

TEST_CASE("a listener serves its number of clients, and drops one whose line is too long") {
  with_and_without_io_uring([] {
    std::string address;
    const auto input = open_listener(
        "0", {.clients = 2, .longest_line = 5, .on_listening = [&](auto& at) { address = at; }});
    CHECK(address.starts_with("127.0.0.1:"));
    send_as_client(address, "123456\nlost\n");
    send_as_client(address, "12345\nend");
    CHECK(read_all(*input) == "1:12345\nend\n");
  });
}

TEST_CASE("an address is a port, with a host or on loopback") {
  CHECK(parse_address("514").host == "127.0.0.1");
  CHECK(parse_address("[::1]:514").host == "::1");
  CHECK(parse_address("gate:514").port == "514");
  for (const char* bad : {"", "gate", "gate:", "65536", "-1", "::1:514", "5 14"}) {
    CHECK_THROWS_AS(send_lines(bad), std::invalid_argument);
  }
}

TEST_CASE("a graph replaces its output file only if it succeeds") {
  const Scratch scratch;
  std::string text;
  for (int line = 0; line < 50'000; ++line) text += std::to_string(line) + "\n";
  const std::string good = scratch.file("good", text);
  const std::string out = scratch.file("out", "old");
  CHECK(failure_of([&] { copy_lines({good, scratch.file("cut", "\x1f\x8b")}, out); }) != "");
  CHECK(content_of(out) == "old");
  copy_lines({good, scratch.file("windows", "a\r\n\r\nb")}, out);
  CHECK((content_of(out) == text + "a\n\nb\n"));
}

TEST_CASE("a graph writes to a FIFO whose reader comes late, and stops when it leaves") {
  const Scratch scratch;
  const std::string fifo = scratch.path("fifo");
  REQUIRE(::mkfifo(fifo.c_str(), 0600) == 0);
  const std::jthread endless([&] { copy_lines({"/dev/urandom"}, fifo); });
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  char byte = 0;
  CHECK(::read(Descriptor(::open(fifo.c_str(), O_RDONLY)).get(), &byte, 1) == 1);
}
