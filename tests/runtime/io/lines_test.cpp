#include <sys/socket.h>
#include <sys/stat.h>

#include <csignal>
#include <random>

#include "runtime/io/file_part.hpp"
#include "runtime/io/line_cutter.hpp"
#include "runtime/io/octet_counting.hpp"
#include "tests/runtime/io/lines.hpp"
#include "weir/graph.hpp"
#include "weir/io.hpp"

using namespace weir;
using namespace weir::detail;
using namespace weir::test;

namespace {

void copy_lines(std::vector<std::string> from, const std::string& to) {
  Graph graph;
  graph.from("read", read_files(std::move(from)) | split_lines()).then("write", write_lines(to));
  graph.run();
}

struct InPieces final : ByteSource {
  InPieces(std::string_view text, std::size_t piece) : rest(text), size(piece) {}

  ReadResult read(std::span<char> into) override {
    const std::size_t count = rest.copy(into.data(), std::min(size, into.size()));
    rest.remove_prefix(count);
    return {count == 0 ? ReadStatus::end : ReadStatus::data, count};
  }

  std::string_view rest;
  std::size_t size;
};

std::string cut_in_pieces(std::string_view text, std::size_t piece, std::size_t longest_line) {
  InPieces source(text, piece);
  LineCutter cutter(0, longest_line);
  std::string all;
  for (ReadStatus status{}; status != ReadStatus::end;) {
    std::optional<Lines> lines;
    status = cutter.read(source, lines);
    if (lines) all += lines->text();
  }
  while (const std::optional<Lines> lines = cutter.finish()) all += lines->text();
  return all;
}

}  // namespace

TEST_CASE("where lines end never depends on where reads end") {
  CHECK(cut_in_pieces("a\rb\nc\n", 3, 100) == "a\rb\nc\n");
  CHECK(cut_in_pieces("a\rb\rc", 1, 100) == "a\nb\nc\n");
  CHECK(cut_in_pieces("ab\rcd\ref\rgh\ni\rj", 1, 8) == "ab\ncd\nef\ngh\ni\rj\n");
  std::minstd_rand random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string text(random() % 30, 'x');
    for (char& byte : text) byte = "xxxxxx\0\0\0\0\r\r\n"[random() % 13];
    const std::size_t limit = 1 + random() % 12;
    REQUIRE(cut_in_pieces(text, 1 + random() % 5, limit) == cut_in_pieces(text, 100, limit));
  }
}

TEST_CASE("frames with octet counts become lines, among plain lines and however they are cut") {
  const std::string wire = "6 <1>a\nb5 <2>c\n2026-06-08 x\n12 monkeys\n4 <3>d\n<4>e\n17";
  for (std::size_t piece = 1; piece <= wire.size(); ++piece) {
    OctetCounting frames;
    std::string text;
    for (std::size_t at = 0; at < wire.size(); at += piece)
      text += frames.unframe(wire.substr(at, piece));
    CHECK(text + frames.finish() == "<1>a b\n<2>c\n2026-06-08 x\n12 monkeys\n<3>d\n<4>e\n17");
  }
}

TEST_CASE("a file that is truncated while it is read is an error, and no early end") {
  const Scratch scratch;
  const auto input = open_files({scratch.file("a", std::string(500'000, '\n'))}, {});
  std::optional<Lines> lines;
  while (!lines) input->read(lines);
  scratch.file("a", "");
  CHECK(failure_of([&] { read_all(*input); }).ends_with("truncated while it was being read"));
}

TEST_CASE("after Ctrl-C an earlier file stays, and the lines so far lie beside it") {
  const auto previous = std::signal(SIGINT, SIG_DFL);
  const Scratch scratch;
  for (const std::string earlier : {"", "whole\n"}) {
    Graph graph;
    graph
        .from("count", source([sent = 0]() mutable {
                if (++sent == 100) std::raise(SIGINT);
                return std::optional<std::string>("line");
              }))
        .then("write", write_lines(scratch.file("out.txt", earlier)));
    CHECK(graph.run() == Outcome::interrupted);
    CHECK(content_of(scratch.path("out.txt")).starts_with(earlier.empty() ? "line\n" : earlier));
    CHECK(content_of(scratch.path("out.partial.txt")).starts_with("line\n") == !earlier.empty());
  }
  std::signal(SIGINT, previous);
}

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

TEST_CASE("a file that is split gives the lines of one that is not, wherever its parts end") {
  constexpr std::size_t limit = 200'000;
  constexpr std::size_t part = 127 << 10;
  const Scratch scratch;
  std::minstd_rand random(1);
  for (std::size_t round = 0; round < 12; ++round) {
    std::string text = round % 2 == 0 ? "first\n"
                                      : "\xef\xbb\xbf"
                                        "first\r\n";
    while (text.size() < 1'500'000) {
      const std::size_t to_next_part = part - text.size() % part;
      const std::array<std::size_t, 5> lengths{0, 3000, to_next_part - 1, limit - 2, 2 * limit};
      text.append(lengths[random() % 5] + random() % 5, static_cast<char>('a' + random() % 26)) +=
          '\n';
    }
    if (round % 3 == 0) text.pop_back();
    const std::string path = scratch.file("text", text);
    ReadOptions options{.longest_line = limit, .cut_long_lines = true};
    REQUIRE(FilePart::first(SharedFile(path), options));
    CHECK((read_all(*open_files({path}, options, {SharedFile(path)})) ==
           read_all(*open_files({path}, options))));
    std::string in_large_parts;
    std::optional<FilePart> large = FilePart::first(SharedFile(path), options);
    if (large) large->place.size = 4 * part;
    for (; large; large = large->next()) in_large_parts += large->read().text();
    CHECK((in_large_parts == read_all(*open_files({path}, options))));
    options.cut_long_lines = false;
    CHECK(failure_of([&] { read_all(*open_files({path}, options, {SharedFile(path)})); }) ==
          failure_of([&] { read_all(*open_files({path}, options)); }));
  }
}

TEST_CASE("a file that is split gives every line before one that is too long, then the error") {
  constexpr std::size_t limit = 200'000;
  constexpr std::size_t part = 127 << 10;
  const Scratch scratch;
  for (const std::size_t start : {std::size_t{5}, part - 1, part, part + 1, 3 * part + 999}) {
    const std::string good = std::string(start, '\n') + std::string(limit, 'a') + '\n';
    for (const std::string& before : {std::string(start, '\n'), good + "b\n"}) {
      const std::string path =
          scratch.file("text", before + std::string(limit + 1, 'x') + std::string(1'000'000, '\n'));
      const auto input = open_files({path}, {.longest_line = limit}, {SharedFile(path)});
      std::string all;
      CHECK(failure_of([&] {
              for (std::optional<Lines> lines; input->read(lines) != ReadStatus::end;
                   lines.reset()) {
                if (lines) all += lines->text();
              }
            }).ends_with(std::to_string(before.size()) + " is longer than 200000 bytes"));
      CHECK((all == before));
    }
  }
}

TEST_CASE("a hole of NULs does not cost the line behind it, split or not") {
  const Scratch scratch;
  const std::string hole(1'500'000, '\0');
  const std::string path = scratch.file("text", "a\n" + hole + "b\n" + hole + "\nc\n" + hole);
  const ReadOptions options{.cut_long_lines = true};
  CHECK((read_all(*open_files({path}, options)) == "a\nb\n\nc\n\n"));
  CHECK((read_all(*open_files({path}, options, {SharedFile(path)})) == "a\nb\n\nc\n\n"));
}

TEST_CASE("a file that needs decoding is not split") {
  const Scratch scratch;
  const std::string lines(2'000'000, '\n');
  for (const std::string& text : {"\x1f\x8b\x08" + lines, "\xff\xfe" + lines, "BZh91AY&" + lines,
                                  std::string(2'000'000, '\r')}) {
    CHECK_FALSE(FilePart::first(SharedFile(scratch.file("text", text)), {}));
  }
}

TEST_CASE("a part is read from the file that was opened, and its truncation is an error") {
  const Scratch scratch;
  const SharedFile file(scratch.file("log", std::string(2'000'000, '\n')));
  const std::optional<FilePart> part = FilePart::first(file, {});
  REQUIRE(std::rename(scratch.path("log").c_str(), scratch.path("log.1").c_str()) == 0);
  scratch.file("log", "new\n");
  CHECK(part.value().read().text().starts_with("\n\n"));
  scratch.file("log.1", "");
  CHECK(failure_of([&] { part.value().read(); }).ends_with("truncated while it was being read"));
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
