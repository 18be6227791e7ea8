// Byte messages of varying length.
#include <string_view>

#include "tests/kernel/support.hpp"
#include "weir/message_channel.hpp"

namespace weir::test {
namespace {

std::span<const std::byte> bytes_of(std::string_view text) {
  return std::as_bytes(std::span(text));
}

std::string message_of(std::size_t length, int number) {
  std::string text(length, ' ');
  for (char& letter : text) letter = static_cast<char>('a' + number++ % 26);
  return text;
}

struct Messages {
  explicit Messages(std::size_t capacity)
      : Messages(make_channel<std::byte, MessageHeader>({.capacity = capacity})) {}
  template <class Tx, class Rx>
  explicit Messages(std::pair<Tx, Rx> ends)
      : tx(std::move(ends.first)), rx(std::move(ends.second)) {}

  MessageSender tx;
  MessageReceiver rx;
};

TEST_CASE("messages of every length up to the capacity arrive whole between threads") {
  constexpr int count = 5000;
  Messages channel(100);
  const std::jthread sender([&] {
    for (int i = 0; i < count; ++i) channel.tx.send(bytes_of(message_of(i % 101, i)));
    channel.tx.close();
  });
  int received = 0;
  int right = 0;
  while (channel.rx.receive([&](std::span<const std::byte> bytes) {
    right += std::ranges::equal(bytes, bytes_of(message_of(received % 101, received)));
    ++received;
  })) {
  }
  CHECK(received == count);
  CHECK(right == count);
}

TEST_CASE("a message that does not fit is not sent in part") {
  Messages channel(10);
  CHECK(channel.tx.try_send(bytes_of("seven..")));
  CHECK_FALSE(channel.tx.try_send(bytes_of("four")));
  CHECK_FALSE(channel.tx.try_send_for(bytes_of("four"), 1ms));
  CHECK(channel.tx.try_send(bytes_of("3..")));
  CHECK(channel.tx.try_send({}));
  check_refusal<std::length_error>([&] { channel.tx.send(bytes_of("eleven.....")); },
                                   "11 bytes is longer than the capacity, 10");
  CHECK(next_text(channel.rx) == "seven..");
  CHECK(next_text(channel.rx) == "3..");
  CHECK(next_text(channel.rx).empty());
  CHECK_FALSE(channel.rx.try_receive_for(1ms, [](auto) {}));
}

TEST_CASE("a message whose handler threw comes again, wrapped or not, until the end is closed") {
  for (int earlier = 0; earlier < 12; ++earlier) {
    for (const bool close : {false, true}) {
      CAPTURE(earlier);
      Messages channel(1000);
      const std::string text = message_of(999, earlier);
      for (int i = 0; i < earlier; ++i) {
        channel.tx.send(bytes_of(text));
        next_text(channel.rx);
      }
      channel.tx.send(bytes_of(text));
      channel.tx.close();
      CHECK_THROWS_AS(channel.rx.receive([](auto) { throw std::domain_error("no"); }),
                      std::domain_error);
      CHECK(channel.rx.status() == Status::open);
      if (close) channel.rx.close();
      CHECK(next_text(channel.rx) == (close ? "(none)" : text));
      CHECK(channel.rx.status() == Status::closed);
    }
  }
}

TEST_CASE("messages are written and read in place, aligned, and padding takes no capacity") {
  for (const bool shared : {false, true}) {
    auto ends = make_ends<std::byte, MessageHeader>(shared, {.capacity = 9000});
    Messages channel(std::move(ends));
    const auto is_aligned = [](const void* at) {
      return reinterpret_cast<std::uintptr_t>(at) % 16 == 0;
    };
    for (std::size_t length : {1, 15, 17, 33, 1000, 8999, 17, 3, 4500, 17}) {
      CAPTURE(length);
      int sent = 0;
      for (std::span<std::byte> room; !(room = channel.tx.try_reserve(length)).empty(); ++sent) {
        REQUIRE(is_aligned(room.data()));
        std::ranges::copy(bytes_of(message_of(length, sent)), room.begin());
        channel.tx.commit(length);
      }
      CHECK(sent == 9000 / length);
      for (int i = 0; i < sent; ++i) {
        REQUIRE(channel.rx.try_receive([&](std::span<const std::byte> bytes) {
          REQUIRE(is_aligned(bytes.data()));
          REQUIRE(std::ranges::equal(bytes, bytes_of(message_of(length, i))));
        }));
      }
    }
  }
}

TEST_CASE("a message may be shorter than its room, but not longer") {
  Messages channel(100);
  CHECK_THROWS_AS(channel.tx.commit(1), std::out_of_range);
  for (const std::size_t used : {3, 20, 0, 5}) {
    const std::span<std::byte> room = channel.tx.reserve(50);
    std::ranges::copy(bytes_of(message_of(50, 0)), room.begin());
    CHECK_THROWS_AS(channel.tx.commit(51), std::out_of_range);
    channel.tx.commit(used);
    CHECK(channel.rx.try_receive([&](std::span<const std::byte> bytes) {
      CHECK(std::ranges::equal(bytes, bytes_of(message_of(used, 0))));
      if (used == 20) CHECK(bytes.data() == room.data());
    }));
  }
  channel.tx.commit(0);
  CHECK(next_text(channel.rx) == "(none)");
}

TEST_CASE("half a message is never handed over, and a stream that is no message is an error") {
  auto [tx, bytes] = make_channel<std::byte, MessageHeader>({.capacity = 10});
  MessageReceiver rx(std::move(bytes));
  SUBCASE("the sender stops half way") {
    tx.push(std::byte{1});
    tx.close();
    CHECK_FALSE(rx.receive([](auto) {}));
    CHECK(rx.status() == Status::closed);
    return;
  }
  SUBCASE("a length is above the capacity") { tx.signal({11}); }
  SUBCASE("a length is above its bytes") { CHECK((tx.push(std::byte{1}) && tx.signal({2}))); }
  CHECK_THROWS_AS(next_text(rx), ChannelError);
}

}  // namespace
}  // namespace weir::test
