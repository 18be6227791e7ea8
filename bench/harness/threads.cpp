#include "bench/harness/threads.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>

#include "pinning/topology.hpp"
#include "weir/pinning.hpp"

namespace weir::bench {

std::vector<unsigned> cpu_pair() {
  std::vector<unsigned> cpus = detail::default_cpus();
  cpus.resize(2, unsigned{cpus.front()});
  return cpus;
}

double time_together(const std::vector<Task>& tasks) {
  struct Outcome {
    Clock::time_point start;
    Clock::time_point end;
    std::exception_ptr error;
  };
  std::vector<Outcome> outcomes(tasks.size());
  std::atomic<std::size_t> unready = tasks.size();
  std::atomic<bool> unbound = false;

  const auto run = [&](const Task& task, Outcome& outcome) {
    try {
      bind_this_thread(task.cpu);
    } catch (...) {
      outcome.error = std::current_exception();
      unbound = true;
    }
    --unready;
    while (unready > 0) std::this_thread::yield();
    if (unbound) return;  // the others might wait for this task for ever
    outcome.start = Clock::now();
    try {
      task.work();
    } catch (...) {
      outcome.error = std::current_exception();
    }
    outcome.end = Clock::now();
  };
  {
    std::vector<std::jthread> threads;
    threads.reserve(tasks.size());
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      threads.emplace_back([&, i] { run(tasks[i], outcomes[i]); });
    }
  }

  auto start = Clock::time_point::max();
  auto end = Clock::time_point::min();
  for (const Outcome& outcome : outcomes) {
    if (outcome.error) std::rethrow_exception(outcome.error);
    start = std::min(start, outcome.start);
    end = std::max(end, outcome.end);
  }
  return tasks.empty() ? 0 : std::chrono::duration<double>(end - start).count();
}

}  // namespace weir::bench
