// What a channel can carry, how long that lives, and that nothing is allocated for it.
#include <array>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <set>

#include "tests/kernel/support.hpp"
#include "weir/message_channel.hpp"

namespace {

thread_local std::size_t allocations = 0;

void* allocate(std::size_t size, std::size_t alignment) {
  ++allocations;
  void* memory = std::aligned_alloc(alignment, weir::detail::round_up(size + 1, alignment));
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

}  // namespace

// Out of line, or g++ takes `free` for the wrong partner of `new`.
[[gnu::noinline]] void* operator new(std::size_t size) {
  return allocate(size, alignof(std::max_align_t));
}
[[gnu::noinline]] void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate(size, static_cast<std::size_t>(alignment));
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::align_val_t) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, std::size_t, std::align_val_t) noexcept {
  std::free(memory);
}

namespace weir::test {
namespace {

// Move-only, with no default constructor and no assignment. It checks its own life.
class Tracked {
 public:
  static inline std::set<const Tracked*> alive;
  static inline bool moves_throw = false;

  explicit Tracked(int number) : value(number) {
    if (number < 0) throw std::domain_error("negative");
    CHECK(alive.insert(this).second);
  }

  // NOLINTNEXTLINE(performance-noexcept-move-constructor)
  Tracked(Tracked&& other) : Tracked(moves_throw ? -1 : other.value) { other.value = 0; }
  ~Tracked() { CHECK(alive.erase(this) == 1); }

  int value;
};

TEST_CASE("every item and signal is destroyed once, taken or not, whichever end goes first") {
  for (const bool sender_first : {false, true}) {
    auto [tx, rx] = channel_at<Tracked, Tracked>(~detail::Position{0} - 1500, {.capacity = 3});
    for (int i = 0; i < 1500; ++i) {  // the leftovers lie across the wrap of the positions
      REQUIRE((tx.emplace(i) && tx.signal(Tracked(i))));
      REQUIRE((rx.receive(ignore, ignore) && rx.receive(ignore, ignore)));
      REQUIRE(Tracked::alive.empty());
    }
    for (int i = 0; i < 3; ++i) CHECK((tx.emplace(i) && tx.signal(Tracked(i))));
    CHECK(Tracked::alive.size() == 6);
    if (sender_first) tx = {};
    rx = {};
    tx = {};
    CHECK(Tracked::alive.empty());
  }
}

TEST_CASE("a refused item or signal is not moved from") {
  for (const bool closed : {false, true}) {
    auto [tx, rx] = make_channel<Tracked, Tracked>({.capacity = closed ? 64U : 1U});
    CHECK((tx.emplace(1) && tx.signal(Tracked(1))));
    if (closed) rx.close();
    Tracked item(7);
    // NOLINTBEGIN(bugprone-use-after-move)
    CHECK_FALSE(tx.try_push(std::move(item)));
    CHECK_FALSE(tx.try_push_for(std::move(item), 1ms));
    CHECK_FALSE(tx.try_signal(std::move(item)));
    CHECK_FALSE(tx.try_signal_for(std::move(item), 1ms));
    if (closed) CHECK_FALSE((tx.push(std::move(item)) || tx.signal(std::move(item))));
    CHECK(item.value == 7);
    // NOLINTEND(bugprone-use-after-move)
  }
}

TEST_CASE("a constructor that throws sends nothing, and a move that throws takes nothing") {
  auto [tx, rx] = make_channel<Tracked>({.capacity = 1});
  CHECK_THROWS_AS(tx.emplace(-1), std::domain_error);
  CHECK_FALSE(rx.try_pop().has_value());
  CHECK(tx.try_emplace(5));
  Tracked::moves_throw = true;
  CHECK_THROWS_AS(rx.pop(), std::domain_error);
  Tracked::moves_throw = false;
  CHECK(rx.pop().value().value == 5);
  CHECK(Tracked::alive.empty());
}

TEST_CASE("a signal whose move throws is not sent") {
  auto [tx, rx] = make_channel<Tracked, Tracked>({.capacity = 1});
  Tracked::moves_throw = true;
  CHECK_THROWS_AS(tx.signal(Tracked(1)), std::domain_error);
  Tracked::moves_throw = false;
  CHECK_FALSE(rx.try_receive(ignore, ignore));
  CHECK(tx.try_signal(Tracked(2)));
  CHECK(rx.receive(ignore, [](Tracked& signal) { CHECK(signal.value == 2); }));
}

TEST_CASE("items and signals are aligned as their types ask, also beyond a page") {
  struct alignas(8192) Wide {
    int value;
  };
  struct alignas(256) Narrow {
    int value;
  };
  auto [tx, rx] = make_channel<Narrow, Wide>({.capacity = 3});
  for (int i = 0; i < 30; ++i) {
    const auto check = [i](const auto& object) {
      // Read through a volatile, or the compiler takes the alignment on trust.
      const volatile auto address = reinterpret_cast<std::uintptr_t>(&object);
      CHECK(address % alignof(decltype(object)) == 0);
      CHECK(object.value == i);
    };
    tx.push({i});
    tx.signal({i});
    CHECK(rx.receive([&](std::span<Narrow> run) { check(run[0]); }, ignore));
    CHECK(rx.receive(ignore, check));
  }
}

TEST_CASE("nothing is allocated after creation, also in sleeping, waking and closing") {
  const std::size_t before = allocations;
  auto ends = make_channel<int, int>({.capacity = 4});
  auto [byte_tx, byte_rx] = make_channel<std::byte, MessageHeader>({.capacity = 100});
  MessageSender messages_out(std::move(byte_tx));
  MessageReceiver messages_in(std::move(byte_rx));
  REQUIRE(allocations > before);

  std::size_t by_sender = 1;
  std::jthread sender([&, &tx = ends.first] {
    const std::size_t start = allocations;
    std::this_thread::sleep_for(10ms);
    for (int i = 0; i < 1000; ++i) {
      tx.push(i);
      tx.signal(i);
      tx.reserve(1)[0] = i;
      tx.commit(1);
    }
    tx.close();
    const std::array<std::byte, 77> message{};
    for (int i = 0; i < 200; ++i) messages_out.send(message);
    messages_out.close();
    by_sender = allocations - start;
  });
  const std::size_t start = allocations;
  int handed_over = 0;
  while (ends.second.receive(ignore, ignore)) ++handed_over;
  while (messages_in.receive(ignore)) ++handed_over;
  const std::size_t by_receiver = allocations - start;
  sender.join();
  CHECK(handed_over > 2200);
  CHECK(by_sender == 0);
  CHECK(by_receiver == 0);
}

}  // namespace
}  // namespace weir::test
