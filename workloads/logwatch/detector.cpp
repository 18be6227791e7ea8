#include "workloads/logwatch/detector.hpp"

namespace weir::logwatch {

Detector::Detector(Rule rule, const Thresholds& thresholds)
    : rule_(rule == Rule::host ? AnyRule(HostRule(thresholds)) : AnyRule(SampleRule(thresholds))) {}

std::vector<BreakIn> Detector::take(const Digest& digest) {
  std::vector<BreakIn> found;
  order_ = {};
  const auto apply = [&](auto& rule) {
    for (const Event& event : digest.events) {
      const Time now = timeline_.place(event.stamp);
      if (event.kind == Kind::new_date) continue;
      if (event.kind >= Kind::passed) {
        if (HostRule* host_rule = std::get_if<HostRule>(&rule_)) {
          take_context(*host_rule, event, digest, now);
        }
        continue;
      }
      order_.append({1, now, now});
      if (now >= newest_) {
        newest_ = now;
      } else if (newest_ - now > usual_disorder && summary_.first_out_of_order == 0) {
        summary_.first_out_of_order = summary_.lines + event.line;
      }
      if (event.kind == Kind::failure) {
        rule.take_failure(event, digest, now);
      } else if (Verdict host = rule.take_login(event, digest, now)) {
        found.push_back({summary_.lines + event.line, std::string(digest[event.time]),
                         std::move(*host), std::string(digest[event.user])});
      }
    }
  };
  std::visit(apply, rule_);
  keep_for_repeats(digest);
  summary_.any_event = summary_.any_event || order_.events != 0;

  if (summary_.unparsed == 0 && digest.tally.unparsed != 0) {
    summary_.first_unparsed = summary_.lines + digest.tally.first_unparsed;
  }
  summary_.lines += digest.tally.lines;
  summary_.unparsed += digest.tally.unparsed;
  summary_.breakins += found.size();
  return found;
}

void Detector::take_context(HostRule& rule, const Event& event, const Digest& digest, Time now) {
  if (event.kind != Kind::repeat) {
    rule.take_context(event, digest, now);
    return;
  }
  if (event.host.size != 0) {
    rule.take_failure(event, digest, now);
    return;
  }
  const Digest* earlier =
      repeatable_.find(event.machine.size != 0 ? digest[event.machine] : last_machine_);
  if (earlier == nullptr || earlier->events.empty()) return;
  Event failure = earlier->events.front();
  failure.count = product_of_counts(failure.count, event.count);
  rule.take_failure(failure, *earlier, now);
}

void Detector::keep_for_repeats(const Digest& digest) {
  if (digest.last_lines.empty() || !std::holds_alternative<HostRule>(rule_)) return;
  last_machine_ = digest[digest.last_lines.back().machine];
  for (const LastLine& line : digest.last_lines) {
    if (line.failure == LastLine::no_failure) {
      if (Digest* kept = repeatable_.find(digest[line.machine])) kept->events.clear();
    }
    if (line.failure < 0) continue;
    Digest& kept = repeatable_.at(digest[line.machine],
                                  [](const Digest& other) { return other.events.empty(); });
    kept.events.assign(1, digest.events[line.failure]);
    kept.names.clear();
    for (Name* name : {&kept.events.front().host, &kept.events.front().user}) {
      const std::string_view text = digest[*name];
      name->start = kept.names.size();
      kept.names += text;
    }
  }
}

Summary Detector::summary() const {
  Summary summary = summary_;
  summary.counters = std::visit([](const auto& rule) { return rule.counters(); }, rule_);
  summary.counters.forgotten += repeatable_.forgotten();
  return summary;
}

}  // namespace weir::logwatch
