// Whole blocks, ranges, batches and loops, and looking at a channel without taking from it.
#include <sys/mman.h>

#include <array>
#include <cstdint>
#include <numeric>
#include <ranges>
#include <vector>

#include "tests/kernel/support.hpp"

namespace weir::test {
namespace {

// Its size divides no page, so in a segment single items lie across the ring's end.
struct Odd {
  int number;
  std::array<int, 74> padding;
};

struct PrefetchChoice {
  explicit PrefetchChoice(detail::Prefetch way)
      : before(std::exchange(detail::chosen_prefetch(), way)) {}
  ~PrefetchChoice() { detail::chosen_prefetch() = before; }

  detail::Prefetch before;
};

TEST_CASE("items that a handler leaves come again with all later ones, wherever the ring ends") {
  for (const bool shared : {false, true}) {
    auto [tx, rx] = make_ends<int>(shared, {.capacity = 48});
    int sent = 0;
    int taken = 0;
    std::size_t offered = 0;
    const auto whole_fours = [&](std::span<int> run) {
      offered = run.size();
      for (const int item : run.first(run.size() / 4 * 4)) REQUIRE(item == taken++);
      return run.size() / 4 * 4;
    };
    for (int round = 0; round < 1100; ++round) {
      for (int i = 0; i < 3; ++i) tx.push(sent++);
      REQUIRE(rx.receive(whole_fours));
      for (int i = 0; i < 40; ++i) tx.push(sent++);
      REQUIRE(rx.receive(whole_fours));
      REQUIRE(offered == 43);
      for (int i = 0; i < 3; ++i) REQUIRE(rx.pop() == taken++);
    }
  }
}

TEST_CASE("so do items that own memory, as the handler left them, and each is destroyed once") {
  for (int rounds = 160; rounds < 180; ++rounds) {
    const auto counted = std::make_shared<int>();
    {
      auto [tx, rx] = make_channel<std::pair<std::shared_ptr<int>, int>>({.capacity = 7});
      for (int round = 0; round < rounds; ++round) {
        while (tx.try_emplace(counted, 0)) {
        }
        rx.receive([](auto run) { return run[0].second = 1, 0; });
        rx.receive([](auto run) {
          REQUIRE(run.size() == 7);
          REQUIRE(run[0].second == 1);
          return 3;
        });
      }
      CHECK(counted.use_count() == 5);
    }
    CHECK(counted.use_count() == 1);
  }
}

TEST_CASE("a handler that takes whole fours gets them, also of items whose move may throw") {
  struct Named {
    const std::string name;
  };
  auto [tx, rx] = make_channel<Named>({.capacity = 49});
  std::size_t taken = 0;
  for (int round = 0; round < 100; ++round) {
    while (tx.try_push({"a name that is too long to lie in its string"})) {
    }
    rx.receive(
        [&](std::span<Named> run) { return taken += run.size() / 4 * 4, run.size() / 4 * 4; });
  }
  CHECK(taken > 2000);
}

TEST_CASE("a child that is forked in a loop takes nothing when it leaves the loop") {
  auto [tx, rx] = make_ends<int>(true, {.capacity = 64});
  tx.push_range(std::array{1, 2});
  auto item = std::make_optional(rx.begin());
  CHECK(**item == 1);
  Child([&] { return item.reset(), 0; }).join();
  CHECK(rx.size() == 2);
}

TEST_CASE("blocks of any size are written and read in one piece, across the ring's end") {
  for (const bool shared : {false, true}) {
    auto [tx, rx] = make_ends<Odd>(shared, {.capacity = 20});
    int sent = 0;
    int taken = 0;
    for (std::size_t round = 0; round < 500; ++round) {
      const std::size_t count = 1 + round * 7 % 20;
      const std::span<Odd> room = tx.reserve_exactly(count);
      REQUIRE(room.size() == count);
      for (std::size_t i = 0; i < count; ++i) {
        room[i].number = room[i].padding.back() = sent++;
        if (round % 2 == 0) tx.commit(1);
      }
      if (round % 2 != 0) tx.commit(count);
      // What a handler changes and leaves stays changed.
      REQUIRE(rx.receive_at_least(count, [&](std::span<Odd> run) {
        REQUIRE(run.size() == count);
        for (Odd& item : run) item.number = -item.number;
        REQUIRE(run[0].padding.back() == taken++);
        return 1;
      }));
      while (const std::optional<Odd> item = rx.try_pop()) {
        REQUIRE(item->number == -taken);
        REQUIRE(item->padding.back() == taken++);
      }
      REQUIRE(taken == sent);
    }
  }
}

TEST_CASE("a block is shorter only before a signal or the end of the stream") {
  auto [tx, rx] = make_channel<int, int>({.capacity = 8});
  std::vector<std::size_t> sizes;
  const auto note = [&](std::span<int> run) { sizes.push_back(run.size()); };
  tx.push_range(std::array{1, 2, 3});
  CHECK_FALSE(rx.try_receive_at_least(4, note, ignore));
  CHECK_FALSE(rx.try_receive_at_least_for(4, 1ms, note, ignore));
  tx.signal(0);
  tx.push_range(std::array{4, 5});
  CHECK(tx.try_reserve_exactly(4).empty());
  CHECK(tx.try_reserve_exactly_for(4, 1ms).empty());
  CHECK((rx.receive_at_least(4, note, ignore) && rx.receive_at_least(4, note, ignore)));
  CHECK_FALSE(rx.try_receive_at_least(4, note, ignore));
  tx.close();
  CHECK(rx.receive_at_least(4, note, ignore));
  CHECK_FALSE(rx.receive_at_least(4, note, ignore));
  CHECK(sizes == std::vector<std::size_t>{3, 2});
}

TEST_CASE("a block larger than the capacity is refused at once") {
  auto [tx, rx] = make_channel<int>({.capacity = 8});
  const std::string words = "a block of 9 items is longer than the capacity, 8";
  check_refusal<std::length_error>([&, &tx = tx] { tx.reserve_exactly(9); }, words);
  check_refusal<std::length_error>([&, &rx = rx] { rx.receive_at_least(9, ignore); }, words);
}

TEST_CASE("ranges, batches and blocks reach a loop on another thread in order") {
  constexpr int count = 300'000;
  for (const std::size_t capacity : {1, 7, 1000}) {
    auto ends = make_channel<int>({.capacity = capacity});
    const int last = capacity < 10 ? count / 100 : count;
    std::vector<int> numbers(last / 2);
    std::iota(numbers.begin(), numbers.end(), 0);
    std::jthread sender([&, tx = std::move(ends.first)]() mutable {
      int next = static_cast<int>(tx.push_range(numbers));
      for (auto out = tx.batch(); next < last; ++next) out.push(next);
    });
    int right = 0;
    for (const int item : ends.second) right += item == right;
    CHECK(right == last);
  }
}

TEST_CASE("push_range copies items of any type, and says how many went before a failure") {
  auto [tx, rx] = make_channel<std::string>({.capacity = 2});
  std::vector<std::string> words{"a", "b", "c"};
  std::stop_source stop;
  tx.stop_on(stop.get_token());
  stop.request_stop();
  CHECK(tx.push_range(words) == 2);
  CHECK(words[0] == "a");
  CHECK((rx.pop() == "a" && rx.pop() == "b"));
  CHECK(Sender<int>().push_range(std::array{1}) == 0);
}

TEST_CASE("a batch is visible when flushed or full, and before all else that its sender sends") {
  auto [tx, rx] = make_channel<int, int>({.capacity = 16});
  {
    auto out = tx.batch();
    out.push(1);
    CHECK(drain(rx).empty());
    out.flush();
    CHECK(drain(rx) == "1 ");
    for (int i = 2; i <= 5; ++i) out.push(i);
    CHECK(drain(rx) == "2 3 4 5 ");
    out.push(6);
    tx.signal(7);
    out.push(8);
    tx.push(9);
    out.push(10);
    CHECK_THROWS_AS(tx.commit(1), std::out_of_range);
  }
  CHECK(drain(rx) == "6 <7> 8 9 10 ");
  auto out = tx.batch();
  out.push(11);
  tx.close();
  CHECK_FALSE(out.push(12));
  CHECK(drain(rx) == "11 ");
}

TEST_CASE("a loop that is left early leaves the items that it has not seen") {
  auto [tx, rx] = make_channel<int>({.capacity = 64});
  for (int i = 0; i < 40; ++i) tx.push(i);
  for (const int item : rx) {
    if (item == 2) break;
  }
  CHECK(rx.pop() == 3);
  rx.begin();
  int seen = 0;
  for (auto item = rx.begin(); seen < 3; ++item) CHECK(*item == 4 + seen++);
  CHECK(rx.size() == 33);
  for (const int item : rx) {
    seen = item;
    rx.close();
  }
  CHECK(seen == 7);
  CHECK_FALSE(tx.push(0));
}

static_assert(std::ranges::input_range<Receiver<int>> && !std::ranges::range<Receiver<int, int>>);

TEST_CASE("a run is never empty, wherever popping has stopped") {
  auto [tx, rx] = make_channel<Odd>({.capacity = 4});
  for (int i = 0; i < 100; ++i) {
    tx.push_range(std::array<Odd, 3>{});
    REQUIRE(rx.pop());
    while (rx.try_receive([](std::span<Odd> run) { REQUIRE_FALSE(run.empty()); })) {
    }
  }
}

TEST_CASE("lone items, which cross as copies, come again as a handler left them") {
  auto [tx, rx] = make_channel<std::array<std::int64_t, 4>>();
  for (std::int64_t i = 0; i < 10; ++i) {
    tx.push({i, 0, 0, i});
    rx.receive([&](auto run) { return run[0][1] = i, 0; });
    CHECK(rx.pop() == std::array<std::int64_t, 4>{i, i, 0, i});
    tx.push({i, 1, 2, 3});
    CHECK(rx.pop() == std::array<std::int64_t, 4>{i, 1, 2, 3});
    tx.reserve(1)[0] = {i, 4, 5, 6};  // of which there is no copy
    tx.commit(1);
    CHECK(rx.pop() == std::array<std::int64_t, 4>{i, 4, 5, 6});
  }
}

TEST_CASE("a lone item of 48 bytes, or of 40 beside signals, is read from its copy") {
  const auto is_copied = []<class T, class S>(T item, S /*signal*/) {
    auto [tx, rx] = make_channel<T, S>();
    const T* seen = nullptr;
    const T* slot = nullptr;
    for (int i = 0; i < 5; ++i) {
      item.back() = i;
      slot = tx.reserve(1).data();
      tx.push(item);
      rx.receive([&](std::span<T> run) { CHECK(*(seen = run.data()) == item); }, ignore);
    }
    return seen != slot && rx.size() == 0;
  };
  CHECK(is_copied(std::array<long, 6>{}, NoSignal{}));
  CHECK(is_copied(std::array<long, 5>{}, 0));
  CHECK_FALSE(is_copied(std::array<long, 6>{}, 0));
}

TEST_CASE("size, peek and connected look without taking") {
  for (const bool shared : {false, true}) {
    auto [tx, rx] = make_ends<int, int>(shared, {.capacity = 8});
    CHECK((tx.connected() && rx.connected()));
    CHECK(rx.peek() == nullptr);
    tx.push(1);
    tx.signal(2);
    tx.push(3);
    CHECK((tx.size() == 2 && rx.size() == 2));
    *rx.peek() += 10;
    rx.receive([](std::span<int> run) { CHECK(run[0] == 11); }, ignore);
    CHECK(rx.peek() == nullptr);  // a signal comes next
    CHECK((tx.size() == 1 && rx.size() == 1));
    tx.close();
    CHECK_FALSE((tx.connected() || rx.connected()));
    CHECK(drain(rx) == "<2> 3 ");
  }
  CHECK((Receiver<int>().peek() == nullptr && Sender<int>().size() == 0));
}

// On one processor the sender wins cache lines by storing to them, which here would be a
// segmentation fault.
TEST_CASE("looking for room writes to no slot that is unread, or was ever reserved") {
  struct alignas(4096) Pages {
    std::array<char, 8192> bytes;
  };
  if (::sysconf(_SC_PAGESIZE) != alignof(Pages)) {
    MESSAGE("skipped: pages have another size than 4 KiB");
    return;
  }
  const PrefetchChoice choice(detail::Prefetch::stores);
  auto [tx, rx] = make_channel<Pages>({.capacity = 4});
  const std::span<Pages> slots = tx.reserve(4);
  const auto allow = [&](int access) {
    REQUIRE(::mprotect(slots.data(), slots.size_bytes(), access) == 0);
  };
  allow(PROT_READ);
  tx.commit(1);
  CHECK(tx.try_reserve(1).size() == 1);  // a device may still be filling the others
  tx.commit(1);
  CHECK(tx.try_reserve(0).empty());
  CHECK(tx.try_reserve(4).size() == 2);
  tx.commit(2);
  CHECK(tx.try_reserve(1).empty());
  allow(PROT_READ | PROT_WRITE);
}

TEST_CASE("each way of prefetching delivers the same, between threads and in a segment") {
  using enum detail::Prefetch;
  for (const detail::Prefetch way : {bursts, stores, each_item}) {
    for (const bool shared : {false, true}) {
      const PrefetchChoice choice(way);
      auto ends = make_ends<Odd>(shared, {.capacity = 20});
      const std::jthread sender([tx = std::move(ends.first)]() mutable {
        for (int i = 0; i < 3000; ++i) {
          Odd item{i, {}};
          item.padding.fill(i);
          i % 100 < 50 ? tx.push(item) : tx.push_range(std::span(&item, 1)) != 0;
        }
      });
      int right = 0;
      while (const std::optional<Odd> item = ends.second.pop()) {
        right += item->number == right && std::ranges::count(item->padding, right) == 74;
      }
      CHECK(right == 3000);
    }
  }
}

}  // namespace
}  // namespace weir::test
