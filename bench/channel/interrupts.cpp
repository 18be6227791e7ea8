// What an idle process costs a bystander: the interrupts on a CPU where another process spins.
#include <linux/membarrier.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>

#include "bench/channel/child_process.hpp"
#include "bench/channel/contests.hpp"
#include "bench/channel/shared_object.hpp"
#include "bench/channel/weir_ends.hpp"

namespace weir::bench::WEIR_LIBRARY {
namespace {

using std::chrono::milliseconds;

struct Interrupts {
  double all = 0;
  double calls = 0;  // by which one CPU makes another run a function, as `membarrier` does
};

Interrupts interrupts_on(int cpu) {
  std::ifstream table("/proc/interrupts");
  std::string line;
  std::getline(table, line);
  std::istringstream header(line);
  const std::vector<std::string> names(std::istream_iterator<std::string>(header), {});
  const auto name = std::find(names.begin(), names.end(), "CPU" + std::to_string(cpu));
  if (name == names.end()) throw std::runtime_error("/proc/interrupts does not list the CPU");

  Interrupts sum;
  while (std::getline(table, line)) {
    std::istringstream row(line.substr(line.find(':') + 1));
    const std::vector<double> counts(std::istream_iterator<double>(row), {});
    if (counts.size() < names.size()) continue;  // a count for the whole machine
    const double count = counts[static_cast<std::size_t>(name - names.begin())];
    sum.all += count;
    if (line.ends_with("Function call interrupts")) sum.calls += count;
  }
  return sum;
}

// Passes about the given time, or less.
using Idle = void (*)(Receiver<Number>& rx, milliseconds time);

// The sending process is the bystander. It holds its end, sends nothing and spins. It has asked for
// `membarrier`'s interrupts, as any library in it might.
class Bystander final : public Trial {
 public:
  explicit Bystander(Idle idle) : idle_(idle) {}

  void claim(Side side) override {
    ends_.claim(side);
    checked(::syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED, 0, 0),
            "membarrier");
  }

  void send(Number /*first*/, Number last) override {
    shared_->cpu = ::sched_getcpu();
    while (shared_->idled_until != last) relax();
  }

  Number receive(Number first, Number last) override {
    while (shared_->cpu < 0) std::this_thread::yield();
    const Interrupts before = interrupts_on(shared_->cpu);
    const Clock::time_point end = Clock::now() + milliseconds(last - first);
    for (Clock::time_point now = Clock::now(); now < end; now = Clock::now()) {
      idle_(ends_.rx, std::chrono::ceil<milliseconds>(end - now));
    }
    const Interrupts after = interrupts_on(shared_->cpu);
    shared_->seen = {after.all - before.all, after.calls - before.calls};
    const bool stayed_open = ends_.rx.status() == Status::open;
    shared_->idled_until = last;
    return stayed_open ? 0 : 1;
  }

  void add_readings(Lap& lap) const override {
    lap.readings = {{"interrupts_per_second", shared_->seen.all / lap.seconds},
                    {"call_interrupts_per_second", shared_->seen.calls / lap.seconds}};
  }

 private:
  struct Shared {
    std::atomic<int> cpu = -1;
    std::atomic<Number> idled_until = 0;
    Interrupts seen;
  };

  Idle idle_;
  Processes<Number> ends_{usual_capacity};
  SharedObject<Shared> shared_;
};

void enter_idler(const std::string& name, Idle idle) {
  enter({"interrupts", "milliseconds", {.seconds = 0.25, .most_rounds = 5, .paced = true}}, name,
        Placement::two_processes, trial<Bystander>(idle));
}

}  // namespace

void enter_interrupts(const std::string& name) {
  enter_idler(name + ", one long wait", [](Receiver<Number>& rx, milliseconds time) {
    if (rx.try_pop_for(time)) throw std::runtime_error("an item came that nobody sent");
  });
  enter_idler(name + ", try_pop_for(1ms)", [](Receiver<Number>& rx, milliseconds) {
    if (rx.try_pop_for(milliseconds(1))) throw std::runtime_error("an item came that nobody sent");
  });
  if (name != "weir") return;  // the rest is the same for every commit
  enter_idler("background: a plain sleep",
              [](Receiver<Number>&, milliseconds time) { std::this_thread::sleep_for(time); });
  // Shows that the count would see what it looks for.
  enter_idler("control: membarrier each ms", [](Receiver<Number>&, milliseconds) {
    checked(::syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL_EXPEDITED, 0, 0), "membarrier");
    std::this_thread::sleep_for(milliseconds(1));
  });
}

}  // namespace weir::bench::WEIR_LIBRARY
