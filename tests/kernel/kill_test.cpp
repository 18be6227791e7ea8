// Processes that are killed at random moments, also while they open, and are started again.
#include <array>
#include <atomic>
#include <random>

#include "tests/kernel/shared.hpp"
#include "weir/broadcast.hpp"
#include "weir/message_channel.hpp"

namespace weir::test {
namespace {

using Number = std::uint64_t;
using Numbered = std::array<Number, 20>;  // over several cache lines, each word its position
constexpr Number frame = 5;               // a signal follows so many items
constexpr ChannelOptions small_ring{.capacity = 61, .signal_capacity = 7};

int kills() { return is_long_form() ? 1000 : 60; }

Numbered numbered(Number position) {
  Numbered item;
  item.fill(position);
  return item;
}

/// What the processes of one test tell each other.
struct Ledger {
  void require(bool holds) { faults += holds ? 0 : 1; }

  /// For a reader that resumes: nothing is skipped, and a repeat is known by its position.
  void note(std::atomic<Number>& seen, Number position, Number count) {
    require(position <= seen);
    if (position + count > seen) seen = position + count;
  }

  std::atomic<Number> faults;
  std::atomic<Number> items;
  std::atomic<Number> signals;
  std::atomic<Number> checked_elsewhere;
  std::atomic<bool> stops;
};

template <class T>
struct InSharedMemory {
  T* operator->() const { return reinterpret_cast<T*>(memory.get()); }
  T& operator*() const { return *operator->(); }

  detail::Mapping memory{static_cast<std::byte*>(::mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE,
                                                        MAP_SHARED | MAP_ANONYMOUS, -1, 0)),
                         {sizeof(T)}};
};

// It never reopens: a call that fails is made again.
void send_frames(Sender<Numbered, Number>& tx, Ledger& ledger) {
  while (!ledger.stops) {
    for (Number i = 0; i != frame; ++i) {
      while (!tx.push(numbered(tx.position()))) std::this_thread::yield();
    }
    while (!tx.signal(tx.position())) std::this_thread::yield();
  }
}

int record_frames(auto rx, Ledger& ledger) {
  const auto on_items = [&](auto run) {
    for (Number i = 0; i != run.size(); ++i) ledger.require(run[i] == numbered(rx.position() + i));
    ledger.note(ledger.items, rx.position(), run.size());
  };
  const auto on_signal = [&](Number place) {
    ledger.require(place == rx.position() && place == (rx.signal_position() + 1) * frame);
    ledger.note(ledger.signals, rx.signal_position(), 1);
  };
  while (rx.receive(on_items, on_signal)) {
  }
  return rx.status() == Status::closed ? 0 : 1;
}

// Lets a child run for an instant, which may end while it opens, or until `progress` has moved.
void let_run(std::minstd_rand& random, const std::atomic<Number>& progress) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (const Number before = progress, waits = random() % 2; waits != 0 && progress == before;) {
    REQUIRE(std::chrono::steady_clock::now() < deadline);
    std::this_thread::sleep_for(100us);
  }
  std::this_thread::sleep_for(std::chrono::microseconds(random() % 600));
}

// `send` returns how many it has sent, of what the `receive`rs count in `items`.
void kill_receivers(const std::function<Number(Ledger&)>& send,
                    const std::function<int(Ledger&)>& receive) {
  const InSharedMemory<Ledger> ledger;
  Child sender([&] { return ledger->checked_elsewhere = send(*ledger), 0; });
  std::minstd_rand random(1);
  for (int kill = 0; kill < kills(); ++kill) {
    const Child victim([&] { return receive(*ledger); });
    let_run(random, ledger->items);
  }
  ledger->stops = true;
  CHECK(Child([&] { return receive(*ledger); }).join() == 0);
  CHECK(sender.join() == 0);
  CHECK(ledger->faults == 0);
  CHECK(ledger->items == ledger->checked_elsewhere);
}

TEST_CASE("every item and signal reaches a receiver that is killed again and again") {
  const Name name;
  kill_receivers(
      [&](Ledger& ledger) {
        auto tx = open_sender<Numbered, Number>(name.text, small_ring);
        send_frames(tx, ledger);
        return tx.position();
      },
      [&](Ledger& ledger) {
        return record_frames(open_receiver<Numbered, Number>(name.text, {.any_capacity = true}),
                             ledger);
      });
}

TEST_CASE("so does every message") {
  const Name name;
  const auto text_of = [](Number number) { return std::string(number * 7 % 300, char(number)); };
  kill_receivers(
      [&](Ledger& ledger) {
        MessageSender tx(open_sender<std::byte, MessageHeader>(name.text));
        while (!ledger.stops) {
          const std::string text = text_of(tx.position());
          if (!tx.send(std::as_bytes(std::span(text)))) std::this_thread::yield();
        }
        return tx.position();
      },
      [&](Ledger& ledger) {
        MessageReceiver rx(open_receiver<std::byte, MessageHeader>(name.text));
        while (rx.receive([&](std::span<const std::byte> bytes) {
          const std::string text = text_of(rx.position());
          ledger.require(std::ranges::equal(bytes, std::as_bytes(std::span(text))));
          ledger.note(ledger.items, rx.position(), 1);
        })) {
        }
        return 0;
      });
}

TEST_CASE("either end is killed in random order, with no hang, no refusal and no loss") {
  const Name name;
  const InSharedMemory<Ledger> ledger;
  const auto send = [&] {
    auto tx = open_sender<Numbered, Number>(name.text, small_ring);
    for (Number i = 0;; ++i) {
      if (tx.push(numbered(tx.position()))) ledger->checked_elsewhere = tx.position();
      if (i % frame == 0) tx.signal(tx.position());
    }
    return 0;
  };
  const auto receive = [&] {
    auto rx = open_receiver<Numbered, Number>(name.text, small_ring);
    const auto on_items = [&](std::span<Numbered> run) {
      for (Number i = 0; i != run.size(); ++i)
        ledger->require(run[i] == numbered(rx.position() + i));
      ledger->note(ledger->items, rx.position(), run.size());
    };
    const auto on_signal = [&](Number place) { ledger->require(place == rx.position()); };
    for (;; std::this_thread::yield()) {
      if (!rx.receive(on_items, on_signal)) ledger->require(rx.status() == Status::peer_died);
    }
    return 0;
  };
  std::array<std::optional<Child>, 2> ends;
  std::minstd_rand random(2);
  for (int kill = 0; kill < kills(); ++kill) {
    // Items must move first, or both might be dead when a third opens the name.
    if (!ends[0]) ends[0].emplace(send);
    if (!ends[1]) ends[1].emplace(receive);
    const Number enough = ledger->checked_elsewhere + 2 * small_ring.capacity;
    for (const auto start = std::chrono::steady_clock::now(); ledger->items < enough;) {
      REQUIRE(std::chrono::steady_clock::now() < start + patience);
      std::this_thread::sleep_for(100us);
    }
    const std::size_t victim = random() % 2;
    for (int times = 0; times < 2; ++times) {
      ends[victim]->signal(SIGKILL);
      REQUIRE(ends[victim]->join() == -SIGKILL);  // and not refused
      victim == 0 ? ends[0].emplace(send) : ends[1].emplace(receive);
      std::this_thread::sleep_for(std::chrono::microseconds(random() % 600));
    }
  }
  CHECK(ledger->faults == 0);
}

// Reads some frames, and checks that they are an exact stretch of the stream.
int subscribe_for_a_while(const Name& name, Ledger& ledger, Number frames) {
  auto rx = subscribe<Numbered, Number>(name.text);
  std::optional<Number> next;
  const auto on_items = [&](std::span<const Numbered> run) {
    if (!next) ledger.require((next = run[0][0]).value() % frame == 0);
    for (const Numbered& item : run) ledger.require(item == numbered((*next)++));
    ++ledger.checked_elsewhere;
  };
  const auto on_signal = [&](Number place) { ledger.require(next == place && frames-- != 0); };
  while (frames != 0 && rx.receive(on_items, on_signal)) {
  }
  return 0;
}

int tap_for_a_while(const Name& name, Ledger& ledger, Number calls) {
  auto tap = open_tap<Numbered, Number>(name.text);
  Number next = tap.position();
  bool starts_frame = true;
  const auto on_items = [&](std::span<const Numbered> run) {
    ledger.require(!std::exchange(starts_frame, false) || next % frame == 0);
    for (const Numbered& item : run) ledger.require(item == numbered(next++));
    ++ledger.checked_elsewhere;
  };
  const auto on_signal = [&](Number place) { ledger.require(place == next); };
  const auto on_gap = [&](Gap gap) { next += gap.items, starts_frame = true; };
  for (; calls != 0 && tap.receive(on_items, on_signal, on_gap); --calls) {
    if (calls % 16 == 0) std::this_thread::sleep_for(50us);
  }
  return 0;
}

void kill_readers_of_a_broadcast() {
  const Name name;
  const InSharedMemory<Ledger> ledger;
  const auto record = [&] {
    return record_frames(subscribe<Numbered, Number>(name.text, {.id = "recorder"}), *ledger);
  };
  std::optional<Child> recorder(std::in_place, record);
  const InSharedMemory<std::atomic<Number>> sent;
  Child publisher([&] {
    auto tx = open_publisher<Numbered, Number>(name.text, small_ring);
    tx.wait_for_receivers(1);
    send_frames(tx, *ledger);
    return *sent = tx.position(), 0;
  });
  std::minstd_rand random(3);
  while (ledger->items == 0) let_run(random, ledger->items);
  for (int kill = 0; kill < kills(); ++kill) {
    // A dead subscriber holds the publisher up until it is dropped, or its seat is taken.
    const Number length = random() % 2 == 0 ? 1 + random() % 20 : SIZE_MAX;
    const Child subscriber([&] { return subscribe_for_a_while(name, *ledger, length); });
    const Child tap([&] { return tap_for_a_while(name, *ledger, length); });
    let_run(random, ledger->checked_elsewhere);
    if (random() % 4 == 0) recorder.emplace(record);
  }
  ledger->stops = true;
  CHECK((recorder->join() == 0 && publisher.join() == 0));
  CHECK(ledger->faults == 0);
  CHECK((ledger->items == *sent && ledger->signals == *sent / frame));
}

TEST_CASE("readers join a broadcast, leave and are killed, and each sees an exact stretch") {
  kill_readers_of_a_broadcast();
}

TEST_CASE("and so on one CPU") {
  cpu_set_t all{};
  cpu_set_t one{};
  CPU_SET(::sched_getcpu(), &one);
  REQUIRE((::sched_getaffinity(0, sizeof all, &all) == 0 &&
           ::sched_setaffinity(0, sizeof one, &one) == 0));
  kill_readers_of_a_broadcast();
  ::sched_setaffinity(0, sizeof all, &all);
}

}  // namespace
}  // namespace weir::test
