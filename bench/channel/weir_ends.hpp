// The two ends of a weir channel, between threads or processes, and the plainest loops over them.
//
// The files that include this use public calls only, so that they compile against the channel of
// any commit since release 0.1. They leave out a contender whose calls a commit lacks.
#pragma once

#include <span>
#include <string>
#include <tuple>

#include "bench/channel/trial.hpp"

// Each commit's library gets a namespace of its own, so that one program can hold several.
#define weir WEIR_LIBRARY  // NOLINT(readability-identifier-naming)
#include "weir/message_channel.hpp"
#include "weir/shared_channel.hpp"
#if __has_include("weir/wait_set.hpp")
#include "weir/wait_set.hpp"
#endif
#undef weir

namespace weir::bench::WEIR_LIBRARY {

using namespace ::WEIR_LIBRARY;

template <class T, class S = NoSignal>
struct Threads {
  explicit Threads(std::size_t capacity, Wait wait = Wait::sleep) {
    std::tie(tx, rx) = make_channel<T, S>({.capacity = capacity, .wait = wait});
  }
  void claim(Side /*side*/) {}

  alignas(line_pair) Sender<T, S> tx;
  alignas(line_pair) Receiver<T, S> rx;
};

template <class T, class S = NoSignal>
struct Processes {
  explicit Processes(std::size_t capacity) : channel({.capacity = capacity}) {}

  void claim(Side side) {
    if (side == Side::sender) {
      tx = channel.claim_sender();
    } else {
      rx = channel.claim_receiver();
    }
  }

  InheritedChannel<T, S> channel;
  alignas(line_pair) Sender<T, S> tx;
  alignas(line_pair) Receiver<T, S> rx;
};

/// A trial made of a loop for each end. A loop is compiled once, whatever it is paired with.
template <class Ends>
class Loops final : public Trial {
 public:
  using Send = void (*)(decltype(Ends::tx)&, Number first, Number last);
  using Receive = Number (*)(decltype(Ends::rx)&, Number first, Number last);

  Loops(std::size_t capacity, Send sending, Receive receiving)
      : send_(sending), receive_(receiving), ends_(capacity) {}

  void claim(Side side) override { ends_.claim(side); }
  void send(Number first, Number last) override { send_(ends_.tx, first, last); }
  Number receive(Number first, Number last) override { return receive_(ends_.rx, first, last); }

 private:
  Send send_;
  Receive receive_;
  Ends ends_;
};

template <class T>
[[gnu::flatten]] void push_each(Sender<T>& tx, Number first, Number last) {
  for (Number i = first; i != last; ++i) tx.push(item_for<T>(i));
}

template <class T>
[[gnu::flatten]] Number pop_each(Receiver<T>& rx, Number first, Number last) {
  Number error = 0;
  for (Number i = first; i != last; ++i) error |= error_in(rx.pop().value(), i);
  return error;
}

template <template <class, class> class Ends, class T>
MakeTrial item_by_item(std::size_t capacity) {
  return trial<Loops<Ends<T, NoSignal>>>(capacity, &push_each<T>, &pop_each<T>);
}

template <class T>
Number receive_runs(Receiver<T>& rx, Number first, Number last) {
  RunCheck check{first};
  while (check.next != last && rx.receive(check)) {
  }
  return check.error | (last - check.next);
}

/// `name` is "weir", or says which commit this is.
void enter_all(const std::string& name);
void enter_calls(const std::string& name);
void enter_messages(const std::string& name);
void enter_sets(const std::string& name);
void enter_interrupts(const std::string& name);

}  // namespace weir::bench::WEIR_LIBRARY
