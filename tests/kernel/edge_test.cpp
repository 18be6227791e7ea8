// The plain ring, and the two edges that the library's own is compared with.
#include "tests/kernel/rings.hpp"
#include "tests/kernel/support.hpp"
#include "weir/detail/paper/tagged_edge.hpp"

namespace weir::test {
namespace {

template <class Receiver>
std::string drain_edge(Receiver& rx) {
  std::string text;
  while (rx.try_receive([&](int item) { text += std::to_string(item) + ' '; },
                        [&](auto signal) { text += '<' + std::to_string(signal) + "> "; })) {
  }
  return text;
}

TEST_CASE("a ring of three holds three, in order, while its positions wrap") {
  PlainRing<int> ring(3, ~detail::Position{0} - 10);
  CHECK(ring.rx.front() == nullptr);
  for (int i = 0; i < 3; ++i) CHECK(ring.tx.try_emplace(i));
  for (int i = 0; i < 20; ++i) {
    CHECK_FALSE(ring.tx.try_emplace(-1));
    CHECK(*ring.rx.front() == i);
    ring.rx.pop();
    CHECK(ring.tx.try_emplace(i + 3));
  }
}

TEST_CASE("the paper's edge lets no item overtake the second of two adjacent signals") {
  PaperEdge<int> edge(4, 4, 1);
  CHECK((edge.tx.try_push(1) && edge.tx.try_signal(2) && edge.tx.try_signal(3)));
  CHECK((edge.tx.try_push(4) && edge.tx.try_push(5)));
  CHECK(drain_edge(edge.rx) == "1 <2> <3> 4 5 ");
}

TEST_CASE("the paper's edge holds back up to a threshold of items until a flush") {
  PaperEdge<int> edge(4, 4, 2);
  CHECK((edge.tx.try_push(1) && edge.tx.try_push(2)));
  CHECK(drain_edge(edge.rx).empty());
  CHECK((edge.tx.try_push(3) && edge.tx.try_push(4)));
  CHECK(drain_edge(edge.rx) == "1 2 3 ");
  CHECK(edge.tx.try_flush());
  CHECK(drain_edge(edge.rx) == "4 ");
}

TEST_CASE("the paper's edge refuses the threshold that would deadlock") {
  check_refusal<std::invalid_argument>([] { PaperEdge<int>(4, 4, 4); }, "must be from 0 to 3");
}

TEST_CASE("on the tagged edge a signal keeps its place, and takes a slot") {
  PlainRing<detail::Tagged<int>> ring(3);
  detail::TaggedSender<int> tx(ring.tx);
  detail::TaggedReceiver<int> rx(ring.rx);
  CHECK((tx.try_push(0) && tx.try_signal(0) && tx.try_push(2)));
  CHECK_FALSE((tx.try_push(3) || tx.try_signal(3)));
  CHECK(drain_edge(rx) == "0 <0> 2 ");
}

}  // namespace
}  // namespace weir::test
