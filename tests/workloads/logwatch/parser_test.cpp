#include "workloads/logwatch/parser.hpp"

#include <doctest/doctest.h>
#include <hwy/targets.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <random>

#include "workloads/logwatch/timeline.hpp"

using namespace weir::logwatch;
using namespace std::string_literals;

namespace {

// "KIND*COUNT HOST USER" for the one event of a line; "-" for none, "?" if the line is unparsed.
std::string meaning_of(const std::string& line) {
  const Digest digest = Parser().parse(line);
  if (digest.tally.unparsed != 0) return "?";
  if (digest.events.empty() || digest.events[0].kind == Kind::new_date) return "-";
  const Event& event = digest.events[0];
  const std::array<std::string, 7> kinds{"",       "password", "accepted", "session",
                                         "passed", "left",     "repeat"};
  const bool by_module = event.kind == Kind::failure && is_module(event.reporter);
  return (by_module ? "pam" : kinds.at(static_cast<std::size_t>(event.kind))) + "*" +
         std::to_string(event.count) + " " + std::string(digest[event.host]) + " " +
         std::string(digest[event.user]);
}

std::string message(const std::string& text) {
  return meaning_of("Jun  8 10:44:36 box sshd[73]: " + text);
}

// From the first stamp to the last.
Time time_across(std::initializer_list<std::string> stamps) {
  std::string log;
  for (const std::string& stamp : stamps) log += stamp + " box sshd: session opened for user u\n";
  const Digest digest = Parser().parse(log);
  REQUIRE(digest.events.size() == stamps.size());
  Timeline timeline;
  std::vector<Time> times;
  times.reserve(digest.events.size());
  for (const Event& event : digest.events) times.push_back(timeline.place(event.stamp));
  return times.back() - times.front();
}

constexpr Time day = 86'400 * second;
const std::string fields = "logname= uid=0 euid=0 tty=ssh ";
const std::string login = "Accepted password for u from h port 1 ssh2";

}  // namespace

TEST_CASE("PAM fields are found by name") {
  const std::string failure = "pam_unix(sshd:auth): authentication failure; " + fields;
  CHECK(message(failure + "ruser=root rhost=2001:db8::7  user=ci") == "pam*1 2001:db8::7 ci");
  CHECK(message(failure + "ruser=root rhost=h ") == "pam*1 h ");
  CHECK(message(failure + "user=u rhosts=x rhost=h") == "pam*1 h u");
  CHECK(message(failure + "rhost=h user=ann lee") == "pam*1 h ann lee");
  CHECK(message(failure + "ruser= rhost=  user=u") == "-");
  CHECK(message("(pam_unix) authentication failure; rhost=h\r") == "pam*1 h ");
  CHECK(message("Disconnecting: Too many authentication failures [preauth]") == "-");
}

TEST_CASE("a line may stand for many failures, up to the largest count") {
  const std::string more = "PAM 2 more authentication failures; " + fields + "rhost=h";
  CHECK(message(more) == "pam*2 h ");
  CHECK(message("PAM 1 more authentication failure; rhost=h") == "pam*1 h ");
  CHECK(message("message repeated 4 times: [ " + more + " user=u]") == "pam*8 h u");
  CHECK(message("message repeated 4 times: [ Failed password for u from h port 1 ssh2]") ==
        "password*4 h u");
  CHECK(message("message repeated " + std::string(40, '9') + " times: [ " + more + "]") ==
        "pam*" + std::to_string(largest_count) + " h ");
  CHECK(message("message repeated 0 times: [ " + more + "]") == "-");
}

TEST_CASE("failed and accepted logins give their user and host") {
  CHECK(message("Failed password for invalid user  from h port 1 ssh2") == "password*1 h ");
  CHECK(message("Failed keyboard-interactive/pam for u from h port 1 ssh2") == "password*1 h u");
  CHECK(message("Failed publickey for u from h port 1 ssh2") == "-");
  CHECK(message("Accepted publickey for u from h port 1 ssh2: RSA-CERT ID key from ca") ==
        "accepted*1 h u");
  CHECK(message("Accepted key RSA SHA256:x found at /keys for u from h") == "-");
  CHECK(message("pam_unix(sshd:session): session opened for user u(uid=1) by (uid=0)") ==
        "session*1  u");
  CHECK(message("session opened for user u by (uid=0)") == "session*1  u");
}

TEST_CASE("an error of PAM is a failure, whatever its cause") {
  for (const std::string cause :
       {"Authentication failure for ", "authentication error for ",
        "User not known to the underlying authentication module for illegal user ",
        "Have exhausted maximum number of retries for service for "}) {
    CHECK(message("error: PAM: " + cause + "u from h via 192.0.2.1") == "password*1 h u");
  }
  CHECK(message("error: PAM: Permission denied for a from evil from h") ==
        "password*1 h a from evil");
  CHECK(message("error: PAM: pam_open_session(): Permission denied") == "-");
  CHECK(message("pam_exec(sshd:auth): error: PAM: Authentication failure for u from h") == "-");
}

TEST_CASE("a user name cannot pose as a host or as another message") {
  CHECK(message("Failed password for invalid user a from evil port 1 from h port 2 ssh2") ==
        "password*1 h a from evil port 1");
  CHECK(message("authentication failure; rhost=h user=a rhost=evil") == "pam*1 h a");
  for (const std::string& name :
       {login, "session opened for user root"s, "authentication failure; rhost=evil"s}) {
    CHECK(message("Invalid user " + name + " from h port 1") == "-");
    CHECK(message("Invalid user sshd[1]: " + name) == "-");
    CHECK(message("Failed password for " + name + " from h port 1") == "password*1 h " + name);
  }
  CHECK(message("Failed password for " + std::string(900, 'x') + " from h") ==
        "password*1 h " + std::string(longest_name, 'x'));
}

TEST_CASE("only sshd counts, under any header that syslog daemons write") {
  for (const std::string& header :
       {"Nov 2 15:40:14 box sshd[71]: "s,
        "Aug 03 21:39:20 box sshd(pam_unix)[7]: "s,
        "Aug  3 2026 21:39:20.5 box sshd: "s,
        "2026-06-08T10:44:40+0100 ::1 sshd-session[76]: "s,
        "<38>Jun  8 10:44:36 sshd[1]: "s,
        "Jun  8 10:44:36 box auth.info sshd[1]: "s,
        "\0\0Jun  8 10:44:36 sshd /usr/sbin/sshd[1]: "s,
        "Jun  8 10:44:36 box sshd[1]:  \t"s,
        "Jun  8 10:44:36 <auth.info> box sshd[1]: "s,
        "Jun  8 10:44:36 box sshd[1]: [ID 800047 auth.notice] "s,
        "Jun  8 10:44:36 box auth.info sshd.pam[1]: "s,
        "Jun  8 10:44:36 box 192.0.2.1 sshd[1]: "s,
        "Jun  8 10:44:36 relay 1 2026-06-08T10:44:36.1+00:00 box sshd 9 - - "s,
        "Jun  8 10:44:36 relay 97 <38>1 2026-06-08T10:44:36Z box sshd 9 - - "s,
        "Jun  8 10:44:37 hub Jun  8 10:44:36 relay <38>Jun  8 10:44:36 box sshd[9]: "s,
        "Mon 2026-06-08 10:44:36 CEST box sshd[9]: "s,
        "Mon Jun  8 10:44:36 2026 auth.info sshd[9]: "s,
        "Mon Jun  8 10:44:36 2026 [1780915476.120] auth.info sshd[9]: "s,
        "<38>1 2026-06-08T10:44:40.7Z box sshd 76 - - "s,
        R"(<38>1 2026-06-08T10:44:40Z box sshd 76 - [a b="\] "][c] )"s}) {
    CAPTURE(header);
    CHECK(meaning_of(header + login) == "accepted*1 h u");
  }
  for (const std::string program :
       {"su[77]: ", "sshdx[1]: ", "xsshd[1]: ", "sudo: sshd[1]: ",
        "httpd: Jun  8 10:44:41 box sshd[1]: ", "Jun  8 10:44:41 box su: sshd[1]: ",
        "1 2026-06-08T10:44:41Z box su 9 - - sshd[1]: "}) {
    CHECK(meaning_of(("Jun  8 10:44:41 box " + program).append(login)) == "-");
    CHECK(meaning_of(("Jun  8 10:44:41 sshd " + program).append(login)) == "-");
  }
}

TEST_CASE("a process has the same number under every name of sshd") {
  const auto number = [](const std::string& program) {
    return Parser().parse("Jun  8 10:44:36 " + program + " " + login).events.at(0).process;
  };
  CHECK(number("box sshd[4194303]:") == 4194303);
  CHECK(number("box sshd(pam_unix)[7]:") == 7);
  CHECK(number("sshd[905]:") == 905);
  CHECK(number("box7 sshd:") == 0);
}

TEST_CASE("a line without a valid stamp, or an overlong one, is counted as unparsed") {
  for (const std::string stamp :
       {"Jun 31 10:44:36", "Feb 30 10:44:36", "Jun  0 10:44:36", "Jux  8 10:44:36",
        "Jun  8 24:00:00", "Jun  8 10:60:00", "Jun  8 10:44:61", "Jun  8 10:44:367",
        "2026-02-29T10:44:40Z", "2026-00-01T10:44:40Z", "2026-06-08T10:44:40+1", "\xff\xfe"}) {
    CAPTURE(stamp);
    CHECK(meaning_of((stamp + " box sshd[1]: ").append(login)) == "?");
  }
  const std::string good = "Jun  8 10:44:36 box cron: ";
  const std::string longest = good + std::string(longest_line - good.size(), 'x');
  const Tally tally = Parser().parse(longest + "\n\r\n" + longest + "x\nword\n" + longest).tally;
  CHECK(tally.lines == 5);
  CHECK(tally.readable == 2);
  CHECK(tally.unparsed == 2);
  CHECK(tally.first_unparsed == 3);
}

TEST_CASE("time runs on across New Year, February, zones and a change of format") {
  CHECK(time_across({"Dec 31 23:59:50", "Jan  1 00:00:10"}) == 20 * second);
  CHECK(time_across({"Jan  1 00:00:10", "Dec 31 23:59:50"}) == -20 * second);
  CHECK(time_across({"Feb 28 23:59:50", "Mar  1 00:00:10"}) == 20 * second);
  CHECK(time_across({"Mar  1 00:00:10", "Feb 28 23:59:50"}) == -20 * second);
  CHECK(time_across({"Feb 28 00:00:00", "Feb 29 00:00:00", "Mar  1 00:00:00"}) == 2 * day);
  CHECK(time_across({"Feb 29 00:00:00", "Feb 28 00:00:00", "Mar  1 00:00:00"}) == day);
  CHECK(time_across({"Feb 29 00:00:00", "Jul  1 00:00:00", "Dec  1 00:00:00", "Mar  1 00:00:00"}) ==
        366 * day);
  CHECK(time_across({"2026-03-29T01:59:59.75+01:00", "2026-03-29T03:00:00+02:00"}) == second / 4);
  CHECK(time_across({"2026-06-08T23:00:00-0230", "2026-06-09T01:30:01Z"}) == second);
  CHECK(time_across({"Sun 2026-06-07 23:59:59 +03", "Mon 2026-06-08 00:00:01 +03"}) == 2 * second);
  CHECK(time_across({"Thu Jun  8 00:00:00 2023", "Sat Jun  8 00:00:00 2024"}) == 366 * day);
  CHECK(time_across({"2023-06-08T00:00:00Z", "2024-06-08T00:00:00Z"}) == 366 * day);
  CHECK(time_across({"Jun  8 10:00:00", "2026-06-08T10:00:05+02:00", "Jun  8 10:00:09"}) ==
        9 * second);
}

TEST_CASE("every vector target marks what a plain search finds, and reads nothing beyond") {
  const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  void* const pages =
      ::mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char* const guard = static_cast<char*>(pages) + page;
  REQUIRE(::mprotect(guard, page, PROT_NONE) == 0);
  const std::array<std::string, 6> pieces{"\n", " ", " rh", " us", "r", std::string(70, '\xa0')};

  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    CAPTURE(hwy::TargetName(target));
    std::minstd_rand random(1);
    Landmarks landmarks;
    std::size_t wrong = 0;
    for (std::size_t size = 300; size-- > 0;) {
      std::string bytes;
      while (bytes.size() < size) bytes += pieces.at(random() % pieces.size());
      const std::string_view text(guard - size, bytes.copy(guard - size, size));
      landmarks.survey(text);
      for (std::size_t kind = 0; kind < landmark_kinds; ++kind) {
        for (std::size_t from = 0; from <= size; ++from) {
          const char* found =
              landmarks[static_cast<Landmark>(kind)].find(text.data() + from, guard);
          wrong += found != text.data() + std::min(text.find(pieces.at(kind), from), size);
        }
      }
    }
    CHECK(wrong == 0);
    CHECK(message("authentication failure; " + fields + "rhost=h user=u") == "pam*1 h u");
  }
  hwy::SetSupportedTargetsForTest(0);
  ::munmap(pages, 2 * page);
}
