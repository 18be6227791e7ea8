// send_lines, to a server on loopback that may go away.
#include <sys/socket.h>

#include <chrono>
#include <future>

#include "runtime/io/socket.hpp"
#include "tests/runtime/io/scratch.hpp"
#include "weir/graph.hpp"
#include "weir/io.hpp"

using namespace weir;
using namespace weir::detail;
using namespace weir::test;

namespace {

// A graph that sends the lines of a pipe, and the server's end of its connection.
struct Delivery {
  Delivery() {
    REQUIRE(Readiness{listener.get()}.wait(30'000));
    server = Descriptor(::accept(listener.get(), nullptr, nullptr));
  }
  ~Delivery() { lines.in = {}; }

  void send_and_receive(const std::string& text) const {
    put(lines.in.get(), text);
    std::string received(text.size(), '\0');
    CHECK(::recv(server.get(), received.data(), received.size(), MSG_WAITALL) == std::ssize(text));
  }

  /// Empty if the run succeeds.
  std::string failure() {
    REQUIRE(outcome.wait_for(std::chrono::seconds(30)) == std::future_status::ready);
    return outcome.get();
  }

  Pipe lines;
  Descriptor listener = listen_on("0");
  std::future<std::string> outcome = std::async(std::launch::async, [this] {
    Graph graph;
    graph.from("send", read_files({lines.path()}) | split_lines() |
                           send_lines(local_address(listener.get())));
    return failure_of([&] { graph.run(); });
  });
  Descriptor server;
};

}  // namespace

TEST_CASE("a server that has gone fails the run with the bytes that it missed, even the last") {
  for (const bool is_last : {false, true}) {
    Delivery delivery;
    delivery.send_and_receive("first\n");
    delivery.server = {};
    put(delivery.lines.in.get(), "lost\n");
    if (is_last) delivery.lines.in = {};
    CHECK(delivery.failure().ends_with("at least 5 of the 11 bytes so far were not delivered"));
  }
}

TEST_CASE("a server that closes with lines unread fails the run") {
  Delivery delivery;
  put(delivery.lines.in.get(), "unread\n");
  REQUIRE(Readiness{delivery.server.get()}.wait(30'000));
  delivery.server = {};
  delivery.lines.in = {};
  CHECK(delivery.failure().find("7 bytes") != std::string::npos);
}

TEST_CASE("a server that has read everything may close early, reply or stay") {
  Delivery delivery;
  delivery.send_and_receive("all\n");
  SUBCASE("close") { delivery.server = {}; }
  SUBCASE("reply and stay") { put(delivery.server.get(), "thanks\n"); }
  delivery.lines.in = {};
  CHECK(delivery.failure() == "");
}
