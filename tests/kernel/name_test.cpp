// How two processes meet: by a name, or by a handle that one inherits.
#include "tests/kernel/shared.hpp"

namespace weir::test {
namespace {

void check_works(const Name& name, bool sender_first, std::size_t capacity = 8) {
  Sender<int, int> tx;
  if (sender_first) tx = name.sender(capacity);
  Receiver<int, int> rx = name.receiver(capacity);
  if (!sender_first) tx = name.sender(capacity);
  CHECK((tx.push(1) && tx.signal(2)));
  CHECK(drain(rx) == "1 <2> ");
  CHECK(rx.status() == Status::open);
}

TEST_CASE("either end may come first, and the last to leave takes the name away") {
  const Name name;
  for (const bool sender_first : {false, true}) {
    check_works(name, sender_first);
    CHECK_FALSE(name.exists());
  }
  name.receiver();
  CHECK_FALSE(name.exists());
}

TEST_CASE("two processes that open a name at the same moment meet") {
  const Name name;
  for (int round = 0; round < 100; ++round) {
    Child child([&] { return name.sender().push(round) ? 0 : 1; });
    Receiver<int, int> rx = name.receiver();
    CHECK(child.join() == 0);
    REQUIRE(drain(rx) == std::to_string(round) + ' ');
    REQUIRE(rx.status() == Status::closed);
  }
}

TEST_CASE("a stream that was closed before any receiver came waits for one") {
  const Name name;
  name.sender().push(1);
  Receiver<int, int> rx = name.receiver();
  CHECK(drain(rx) == "1 ");
  CHECK(rx.status() == Status::closed);

  rx.close();
  name.sender();
  CHECK(name.receiver().status() == Status::closed);
  name.sender();
  check_works(name, true);  // an empty stream gives way to the next sender's
}

TEST_CASE("each end is claimed once, and a refused claim disturbs nothing") {
  const Name name;
  Sender<int, int> tx = name.sender();
  Receiver<int, int> rx = name.receiver();
  check_refusal<ChannelError>([&] { name.sender(); }, "its sender is already claimed, by process " +
                                                          std::to_string(::getpid()));
  check_refusal<ChannelError>([&] { name.receiver(); }, "its receiver is already claimed");
  CHECK(tx.push(1));
  CHECK(drain(rx) == "1 ");
  CHECK(tx.status() == Status::open);
  CHECK(rx.status() == Status::open);
}

TEST_CASE("a name that a crash left behind works again, also with another capacity") {
  for (const int crashed : {1, 2, 3}) {
    for (const bool sender_first : {false, true}) {
      CAPTURE(crashed);
      const Name name;
      Child([&]() -> int {
        Sender<int, int> tx = (crashed & 1) != 0 ? name.sender() : Sender<int, int>();
        const Receiver<int, int> rx = (crashed & 2) != 0 ? name.receiver() : Receiver<int, int>();
        tx.push(9);
        crash();
      }).join();
      REQUIRE(name.exists());
      check_works(name, sender_first, 5);
    }
  }
}

TEST_CASE("a name works again after a crash at any stage of its creation") {
  const Name name;
  detail::SegmentHeader header = detail::describe_segment<int, int>({.capacity = 8});
  const auto bytes = [&] { return std::string(reinterpret_cast<char*>(&header), sizeof header); };
  const std::string rest(header.body_offset + header.body_bytes() - sizeof header, '\0');
  const std::string incomplete = bytes();
  header.complete = 1;
  for (const std::string& left : {std::string(), incomplete, incomplete + rest, bytes() + rest}) {
    CAPTURE(left.size());
    write_file(name.path, left);
    check_works(name, true, 5);
  }
}

TEST_CASE("a survivor that opens the name again meets its restarted peer") {
  const Name name;
  Receiver<int, int> rx = name.receiver();
  Child([&]() -> int {
    Sender<int, int> tx = name.sender();
    tx.push(1);
    crash();
  }).join();
  Sender<int, int> restarted = name.sender();
  restarted.push(2);
  CHECK(drain(rx) == "1 ");
  CHECK(rx.status() == Status::peer_died);
  rx = name.receiver();
  CHECK(drain(rx) == "2 ");
  CHECK(name.exists());
}

TEST_CASE("a segment is its owner's alone unless asked, whatever the umask") {
  for (const mode_t mask : {0, 077}) {
    const mode_t before = ::umask(mask);
    const Name owned;
    const Name shared;
    const auto ends = std::pair(owned.receiver(), open_receiver<int, int>(shared.text, {}, 0660));
    ::umask(before);
    struct stat status {};
    ::stat(owned.path.c_str(), &status);
    CHECK((status.st_mode & 0777) == 0600);
    ::stat(shared.path.c_str(), &status);
    CHECK((status.st_mode & 0777) == 0660);
  }
}

TEST_CASE("an impossible name is refused in one line") {
  for (const std::string& name : {std::string(), std::string("/"), std::string(".."),
                                  std::string("a/b"), std::string(201, 'a')}) {
    check_refusal<std::invalid_argument>([&] { open_sender<int, int>(name); },
                                         "1 to 200 characters");
  }
  check_refusal<std::invalid_argument>([] { open_sender<int, int>(std::string("a\n\0", 3)); },
                                       "'a?\?'");
}

TEST_CASE("an inherited channel gives each end out once") {
  InheritedChannel<int, int> channel;
  InheritedChannel<int, int> copy = channel;
  Sender<int, int> tx = channel.claim_sender();
  check_refusal<ChannelError>([&] { channel.claim_receiver(); }, "has already claimed an end");
  check_refusal<ChannelError>([&] { copy.claim_sender(); }, "its sender is already claimed");
  tx.push(1);
  tx = {};
  check_refusal<ChannelError>([&] { copy.claim_sender(); }, "shared channel '(inherited)'");
  Receiver<int, int> rx = copy.claim_receiver();
  CHECK(drain(rx) == "1 ");
  CHECK(rx.status() == Status::closed);
}

TEST_CASE("a descriptor is adopted only if it is such a channel, which nobody can shrink") {
  InheritedChannel<int, int> channel({.capacity = 3});
  CHECK(::ftruncate(channel.descriptor(), 0) != 0);
  check_refusal<ChannelError>([] { InheritedChannel<int, int>::adopt(-1); }, "cannot open it");
  check_refusal<ChannelError>(
      [] { InheritedChannel<int, int>::adopt(::open("/dev/zero", O_RDWR)); }, "not a weir segment");
  check_refusal<ChannelError>(
      [&] { InheritedChannel<long, int>::adopt(::dup(channel.descriptor())); },
      "its item type is int32");
  Sender<int, int> tx =
      InheritedChannel<int, int>::adopt(::dup(channel.descriptor())).claim_sender();
  Receiver<int, int> rx = channel.claim_receiver();
  CHECK(tx.capacity() == 3);
  tx.push(1);
  CHECK(drain(rx) == "1 ");
}

TEST_CASE("a forked child's copy of an end neither closes it nor takes the name") {
  const Name name;
  Sender<int, int> tx = name.sender();
  Receiver<int, int> rx = name.receiver();
  Child child([&] {
    tx = {};
    try {
      await_one(rx);
    } catch (const ChannelError&) {  // "claimed before a fork"
      rx = {};
      return 0;
    }
    return 1;
  });
  CHECK(child.join() == 0);
  CHECK(name.exists());
  CHECK(tx.push(1));
  CHECK(drain(rx) == "1 ");
  CHECK(rx.status() == Status::open);
}

TEST_CASE("an end can be opened after the main thread has exited") {
  const Name name;
  Child child([&] {
    std::thread([&] {
      while (::access("/proc/self/exe", F_OK) == 0) std::this_thread::sleep_for(1ms);
      name.sender().push(1);
      ::_exit(0);
    }).detach();
    return static_cast<int>(::syscall(SYS_exit, 0));  // this thread alone
  });
  CHECK(child.join() == 0);
  Receiver<int, int> rx = name.receiver();
  CHECK(drain(rx) == "1 ");
}

static_assert(SharedItem<double> && !SharedItem<std::string> && !SharedItem<const char*>);
static_assert(!SharedItem<std::string_view> && !SharedItem<std::array<const char*, 2>>);

}  // namespace
}  // namespace weir::test
