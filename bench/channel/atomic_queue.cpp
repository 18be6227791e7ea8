// atomic_queue's waiting calls with each setting of its two options, and its calls that do not
// wait.
#include "bench/peers/atomic_queue.hpp"

#include "bench/channel/contests.hpp"

namespace weir::bench {
namespace {

template <bool shuffle, bool pause>
struct With {
  template <class T, std::size_t capacity>
  using Queue = AtomicQueue<T, capacity, shuffle, pause>;
};

template <bool shuffle, bool pause>
void enter_waiting_calls(const std::string& form) {
  using Form = With<shuffle, pause>;
  using Words = typename Form::template Queue<Number, usual_capacity>;
  const std::string name = "atomic_queue" + form;
  enter_peer<Form::template Queue>(name);
  enter_beside_batches<Form::template Queue>(name);
  for (const Number period : signal_periods) {
    enter(with_signals(period), "atomic_queue with a tag bit" + form, Placement::two_cpus,
          trial<WithTags<Words, TagBit>>(period));
  }
  // Shuffling keeps neighbours in the ring apart, and a lone item has none.
  if constexpr (!shuffle) enter_paced<Words>(name);
}

}  // namespace

void enter_atomic_queue() {
  add_peer("atomic_queue", WEIR_PEER_ATOMIC_QUEUE);
  enter_waiting_calls<false, false>("");
  enter_waiting_calls<false, true>(", pause");
  enter_waiting_calls<true, false>(", shuffle");
  enter_waiting_calls<true, true>(", shuffle, pause");
  enter_spinning_peer<With<false, false>::Queue>("atomic_queue, try");
}

}  // namespace weir::bench
