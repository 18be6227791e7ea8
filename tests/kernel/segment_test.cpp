// Segments that are not what they should be, and peers that write what they should not.
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>

#include <array>
#include <cstdlib>
#include <random>

#include "tests/kernel/shared.hpp"

namespace weir::test {
namespace {

std::string saved_segment(const std::string& version) {
  return read_file(WEIR_SAVED_EXAMPLES "/segment-" + version + ".bin");
}

// Leaves a closed stream under `name`.
void leave_stream(const Name& name) {
  Sender<int, int> tx = name.sender();
  tx.signal(1);
  tx.push(2);
  tx.push(3);
  tx.signal(4);
  tx.push(5);
}

TEST_CASE("a saved segment of each version still opens") {
  const Name name;
  if (const char* path = std::getenv("WEIR_SAVE_SEGMENT")) {
    leave_stream(name);
    write_file(path, read_file(name.path));
  }
  for (const char* version : {"1", "2", "3"}) {
    write_file(name.path, saved_segment(version));
    Receiver<int, int> rx = name.receiver();
    CHECK(drain(rx) == "<1> 2 3 <4> 5 ");
    CHECK(rx.status() == Status::closed);
  }
  CHECK_FALSE(name.exists());
}

TEST_CASE("a stream of version 1 is kept until a receiver that agrees with it comes") {
  const Name name;
  const std::string saved = saved_segment("1");
  write_file(name.path, saved);
  check_refusal<ChannelError>([&] { name.sender(9); }, "its capacity is 8");
  check_refusal<ChannelError>([&] { name.receiver(9); }, "its capacity is 8");
  CHECK(read_file(name.path) == saved);
  auto rx = open_receiver<int, int>(name.text, {.any_capacity = true});
  CHECK(drain(rx) == "<1> 2 3 <4> 5 ");
}

TEST_CASE("a sender may come first to a saved stream of any version, and follows it") {
  for (const char* version : {"1", "2", "3"}) {
    const Name name;
    write_file(name.path, saved_segment(version));
    name.sender().push(6);
    Receiver<int, int> rx = name.receiver();
    CHECK((drain(rx) == "<1> 2 3 <4> 5 " && rx.status() == Status::closed && drain(rx) == "6 "));
  }
}

// Each was left by a sender with a capacity of 100, and otherwise default options.
TEST_CASE("saved messages of each version arrive whole") {
  for (const char* version : {"1-messages", "2-messages", "3-messages"}) {
    const Name name;
    write_file(name.path, saved_segment(version));
    MessageReceiver rx(open_receiver<std::byte, MessageHeader>(name.text, {.capacity = 100}));
    for (const char* text : {"one", "", "a message of 23 letters", "and one of just 18", "two"}) {
      CHECK(next_text(rx) == text);
    }
    CHECK(rx.status() == Status::closed);
  }
}

TEST_CASE("a damaged stream of version 1 is refused") {
  constexpr std::size_t position = 4096;
  constexpr std::size_t signals = position + 136;
  constexpr std::size_t first_place = 8832;
  for (const std::size_t word : {position, signals, first_place}) {
    const Name name;
    std::string bytes = saved_segment("1");
    bytes[word] = 9;
    write_file(name.path, bytes);
    check_refusal<ChannelError>([&] { name.receiver(); }, "its stream is damaged");
    CHECK(read_file(name.path).starts_with(bytes));
  }
}

TEST_CASE("a live peer of an earlier version is refused by name, and a dead one gives way") {
  for (const auto& [version, closed] : {std::pair("1", 4096 + 256 + 8), {"2", 8192 + 384 + 256}}) {
    const Name name;
    std::string bytes = saved_segment(version);
    bytes[closed] = 0;  // the sender has not closed
    write_file(name.path, bytes);
    {
      const detail::SegmentFile peer(name.text, detail::SegmentFile::Children::close,
                                     [&] { return ::open(name.path.c_str(), O_RDWR); });
      REQUIRE(peer.try_lock(detail::lock_of(detail::end_number::sender, peer.read_header())));
      check_refusal<ChannelError>([&] { name.receiver(); },
                                  std::string("built with weir 0.") + version);
      CHECK(read_file(name.path) == bytes);
    }
    Receiver<int, int> rx = name.receiver();
    CHECK(name.sender().push(7));
    CHECK(drain(rx) == "7 ");
  }
}

TEST_CASE("a file of another version or kind, or a truncated one, is refused by name and kept") {
  const Name name;
  leave_stream(name);
  const std::string good = read_file(name.path);
  const auto with = [&](std::size_t offset, char byte) {
    std::string bytes = good;
    bytes[offset] = byte;
    return bytes;
  };
  const auto refused = [&](const std::string& bytes, const std::string& words) {
    write_file(name.path, bytes);
    check_refusal<ChannelError>([&] { name.receiver(); }, name.text + "': " + words);
    CHECK(read_file(name.path) == bytes);
  };
  using Header = detail::SegmentHeader;
  refused("somebody else's file", "it is not a weir segment");
  refused(with(offsetof(Header, version), 4), "its layout has version 4, and this program knows");
  refused(good.substr(0, 20), "it is truncated: 20 bytes of");
  refused(good.substr(0, good.size() - 1), "it is truncated");
  refused(with(offsetof(Header, capacities) + 3, 1), "it is truncated");
  refused(with(offsetof(Header, capacities) + 7, 127), "its header is damaged: capacity is");
  refused(with(offsetof(Header, item_size), 0), "its header is damaged: the item size is 0");
  refused(with(offsetof(Header, item_alignment), 3), "its header is damaged: an alignment is 3");
  refused(with(offsetof(Header, body_offset), 1), "its header is damaged: its body does not start");
  refused(with(offsetof(Header, capacities) + 16, 8), "its header is damaged: threshold is 8");
}

TEST_CASE("ends that disagree on a type or a capacity are refused, with both values") {
  const Name name;
  const Sender<int, int> tx = name.sender();
  const auto refused = [&]<class T, class S>(T, S, ChannelOptions options, const char* words) {
    check_refusal<ChannelError>([&] { open_receiver<T, S>(name.text, options); }, words);
  };
  const ChannelOptions same{.capacity = 8};
  refused(std::array<int, 2>{}, 0, same, "its item size is 4, but this end's is 8");
  refused(std::array<char, 4>{}, 0, same, "its item alignment is 4, but this end's is 1");
  refused(0, std::array<int, 2>{}, same, "its signal size is 4, but this end's is 8");
  refused(0, NoSignal{}, same, "it has signals, but this end has none");
  refused(0, 0, {.capacity = 9},
          "its capacity is 8, but this end's is 9: give the same, or set any_capacity");
  refused(0, 0, {.capacity = 8, .signal_capacity = 2},
          "its signal capacity is 8, but this end's is 2");
  CHECK(name.receiver().status() == Status::open);

  const Name plain;
  const Sender<int> without_signals = open_sender<int>(plain.text);
  check_refusal<ChannelError>([&] { plain.receiver(); }, "it has no signals, but this end has");
}

TEST_CASE("numbers of one size are told apart, also once an end without a type has come first") {
  const Name name;
  const auto unnamed = open_receiver<std::array<long, 1>, int>(name.text);
  open_sender<std::uint64_t, int>(name.text).push(1);
  check_refusal<ChannelError>([&] { open_sender<double, int>(name.text); },
                              "its item type is uint64 (size 8), but this end's is float64");
  check_refusal<ChannelError>([&] { open_sender<std::uint64_t, unsigned>(name.text); },
                              "its signal type is int32");

  const Name messages;
  const auto tx = open_sender<std::byte, MessageHeader>(messages.text);
  check_refusal<ChannelError>([&] { open_receiver<char, long>(messages.text); },
                              "it has byte messages, but this end has items");
}

// 0 if a megabyte is refused with `cause` and leaves nothing behind, and a small channel works.
int refuses_a_megabyte(const Name& name, const char* cause) {
  try {
    name.sender(250'000);
    return 2;
  } catch (const ChannelError& error) {
    const std::string message = error.what();
    if (message.find(name.text + "': cannot get") == std::string::npos) return 3;
    if (message.find(cause) == std::string::npos) return 4;
  }
  return !name.exists() && name.sender().push(1) ? 0 : 5;
}

TEST_CASE("a full /dev/shm is an error at creation, and not a SIGBUS later") {
  const Name name;
  constexpr int no_namespace = 1;
  Child child([&] {
    const std::string user = std::to_string(::geteuid());
    const std::string group = std::to_string(::getegid());
    if (::unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) return no_namespace;
    write_file("/proc/self/setgroups", "deny");
    write_file("/proc/self/uid_map", "0 " + user + " 1");
    write_file("/proc/self/gid_map", "0 " + group + " 1");
    // Mounts in a namespace of a new user never reach the one that it came from.
    if (::mount("tmpfs", "/dev/shm", "tmpfs", 0, "size=256k") != 0) return no_namespace;
    return refuses_a_megabyte(name, "No space left on device");
  });
  const int result = child.join();
  if (result == no_namespace) {
    MESSAGE("skipped: this system allows no private mount");
  } else {
    CHECK(result == 0);
  }
}

TEST_CASE("so is a limit on the size of files") {
  const Name name;
  Child child([&] {
    const rlimit limit{256'000, 256'000};
    std::signal(SIGXFSZ, SIG_IGN);
    return ::setrlimit(RLIMIT_FSIZE, &limit) == 0 ? refuses_a_megabyte(name, "too large") : 1;
  });
  CHECK(child.join() == 0);
}

TEST_CASE("a channel larger than the machine's memory is refused before any is taken") {
  Child child([] {
    const rlimit limit{1 << 20, 1 << 20};  // so that a failure of this test is harmless
    if (::setrlimit(RLIMIT_FSIZE, &limit) != 0) return 1;
    try {
      const InheritedChannel<int, int> channel({.capacity = std::size_t{1} << 50});
    } catch (const ChannelError& error) {
      return std::string(error.what()).find("this machine has") != std::string::npos ? 0 : 2;
    }
    return 3;
  });
  CHECK(child.join() == 0);
  check_refusal<std::invalid_argument>([] { Name().sender(0); }, "capacity is 0, but must be");
}

// Both ends, and a third mapping through which the test plays a peer gone wrong.
struct Scribbled {
  static constexpr std::size_t capacity = 8;

  Scribbled() {
    InheritedChannel<int, int> channel({.capacity = capacity});
    const detail::SegmentFile file("scribbled", detail::SegmentFile::Children::close,
                                   [&] { return ::dup(channel.descriptor()); });
    body.emplace(file, file.read_header()).map_rings(file);
    edge = body->edge;
    tx = InheritedChannel(channel).claim_sender();
    rx = channel.claim_receiver();
  }

  std::optional<detail::SegmentBody> body;
  detail::EdgeView edge;
  Sender<int, int> tx;
  Receiver<int, int> rx;
};

TEST_CASE("an impossible position, credit or place of a signal is an error") {
  using Word = detail::Atomic<detail::Position> detail::EndWords::*;
  for (const detail::Position value : {detail::Position{9}, detail::Position{1} << 58}) {
    CAPTURE(value);
    for (const Word word : {&detail::EndWords::position, &detail::EndWords::credit,
                            &detail::EndWords::signals, &detail::EndWords::signal_credit}) {
      Scribbled channel;
      channel.edge.words().sender.*word = value;
      CHECK_THROWS_AS(drain(channel.rx), ChannelError);

      while (channel.tx.try_push(1) || channel.tx.try_signal(1)) {
      }
      channel.edge.words().receiver.*word = value;
      const auto send = [&] { return channel.tx.try_push(1) || channel.tx.try_signal(1); };
      CHECK_THROWS_AS(send(), ChannelError);
    }
    for (const detail::Position place : {value, -value}) {
      Scribbled channel;
      channel.tx.signal(1);
      std::memcpy(channel.edge.control_ring().slots, &place, sizeof place);
      CHECK_THROWS_AS(drain(channel.rx), ChannelError);
    }
  }
}

TEST_CASE("whatever a peer writes into the segment, no call leaves the rings") {
  std::mt19937_64 random(1);
  int errors = 0;
  for (int round = 0; round < 200; ++round) {
    Scribbled channel;
    const detail::EdgeLayout& layout = channel.edge.layout;
    // Each end has a mapping of its own, so a slot is judged by its distance from the first.
    const int* const first_room = channel.tx.reserve(1).data();
    const int* first_run = nullptr;
    const std::size_t ring_slots = layout.items_bytes / sizeof(int);
    const auto check_inside = [&](std::span<int> slots, const int* first) {
      REQUIRE(slots.size() <= Scribbled::capacity);
      REQUIRE((slots.data() >= first && slots.data() + slots.size() <= first + ring_slots));
    };
    const auto on_items = [&](std::span<int> run) {
      if (first_run == nullptr) first_run = run.data();
      const auto* const end = reinterpret_cast<const std::byte*>(&channel.rx);
      const auto* const item = reinterpret_cast<const std::byte*>(run.data());
      const bool is_copy = run.size() == 1 && item > end && item < end + sizeof channel.rx;
      if (!is_copy) check_inside(run, first_run);
    };

    auto* const front = reinterpret_cast<std::uint64_t*>(&channel.body->front());
    auto* const signals = reinterpret_cast<std::uint64_t*>(channel.edge.rings);
    for (int step = 0; step < 2000; ++step) {
      if (step > round * 8 && random() % 4 == 0) {
        const std::array targets{front + random() % (sizeof(detail::SegmentFront) / 8),
                                 front + random() % (sizeof(detail::ChannelWords) / 8),
                                 signals + random() % 16};
        std::uint64_t& word = *targets[random() % 3];
        word = random() % 2 == 0 ? random() : word + random() % 21 - 10;
      }
      try {
        (void)channel.rx.try_receive(on_items, [](int) {});
        if (random() % 4 == 0) (void)channel.tx.try_signal(step);
        (void)channel.tx.try_push(step);
        const std::span<int> room = channel.tx.try_reserve(3);
        if (!room.empty()) check_inside(room, first_room);
        channel.tx.commit(room.size());
      } catch (const ChannelError&) {
        ++errors;
      }
    }
  }
  CHECK(errors > 0);
}

}  // namespace
}  // namespace weir::test
