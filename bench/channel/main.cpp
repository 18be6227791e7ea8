#include "bench/channel/contests.hpp"
#include "bench/harness/contest.hpp"

int main(int argc, char** argv) {
  using namespace weir::bench;
  enter_weir();
  enter_weir_broadcast();
#ifdef WEIR_PEER_BOOST
  enter_boost();
#endif
#ifdef WEIR_PEER_MOODYCAMEL
  enter_moodycamel();
#endif
#ifdef WEIR_PEER_ATOMIC_QUEUE
  enter_atomic_queue();
#endif
#ifdef WEIR_PEER_CONCURRENCY_KIT
  enter_concurrency_kit();
#endif
#ifdef WEIR_PEER_CONCURRENT_QUEUE
  enter_concurrent_queue();
#endif
#ifdef WEIR_PEER_ICEORYX
  enter_iceoryx();
#endif
#ifdef WEIR_PEER_ZEROMQ
  enter_zeromq();
#endif
  enter_flagged_ring();
  enter_system();
  enter_edges();
  add_contests();
  constexpr std::size_t rounds = 17;  // which keeps the whole suite to a few minutes
  return run_contests(argc, argv, rounds);
}
