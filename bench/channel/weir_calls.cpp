// One stream through each form of call. weir_sets.cpp adds the wait sets.
#include "bench/channel/contests.hpp"
#include "bench/channel/weir_ends.hpp"

namespace weir::bench::WEIR_LIBRARY {
namespace {

template <Retry retry>
[[gnu::flatten]] void try_push_each(Sender<Order>& tx, Number first, Number last) {
  for (Number i = first; i != last; ++i) {
    const auto item = item_for<Order>(i);
    keep_trying<retry>([&] { return tx.try_push(item); });
  }
}

template <Retry retry>
[[gnu::flatten]] Number try_pop_each(Receiver<Order>& rx, Number first, Number last) {
  Number error = 0;
  for (Number i = first; i != last; ++i) {
    keep_trying<retry>([&] {
      const auto item = rx.try_pop();
      if (item) error |= error_in(*item, i);
      return item.has_value();
    });
  }
  return error;
}

template <Retry retry>
Number try_receive_runs(Receiver<Order>& rx, Number first, Number last) {
  RunCheck check{first};
  // NOLINTNEXTLINE(bugprone-infinite-loop): `check` advances itself
  while (check.next != last) keep_trying<retry>([&] { return rx.try_receive(check); });
  return check.error;
}

// Reads each item where it lies, and then drops it.
template <Retry retry, class Rx>
[[gnu::flatten]] Number peek_each(Rx& rx, Number first, Number last) {
  Number error = 0;
  for (Number i = first; i != last; ++i) {
    keep_trying<retry>([&] {
      const Order* item = rx.peek();
      if (item != nullptr) error |= error_in(*item, i);
      return item != nullptr;
    });
    if (!rx.try_pop()) error = 1;
  }
  return error;
}

using OrderLoops = Loops<Threads<Order>>;

void enter_form(const std::string& name, OrderLoops::Send send, OrderLoops::Receive receive) {
  enter(forms_of_call(), name, Placement::two_cpus,
        trial<OrderLoops>(usual_capacity, send, receive));
}

template <Retry retry, class Rx = Receiver<Order>>
void enter_polling(const std::string& name, const std::string& loop) {
  enter_form(name + ", try_pop" + loop, try_push_each<retry>, try_pop_each<retry>);
  enter_form(name + ", try_receive" + loop, try_push_each<retry>, try_receive_runs<retry>);
  if constexpr (requires(Rx rx) { rx.peek(); }) {
    enter_form(name + ", peek" + loop, try_push_each<retry>, peek_each<retry, Rx>);
  }
}

}  // namespace

void enter_calls(const std::string& name) {
  enter_form(name + ", receive", push_each<Order>, receive_runs<Order>);
  enter_form(name + ", pop", push_each<Order>, pop_each<Order>);
  enter_polling<Retry::at_once>(name, "");
  enter_polling<Retry::after_pause>(name, ", pause");
}

}  // namespace weir::bench::WEIR_LIBRARY
