#include "workloads/logwatch/parser.hpp"

#include <bit>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "workloads/logwatch/machines.hpp"
#include "workloads/logwatch/message.hpp"

namespace weir::logwatch {
namespace {

constexpr bool is_blank(char byte) {
  return byte == ' ' || byte == '\r' || byte == '\t' || byte == '\0';
}

// Reads the header of each line, and hands the messages of sshd to a MessageReader.
class BlockParser {
 public:
  BlockParser(const Landmarks& landmarks, Digest& digest)
      : spaces_(landmarks[Landmark::space]), messages_(landmarks), digest_(digest) {}

  void take(Cursor line) {
    Tally& tally = digest_.tally;
    ++tally.lines;
    if (line.size() > longest_line) [[unlikely]] {
      while (line.skip('\0')) continue;
    }
    const bool overlong = line.size() > longest_line;
    while (line.at != line.end && is_blank(line.end[-1])) --line.end;
    if (line.at == line.end && !overlong) return;
    if (!overlong && read_line(line)) {
      ++tally.readable;
    } else if (line.rest() != "-- No entries --") {  // which is how journalctl shows an empty log
      if (tally.unparsed++ == 0) tally.first_unparsed = tally.lines;
      if (has_foreign_month(line)) ++tally.foreign_months;
    }
  }

  void list_last_lines() {
    const auto add = [&](const Machines::Machine& machine) {
      digest_.last_lines.push_back({keep(machine.name), machine.last_failure});
    };
    for (const Machines::Machine& machine : machines_.all()) {
      if (&machine != machines_.current()) add(machine);
    }
    if (machines_.current() != nullptr) add(*machines_.current());
  }

 private:
  struct Sender {
    std::string_view machine;
    std::string_view program;  // "sshd[71]:", or in RFC 5424 only the "71"
  };

  bool read_line(Cursor line) {
    const bool structured = static_cast<signed char>(*line.at) < 'A' && skip_preamble(line);
    const char* const start = line.at;
    Stamp stamp;
    bool names_machine = true;
    if (!stamps_.read(line, stamp)) [[unlikely]] {
      const AfterWeekday rest = read_after_weekday({start, line.end}, stamps_, stamp);
      if (rest.at == nullptr) return false;
      line.at = rest.at;
      names_machine = rest.names_machine;
    }
    const std::string_view time(start, static_cast<std::size_t>(line.at - start));
    ++line.at;

    Sender sender;
    Message message;
    const bool from_sshd =
        structured ? read_structured_header(line, sender) : read_header(line, sender);
    if (!names_machine) sender.machine = {};
    const bool matters =
        from_sshd ? messages_.read(line, message) : read_repeat(line, sender, message);
    if (matters && message.kind == Kind::repeat) [[unlikely]] {
      add_repeat(stamp, sender.machine, message.count);
      return true;
    }
    machines_.turn_to(sender.machine).last_failure =
        matters && message.kind == Kind::failure ? static_cast<std::int32_t>(digest_.events.size())
                                                 : LastLine::no_failure;
    if (matters) {
      Event& event = add_event(stamp, message);
      event.process = process_number(sender.program);
      event.host = keep_unless_same(message.host, host_);
      event.user = keep_unless_same(message.user, user_);
      if (message.kind != Kind::failure && message.kind != Kind::disconnected) {
        event.machine = keep(sender.machine);
        event.time = keep(time);
      }
    } else if (stamp.date != date_) {
      add_event(stamp, {});
    }
    return true;
  }

  // A repeat that names no machine is of the line before it.
  [[gnu::noinline]] void add_repeat(Stamp stamp, std::string_view name, std::uint64_t count) {
    const Machines::Machine* machine =
        name.empty() ? machines_.current() : &machines_.turn_to(name);
    const std::int32_t last = machine != nullptr ? machine->last_failure : LastLine::only_repeats;
    Event& event = add_event(stamp, {last == LastLine::no_failure ? Kind::new_date : Kind::repeat,
                                     Reporter::none, count});
    if (machine != nullptr) event.machine = keep(machine->name);
    if (last < 0) return;
    const Event& failure = digest_.events[last];
    event.count = product_of_counts(count, failure.count);
    event.reporter = failure.reporter;
    event.process = failure.process;
    event.host = failure.host;
    event.user = failure.user;
  }

  // The NULs that a crash leaves, the mark of a file that was appended, and the "<38>" that a line
  // has on the wire. True if the line is in the form of RFC 5424.
  static bool skip_preamble(Cursor& line) {
    while (line.at != line.end && is_blank(*line.at)) ++line.at;
    line.skip(byte_order_mark);
    Cursor rest = line;
    std::uint64_t priority = 0;
    if (!rest.skip('<') || !rest.read_count(priority) || !rest.skip('>')) return false;
    line = rest;
    return line.skip("1 ");
  }

  std::string_view read_word(Cursor& line) const {
    const char* const start = line.at;
    const char* const stop = spaces_.find(start, line.end);
    line.at = stop + 1;
    if (stop == line.end) [[unlikely]]
      line.at = stop;
    return {start, static_cast<std::size_t>(stop - start)};
  }

  // Also sshd-session, sshd.pam, sshd(pam_unix) and /usr/sbin/sshd.
  static bool is_sshd(std::string_view program) {
    if (program.starts_with('/')) program.remove_prefix(program.rfind('/') + 1);
    Cursor name{program.data(), program.data() + program.size()};
    if (!name.skip("sshd")) return false;
    const char next = name.peek();
    return next == '[' || next == '(' || next == '-' || next == '.' || next == ':' ||
           name.size() == 0;
  }

  // "MACHINE PROGRAM[PID]: ". A local sender leaves the machine out, and FreeBSD may add
  // "<auth.info>" before it.
  bool read_header(Cursor& line, Sender& sender) {
    read_sender(line, sender);
    if (is_sshd(sender.program)) return true;
    if (sender.program.ends_with(':') || line.at == line.end) return false;
    const LongerHeader header = read_longer_header(line, sender);
    line.at = header.end;
    sender = header.sender;
    return header.from_sshd;
  }

  void read_sender(Cursor& line, Sender& sender) const {
    if (line.peek() == '<') read_word(line);
    sender.machine = read_word(line);
    const bool is_local = sender.machine.ends_with(':') && !sender.machine.ends_with("::");
    sender.program = is_local ? std::exchange(sender.machine, {}) : read_word(line);
  }

  struct LongerHeader {
    const char* end;
    Sender sender;
    bool from_sshd;
  };

  // A relay that does not understand a header puts its own in front. The time stays the outermost,
  // which is in the zone of the file's other lines.
  [[gnu::noinline]] LongerHeader read_longer_header(Cursor line, Sender sender) {
    for (;;) {
      Cursor inner{sender.program.data(), line.end};
      if (is_digit(inner.peek()) && line.peek() == '<') inner = line;  // after an octet count
      const bool structured = skip_preamble(inner) || inner.skip("1 ");
      Stamp unused;
      if (!inner_stamps_.read(inner, unused)) break;
      line.at = inner.at + 1;
      if (structured) {
        const bool from_sshd = read_structured_header(line, sender);
        return {line.at, sender, from_sshd};
      }
      read_sender(line, sender);
      if (is_sshd(sender.program)) return {line.at, sender, true};
      if (sender.program.ends_with(':')) return {line.at, sender, false};
    }
    // One more word, such as BusyBox's "auth.info" or the sender's address.
    Cursor rest = line;
    const std::string_view program = read_word(rest);
    if (is_sshd(program)) return {rest.at, {sender.machine, program}, true};
    return {line.at, sender, false};
  }

  // "MACHINE PROGRAM PID ID DATA ", where DATA is "-" or elements in brackets.
  bool read_structured_header(Cursor& line, Sender& sender) const {
    sender.machine = read_word(line);
    sender.program = read_word(line);
    if (!is_sshd(sender.program)) return false;
    sender.program = read_word(line);
    read_word(line);
    line.skip('-');
    while (line.skip('[')) {
      while (line.at != line.end && !line.skip(']'))
        line.at += line.size() > 1 && *line.at == '\\' ? 2 : 1;
    }
    while (line.skip(' ') || line.skip(byte_order_mark)) continue;
    return true;
  }

  // A syslog daemon writes this under its own name or none, and may leave the machine out too.
  static bool read_repeat(Cursor line, Sender& sender, Message& message) {
    if (sender.machine == "last" || sender.machine == "---") {
      line.at = std::exchange(sender.machine, {}).data();
    } else if (!sender.program.starts_with("syslog") && !sender.program.starts_with("rsyslog")) {
      line.at = sender.program.data();
    }
    while (line.skip(' ')) continue;
    return MessageReader::read_repeat(line, message);
  }

  Event& add_event(const Stamp& stamp, const Message& message) {
    date_ = stamp.date;
    Event& event = digest_.events.emplace_back();
    event.stamp = stamp;
    event.count = message.count;
    event.line = digest_.tally.lines;
    event.kind = message.kind;
    event.reporter = message.reporter;
    return event;
  }

  [[gnu::noinline]] Name keep(std::string_view text) {
    text = text.substr(0, longest_name);
    Name name{};
    name.start = digest_.names.size();
    name.size = text.size();
    digest_.names += text;
    return name;
  }

  // Attacks come in runs, which then share one copy of their names.
  Name keep_unless_same(std::string_view text, Name& latest) {
    if (text.empty()) return {};
    if (!same_text(text, digest_[latest])) latest = keep(text);
    return latest;
  }

  // One process logs as both sshd[71] and sshd(pam_unix)[71]. This reads the last eight bytes of
  // the name at once, which the stamp before it makes safe, and adds their digits up in pairs.
  static std::uint32_t process_number(std::string_view program) {
    const char* end = program.data() + program.size();
    end -= end[-1] == ':' ? 1 : 0;
    end -= end[-1] == ']' ? 1 : 0;
    std::uint64_t digits = 0;
    std::memcpy(&digits, end - sizeof digits, sizeof digits);
    digits ^= 0x3030'3030'3030'3030;
    const int bits = std::countl_zero(digits & 0xF0F0'F0F0'F0F0'F0F0) & ~7;
    digits &= bits == 0 ? 0 : ~std::uint64_t{0} << (64 - bits);
    digits = (digits * 10 + (digits >> 8)) & 0x00FF'00FF'00FF'00FF;
    digits = (digits * 100 + (digits >> 16)) & 0x0000'FFFF'0000'FFFF;
    return static_cast<std::uint32_t>(digits * 10'000 + (digits >> 32));
  }

  static constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

  Bitmap spaces_;
  StampReader stamps_;
  StampReader inner_stamps_;
  MessageReader messages_;
  Digest& digest_;
  Date date_;
  Name host_{};
  Name user_{};
  Machines machines_;
};

}  // namespace

[[gnu::flatten]] Digest Parser::parse(std::string_view block) {
  if (block.size() > largest_block) throw std::length_error("a block of log lines is too large");
  constexpr std::size_t usual_line = 100;
  Digest digest;
  digest.events.reserve(block.size() / usual_line);
  landmarks_.survey(block);
  BlockParser parser(landmarks_, digest);
  const Bitmap newlines = landmarks_[Landmark::newline];
  const char* const end = block.data() + block.size();
  for (const char* start = block.data(); start != end;) {
    const char* const stop = newlines.find(start, end);
    parser.take({start, stop});
    start = stop == end ? end : stop + 1;
  }
  parser.list_last_lines();
  return digest;
}

}  // namespace weir::logwatch
