// weir's channel, with default options and through its public calls.
#include "bench/channel/contests.hpp"
#include "bench/channel/weir_ends.hpp"

namespace weir::bench::WEIR_LIBRARY {
namespace {

// For the trials that weir shares with its peers.
template <class T, Wait wait = Wait::sleep>
struct Waiting {
  using Item = T;

  void push(const T& item) { ends.tx.push(item); }
  T pop() { return ends.rx.pop().value(); }

  Threads<T> ends{usual_capacity, wait};
};

template <class T>
struct Polled {
  using Item = T;

  bool try_push(const T& item) { return ends.tx.try_push(item); }

  bool try_pop(T& item) {
    const auto popped = ends.rx.try_pop();
    if (popped) item = *popped;
    return popped.has_value();
  }

  Threads<T> ends{usual_capacity};
};

void reserve_runs(Sender<Number>& tx, Number first, Number last) {
  const Number batch = batch_for(tx.capacity());
  while (first != last) {
    const std::span<Number> room = tx.reserve(std::min(batch, last - first));
    if (room.empty()) return;
    number_run(room, first);
    tx.commit(room.size());
    first += room.size();
  }
}

template <class Tx>
void push_ranges(Tx& tx, Number first, Number last) {
  alignas(line_pair) std::array<Number, batch_for(SIZE_MAX)> out;
  const Number batch = batch_for(tx.capacity());
  while (first != last) {
    const std::span<Number> run(out.data(), std::min(batch, last - first));
    number_run(run, first);
    tx.push_range(run);
    first += run.size();
  }
}

template <class Tx>
[[gnu::flatten]] void push_in_batch(Tx& tx, Number first, Number last) {
  auto out = tx.batch();
  for (Number i = first; i != last; ++i) out.push(i);
}

template <class Rx>
[[gnu::flatten]] Number loop_over(Rx& rx, Number first, Number last) {
  Number error = 0;
  for (const Number item : rx) {
    error |= item ^ first;
    if (++first == last) break;
  }
  return error | (last - first);
}

// A period of 0 sends no signals, which shows what they cost.
class WithSignals final : public Trial {
 public:
  explicit WithSignals(Number period) : period_(period) {}

  void send(Number first, Number last) override {
    const Number period = period_;
    for (Number i = first; i != last; ++i) {
      if (signal_precedes(i, period)) ends_.tx.signal(i);
      ends_.tx.push(i);
    }
  }

  Number receive(Number first, Number last) override {
    Number error = 0;
    const auto on_items = [&](std::span<Number> items) {
      error |= error_in_run(items, first);
      first += items.size();
    };
    SignalCheck check(first, period_);
    const auto on_signal = [&](Number signal) { error |= check.error_in_signal(signal, first); };
    while (first != last && ends_.rx.receive(on_items, on_signal)) {
    }
    return error | check.error_at_end(last) | (last - first);
  }

 private:
  Number period_;
  Threads<Number, Number> ends_{usual_capacity};
};

void enter_single_items(const std::string& name) {
  for_each_stream_shape([&]<class Item, std::size_t capacity>() {
    enter(push_and_pop(sizeof(Item), capacity), name, Placement::two_cpus,
          item_by_item<Threads, Item>(capacity));
  });
  for_each_round_trip_item([&]<class Item>() {
    const Case which = round_trip(sizeof(Item));
    enter(which, name, Placement::two_cpus, trial<RoundTrip<Waiting<Item>>>());
    enter(which, name + ", try_pop", Placement::two_cpus,
          trial<RoundTrip<Spinning<Polled<Item>, Retry::at_once>>>());
    enter(which, name + ", try_pop, pause", Placement::two_cpus,
          trial<RoundTrip<Spinning<Polled<Item>, Retry::after_pause>>>());
  });
  for_each_shape([&]<class Item, std::size_t capacity>() {
    const Case which = between_processes(sizeof(Item), capacity);
    enter(which, name, Placement::two_processes, item_by_item<Processes, Item>(capacity));
    enter(which, name + ", threads", Placement::two_cpus, item_by_item<Threads, Item>(capacity));
  });
  for_each_capacity([&]<std::size_t capacity>() {
    enter(on_one_cpu(capacity), name, Placement::one_cpu, item_by_item<Threads, Number>(capacity));
  });
  enter(round_trip_on_one_cpu(), name, Placement::one_cpu, trial<RoundTrip<Waiting<Number>>>());
  enter_paced<Waiting<Number>>(name);
  enter_paced<Waiting<Number, Wait::spin>>(name + ", Wait::spin");
}

template <class T>
void enter_runs(const std::string& name, std::size_t capacity) {
  using OnThreads = Loops<Threads<T>>;
  if constexpr (requires(Sender<T> tx, Receiver<T> rx) { tx.batch(), rx.begin(); }) {
    enter(in_batches(capacity), name, Placement::two_cpus,
          trial<OnThreads>(capacity, &push_in_batch<Sender<T>>, &loop_over<Receiver<T>>));
  }
  enter(in_batches(capacity), name + ", push and pop", Placement::two_cpus,
        item_by_item<Threads, T>(capacity));
  if constexpr (requires(Sender<T> tx, std::span<T> run) { tx.push_range(run); }) {
    enter(in_ranges(capacity), name, Placement::two_cpus,
          trial<OnThreads>(capacity, &push_ranges<Sender<T>>, &receive_runs<T>));
  }
  const MakeTrial in_place = trial<OnThreads>(capacity, &reserve_runs, &receive_runs<T>);
  enter(in_bulk(capacity), name, Placement::two_cpus, in_place);
  enter(in_bulk_between_processes(capacity), name, Placement::two_processes,
        trial<Loops<Processes<T>>>(capacity, &reserve_runs, &receive_runs<T>));
  enter(in_bulk_between_processes(capacity), name + ", threads", Placement::two_cpus, in_place);
}

}  // namespace

void enter_all(const std::string& name) {
  enter_calls(name);
  enter_single_items(name);
  for_each_capacity([&]<std::size_t capacity>() { enter_runs<Number>(name, capacity); });
  for (const Number period : signal_periods) {
    enter(with_signals(period), name, Placement::two_cpus, trial<WithSignals>(period));
    enter(with_signals(period), name + ", no signals", Placement::two_cpus,
          trial<WithSignals>(Number{0}));
  }
  enter_messages(name);
  enter_sets(name);
  enter_interrupts(name);
}

}  // namespace weir::bench::WEIR_LIBRARY
