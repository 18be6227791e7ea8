// The last `emit` of a node. An operator cannot wait for room in the middle of an item, so what
// does not fit is held here, and the node takes no more input until it has gone.
#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <utility>
#include <variant>

#include "weir/ports.hpp"

namespace weir::detail {

template <class T>
using ItemOrSignal = std::variant<T, Signal>;

template <class T>
class Outlet {
 public:
  /// Begins a step by sending what is held. Says whether any of it went.
  bool begin(Context& context, const Ports& ports) {
    context_ = &context;
    output_ = &ports.output<T>();
    const std::size_t before = held_.size();
    while (holds_ && try_send(held_.front())) {
      held_.pop_front();
      holds_ = !held_.empty();
    }
    return held_.size() != before;
  }

  bool holds() const noexcept { return holds_; }

  void operator()(T item) {
    if (rarely(holds_ || !output_->try_push(std::move(item)))) {
      hold<0>(std::move(item));  // NOLINT(bugprone-use-after-move): a refused item is not moved
    }
  }

  void signal(const Signal& signal) {
    if (holds_ || !output_->try_signal(signal)) hold<1>(signal);
  }

  void stop() { context_->stop(); }

 private:
  template <std::size_t index, class Value>
  [[gnu::noinline]] void hold(Value value) {
    held_.emplace_back(std::in_place_index<index>, std::move(value));
    holds_ = true;
  }

  bool try_send(ItemOrSignal<T>& next) {
    return next.index() == 0 ? output_->try_push(std::move(std::get<0>(next)))
                             : output_->try_signal(std::get<1>(next));
  }

  Context* context_ = nullptr;
  Output<T>* output_ = nullptr;
  bool holds_ = false;
  std::deque<ItemOrSignal<T>> held_;
};

/// After a sink, signals end here.
template <>
class Outlet<void> {
 public:
  bool begin(Context& context, const Ports& /*ports*/) {
    context_ = &context;
    return false;
  }

  static constexpr bool holds() noexcept { return false; }
  void signal(const Signal& /*signal*/) noexcept {}
  void stop() { context_->stop(); }

 private:
  Context* context_ = nullptr;
};

/// The `emit` of an operator that is known to fit: it fills the free slots, and commits them all
/// when it goes. Its loop has no store but the item's, so the compiler can vectorise it.
template <class T>
class SlotOutlet {
 public:
  SlotOutlet(Output<T>& output, T* slots) : output_(output), first_(slots), next_(slots) {}
  SlotOutlet(const SlotOutlet&) = delete;
  SlotOutlet& operator=(const SlotOutlet&) = delete;
  ~SlotOutlet() { output_.commit(static_cast<std::size_t>(next_ - first_)); }

  static constexpr bool holds() noexcept { return false; }
  void operator()(T item) { std::construct_at(next_++, std::move(item)); }

 private:
  Output<T>& output_;
  T* first_;
  T* next_;
};

}  // namespace weir::detail
