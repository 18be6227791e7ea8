#include "bench/sweep/feed.hpp"

#include <algorithm>
#include <stdexcept>

namespace weir::bench {
namespace {

using variance::Piece;

// Few enough that reading the clock does not show in the rate.
constexpr std::uint64_t most_latencies = 256;

}  // namespace

// Walks the pool through the warm-up, then again from its start through the timed datasets.
// Each worker writes its own for every dataset, so they must not share a cache line.
class alignas(128) Feed::Cursor {
 public:
  Cursor(std::size_t pool_size, std::uint64_t warm_up, std::uint64_t stride)
      : pool_size_(pool_size), warm_up_(warm_up), stride_(stride) {}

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
      index_ = 0;
    }
  }

 private:
  std::size_t pool_size_;
  std::uint64_t warm_up_;
  std::uint64_t stride_;
  std::size_t index_ = 0;
  std::uint64_t timed_ = 0;
  std::size_t samples_ = 0;
};

class Feed::Source : public variance::Datasets {
 public:
  explicit Source(Feed& feed) : feed_(feed), at_(feed.pool_.size(), feed.warm_up_, feed.stride_) {}

  Piece next() override {
    const auto dataset = feed_.pool_.dataset(at_.index());
    if (!at_.is_warming_up()) {
      if (at_.timed() == feed_.datasets_) return Piece::end();
      if (at_.timed() == 0) {
        if (!feed_.warm_.load(std::memory_order_relaxed)) return Piece::wait_for(-1);
        feed_.start_ = Clock::now();
      }
      const bool paced = feed_.values_per_second_ > 0;
      if (paced && Clock::now() < due()) return Piece::wait_for(-1);
      if (at_.is_sample()) feed_.offered_[at_.sample()] = paced ? due() : Clock::now();
      values_ += dataset.size();
    }
    at_.advance();
    return Piece::of(dataset, true, dataset.size());
  }

 private:
  Clock::time_point due() const {
    const std::chrono::duration<double> since_start(static_cast<double>(values_) /
                                                    feed_.values_per_second_);
    return feed_.start_ + std::chrono::duration_cast<Clock::duration>(since_start);
  }

  Feed& feed_;
  Cursor at_;
  std::uint64_t values_ = 0;
};

class Feed::Judge : public variance::Variances {
 public:
  explicit Judge(Feed& feed) : feed_(feed), at_(feed.pool_.size(), feed.warm_up_, feed.stride_) {}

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

Feed::Feed(const Pool& pool, std::uint64_t datasets, double values_per_second)
    : pool_(pool),
      warm_up_(datasets / 8 + 1),
      datasets_(datasets),
      stride_((datasets - 1) / most_latencies + 1),
      values_per_second_(values_per_second),
      offered_((datasets - 1) / stride_ + 1),
      finished_(offered_.size()) {}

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
