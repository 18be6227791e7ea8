// Nothing that was sent is lost when an end is restarted, and a broken stream never looks whole.
#include <array>
#include <future>
#include <numeric>

#include "tests/kernel/shared.hpp"
#include "weir/message_channel.hpp"
#include "weir/wait_set.hpp"

namespace weir::test {
namespace {

TEST_CASE("the next receiver starts with what was not taken, and the sender need not reopen") {
  for (const bool dies : {false, true}) {
    const Name name;
    Sender<int, int> tx = name.sender();
    Receiver<int, int> rx = name.receiver();
    CHECK((tx.push(1) && tx.push(2) && tx.signal(3) && tx.push(4)));
    rx.receive([](std::span<int>) { return 1; }, ignore);
    dies ? crash(rx) : rx.close();
    CHECK_FALSE(tx.connected());
    CHECK(tx.status() == (dies ? Status::peer_died : Status::closed));
    CHECK_FALSE((tx.try_push(9) || tx.signal(9) || !tx.reserve(1).empty()));

    rx = name.receiver();
    CHECK((rx.position() == 1 && rx.signal_position() == 0 && tx.position() == 3));
    CHECK((tx.status() == Status::open && tx.push(5)));
    CHECK(drain(rx) == "2 <3> 4 5 ");
    CHECK((rx.position() == 4 && rx.signal_position() == 1));
  }
}

TEST_CASE("a run whose handler had not returned comes again, at the same position") {
  const Name name;
  Sender<int, int> tx = name.sender();
  tx.push_range(std::array{1, 2, 3});
  Child([&] {
    return name.receiver().receive([](std::span<int>) { crash(); }, ignore) ? 1 : 2;
  }).join();
  Receiver<int, int> rx = name.receiver();
  CHECK(rx.position() == 0);
  CHECK(drain(rx) == "1 2 3 ");
}

TEST_CASE("what a handler has got is taken, also if it closes its end") {
  const Name name;
  Sender<int, int> tx = name.sender();
  Receiver<int, int> rx = name.receiver();
  CHECK((tx.push(1) && tx.signal(2) && tx.push(3)));
  rx.receive([&](std::span<int>) { rx.close(); }, ignore);
  rx = name.receiver();
  CHECK(drain(rx) == "<2> 3 ");
}

TEST_CASE("a sender that reopens goes on in the same ring and stream, and may fill the ring") {
  const Name name;
  Sender<int, int> old = name.sender(3);
  old.push(1);
  crash(name.receiver(3));
  Sender<int, int> tx = name.sender(3);
  CHECK_FALSE(old.try_push(9));
  CHECK((tx.try_push(2) && tx.try_push(3) && !tx.try_push(4) && tx.status() == Status::open));
  old = {};
  Receiver<int, int> rx = name.receiver(3);
  CHECK(drain(rx) == "1 2 3 ");
  CHECK(rx.status() == Status::open);
}

TEST_CASE("a sender may reopen even if the next receiver has come since it was told") {
  const Name name;
  Sender<int, int> tx = name.sender();
  crash(name.receiver());
  REQUIRE(tx.status() == Status::peer_died);
  Receiver<int, int> rx = name.receiver();
  tx = name.sender();
  CHECK((tx.push(1) && drain(rx) == "1 " && rx.status() == Status::open));
}

TEST_CASE("another process cannot take the place of a survivor") {
  const Name name;
  const Sender<int, int> tx = name.sender();
  crash(name.receiver());
  CHECK(Child([&] { return name.sender().push(1) ? 0 : 1; }).join() == Child::threw);
}

TEST_CASE("a receiver gets each sender's stream, and its end, before the next one's") {
  const Name name;
  Receiver<int, int> rx = name.receiver();
  Sender<int, int> tx = name.sender();
  CHECK((tx.push(1) && tx.signal(2)));
  crash(tx);
  tx = name.sender();
  CHECK((tx.position() == 1 && tx.signal(3) && tx.push(4)));
  tx.close();
  tx = name.sender();
  tx.push(5);

  CHECK(drain(rx) == "1 <2> ");
  CHECK_FALSE(await_one(rx));
  CHECK(drain(rx).empty());  // it has not been told yet
  CHECK((rx.status() == Status::peer_died && rx.status() == Status::peer_died && rx.connected()));
  CHECK(drain(rx) == "<3> 4 ");
  CHECK(rx.status() == Status::closed);
  CHECK(drain(rx) == "5 ");
  CHECK(rx.status() == Status::open);
}

TEST_CASE("a receiver that leaves after one stream leaves the later ones") {
  const Name name;
  name.sender().push(1);
  name.sender().push(2);
  for (const char* expected : {"1 ", "2 "}) {
    Receiver<int, int> rx = name.receiver();
    CHECK(drain(rx) == expected);
    CHECK_FALSE(await_one(rx));
  }
  CHECK_FALSE(name.exists());
}

TEST_CASE("streams beyond the limit are refused, and none of those that wait is lost") {
  const Name name;
  constexpr int most = detail::Endings::most;
  for (int i = 0; i < most; ++i) REQUIRE(name.sender(most + 1).push(i));
  check_refusal<ChannelError>([&] { name.sender(most + 1); }, "the streams of 256 senders wait");
  Receiver<int, int> rx = name.receiver(most + 1);
  for (int i = 0; i < most; ++i) {
    REQUIRE(drain(rx) == std::to_string(i) + ' ');
    REQUIRE(rx.status() == Status::closed);
  }
}

TEST_CASE("a newcomer that disagrees with a survivor or a waiting stream is the one refused") {
  const Name name;
  const auto other = [&] { open_receiver<int, int>(name.text, {.capacity = 8, .schema = "new"}); };
  Sender<int, int> tx = name.sender();
  tx.push(1);
  crash(name.receiver());
  check_refusal<ChannelError>(other, "its schema is ''");
  tx = name.sender();
  tx.close();
  check_refusal<ChannelError>(other, "its schema is ''");
  check_refusal<ChannelError>([&] { name.sender(9); }, "its capacity is 8");
  Receiver<int, int> rx = name.receiver();
  CHECK(drain(rx) == "1 ");
}

TEST_CASE("a receiver with any_capacity meets its sender in either order, however it waits") {
  for (const int way : {0, 1, 2}) {
    const Name name;
    auto rx = open_receiver<int, int>(name.text, {.any_capacity = true});
    WaitSet set;
    if (way == 1) set.add(rx);
    std::size_t got = 0;
    const auto count = [&](std::span<int> run) { got = run.size(); };
    auto waited = std::async(std::launch::async, [&] {
      if (way == 1 && set.try_wait_for(patience) != 0) return false;
      return rx.try_receive_at_least_for(way == 2 ? 5000 : 1, patience, count, ignore);
    });
    CHECK(waited.wait_for(20ms) == std::future_status::timeout);
    Sender<int, int> tx = name.sender(5000);
    std::ranges::fill(tx.reserve_exactly(5000), 7);
    tx.commit(5000);
    CHECK((waited.get() && got == 5000 && rx.capacity() == 5000));
  }
}

template <class Tx>
void send_and_throw(Tx tx, const auto& send) {
  try {
    Tx held = std::move(tx);
    send(held);
    throw std::domain_error("the source has failed");
  } catch (const std::domain_error&) {
    return;
  }
}

TEST_CASE("a sender that an exception destroys ends as if it had died, after all that it sent") {
  for (const bool shared : {false, true}) {
    for (const bool closes : {false, true}) {
      auto [tx, rx] = make_ends<int, int>(shared, {});
      send_and_throw(std::move(tx), [&](Sender<int, int>& held) {
        held.batch().push(1);
        held.signal(2);
        if (closes) held.close();
      });
      CHECK(rx.status() == Status::open);
      CHECK(drain(rx) == "1 <2> ");
      CHECK(rx.status() == (closes ? Status::closed : Status::peer_died));
    }
  }
  auto [bytes_tx, bytes_rx] = make_channel<std::byte, MessageHeader>();
  send_and_throw(MessageSender(std::move(bytes_tx)), ignore);
  CHECK(MessageReceiver(std::move(bytes_rx)).status() == Status::peer_died);
}

TEST_CASE("a sender that lives and ends within a destructor, during an exception, ends cleanly") {
  struct Farewell {
    ~Farewell() { name.sender().push(1); }
    const Name& name;
  };
  const Name name;
  Receiver<int, int> rx = name.receiver();
  send_and_throw(0, [&](int) {
    const Farewell farewell{name};
    throw std::domain_error("no");
  });
  CHECK((drain(rx) == "1 " && rx.status() == Status::closed));
}

TEST_CASE("wait_for_receivers waits for the next receiver, unless none can come") {
  const Name name;
  Sender<int, int> tx = name.sender();
  for (int round = 0; round < 2; ++round) {
    CHECK_FALSE((tx.try_wait_for_receivers(1) || tx.try_wait_for_receivers_for(1, 1ms)));
    auto waited = std::async(std::launch::async, [&] { return tx.wait_for_receivers(1); });
    CHECK(waited.wait_for(20ms) == std::future_status::timeout);
    Receiver<int, int> rx = name.receiver();
    CHECK((waited.get() && !tx.wait_for_receivers(2)));
    crash(rx);
  }
  remove_channel(name.text);
  CHECK_FALSE(tx.wait_for_receivers(1));

  auto ends = make_channel<int>();
  CHECK(ends.first.wait_for_receivers(1));
  ends.second.close();
  CHECK_FALSE(ends.first.wait_for_receivers(1));
}

struct NamedMessages : Name {
  static constexpr ChannelOptions options{.capacity = 100};
  MessageSender sender() const {
    return MessageSender(open_sender<std::byte, MessageHeader>(text, options));
  }
  MessageReceiver receiver() const {
    return MessageReceiver(open_receiver<std::byte, MessageHeader>(text, options));
  }
};

TEST_CASE("messages resume, and those in the ring count against the next sender's capacity") {
  const NamedMessages name;
  MessageReceiver rx = name.receiver();
  MessageSender tx = name.sender();
  for (const std::size_t size : {17, 3, 41}) REQUIRE(send_text(tx, std::string(size, 'a')));
  CHECK(next_text(rx).size() == 17);
  crash(rx);
  rx = name.receiver();
  crash(tx);
  tx = name.sender();
  CHECK((rx.position() == 1 && tx.position() == 3));
  CHECK_FALSE(send_text(tx, std::string(57, 'b')));
  CHECK(send_text(tx, std::string(56, 'b')));
  CHECK((next_text(rx) == "aaa" && next_text(rx).size() == 41 && next_text(rx) == "(none)"));
  CHECK(rx.status() == Status::peer_died);
  CHECK(next_text(rx) == std::string(56, 'b'));
}

TEST_CASE("an end that dies between a message's two rings neither tears nor repeats it") {
  const NamedMessages name;
  MessageReceiver rx = name.receiver();
  MessageSender tx = name.sender();
  CHECK((send_text(tx, "one") && send_text(tx, "two")));
  REQUIRE_FALSE(tx.reserve(90).empty());
  detail::Access::end_of(tx).edge.commit(90);
  crash(tx);
  tx = name.sender();

  auto& end = detail::Access::end_of(rx);
  end.edge.take(end.next(detail::at_once).size());
  crash(rx);
  rx = name.receiver();
  CHECK((rx.position() == 1 && next_text(rx) == "two" && next_text(rx) == "(none)"));
  CHECK(rx.status() == Status::peer_died);
  CHECK((send_text(tx, std::string(100, 'c')) && next_text(rx) == std::string(100, 'c')));
}

TEST_CASE("a channel for messages of 4 MiB takes under 16 MiB") {
  const Name name;
  const auto tx = open_sender<std::byte, MessageHeader>(name.text, {.capacity = 4 << 20});
  struct stat status {};
  REQUIRE(::stat(name.path.c_str(), &status) == 0);
  CHECK(status.st_size < 16 << 20);
}

}  // namespace
}  // namespace weir::test
