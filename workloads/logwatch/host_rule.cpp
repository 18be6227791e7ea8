#include "workloads/logwatch/host_rule.hpp"

namespace weir::logwatch {

inline bool HostRule::Window::add(Time now, std::uint64_t count, const Thresholds& thresholds) {
  total_ += count;
  for (; size_ != 0; --size_, first_ = (first_ + 1) & (ring_.size() - 1)) {
    const Failures& oldest = ring_[first_];
    const bool needed = total_ - oldest.count < thresholds.attempts;
    if (needed && std::abs(now - oldest.time) < thresholds.span) break;
    total_ -= oldest.count;
  }
  if (size_ == ring_.size()) grow();
  ring_[(first_ + size_++) & (ring_.size() - 1)] = {now, count};
  return total_ >= thresholds.attempts;
}

void HostRule::Window::grow() {
  std::rotate(ring_.begin(), ring_.begin() + first_, ring_.end());
  first_ = 0;
  ring_.resize(std::max<std::size_t>(2 * ring_.size(), 1));
}

void HostRule::take_failure(const Event& event, const Digest& digest, Time now) {
  counters_.failures = std::min(counters_.failures + event.count, largest_count);
  Host& host = hosts_.at(digest[event.host], [this, now](const Host& other) {
    return thresholds_.expired(other.latest, now);
  });
  host.latest = now;
  Window& window = event.kind == Kind::pam_failure ? host.pam : host.password;
  if (!window.add(now, event.count, thresholds_)) return;

  const bool renewed = host.mark && std::abs(now - *host.mark) <= thresholds_.span;
  if (!renewed) ++counters_.suspects;
  host.mark = now;
  if (event.user.size == 0) return;
  Mark& mark = marks_by_user_.at(digest[event.user], [this, now](const Mark& other) {
    return thresholds_.expired(other.time, now);
  });
  mark.time = now;
  if (!same_text(mark.host, digest[event.host])) mark.host = digest[event.host];
}

Verdict HostRule::take_login(const Event& event, const Digest& digest, Time now) {
  if (event.kind == Kind::accepted) {
    ++counters_.successes;
    excused_processes_.at(digest[event.process], never_expired);
    const Host* host = hosts_.find(digest[event.host]);
    const bool suspect = host != nullptr && host->mark && thresholds_.follows(*host->mark, now);
    return suspect ? Verdict(digest[event.host]) : std::nullopt;
  }
  if (excused_processes_.erase(digest[event.process])) return std::nullopt;
  ++counters_.successes;
  const Mark* mark = marks_by_user_.find(digest[event.user]);
  const bool suspect = mark != nullptr && thresholds_.follows(mark->time, now);
  return suspect ? Verdict(mark->host) : std::nullopt;
}

// A log without PAM has no session lines, and its excuses pile up unused: they are no loss.
Counters HostRule::counters() const {
  Counters counters = counters_;
  counters.forgotten = hosts_.forgotten() + marks_by_user_.forgotten();
  return counters;
}

}  // namespace weir::logwatch
