// The contests of this suite, and who enters them. Each library does so from a file of its own.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <string>

#include "bench/channel/fan_in.hpp"
#include "bench/channel/paced.hpp"
#include "bench/channel/signals.hpp"
#include "bench/channel/turn.hpp"

namespace weir::bench {

enum class Placement { two_cpus, one_cpu, two_processes };

struct Case {
  std::string name;  ///< "GROUP/CASE"
  std::string unit = "items";
  Turns turns{};
};

/// The first to enter a case is the one that the others are compared with. What follows the first
/// comma of a contender's name tells the forms of one library apart.
void enter(const Case& which, const std::string& contender, Placement placement, MakeTrial make);

/// For a contender on two CPUs that sets something up for the length of its contest. It stays out
/// if `prepare` gives no turn.
void enter(const Case& which, const std::string& contender, std::function<Turn(Cpus)> prepare);

/// Hands every case to the harness. With one CPU, only those that need no more.
void add_contests();

inline constexpr std::array<Number, 3> signal_periods{1, 16, 1024};
inline constexpr std::array<Number, 3> paced_rates{1000, 5000, 100'000};

/// The item with which the forms of call are compared, such as an order or a quote.
using Order = Block<24>;

constexpr std::size_t batch_for(std::size_t capacity) {
  return std::min<std::size_t>(capacity / 4, 4096);
}

Case push_and_pop(std::size_t item_bytes, std::size_t capacity);
Case forms_of_call();
Case in_batches(std::size_t capacity);
Case in_ranges(std::size_t capacity);
Case in_bulk(std::size_t capacity);
Case round_trip(std::size_t item_bytes);
Case with_signals(Number period);
Case on_one_cpu(std::size_t capacity);
Case round_trip_on_one_cpu();
Case between_processes(std::size_t item_bytes, std::size_t capacity);
Case in_bulk_between_processes(std::size_t capacity);
Case messages_of(std::size_t bytes);
Case to_subscribers(std::size_t item_bytes, std::size_t subscribers);
Case broadcast_of(std::size_t message_bytes);
Case with_tap(std::size_t item_bytes);
Case paced_at(Number per_second);
Case fan_in(Spread spread);

/// Calls `visit.template operator()<capacity>()`. Several peers are fastest if they know it.
template <class Visit>
void for_each_capacity(Visit visit) {
  visit.template operator()<64>();
  visit.template operator()<usual_capacity>();
  visit.template operator()<65'536>();
}

/// Calls `visit.template operator()<Item, capacity>()`.
template <class Visit>
void for_each_shape(Visit visit) {
  for_each_capacity([&]<std::size_t capacity>() { visit.template operator()<Number, capacity>(); });
  visit.template operator()<Block<32>, usual_capacity>();
  visit.template operator()<Block<256>, usual_capacity>();
}

/// The same with more shapes, for streams between threads.
template <class Visit>
void for_each_stream_shape(Visit visit) {
  for_each_capacity([&]<std::size_t capacity>() { visit.template operator()<Number, capacity>(); });
  visit.template operator()<Block<32>, 64>();
  visit.template operator()<Block<32>, usual_capacity>();
  visit.template operator()<Block<64>, usual_capacity>();
  visit.template operator()<Block<256>, usual_capacity>();
  visit.template operator()<Block<1024>, usual_capacity>();
}

/// Calls `visit.template operator()<Item>()`.
template <class Visit>
void for_each_round_trip_item(Visit visit) {
  visit.template operator()<Number>();
  visit.template operator()<Block<32>>();
  visit.template operator()<Block<48>>();
}

/// Enters `Queue<Item, capacity>` wherever items go one by one between two CPUs.
template <template <class, std::size_t> class Queue>
void enter_item_by_item(const std::string& name) {
  for_each_stream_shape([&]<class Item, std::size_t capacity>() {
    enter(push_and_pop(sizeof(Item), capacity), name, Placement::two_cpus,
          trial<ItemByItem<Queue<Item, capacity>>>());
  });
  for_each_round_trip_item([&]<class Item>() {
    enter(round_trip(sizeof(Item)), name, Placement::two_cpus,
          trial<RoundTrip<Queue<Item, usual_capacity>>>());
  });
}

template <template <class, std::size_t> class Queue>
void enter_peer(const std::string& name) {
  enter_item_by_item<Queue>(name);
  for (const Number period : signal_periods) {
    enter(with_signals(period), name, Placement::two_cpus,
          trial<WithTags<Queue<Token, usual_capacity>>>(period));
  }
}

template <template <class, std::size_t> class Queue, Retry retry>
struct SpinningOn {
  template <class Item, std::size_t capacity>
  using Type = Spinning<Queue<Item, capacity>, retry>;
};

template <template <class, std::size_t> class Queue>
void enter_polling_loop(const std::string& name) {
  enter_peer<Queue>(name);
  enter(forms_of_call(), name, Placement::two_cpus,
        trial<ItemByItem<Queue<Order, usual_capacity>>>());
}

/// For a peer whose calls do not wait.
template <template <class, std::size_t> class Queue>
void enter_spinning_peer(const std::string& name) {
  enter_polling_loop<SpinningOn<Queue, Retry::at_once>::template Type>(name);
  enter_polling_loop<SpinningOn<Queue, Retry::after_pause>::template Type>(name + ", pause");
}

template <template <class, std::size_t> class Queue>
void enter_on_one_cpu(const std::string& name) {
  for_each_capacity([&]<std::size_t capacity>() {
    enter(on_one_cpu(capacity), name, Placement::one_cpu,
          trial<ItemByItem<Queue<Number, capacity>>>());
  });
  enter(round_trip_on_one_cpu(), name, Placement::one_cpu,
        trial<RoundTrip<Queue<Number, usual_capacity>>>());
}

/// Enters calls for single items beside weir's batches.
template <template <class, std::size_t> class Queue>
void enter_beside_batches(const std::string& name) {
  for_each_capacity([&]<std::size_t capacity>() {
    enter(in_batches(capacity), name, Placement::two_cpus,
          trial<ItemByItem<Queue<Number, capacity>>>());
  });
}

template <class Queue>
void enter_paced(const std::string& name) {
  for (const Number rate : paced_rates) {
    enter(paced_at(rate), name, Placement::two_cpus, trial<Paced<Queue>>(rate));
  }
}

template <class Queue>
void enter_fan_in(const std::string& name) {
  for (const Spread spread : {Spread::receiver_apart, Spread::anywhere}) {
    enter(fan_in(spread), name, [=](Cpus cpus) -> Turn {
      return
          [=](Number items) { return std::make_unique<FanIn<Queue>>()->run(items, cpus, spread); };
    });
  }
}

/// Enters this tree's channel, and then each earlier commit's. CMake writes it.
void enter_weir();
/// Only this tree's, since earlier releases have none.
void enter_weir_broadcast();
void enter_flagged_ring();
void enter_edges();
void enter_system();
void enter_boost();
void enter_moodycamel();
void enter_atomic_queue();
void enter_concurrency_kit();
void enter_concurrent_queue();
void enter_iceoryx();
void enter_zeromq();

}  // namespace weir::bench
