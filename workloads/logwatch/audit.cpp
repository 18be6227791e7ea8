#include "workloads/logwatch/audit.hpp"

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

#include "support/text.hpp"

namespace weir::logwatch {
namespace {

std::string past_the_limit(const Summary& summary) {
  return fmt::format(
      "{} hosts, users or suspects were forgotten at the limit of {}, so break-ins may be missing",
      summary.counters.forgotten, most_keys);
}

}  // namespace

Audit::Audit(const std::vector<std::string>& files) {
  for (const std::string& path : files) {
    files_.push_back({detail::printable(detail::input_name(path))});
  }
}

void Audit::take(std::uint64_t input, const Tally& tally, const Order& order) {
  foreign_months_ += tally.foreign_months;
  if (files_.empty()) return;
  for (; input_ < input; ++input_) check_order(input_);
  File& file = files_.at(input);
  file.order.append(order);
  file.lines += tally.lines;
  file.unparsed += tally.unparsed;
  file.readable = file.readable || tally.readable != 0;
  file.ended = tally.lines == 0;
}

std::string Audit::place_of(std::uint64_t line) const {
  std::uint64_t within = line;
  for (const File& file : files_) {
    if (within <= file.lines) {
      return within == line ? fmt::format("line {} of {}", line, file.name)
                            : fmt::format("line {} (line {} of {})", line, within, file.name);
    }
    within -= file.lines;
  }
  return fmt::format("line {}", line);
}

std::string Audit::remedy() const {
  return foreign_months_ != 0
             ? " (months must be in English: write the log under LC_ALL=C, or with "
               "journalctl -o short-iso)"
             : "";
}

// Clocks that are set back, and those of several machines, make a few steps back in a sound log.
void Audit::check_order(std::size_t input) const {
  const File& file = files_[input];
  if (file.order.events == 0) return;
  if (file.order.steps_back > 2 * file.order.steps_forward + 1) {
    throw std::runtime_error(file.name + " has its newest lines first: reverse it, as with tac");
  }
  for (std::size_t earlier = input; earlier-- > 0;) {
    const File& before = files_[earlier];
    if (before.order.events == 0) continue;
    if (file.order.last >= before.order.first) return;
    throw std::runtime_error(
        fmt::format("{} is older than {}: give the files oldest first, as ls -tr lists them",
                    file.name, before.name));
  }
}

std::vector<std::string> Audit::early_notes(const Summary& summary) {
  std::vector<std::string> notes;
  if (summary.unparsed != 0 && !std::exchange(has_noted_unparsed_, true)) {
    notes.push_back(place_of(summary.first_unparsed) +
                    " could not be parsed; the summary will count all such" + remedy());
  }
  if (summary.counters.forgotten != 0 && !std::exchange(has_noted_limit_, true)) {
    notes.push_back(past_the_limit(summary));
  }
  return notes;
}

std::vector<std::string> Audit::notes(const Summary& summary) const {
  std::vector<std::string> notes;
  for (const File& file : files_) {
    if (file.ended && file.lines == 0) notes.push_back(file.name + " is empty");
  }
  if (summary.unparsed != 0) {
    const std::string place = place_of(summary.first_unparsed);
    notes.push_back(summary.unparsed == 1
                        ? "1 line could not be parsed: " + place + remedy()
                        : fmt::format("{} lines could not be parsed; the first is {}{}",
                                      summary.unparsed, place, remedy()));
  }
  if (summary.lines != 0 && !summary.any_event) {
    notes.emplace_back(
        "no line is a failure or a login of sshd: is this the log that it writes to?");
  }
  if (summary.first_out_of_order != 0) {
    notes.push_back(fmt::format(
        "time runs backwards at {}, so break-ins may be missing: give files and lines oldest first",
        place_of(summary.first_out_of_order)));
  }
  return notes;
}

void Audit::check(const Summary& summary) const {
  for (const File& file : files_) {
    if (file.readable || file.unparsed == 0) continue;
    throw std::runtime_error(
        file.name +
        " has no line that starts with a timestamp such as 'Jun  8 10:44:36' or "
        "'2026-06-08T10:44:36Z'" +
        (foreign_months_ != 0
             ? remedy()
             : " (journalctl writes them with -o short-iso; UTF-16 needs its byte-order mark)"));
  }
  if (!files_.empty()) {
    if (foreign_months_ > 1) {  // one may be a line that lost its start, as to `tail -c`
      throw std::runtime_error(fmt::format("{} lines could not be parsed; the first is {}{}",
                                           summary.unparsed, place_of(summary.first_unparsed),
                                           remedy()));
    }
    check_order(input_);
  }
  if (summary.counters.forgotten != 0) throw std::runtime_error(past_the_limit(summary));
}

}  // namespace weir::logwatch
