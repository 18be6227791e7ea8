#include "workloads/logwatch/detector.hpp"

namespace weir::logwatch {

Detector::Detector(Rule rule, const Thresholds& thresholds)
    : rule_(rule == Rule::host ? AnyRule(HostRule(thresholds)) : AnyRule(SampleRule(thresholds))) {}

std::vector<BreakIn> Detector::take(const Digest& digest) {
  std::vector<BreakIn> found;
  const auto apply = [&](auto& rule) {
    for (const Event& event : digest.events) {
      const Time now = timeline_.place(event.stamp);
      if (event.kind == Kind::new_date) continue;
      summary_.any_event = true;
      if (now >= newest_) {
        newest_ = now;
      } else if (newest_ - now > usual_disorder && summary_.first_out_of_order == 0) {
        summary_.first_out_of_order = summary_.lines + event.line;
      }
      if (event.kind == Kind::pam_failure || event.kind == Kind::failed_password) {
        rule.take_failure(event, digest, now);
      } else if (Verdict host = rule.take_login(event, digest, now)) {
        found.push_back({summary_.lines + event.line, std::string(digest[event.time]),
                         std::move(*host), std::string(digest[event.user])});
      }
    }
  };
  std::visit(apply, rule_);

  if (summary_.unparsed == 0 && digest.tally.unparsed != 0) {
    summary_.first_unparsed = summary_.lines + digest.tally.first_unparsed;
  }
  summary_.lines += digest.tally.lines;
  summary_.unparsed += digest.tally.unparsed;
  summary_.breakins += found.size();
  return found;
}

Summary Detector::summary() const {
  Summary summary = summary_;
  summary.counters = std::visit([](const auto& rule) { return rule.counters(); }, rule_);
  return summary;
}

}  // namespace weir::logwatch
