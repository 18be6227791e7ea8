#include "runtime/io/reader.hpp"

#include <sys/stat.h>

#include "runtime/io/file_source.hpp"
#include "tests/runtime/io/scratch.hpp"

using weir::Decoding;
using namespace weir::detail;
using namespace weir::test;
using namespace std::string_literals;

namespace {

std::string read_all(Reader& reader, std::size_t step = 5000) {
  std::string all;
  std::string part(step, '\0');
  while (const std::size_t size = reader.read_waiting(part)) all.append(part, 0, size);
  return all;
}

std::string read_all(const std::string& path, Decoding decoding, std::size_t step = 5000) {
  Reader reader(path, decoding);
  return read_all(reader, step);
}

// What a reader makes of `bytes` that arrive one at a time.
std::string trickle(std::string_view bytes) {
  Pipe pipe;
  Reader reader(pipe.path(), Decoding::text);
  std::string all;
  std::array<char, 3> part{};
  for (const char& byte : bytes) {
    put(pipe.in.get(), {&byte, 1});
    while (const std::size_t size = reader.read(part).size) all.append(part.data(), size);
  }
  pipe.in = {};
  return all + read_all(reader);
}

class StandardInput {
 public:
  explicit StandardInput(int descriptor) { ::dup2(descriptor, STDIN_FILENO); }
  ~StandardInput() { ::dup2(saved_.get(), STDIN_FILENO); }

 private:
  Descriptor saved_{::dup(STDIN_FILENO)};
};

}  // namespace

TEST_CASE("a file gives the same bytes, cached or not, with io_uring and where it is refused") {
  const Scratch scratch;
  const std::string bytes = pattern(1'500'001);
  const std::string path = scratch.file("data", bytes);
  with_and_without_io_uring([&] {
    for (const Decoding decoding : {Decoding::none, Decoding::text}) {
      const Descriptor file(::open(path.c_str(), O_RDONLY));
      ::fsync(file.get());
      ::posix_fadvise(file.get(), 0, 0, POSIX_FADV_DONTNEED);
      CHECK((read_all(path, decoding, 700'000) == bytes));
      CHECK((read_all(path, decoding) == bytes));
    }
  });
}

TEST_CASE("a regular file can be read from any offset, and again once it has grown") {
  const Scratch scratch;
  FileSource file(scratch.file("data", "0123456789"));
  const auto read_on = [&] {
    std::string bytes(16, '\0');
    bytes.resize(file.read(bytes).size);
    return bytes;
  };
  CHECK(file.size() == 10);
  file.seek(7);
  CHECK(read_on() == "789");
  CHECK(read_on() == "");
  scratch.file("data", "ab", O_APPEND);
  CHECK(read_on() == "ab");
}

TEST_CASE("a silent standard input says not yet, and keeps its flags") {
  with_and_without_io_uring([] {
    Pipe pipe;
    const StandardInput redirect(pipe.out.get());
    Reader reader("-", Decoding::text);
    std::array<char, 16> part{};
    CHECK(reader.read(part).status == ReadStatus::not_yet);
    CHECK_FALSE(reader.readiness().wait(0));
    CHECK((::fcntl(STDIN_FILENO, F_GETFL) & O_NONBLOCK) == 0);
    put(pipe.in.get(), "1\n");
    CHECK(reader.readiness().wait(0));
    CHECK(reader.read(part).size == 2);
    pipe.in = {};
    CHECK(reader.read(part).status == ReadStatus::end);
  });
}

TEST_CASE("a redirected file is read from where it stands, and left where reading stopped") {
  const Scratch scratch;
  const Descriptor file(::open(scratch.file("data", "title\nrest").c_str(), O_RDONLY));
  ::lseek(file.get(), 6, SEEK_SET);
  const StandardInput redirect(file.get());
  CHECK(read_all("-", Decoding::text) == "rest");
  CHECK(drain(file.get()) == "");
}

TEST_CASE("a FIFO that has had no writer yet has not ended") {
  const Scratch scratch;
  REQUIRE(::mkfifo(scratch.path("fifo").c_str(), 0600) == 0);
  Reader reader(scratch.path("fifo"));
  std::array<char, 16> part{};
  CHECK(reader.read(part).status == ReadStatus::not_yet);
  scratch.file("fifo", "late");
  CHECK(read_all(reader) == "late");
}

TEST_CASE("a missing file and a folder are refused by name") {
  CHECK(failure_of([] { Reader("/no/such"); }) ==
        "cannot read /no/such: No such file or directory");
  CHECK(failure_of([] { Reader("/"); }) == "cannot read /: Is a directory");
}

TEST_CASE("gzip of several members, empty or padded, is one stream") {
  const Scratch scratch;
  const std::string large = pattern(400'000);
  const std::string stored = gzip(large) + gzip("") + gzip("end") + "\0\0\0"s;
  const std::string path = scratch.file("data", stored);
  CHECK((read_all(path, Decoding::gzip) == large + "end"));
  CHECK((read_all(path, Decoding::none) == stored));
  CHECK(trickle(gzip("one\n") + gzip("two\n")) == "one\ntwo\n");
}

TEST_CASE("gzip that is cut anywhere, damaged or followed by junk is named with the offset") {
  const Scratch scratch;
  const std::string good = gzip("some text\n");
  const auto failure = [&](const std::string& stored) {
    return failure_of([&] { read_all(scratch.file("z", stored), Decoding::gzip); });
  };
  const std::string prefix = scratch.path("z") + ": gzip data is ";
  for (std::size_t size = 2; size < good.size(); ++size) {
    CHECK(failure(good.substr(0, size)) == prefix + "truncated at offset " + std::to_string(size));
  }
  std::string damaged = good;
  damaged[good.size() - 6] ^= 1;
  CHECK(failure(damaged) == prefix + "damaged before offset " + std::to_string(good.size() - 4) +
                                ": incorrect data check");
  CHECK(failure(good + "junk").starts_with(prefix + "damaged"));
}

TEST_CASE(
    "text with any common byte-order mark becomes UTF-8 without a mark, however it is cut up") {
  const std::string text = "a,\xc3\xa9\xe2\x82\xac\xf0\x9f\x8c\x8a\n";
  const std::string little = "a\0,\0\xe9\0\xac\x20\x3c\xd8\x0a\xdf\n\0"s;
  std::string big = little;
  for (std::size_t at = 0; at < big.size(); at += 2) std::swap(big[at], big[at + 1]);
  const Scratch scratch;
  CHECK(trickle("\xff\xfe" + std::string(little).insert(2, "\xff\xfe")) == text);
  for (const std::string& stored : {text, "\xef\xbb\xbf" + text, "\xff\xfe" + little,
                                    "\xfe\xff" + big, gzip("\xff\xfe" + little)}) {
    CHECK(read_text_file(scratch.file("text", stored), 100) == text);
    CHECK(trickle(stored) == text);
  }
  CHECK(trickle(little) == little);
  for (const std::string tiny : {"", "7", "\xff", "\xef\xbb", "\x1f"}) CHECK(trickle(tiny) == tiny);
}

TEST_CASE("broken UTF-16 is refused with its offset, after the text before it") {
  const Scratch scratch;
  Reader reader(scratch.file("text", "\xff\xfex\0\x3c\xd8y\0"s), Decoding::text);
  std::array<char, 16> part{};
  CHECK(reader.read(part).size == 1);
  CHECK(failure_of([&] { reader.read(part); }).ends_with("UTF-16 text is damaged at offset 4"));
  CHECK(failure_of([] { trickle("\xff\xfex\0y"s); }).ends_with("truncated at offset 4"));
}

TEST_CASE("binary formats are refused by name, and text that only resembles one is not") {
  CHECK(failure_of([] { trickle("\xff\xfe\0\0"s); }).ends_with("UTF-32; save it as UTF-8"));
  CHECK(failure_of([] { trickle("\xfd\x37zXZ"); }).ends_with("xzcat"));
  CHECK(failure_of([] { trickle("LPKSHHRH"); }).ends_with("journalctl --file"));
  for (const std::string text : {"PAR1,PAR2\n", "BZh9", "%%MatrixMarket matrix\n"}) {
    CHECK(trickle(text) == text);
  }
}

TEST_CASE("a whole file may be as large as its limit, and an endless one is refused") {
  const Scratch scratch;
  const std::string path = scratch.file("text", gzip(pattern(65'536)));
  CHECK(read_text_file(path, 65'536).size() == 65'536);
  CHECK(failure_of([&] { read_text_file(path, 65'535); }) ==
        path + " is larger than the limit of 65535 bytes");
  CHECK(failure_of([] { read_text_file("/dev/zero", 1 << 20); }).ends_with("1048576 bytes"));
}
