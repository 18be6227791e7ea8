// A followed log. The tests read by hand, so the reader is exactly as far behind as they say.
#include <filesystem>

#include "tests/runtime/io/lines.hpp"

using namespace weir::detail;
using namespace weir::test;

namespace {

std::string numbered(const std::string& word, int count) {
  std::string text;
  for (int line = 0; line < count; ++line) text += word + std::to_string(line) + "\n";
  return text;
}

class Follower {
 public:
  /// "log" is a link to `target`, if that is another name.
  explicit Follower(const std::string& text, const std::string& target = "log") {
    folder.file(target, text);
    folder.file("log.9", "earlier\n");
    if (target != "log") point_to(target);
    input_ = open_files({folder.path("log")}, {.follow = true});
  }

  /// Reads at least `size` bytes of lines. One that is cut short is marked with "!".
  std::string read(std::size_t size) {
    const Descriptor errors(
        ::open(folder.file("notes", "", O_APPEND).c_str(), O_WRONLY | O_APPEND));
    const Descriptor saved(::dup(STDERR_FILENO));
    ::dup2(errors.get(), STDERR_FILENO);
    std::string all;
    for (int waits = 0; all.size() < size && waits < 50;) {
      std::optional<weir::Lines> lines;
      if (input_->read(lines) == ReadStatus::not_yet) waits += input_->readiness().wait() ? 1 : 0;
      if (lines) all += (lines->cut_short() ? "!" : "") + std::string(lines->text());
    }
    ::dup2(saved.get(), STDERR_FILENO);
    return all;
  }

  bool goes_on_with(const std::string& text) { return read(text.size()) == text; }
  std::string notes() const { return content_of(folder.path("notes")); }
  LineInput& input() { return *input_; }

  void rename(const std::string& from, const std::string& to) const {
    std::filesystem::rename(folder.path(from), folder.path(to));
  }

  void point_to(const std::string& target) const {
    std::filesystem::create_symlink(target, folder.path("link"));
    rename("link", "log");
  }

  /// As logrotate does it. The log then holds `text`.
  void copytruncate(const std::string& text) const {
    for (int age = 3; age > 0; --age) {
      const std::string from = "log." + std::to_string(age);
      if (std::filesystem::exists(folder.path(from)))
        rename(from, "log." + std::to_string(age + 1));
    }
    folder.file("log.1", content_of(folder.path("log")));
    folder.file("log", text);
  }

  void compress(const std::string& name) const {
    folder.file(name + ".gz", gzip(content_of(folder.path(name))));
    std::filesystem::remove(folder.path(name));
  }

  Scratch folder;

 private:
  std::unique_ptr<LineInput> input_;
};

}  // namespace

TEST_CASE("a log that is truncated and regrown behind its reader is read anew, with a note") {
  Follower log(numbered("older", 50'000));
  log.read(1);
  const std::string fresh = numbered("new", 100'000);
  log.folder.file("log", fresh);
  const std::string rest = log.read(fresh.size());
  CHECK(rest.starts_with("!old"));
  CHECK((rest.substr(rest.find('\n') + 1) == fresh));
  CHECK(log.notes().ends_with("any lines beyond them are lost\n"));
}

TEST_CASE("under copytruncate the lines that were not read yet come from the copy") {
  const std::string old = numbered("old", 50'000);
  Follower log(old);
  const std::size_t seen = log.read(1).size();
  log.copytruncate("second\n");
  SUBCASE("plain") {}
  SUBCASE("compressed") { log.compress("log.1"); }
  CHECK(log.goes_on_with(old.substr(seen) + "second\n"));
}

TEST_CASE("every generation of several copytruncates behind the reader is read once, in order") {
  for (const std::string first : {"", "first\n"}) {
    Follower log(first);
    CHECK(log.goes_on_with(first));
    log.folder.file("log", "more\n", O_APPEND);
    log.copytruncate("second\n");
    log.copytruncate("third\n");
    log.compress("log.9");
    log.folder.file("log-2", "another log\n");
    CHECK(log.goes_on_with("more\n"));
    log.copytruncate("");
    CHECK(log.goes_on_with("second\nthird\n"));
    log.folder.file("log", "fourth\n");
    log.copytruncate("fifth\n");
    CHECK(log.goes_on_with("fourth\nfifth\n"));
    CHECK(log.notes().find("lost") == std::string::npos);
  }
}

TEST_CASE("a copy gives no line twice, though the log is not yet truncated or has grown since") {
  Follower log("");
  log.folder.file("log", "first\n");
  log.folder.file("log.1", "first\n");
  CHECK(log.goes_on_with("first\n"));
  log.folder.file("log", "more\n", O_APPEND);
  CHECK(log.goes_on_with("more\n"));
  log.folder.file("log", "second\n");
  CHECK(log.goes_on_with("second\n"));
}

TEST_CASE("a line behind the hole that a writer leaves after a truncation is read") {
  Follower log("first\n");
  CHECK(log.goes_on_with("first\n"));
  log.copytruncate(std::string(2'000'000, '\0') + "second\n");
  log.copytruncate("");
  std::filesystem::resize_file(log.folder.path("log"), 3'000'001);
  log.folder.file("log", "third\n", O_APPEND);
  CHECK(log.goes_on_with("second\nthird\n"));
}

TEST_CASE("a link is followed to another folder, and through the rotations there") {
  Follower log("first\n", "old");
  std::filesystem::create_directory(log.folder.path("new"));
  log.folder.file("new/app", "second\n");
  log.point_to("new/app");
  CHECK(log.goes_on_with("first\nsecond\n"));
  log.rename("new/app", "new/app.2");
  log.folder.file("new/app", "third\n");
  log.rename("new/app", "new/app.1");
  log.folder.file("new/app", "fourth\n");
  CHECK(log.goes_on_with("third\nfourth\n"));
}

TEST_CASE("every file that a link pointed to behind the reader is read, or noted as not found") {
  Follower log("first\n", "day-1");
  log.folder.file("day-2", "second\n");
  log.point_to("day-2");
  log.point_to("day-3");
  log.folder.file("day-3", "third\n");
  CHECK(log.goes_on_with("first\nsecond\nthird\n"));
  CHECK(log.notes() == "");
  log.point_to(log.folder.file("elsewhere", "unknown\n"));
  log.point_to(log.folder.file("day-4", "fourth\n"));
  CHECK(log.goes_on_with("fourth\n"));
  CHECK(log.notes().find("has pointed to 1 more file between") != std::string::npos);
}

TEST_CASE("every file of several rotations behind the reader is read, or noted as gone") {
  Follower log("first\n");
  for (const std::string text : {"second\n", "removed\n", "", "fourth\n"}) {
    for (int age = 3; age > 0; --age) {
      const std::string from = "log." + std::to_string(age);
      if (::access(log.folder.path(from).c_str(), F_OK) == 0)
        log.rename(from, "log." + std::to_string(age + 1));
    }
    log.rename("log", "log.1");
    log.folder.file("log", text);
  }
  std::filesystem::remove(log.folder.path("log.2"));
  CHECK(log.goes_on_with("first\nsecond\nfourth\n"));
  CHECK(log.notes() == "weir: " + log.folder.path("log") +
                           " was rotated, and one of its files went before it could be read\n");
}

TEST_CASE("a write to a followed log wakes its reader at once") {
  Follower log("first\n");
  CHECK(log.goes_on_with("first\n"));
  for (int round = 0; round < 5; ++round) {
    std::optional<weir::Lines> none;
    REQUIRE(log.input().read(none) == ReadStatus::not_yet);
    log.folder.file("log", "next\n", O_APPEND);
    CHECK(log.input().readiness().wait(0));
    CHECK(log.goes_on_with("next\n"));
  }
}

TEST_CASE("a log is followed through growth and rotation where inotify is refused") {
  without_system_call(SYS_inotify_init1, [] {
    Follower log("first\n");
    CHECK(log.goes_on_with("first\n"));
    log.folder.file("log", "late\n", O_APPEND);
    log.rename("log", "log.1");
    log.folder.file("log", "second\n");
    CHECK(log.goes_on_with("late\nsecond\n"));
  });
}

TEST_CASE("a followed log may start empty, and pause in the middle of a UTF-16 character") {
  Follower log("");
  std::optional<weir::Lines> none;
  for (const char byte : std::string("\xff\xfe"
                                     "a\0\n\0",
                                     6)) {
    CHECK(log.input().read(none) != ReadStatus::end);
    log.folder.file("log", {&byte, 1}, O_APPEND);
  }
  CHECK(log.goes_on_with("a\n"));
}
