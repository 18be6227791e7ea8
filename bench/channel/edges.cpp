// The layers under the channel, one item per operation: the plain ring, and the three edges that
// keep signals in their place. All spin, with a pause after a failed attempt.
#include <fmt/format.h>

#include "bench/channel/contests.hpp"
#include "weir/channel.hpp"
#include "weir/detail/paper/paper_edge.hpp"
#include "weir/detail/paper/tagged_edge.hpp"

namespace weir::bench {
namespace {

using namespace detail;

template <class Attempt>
void spin(Attempt attempt) {
  keep_trying<Retry::after_pause>(attempt);
}

template <class T>
struct Ring {
  explicit Ring(std::size_t capacity)
      : home(cargo_of<T, NoSignal>.layout({.capacity = capacity}), {}) {}

  HeapHome home;
  alignas(line_pair) EdgeSender<T, NoSignal> sender{home.edge};
  RingSender<T> tx = plain_ring_of(sender);
  alignas(line_pair) EdgeReceiver<T, NoSignal> receiver{home.edge};
  RingReceiver<T> rx = plain_ring_of(receiver);
};

template <class T, std::size_t capacity>
struct PlainRing {
  using Item = T;

  void push(const T& item) {
    spin([&] { return ring.tx.try_emplace(item); });
  }

  T pop() {
    const T* front = nullptr;
    spin([&] { return (front = ring.rx.front()) != nullptr; });
    const T item = *front;
    ring.rx.pop();
    return item;
  }

  Ring<T> ring{capacity};
};

struct PaperEdge {
  explicit PaperEdge(std::size_t capacity)
      : data(capacity), control(capacity), tx(data.tx, control.tx, capacity / 4) {}
  bool try_flush() { return tx.try_flush(); }

  Ring<Number> data;
  Ring<ControlMessage<Number>> control;
  alignas(line_pair) PaperSender<Number, Number> tx;
  alignas(line_pair) PaperReceiver<Number, Number> rx{data.rx, control.rx};
};

struct TaggedEdge {
  explicit TaggedEdge(std::size_t capacity) : ring(capacity) {}
  static bool try_flush() { return true; }

  Ring<Tagged<Number>> ring;
  alignas(line_pair) TaggedSender<Number> tx{ring.tx};
  alignas(line_pair) TaggedReceiver<Number> rx{ring.rx};
};

struct LibrarySender : EdgeSender<Number, Number> {
  using EdgeSender::EdgeSender;

  bool try_push(Number item) {
    if (rarely(!can_emplace())) {
      if (!refresh(Effort::poll)) return false;
      prefetch();
    }
    ring().move_to(emplace(ring().position(), 0, item));
    return true;
  }

  bool try_signal(Number next) {
    if (rarely(!can_signal()) && !refresh_signals(Effort::poll)) return false;
    signal(next);
    return true;
  }
};

struct LibraryReceiver : EdgeReceiver<Number, Number> {
  using EdgeReceiver::EdgeReceiver;

  bool try_receive(auto& on_item, auto& on_signal) {
    if (rarely(ring().is_at_stop() || (knows_signal() && !is_signal_in_stretch()))) {
      if (!refresh(Effort::poll)) return false;
      ring().prefetch_burst();
    }
    if (const Number* next = signal()) {
      on_signal(*next);
      take_signal();
    } else {
      on_item(*ring().slot());
      take(1);
    }
    return true;
  }
};

struct LibraryEdge {
  explicit LibraryEdge(std::size_t capacity)
      : home(cargo_of<Number, Number>.layout({.capacity = capacity}), {}) {}
  static bool try_flush() { return true; }

  HeapHome home;
  alignas(line_pair) LibrarySender tx{home.edge};
  alignas(line_pair) LibraryReceiver rx{home.edge};
};

template <class Edge>
class OverEdge final : public Trial {
 public:
  OverEdge(std::size_t capacity, Number period) : period_(period), edge_(capacity) {}

  void send(Number first, Number last) override {
    const Number period = period_;
    for (Number i = first; i != last; ++i) {
      if (signal_precedes(i, period)) spin([&] { return edge_.tx.try_signal(i); });
      spin([&] { return edge_.tx.try_push(i); });
    }
    spin([&] { return edge_.try_flush(); });
  }

  Number receive(Number first, Number last) override {
    Number error = 0;
    const auto on_item = [&](Number item) { error |= item ^ first++; };
    SignalCheck check(first, period_);
    const auto on_signal = [&](Number signal) { error |= check.error_in_signal(signal, first); };
    // NOLINTNEXTLINE(bugprone-infinite-loop): `on_item` advances `first`
    while (first != last) spin([&] { return edge_.rx.try_receive(on_item, on_signal); });
    return error | check.error_at_end(last);
  }

 private:
  Number period_;
  Edge edge_;
};

}  // namespace

void enter_edges() {
  for_each_shape([]<class Item, std::size_t capacity>() {
    enter({fmt::format("plain ring/{} bytes, capacity {}", sizeof(Item), capacity)}, "ring",
          Placement::two_cpus, trial<ItemByItem<PlainRing<Item, capacity>>>());
  });
  for (const std::size_t capacity : {std::size_t{64}, usual_capacity}) {
    for (const Number period : signal_periods) {
      const Case which{fmt::format("edges, capacity {}/a signal in {}", capacity, period)};
      enter(which, "library", Placement::two_cpus, trial<OverEdge<LibraryEdge>>(capacity, period));
      enter(which, "paper", Placement::two_cpus, trial<OverEdge<PaperEdge>>(capacity, period));
      enter(which, "tagged", Placement::two_cpus, trial<OverEdge<TaggedEdge>>(capacity, period));
    }
  }
}

}  // namespace weir::bench
