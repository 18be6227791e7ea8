// Names whose users die, restart, stop, disagree or belong to different users.
#include <grp.h>
#include <sys/time.h>

#include <future>

#include "tests/kernel/shared.hpp"
#include "weir/wait_set.hpp"

namespace weir::test {
namespace {

TEST_CASE("an end whose peer has died or closed can be opened again over itself") {
  for (const bool dies : {false, true}) {
    const Name name;
    const auto come_and_go = [&](auto open) {
      Child([&] {
        [[maybe_unused]] const auto end = open();
        if (dies) crash();
        return 0;
      }).join();
    };
    Sender<int, int> tx = name.sender();
    come_and_go([&] { return name.receiver(); });
    CHECK(tx.status() == (dies ? Status::peer_died : Status::closed));
    tx = name.sender();
    CHECK_FALSE(tx.connected());
    Receiver<int, int> rx = name.receiver();
    CHECK((tx.connected() && tx.push(1) && drain(rx) == "1 "));

    tx = {};
    rx = name.receiver();
    come_and_go([&] { return name.sender(); });
    rx = name.receiver();
    CHECK((name.sender().push(2) && drain(rx) == "2 "));
  }
}

// A process opens an end, and dies with it.
void crash_with(const auto& open) {
  Child([&]() -> int {
    [[maybe_unused]] const auto end = open();
    crash();
  }).join();
}

TEST_CASE("a sender with room fails once its dead receiver's name is removed") {
  const Name name;
  Sender<int, int> tx = name.sender();
  REQUIRE(tx.push(1));
  crash_with([&] { return name.receiver(); });
  remove_channel(name.text);
  Receiver<int, int> rx = name.receiver();
  CHECK_FALSE(tx.try_push(2));
  CHECK_FALSE(tx.try_signal(3));
  CHECK(tx.try_reserve(1).empty());
  CHECK(tx.status() == Status::peer_died);
  tx = name.sender();
  CHECK((tx.push(4) && drain(rx) == "4 "));
}

TEST_CASE("a newcomer tells a receiver of its sender's death, and takes no close for one") {
  for (const bool dies : {false, true}) {
    const Name name;
    Receiver<int, int> rx = name.receiver();
    const auto send_one = [&] {
      Sender<int, int> tx = name.sender();
      tx.push(1);
      return tx;
    };
    dies ? crash_with(send_one) : void(send_one());
    const Sender<int, int> restarted = name.sender();
    CHECK(detail::Access::end_of(rx).is_over());  // without a system call
    CHECK(drain(rx) == "1 ");
    CHECK(rx.status() == (dies ? Status::peer_died : Status::closed));
  }
}

TEST_CASE("any_capacity keeps a survivor's capacities, whichever end comes back first") {
  const ChannelOptions fixed{.capacity = 5, .signal_capacity = 2};
  for (const bool receiver_dies : {false, true}) {
    for (const bool sender_first : {false, true}) {
      const Name name;
      const auto sender = [&] { return open_sender<int, int>(name.text, fixed); };
      const auto receiver = [&] {
        return open_receiver<int, int>(name.text, {.any_capacity = true});
      };
      Sender<int, int> tx;
      Receiver<int, int> rx;
      if (receiver_dies) {
        tx = sender();
        crash_with(receiver);
      } else {
        rx = open_receiver<int, int>(name.text, fixed);
        crash_with(sender);
      }
      if (sender_first) tx = sender();
      rx = receiver();
      if (!sender_first) tx = sender();
      CHECK((rx.capacity() == 5 && tx.push(1) && drain(rx) == "1 "));
    }
  }
  const Name name;
  crash_with([&] { return name.sender(); });
  CHECK(open_receiver<int, int>(name.text, {.capacity = 3, .any_capacity = true}).capacity() == 3);
}

TEST_CASE("remove_channel clears a stream that waits, and spares what is no channel") {
  const Name name;
  CHECK_FALSE(remove_channel(name.text));
  name.sender().push(1);
  CHECK(remove_channel(name.text));

  Sender<int, int> tx = name.sender();
  Receiver<int, int> rx = name.receiver();
  CHECK(remove_channel(name.text));
  CHECK((tx.push(2) && drain(rx) == "2 " && rx.status() == Status::open));

  write_file(name.path, "somebody else's file");
  check_refusal<ChannelError>([&] { remove_channel(name.text); }, "it is not a weir segment");
  CHECK(name.exists());
}

TEST_CASE("an end that waits for its first peer is told when the name is removed") {
  for (const bool in_a_set : {false, true}) {
    const Name name;
    Receiver<int, int> rx = name.receiver();
    WaitSet set;
    if (in_a_set) set.add(rx);
    auto waited = std::async(std::launch::async, [&] {
      return in_a_set ? set.try_wait_for(patience) == 0 : !await_one(rx);
    });
    CHECK(waited.wait_for(50ms) == std::future_status::timeout);
    ::unlink(name.path.c_str());
    CHECK(waited.wait_for(1s) == std::future_status::ready);
    CHECK(waited.get());
    CHECK(rx.status() == Status::peer_died);
  }
}

TEST_CASE("a process that is stopped with the set-up lock holds nobody up for long") {
  const Name name;
  Sender<int, int> tx = name.sender();
  const detail::SegmentFile stopped(name.text, detail::SegmentFile::Children::close,
                                    [&] { return ::open(name.path.c_str(), O_RDWR); });
  stopped.lock_setup();
  auto closed = std::async(std::launch::async, [&] { tx = {}; });
  check_refusal<ChannelError>([&] { name.receiver(); }, "it may have been stopped");
  CHECK(closed.wait_for(patience) == std::future_status::ready);
}

TEST_CASE("ends must give the same schema, and may take the capacities that they find") {
  const Name name;
  auto tx = open_sender<int, int>(name.text, {.capacity = 5, .schema = "Tick/2"});
  check_refusal<ChannelError>([&] { name.receiver(5); },
                              "its schema is 'Tick/2', but this end's is ''");
  check_refusal<std::invalid_argument>(
      [&] { open_receiver<int, int>(name.text, {.schema = std::string(256, 'a')}); },
      "schema has 256 bytes, but may have 255");
  const auto rx = open_receiver<int, int>(name.text, {.schema = "Tick/2", .any_capacity = true});
  CHECK(rx.capacity() == 5);

  InheritedChannel<int> channel({.schema = "a"});
  check_refusal<ChannelError>([&] { InheritedChannel<int>::adopt(::dup(channel.descriptor())); },
                              "its schema is 'a'");
  CHECK(InheritedChannel<int>::adopt(::dup(channel.descriptor()), {.schema = "a"}).descriptor() >
        0);
}

TEST_CASE("a large channel is created under a fast interval timer") {
  const Name name;
  Child child([&] {
    std::signal(SIGALRM, [](int) {});
    const itimerval often{{0, 200}, {0, 200}};
    ::setitimer(ITIMER_REAL, &often, nullptr);
    return open_receiver<int>(name.text, {.capacity = 4 << 20}).capacity() == 4 << 20 ? 0 : 1;
  });
  CHECK(child.join() == 0);
}

// Runs `body` as one of two users of a group.
int as_user(uid_t user, const std::function<bool()>& body) {
  constexpr gid_t group = 61'000;
  if (::setgroups(0, nullptr) != 0 || ::setgid(group) != 0 || ::setuid(user) != 0) return 2;
  ::prctl(PR_SET_DUMPABLE, 1);  // or /proc hides its own descriptors from it
  return body() ? 0 : 1;
}

TEST_CASE("a name that belongs to another user of the group starts afresh too") {
  if (Child([] { return as_user(61'001, [] { return true; }); }).join() != 0) {
    MESSAGE("skipped: only root can be two users");
    return;
  }
  for (const bool keeps_old_end : {false, true}) {
    const Name name;
    const auto receiver = [&] { return open_receiver<int>(name.text, {}, 0660); };
    Child creator([&] {
      return as_user(61'001, [&] {
        Sender<int> tx = open_sender<int>(name.text, {}, 0660);
        while (!tx.connected()) std::this_thread::sleep_for(1ms);
        return tx.push(1);
      });
    });
    Child other([&] {
      return as_user(61'002, [&] {
        while (::access(name.path.c_str(), W_OK) != 0) std::this_thread::sleep_for(1ms);
        Receiver<int> old = receiver();
        while (old.peek() == nullptr || old.connected()) std::this_thread::sleep_for(1ms);
        std::this_thread::sleep_for(50ms);  // the creator lets go of the file
        keeps_old_end ? void(remove_channel(name.text)) : old.close();
        for (int round = 2; round < 5; ++round) {
          Receiver<int> rx = receiver();
          if (!open_sender<int>(name.text, {}, 0660).push(round) || rx.pop() != round) return false;
        }
        Receiver<int> waiting = receiver();
        return remove_channel(name.text) && !waiting.pop() && (!keeps_old_end || old.pop() == 1);
      });
    });
    CHECK(creator.join() == 0);
    CHECK(other.join() == 0);
  }
}

}  // namespace
}  // namespace weir::test
