#include "bench/sweep/feed.hpp"

#include <algorithm>
#include <stdexcept>

namespace weir::bench {
namespace {

using variance::Piece;

// Few enough that reading the clock does not show in the rate.
constexpr std::uint64_t most_latencies = 256;
// A paced run is there for its latencies, and a rare stall must not fall between two of them.
constexpr std::uint64_t most_paced_latencies = 4096;

}  // namespace

// Walks the pool through the warm-up, and then from `first_` through the timed datasets.
// Each worker writes its own for every dataset, so they must not share a cache line.
class alignas(128) Feed::Cursor {
 public:
  explicit Cursor(const Feed& feed)
      : pool_size_(feed.pool_.size()),
        first_(feed.first_),
        warm_up_(feed.warm_up_),
        stride_(feed.stride_) {}

  std::size_t index() const { return index_; }
  bool is_warming_up() const { return warm_up_ > 0; }
  std::uint64_t timed() const { return timed_; }
  bool is_sample() const { return !is_warming_up() && timed_ == samples_ * stride_; }
  std::size_t sample() const { return samples_; }

  void advance() {
    if (++index_ == pool_size_) index_ = 0;
    if (!is_warming_up()) {
      samples_ += is_sample() ? 1 : 0;
      ++timed_;
    } else if (--warm_up_ == 0) {
      index_ = first_;
    }
  }

 private:
  std::size_t pool_size_;
  std::size_t first_;
  std::uint64_t warm_up_;
  std::uint64_t stride_;
  std::size_t index_ = 0;
  std::uint64_t timed_ = 0;
  std::size_t samples_ = 0;
};

class Feed::Source : public variance::Datasets {
 public:
  explicit Source(Feed& feed) : feed_(feed), at_(feed), schedule_(feed.schedule_) {}

  Piece next() override {
    const auto dataset = feed_.pool_.dataset(at_.index());
    if (!at_.is_warming_up()) {
      if (at_.timed() == feed_.datasets_) return Piece::end();
      if (!started_) {
        if (!feed_.warm_.load(std::memory_order_relaxed)) return Piece::wait_for(-1);
        feed_.start_ = now_ = Clock::now();
        started_ = true;
      }
      if (schedule_ && !is_due(*schedule_, dataset.size())) return Piece::wait_for(-1);
      if (at_.is_sample()) feed_.offered_[at_.sample()] = schedule_ ? due_ : Clock::now();
    }
    at_.advance();
    return Piece::of(dataset, true, dataset.size());
  }

 private:
  // Reads no clock while it is known to be behind, so that a backlog drains at full speed.
  bool is_due(Schedule& schedule, std::size_t values) {
    if (!is_waiting_) {
      const std::chrono::duration<double, std::nano> since_start(schedule.next_due_ns(values));
      due_ = feed_.start_ + std::chrono::duration_cast<Clock::duration>(since_start);
    }
    if (now_ < due_) now_ = Clock::now();
    is_waiting_ = now_ < due_;
    return !is_waiting_;
  }

  Feed& feed_;
  Cursor at_;
  std::optional<Schedule> schedule_;  // a copy, since x reads the feed's cache lines
  Clock::time_point due_;
  Clock::time_point now_;
  bool started_ = false;
  bool is_waiting_ = false;
};

class Feed::Judge : public variance::Variances {
 public:
  explicit Judge(Feed& feed) : feed_(feed), at_(feed) {}

  void put(double variance) override {
    if (feed_.complete_) throw std::runtime_error("more variances came out than datasets went in");
    if (at_.is_sample()) feed_.finished_[at_.sample()] = Clock::now();
    feed_.pool_.check(at_.index(), variance);
    at_.advance();
    if (at_.is_warming_up()) return;
    if (at_.timed() == 0) feed_.warm_.store(true, std::memory_order_relaxed);  // carries no data
    if (at_.timed() == feed_.datasets_) {
      feed_.end_ = Clock::now();
      feed_.complete_ = true;
    }
  }

  bool settle(Context& /*context*/, bool /*ending*/) override { return true; }

 private:
  Feed& feed_;
  Cursor at_;
};

Feed::Feed(const Pool& pool, std::uint64_t datasets, const Offer& offer)
    : pool_(pool),
      warm_up_(datasets / 8 + 1),
      datasets_(datasets),
      first_(offer.seed % pool.size()),
      stride_((datasets - 1) /
                  (offer.values_per_second > 0 ? most_paced_latencies : most_latencies) +
              1),
      offered_((datasets - 1) / stride_ + 1),
      finished_(offered_.size()) {
  if (offer.values_per_second > 0) schedule_.emplace(offer, datasets);
}

double Feed::seconds() const {
  const double whole_ns = std::chrono::duration<double, std::nano>(end_ - start_).count();
  return std::max(whole_ns - (schedule_ ? std::ranges::min(latencies_ns()) : 0), 1.0) / 1e9;
}

std::unique_ptr<variance::Datasets> Feed::source() { return std::make_unique<Source>(*this); }
std::unique_ptr<variance::Variances> Feed::judge() { return std::make_unique<Judge>(*this); }

std::vector<double> Feed::latencies_ns() const {
  std::vector<double> latencies(offered_.size());
  for (std::size_t i = 0; i < latencies.size(); ++i) {
    latencies[i] = std::chrono::duration<double, std::nano>(finished_[i] - offered_[i]).count();
  }
  return latencies;
}

}  // namespace weir::bench
