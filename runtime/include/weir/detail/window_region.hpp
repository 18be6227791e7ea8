// A parallel region around keyed windows.
//
// A replica sees only its own keys, so it cannot tell from them how far time has come. The dealer
// can: it gives each item its position in the whole stream, and sends every replica a signal when
// time has passed. Each replica then closes the windows that have ended, and forwards the signal.
// Between two signals, therefore, the replicas together bring the results of the same windows, each
// in the order of their positions. The merger interleaves them into the order that a single node
// would give, and stores nothing.
//
// Count windows need no time, but the same positions put their remainders in order at the end. For
// them, time passes with every item.
//
// It cannot deadlock. The merger waits for a replica only while another has results, which means
// that time has passed; and the dealer then signals that before it waits for anything else.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <numeric>
#include <queue>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "weir/codec.hpp"
#include "weir/detail/chain.hpp"
#include "weir/detail/fan_out.hpp"
#include "weir/detail/timeline.hpp"
#include "weir/ports.hpp"

namespace weir {
namespace detail {

/// What the edges inside the region carry.
template <class T>
struct Positioned {
  StreamPosition position;
  T item;
};

/// A signal has no room for a position, so one that a replica makes is announced by another. So is
/// a replica's failure, or the merger would drop the others' results that come before it.
inline Signal announcement_of(StreamPosition position) {
  return {position.index, std::bit_cast<double>(position.time), {.kind = SignalKind::position}};
}

inline StreamPosition announced_by(const Signal& signal) {
  return {std::bit_cast<std::int64_t>(signal.value), signal.id};
}

/// Stands for the time function of count windows.
struct Timeless {};

template <class T, class KeyOf, class TimeOf>
class WindowDealer final : public Node {
 public:
  WindowDealer(KeyOf key_of, TimeOf time_of, const WindowGrid& grid)
      : router_({std::move(key_of)}), time_of_(std::move(time_of)), timeline_(grid) {}

  Step step(Context& /*context*/, const Ports& ports) override {
    if (time_has_passed_) {
      const Signal time{.id = static_cast<std::uint64_t>(timeline_.now()),
                        .stamp{.kind = SignalKind::time}};
      time_has_passed_ = !try_signal_all<Positioned<T>>(time, ports);
      return time_has_passed_ ? Step::blocked : Step::progressed;
    }
    if (failure_) std::rethrow_exception(failure_);
    const std::span<T> items = ports.input<T>().items();
    if (items.empty()) return signal_all_or_end<T, Positioned<T>>(ports);
    if (full_ != nullptr && !has_drained(*full_)) return Step::blocked;
    full_ = nullptr;
    try {
      return deal(items, ports);
    } catch (...) {
      failure_ = std::current_exception();  // every replica first learns how far time has come
      return Step::progressed;
    }
  }

 private:
  // One signal serves for all the panes that a run of items has passed.
  Step deal(std::span<T> items, const Ports& ports) {
    return router_.send(items, ports, [&](T& item, std::size_t replica) {
      Output<Positioned<T>>& output = ports.output<Positioned<T>>(replica);
      if (output.vacancy() == 0) {
        full_ = &output;
        return false;
      }
      if constexpr (std::is_same_v<TimeOf, Timeless>) {
        time_has_passed_ = true;
      } else {
        time_has_passed_ |= timeline_.advance(detail::event_time(time_of_, std::as_const(item)));
      }
      return output.try_push({{timeline_.now(), items_++}, std::move(item)});
    });
  }

  // To refill a ring slot by slot would make the runs ever shorter, each with its own signal.
  static bool has_drained(Output<Positioned<T>>& output) {
    const std::size_t wanted = (output.capacity() + 3) / 4;
    if (output.vacancy(wanted) >= wanted) return true;
    static_cast<Port&>(output).note_full();
    return false;
  }

  Router<ByKey<KeyOf, true>> router_;
  TimeOf time_of_;
  Timeline timeline_;
  std::uint64_t items_ = 0;
  bool time_has_passed_ = false;
  Output<Positioned<T>>* full_ = nullptr;  // that had no room for the next item
  std::exception_ptr failure_;
};

/// Gives all that comes of one item or result its position.
template <class T, class Emit>
struct PositioningEmit {
  void operator()(T item) { emit(Positioned<T>{position, std::move(item)}); }
  void signal(const Signal& signal) {
    emit.signal(announcement_of(position));
    emit.signal(signal);
  }
  void stop() { emit.stop(); }

  /// Calls `work`, which emits through this, and announces its failure.
  void announcing_failure(auto work) try { work(); } catch (...) {
    emit.signal(announcement_of(position));
    throw;
  }

  Emit& emit;
  StreamPosition position{.time = start_of_time};
};

/// Runs `Op`: an aggregate by time, with whatever is fused after it.
template <class In, class Op>
struct WindowReplica {
  using Output = Positioned<typename Op::Output>;
  static constexpr bool may_lag = MayLag<Op>;

  /// The aggregate's results go through the rest of the chain, and the dealer's signals around it.
  template <class Emit>
  struct Out {
    void result(StreamPosition position, auto&& result) {
      PositioningEmit<typename Op::Output, Emit> last{emit, position};
      last.announcing_failure([&] {
        with_first_emit(op, last,
                        [&](auto& next) { next(std::forward<decltype(result)>(result)); });
      });
    }
    void signal(const Signal& signal) { emit.signal(signal); }

    Op& op;
    Emit& emit;
  };

  template <class Emit>
  void on_item(Positioned<In>&& dealt, Emit& emit) {
    if (dealt.position.time > now) on_time(dealt.position.time, emit);
    try {
      detail::first_of(op).add(dealt.item, dealt.position);
    } catch (...) {
      // After every window that has ended.
      detail::first_of(op).forward(announcement_of({now, UINT64_MAX}), Out<Emit>{op, emit});
      throw;
    }
  }

  // Out of line, which leaves the registers to the fold: see the width contest of bench/windows.
  template <class Emit>
  [[gnu::noinline]] void on_time(std::int64_t time, Emit& emit) {
    now = time;
    detail::first_of(op).close_until(time, Out<Emit>{op, emit});
  }

  void on_end(auto& emit) { on_time(end_of_time, emit); }

  template <class Emit>
  bool catch_up(Emit& emit) {
    return detail::first_of(op).resume(Out<Emit>{op, emit});
  }

  /// Takes the place of the `pass_signal` that other operators get, which hides a signal's kind.
  template <class Emit>
  friend void pass_signal(WindowReplica& replica, const Signal& signal, Emit& emit) {
    if (signal.stamp.kind == SignalKind::time) {
      replica.on_time(static_cast<std::int64_t>(signal.id), emit);
    }
    detail::first_of(replica.op).forward(signal, Out<Emit>{replica.op, emit});
  }

  Op op;
  std::int64_t now = start_of_time;
};

/// Runs `Op`: count windows, with operators that act on items alone before and after them.
template <class In, class Op>
struct CountReplica {
  using Output = Positioned<typename Op::Output>;

  template <class Emit>
  void on_item(Positioned<In>&& dealt, Emit& emit) {
    PositioningEmit<typename Op::Output, Emit> last{emit};
    move_to({.index = dealt.position.index}, last);
    last.announcing_failure([&] { op.on_item(std::move(dealt.item), last); });
  }

  // A remainder takes the position of its first item's cause, with a bit of the time set that is
  // higher for each aggregate of the chain. That sorts it after all that earlier ones emit.
  template <class Emit>
  void on_end(Emit& emit) {
    PositioningEmit<typename Op::Output, Emit> last{emit};
    std::int64_t bit = 1;
    const auto close = [&]<class Each>(Each& each, [[maybe_unused]] auto& next) {
      if constexpr (is_count_aggregate<Each>) {
        each.close_remainders([&](StreamPosition cause, auto&& result) {
          move_to({cause.time | bit, cause.index}, last);
          next(std::forward<decltype(result)>(result));
        });
        bit *= 2;
      }
    };
    last.announcing_failure([&] { for_each_operator(op, last, close); });
  }

  void move_to(StreamPosition position, auto& last) {
    last.position = position;
    for_each_operator(op, last, [&]<class Each>([[maybe_unused]] Each& each, auto& /*emit*/) {
      if constexpr (is_count_aggregate<Each>) each.cause = position;
    });
  }

  Op op;
};

template <class T>
class WindowMerger final : public Node {
 public:
  Step step(Context& /*context*/, const Ports& ports) override {
    if (!std::exchange(started_, true)) forget_heads(ports);
    Step step = advance(ports);
    if (step != Step::progressed) return step;
    for (int moves = 1; moves < moves_per_step && step == Step::progressed; ++moves) {
      step = advance(ports);
    }
    return Step::progressed;
  }

  bool awaits(std::size_t input) const override {
    return unknown_.empty() ? !heads_.empty() && input == heads_.top().replica
                            : input == unknown_.back();
  }

 private:
  static constexpr int moves_per_step = 1024;

  /// What comes next from one replica: an item, or a signal of its own making.
  struct Head {
    StreamPosition position;
    std::size_t replica = 0;
    bool is_signal = false;

    bool operator>(const Head& other) const { return other.position < position; }
  };

  static Input<Positioned<T>>& from(std::size_t replica, const Ports& ports) {
    return ports.input<Positioned<T>>(replica);
  }

  void forget_heads(const Ports& ports) {
    unknown_.resize(ports.inputs.size());
    std::iota(unknown_.begin(), unknown_.end(), std::size_t{0});
  }

  Step advance(const Ports& ports) {
    if (!unknown_.empty()) return read_head(ports);
    if (heads_.empty()) return pass_common_signal(ports);

    return heads_.top().is_signal ? pass_own_signal(ports) : pass_items(ports);
  }

  // Those of one replica, up to where another's come first.
  Step pass_items(const Ports& ports) {
    const std::size_t replica = heads_.top().replica;
    heads_.pop();
    const std::span<Positioned<T>> items = from(replica, ports).items();
    std::size_t sent = 0;
    while (sent < items.size() &&
           (heads_.empty() || items[sent].position < heads_.top().position) &&
           ports.output<T>().try_push(std::move(items[sent].item))) {
      ++sent;
    }
    if (sent < items.size()) {
      heads_.push({items[sent].position, replica, false});
    } else {
      unknown_.push_back(replica);
    }
    from(replica, ports).take(sent);
    return sent != 0 ? Step::progressed : Step::blocked;
  }

  Step pass_own_signal(const Ports& ports) {
    const std::size_t replica = heads_.top().replica;
    const Signal* signal = from(replica, ports).signal();
    if (signal == nullptr) return Step::starved;
    if (!ports.output<T>().try_signal(*signal)) return Step::blocked;
    from(replica, ports).take_signal();
    heads_.pop();
    unknown_.push_back(replica);
    return Step::progressed;
  }

  Step read_head(const Ports& ports) {
    const std::size_t replica = unknown_.back();
    Input<Positioned<T>>& input = from(replica, ports);
    if (const std::span<Positioned<T>> items = input.items(); !items.empty()) {
      heads_.push({items.front().position, replica, false});
    } else if (const Signal* signal = input.signal(); signal == nullptr) {
      if (!input.ended()) return Step::starved;
    } else if (signal->stamp.kind == SignalKind::position) {
      heads_.push({announced_by(*signal), replica, true});
      input.take_signal();
    }
    unknown_.pop_back();
    return Step::progressed;
  }

  // Every replica has come to the same signal from the dealer, or to the end.
  Step pass_common_signal(const Ports& ports) {
    const Signal* signal = from(0, ports).signal();
    if (signal == nullptr) return Step::finished;
    if (signal->stamp.kind == SignalKind::user && !ports.output<T>().try_signal(*signal)) {
      return Step::blocked;
    }
    forget_heads(ports);
    for (const std::size_t replica : unknown_) from(replica, ports).take_signal();
    return Step::progressed;
  }

  // A replica that is in neither has come to a signal from the dealer, or to the end.
  std::vector<std::size_t> unknown_;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads_;
  bool started_ = false;
};

}  // namespace detail

/// It travels as its item does: as it is, by that one's codec, or not at all.
template <class T>
requires(!detail::crosses_as_is<T>) struct Codec<detail::Positioned<T>> {
  static void encode(const detail::Positioned<T>& each,
                     Encoder& out) requires detail::has_codec<T> {
    out.write(each.position, each.item);
  }
  static detail::Positioned<T> decode(Decoder& in) requires detail::has_codec<T> {
    return {in.read<detail::StreamPosition>(), in.read<T>()};
  }
};

}  // namespace weir
