#include "bench/channel/turn.hpp"

#include <semaphore.h>

#include <atomic>
#include <chrono>
#include <deque>
#include <stdexcept>
#include <thread>
#include <vector>

#include "bench/channel/child_process.hpp"
#include "bench/channel/shared_object.hpp"
#include "weir/pinning.hpp"

namespace weir::bench {
namespace {

// One turn: a warm-up, a barrier, and the items that count.
class TimedTurn {
 public:
  TimedTurn(const MakeTrial& make, Number items, unsigned receivers = 1)
      : trial_(make()),
        start_(1 + items / warm_up_share),
        finish_(start_ + items),
        receivers_(receivers) {}

  // A subscriber that came late would miss the first messages.
  void claim(Side side) {
    trial_->claim(side);
    wait_for_all(shared_->claimed);
  }

  void send() {
    trial_->send(1, start_);
    wait_for_all(shared_->warmed_up);
    trial_->send(start_, finish_);
  }

  void receive() {
    Number error = trial_->receive(1, start_);
    wait_for_all(shared_->warmed_up);
    if (shared_->started++ == 0) shared_->start = Clock::now();
    error |= trial_->receive(start_, finish_);
    if (++shared_->finished == receivers_) {
      shared_->seconds = seconds_since(shared_->start);
      ::sem_post(&shared_->received);
    }
    if (error != 0) throw std::runtime_error("an item or a signal arrived wrong or out of place");
  }

  // A process that ended sooner could take with it what its library has yet to deliver.
  void sleep_until_received() {
    while (::sem_wait(&shared_->received) != 0) {
    }
  }

  Lap lap() const {
    Lap lap{static_cast<double>(finish_ - start_), shared_->seconds};
    trial_->add_readings(lap);
    return lap;
  }

 private:
  static constexpr Number warm_up_share = 4;

  struct Shared {
    Shared() { ::sem_init(&received, /*pshared=*/1, 0); }

    std::atomic<unsigned> claimed = 0;
    std::atomic<unsigned> warmed_up = 0;
    std::atomic<unsigned> started = 0;
    std::atomic<unsigned> finished = 0;
    Clock::time_point start;
    sem_t received{};
    double seconds = 0;
  };

  void wait_for_all(std::atomic<unsigned>& arrived) const {
    ++arrived;
    while (arrived != 1 + receivers_) std::this_thread::yield();
  }

  std::unique_ptr<Trial> trial_;
  Number start_;
  Number finish_;
  unsigned receivers_;
  SharedObject<Shared> shared_;
};

}  // namespace

Turn on_threads(const MakeTrial& make, Cpus cpus) {
  return [=](std::uint64_t items) {
    TimedTurn turn(make, items);
    time_together({{cpus.sender, [&] { turn.send(); }}, {cpus.receiver, [&] { turn.receive(); }}});
    return turn.lap();
  };
}

// An end is claimed before its process is bound, so a library's own threads may run on any CPU.
Turn on_processes(const MakeTrial& make, Cpus cpus, unsigned receivers) {
  return [=](std::uint64_t items) {
    TimedTurn turn(make, items, receivers);
    std::deque<ChildProcess> children;
    std::vector<ChildProcess*> all;
    while (all.size() != receivers) {
      all.push_back(&children.emplace_back([&] {
        turn.claim(Side::receiver);
        bind_this_thread(cpus.receiver);
        turn.receive();
      }));
    }
    all.push_back(&children.emplace_back([&] {
      turn.claim(Side::sender);
      bind_this_thread(cpus.sender);
      turn.send();
      turn.sleep_until_received();
    }));
    join_all(all);
    return turn.lap();
  };
}

}  // namespace weir::bench
