#include "bench/channel/turn.hpp"

#include <semaphore.h>

#include <atomic>
#include <stdexcept>
#include <thread>

#include "bench/channel/child_process.hpp"
#include "bench/channel/shared_object.hpp"
#include "weir/pinning.hpp"

namespace weir::bench {
namespace {

// One turn: a warm-up, a barrier, and the items that count.
class TimedTurn {
 public:
  TimedTurn(const MakeTrial& make, Number items)
      : trial_(make()), start_(1 + items / warm_up_share), finish_(start_ + items) {}

  Trial& trial() { return *trial_; }

  void send() {
    trial_->send(1, start_);
    wait_for_both();
    trial_->send(start_, finish_);
  }

  void receive() {
    Number error = trial_->receive(1, start_);
    wait_for_both();
    const Clock::time_point started = Clock::now();
    error |= trial_->receive(start_, finish_);
    shared_->seconds = seconds_since(started);
    ::sem_post(&shared_->received);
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

    std::atomic<int> arrived = 0;
    sem_t received{};
    double seconds = 0;
  };

  void wait_for_both() {
    ++shared_->arrived;
    while (shared_->arrived != 2) std::this_thread::yield();
  }

  std::unique_ptr<Trial> trial_;
  Number start_;
  Number finish_;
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
Turn on_processes(const MakeTrial& make, Cpus cpus) {
  return [=](std::uint64_t items) {
    TimedTurn turn(make, items);
    ChildProcess receiver([&] {
      turn.trial().claim(Side::receiver);
      bind_this_thread(cpus.receiver);
      turn.receive();
    });
    ChildProcess sender([&] {
      turn.trial().claim(Side::sender);
      bind_this_thread(cpus.sender);
      turn.send();
      turn.sleep_until_received();
    });
    join_both(receiver, sender);
    return turn.lap();
  };
}

}  // namespace weir::bench
