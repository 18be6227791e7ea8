#include "bindings/end.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "weir/detail/end/messages.hpp"
#include "weir/detail/end/watch_list.hpp"

namespace weir::bindings {
namespace {

using detail::MessageReceivingEnd;
using detail::MessageSendingEnd;
using detail::TappingEnd;
using detail::Untyped;
using ItemSendingEnd = detail::SendingEnd<Untyped, Untyped>;
using ItemReceivingEnd = detail::ReceivingEnd<Untyped, Untyped>;

// What every kind of end does alike.
template <class Interface, class Kernel>
class Adapter : public Interface {
 public:
  Adapter(Kernel kernel, const Description& channel)
      : Interface(kernel.home()), kernel_(std::move(kernel)), has_messages_(channel.has_messages) {}
  ~Adapter() override { kernel_.close(true); }

  void close(bool has_failed) noexcept override { kernel_.close(has_failed); }
  bool connected() const override { return kernel_.connected(); }

  Outcome status() override {
    const Status status = kernel_.status();
    if (status == Status::open) return Outcome::ok;
    if (status == Status::peer_died) {
      return this->fail(Outcome::peer_died,
                        "the other end has died, has failed, was dropped without being closed, or "
                        "can no longer come");
    }
    return this->fail(Outcome::closed, kernel_.is_open() ? "the other end has closed"
                                                         : "this end has been opened again");
  }

  Counts counts() const noexcept override {
    const detail::Progress passed = progress();
    if (!has_messages_) return {kernel_.capacity(), kernel_.size(), passed.items, passed.signals};
    // Each message has one signal.
    const detail::EdgeView& edge = this->home()->edge;
    const detail::Position sent = edge.progress_of(edge.words().sender).signals;
    const std::size_t waiting = std::is_same_v<Interface, SendingEnd>
                                    ? detail::backlog(edge).signals
                                    : sent - detail::earlier(sent, passed.signals);
    return {kernel_.capacity(), kernel_.is_open() ? waiting : 0, passed.signals, 0};
  }

  int descriptor() override {
    check_process();
    if (!watch_) {
      auto watch = std::make_unique<detail::WatchList>(Wait::sleep);
      watch->add(kernel_);
      watch_ = std::move(watch);
    }
    return watch_->descriptor();
  }

 protected:
  // C++ leaves this to the programmer, but Python forks behind its user's back.
  void check_process() const {
    if (this->home()->is_ours()) return;
    throw ChannelError(this->subject() + "this end was opened before a fork, not after");
  }

  // A call that has failed for want of a receiver is made again if the next one has come since.
  template <class Call>
  Outcome attempt(Deadline deadline, Call call) {
    check_process();
    while (!call()) {
      update_descriptor();
      if (const Outcome outcome = status(); outcome != Outcome::ok) return outcome;
      if (deadline == detail::at_once || detail::Clock::now() >= deadline) return time_out();
    }
    return Outcome::ok;
  }

  Outcome time_out() noexcept { return this->fail(Outcome::timeout, "the time is up"); }

  // Follows whatever may leave the end not ready. A wait set's descriptor is right only after an
  // empty `try_wait`, and this one is always right, as a socket's is.
  void update_descriptor() {
    if (watch_ && watch_->wait(detail::at_once, [] { return false; }) != detail::WatchList::none) {
      watch_->poller().ring();
    }
  }

  Kernel kernel_;
  bool has_messages_;

 private:
  detail::Progress progress() const noexcept {
    if constexpr (std::is_same_v<Kernel, TappingEnd>) {
      return kernel_.edge.taken();
    } else {
      return {kernel_.edge.ring().position(), kernel_.edge.control_ring().position()};
    }
  }

  std::unique_ptr<detail::WatchList> watch_;
};

template <class Kernel>
class AnySender : public Adapter<SendingEnd, Kernel> {
 public:
  using AnySender::Adapter::Adapter;

  Outcome wait_for_receivers(std::size_t count, Deadline deadline) override {
    this->check_process();
    const std::size_t most = this->home()->edge.audience != nullptr ? max_subscribers : 1;
    if (count > most) return this->refuse_length("a wait for", count, "receivers", "limit", most);
    if (this->kernel_.wait_for_receivers(deadline, count)) return Outcome::ok;
    if (!this->kernel_.is_open()) return this->status();
    if (this->home()->admits_receivers) return this->time_out();
    return this->fail(Outcome::peer_died, "its name has been removed, so nobody can come");
  }
};

class ItemSender final : public AnySender<ItemSendingEnd> {
 public:
  ItemSender(ItemSendingEnd kernel, const Description& channel)
      : AnySender(std::move(kernel), channel), signal_size_(channel.signal.slot.size) {}

  Outcome send(std::span<const std::byte>& items, Deadline deadline) override {
    // In runs, so that the receiver can start on one while the next is copied.
    const std::size_t longest = kernel_.run_of(detail::long_run_bytes);
    return attempt(deadline, [&] {
      while (!items.empty()) {
        const auto room =
            kernel_.reserve(deadline, 1, std::min(items.size() / item_size(), longest));
        if (room.empty()) return false;
        const std::size_t bytes = room.size() * item_size();
        std::memcpy(static_cast<void*>(room.data()), items.data(), bytes);
        kernel_.commit(room.size());
        items = items.subspan(bytes);
      }
      return update_descriptor(), true;
    });
  }

  Outcome reserve(std::size_t count, Deadline deadline, std::byte*& slots) override {
    if (count > kernel_.capacity()) {
      return refuse_length("a block of", count, "items", "capacity", kernel_.capacity());
    }
    return attempt(deadline, [&] {
      const auto room = count == 0 ? kernel_.edge.lend(0) : kernel_.reserve(deadline, count, count);
      slots = reinterpret_cast<std::byte*>(room.data());
      return slots != nullptr;
    });
  }

  Outcome commit(std::size_t count) override {
    check_process();
    if (!kernel_.is_open()) return status();
    if (count > kernel_.edge.lent()) {
      return refuse_length("a commit of", count, "items", "reservation", kernel_.edge.lent());
    }
    kernel_.commit(count);
    kernel_.edge.lend(0);  // gives up the rest, as a message does
    update_descriptor();
    return Outcome::ok;
  }

  Outcome signal(const std::byte* value, Deadline deadline) override {
    if (signal_size_ == 0) return fail(Outcome::invalid, "it was opened without signals");
    return attempt(deadline, [&] {
      if (!kernel_.put_signal(deadline, std::span(value, signal_size_))) return false;
      return update_descriptor(), true;
    });
  }

 private:
  std::size_t signal_size_;
};

class ByteMessageSender final : public AnySender<MessageSendingEnd> {
 public:
  using AnySender::AnySender;

  Outcome send(std::span<const std::byte>& message, Deadline deadline) override {
    std::byte* room = nullptr;
    const Outcome outcome = reserve(message.size(), deadline, room);
    if (outcome != Outcome::ok) return outcome;
    std::ranges::copy(message, room);
    return commit(std::exchange(message, {}).size());
  }

  Outcome reserve(std::size_t size, Deadline deadline, std::byte*& room) override {
    if (size > kernel_.capacity()) {
      return refuse_length("a message of", size, "bytes", "capacity", kernel_.capacity());
    }
    return attempt(deadline, [&] {
      room = kernel_.reserve(deadline, size);
      reserved_ = room != nullptr ? size : 0;
      return room != nullptr;
    });
  }

  Outcome commit(std::size_t size) override {
    check_process();
    if (!kernel_.is_open()) return status();
    if (size > reserved_)
      return refuse_length("a commit of", size, "bytes", "reservation", reserved_);
    reserved_ = 0;
    kernel_.commit(size);
    update_descriptor();
    return Outcome::ok;
  }

  Outcome signal(const std::byte* /*value*/, Deadline /*deadline*/) override {
    return fail(Outcome::invalid, "a channel of messages has no signals");
  }

 private:
  std::size_t reserved_ = 0;
};

template <class Kernel>
class Reader final : public Adapter<ReadingEnd, Kernel> {
  using Base = Adapter<ReadingEnd, Kernel>;
  using Base::kernel_;

 public:
  using Base::Base;

  void close(bool has_failed) noexcept override {
    put_back();
    Base::close(has_failed);
  }

  Outcome lend(std::size_t count, Deadline deadline, Part& part) override {
    if (count != 0 && !std::is_same_v<Kernel, ItemReceivingEnd>) {
      return this->fail(Outcome::invalid, "the count must be 0 for messages, and for a tap");
    }
    if (count != 0 && this->home()->has_rings && count > kernel_.capacity()) {
      return this->refuse_length("a block of", count, "items", "capacity", kernel_.capacity());
    }
    return this->attempt(deadline, [&] {
      if (!find(kernel_, count, deadline)) return false;
      loan_.emplace(kernel_);
      part = part_;
      return true;
    });
  }

  void take() override {
    this->check_process();
    if (!loan_) return;
    take_from(kernel_);
    loan_.reset();
    this->update_descriptor();
  }

  void put_back() noexcept override { loan_.reset(); }

 private:
  bool find(ItemReceivingEnd& end, std::size_t count, Deadline deadline) {
    if (!end.next(deadline, std::max<std::size_t>(count, 1))) return false;
    // Credit lags behind the sender, and this call promises all that has come.
    if (count == 0) end.edge.refresh(detail::Effort::look, SIZE_MAX);
    if (const Untyped* signal = end.edge.signal()) {
      part_ = {Part::Is::signal, reinterpret_cast<const std::byte*>(signal)};
    } else {
      // A segment's ring is mapped twice, so a run of any length lies in one piece.
      part_ = {Part::Is::items, reinterpret_cast<const std::byte*>(end.edge.ring().slot()),
               count == 0 ? end.edge.run() : std::min(count, end.edge.run())};
    }
    return true;
  }

  void take_from(ItemReceivingEnd& end) const noexcept {
    part_.is == Part::Is::signal ? end.edge.take_signal() : end.edge.take(part_.count);
    end.notify();
  }

  bool find(MessageReceivingEnd& end, std::size_t /*count*/, Deadline deadline) {
    const std::span<const std::byte> message = end.next(deadline);
    part_ = {Part::Is::message, message.data(), message.size()};
    return message.data() != nullptr;
  }

  static void take_from(MessageReceivingEnd& end) noexcept { end.take(); }

  bool find(TappingEnd& end, std::size_t /*count*/, Deadline deadline) {
    if (!end.find(deadline)) return false;
    if (end.edge.has_gap()) {
      part_ = {.is = Part::Is::gap, .gap = end.gap()};
    } else if (this->has_messages_) {
      part_ = {Part::Is::message, end.message().data(), end.message().size()};
    } else if (end.edge.run() != 0) {
      part_ = {Part::Is::items, end.edge.items(), end.edge.run()};
    } else {
      part_ = {Part::Is::signal, end.edge.signal()};
    }
    return true;
  }

  void take_from(TappingEnd& end) const noexcept {
    switch (part_.is) {
      case Part::Is::items:
        return end.edge.take(part_.count);
      case Part::Is::message:
        return end.take_message();
      case Part::Is::signal:
        return end.edge.take_signal();
      case Part::Is::gap:
        return end.edge.take_gap();
    }
  }

  Part part_;
  std::optional<typename Kernel::Loan> loan_;
};

// What a compiler guarantees of a type.
void check_type(const std::string& what, detail::SlotType type) {
  constexpr std::size_t max_size = std::size_t{1} << 31;
  if (type.size == 0 || type.size > max_size) {
    throw std::invalid_argument("the " + what + " size is " + std::to_string(type.size) +
                                ", but must be from 1 to " + std::to_string(max_size));
  }
  if (!std::has_single_bit(type.alignment) || type.alignment > detail::segment_alignment ||
      type.size % type.alignment != 0) {
    throw std::invalid_argument("the " + what + " alignment is " + std::to_string(type.alignment) +
                                ", but must be a power of two, up to " +
                                std::to_string(detail::segment_alignment) +
                                ", that divides the size, " + std::to_string(type.size));
  }
}

detail::SegmentHeader header_of(const Description& channel) {
  detail::SegmentHeader header;
  if (channel.has_messages) {
    header = detail::describe_segment<std::byte, MessageHeader>(channel.options);
  } else {
    check_type("item", channel.item.slot);
    if (channel.signal.slot.size != 0) check_type("signal", channel.signal.slot);
    header =
        detail::SegmentHeader::describe(channel.options, {channel.item.slot, channel.signal.slot});
    header.item_type = detail::StoredText::of(channel.item.name);
    header.signal_type = detail::StoredText::of(channel.signal.name);
  }
  header.is_broadcast = channel.kind == Kind::sender || channel.kind == Kind::receiver ? 0 : 1;
  return header;
}

template <class Kernel>
Kernel open_kernel(const Description& channel, detail::Role role) {
  return detail::open_end<Kernel>(channel.name, header_of(channel), channel.options,
                                  channel.permissions, role);
}

}  // namespace

Outcome End::refuse_length(const char* what, std::size_t count, const char* unit, const char* limit,
                           std::size_t most) noexcept {
  std::snprintf(formatted_cause_.data(), formatted_cause_.size(), "%s %zu %s exceeds the %s, %zu",
                what, count, unit, limit, most);
  return fail(Outcome::invalid, formatted_cause_.data());
}

Deadline deadline_after(double seconds) {
  return seconds > 0 ? detail::deadline_after(std::chrono::duration<double>(seconds))
                     : detail::at_once;
}

std::unique_ptr<SendingEnd> open_sending_end(const Description& channel) {
  constexpr detail::Role role = detail::Role::sender;
  if (!channel.has_messages) {
    return std::make_unique<ItemSender>(open_kernel<ItemSendingEnd>(channel, role), channel);
  }
  using Bytes = detail::SendingEnd<std::byte, MessageHeader>;
  return std::make_unique<ByteMessageSender>(MessageSendingEnd(open_kernel<Bytes>(channel, role)),
                                             channel);
}

std::unique_ptr<ReadingEnd> open_reading_end(const Description& channel) {
  constexpr detail::Role role = detail::Role::receiver;
  if (channel.kind == Kind::tap) {
    return std::make_unique<Reader<TappingEnd>>(
        detail::open_tapping_end(channel.name, header_of(channel), channel.options,
                                 channel.permissions),
        channel);
  }
  if (!channel.has_messages) {
    return std::make_unique<Reader<ItemReceivingEnd>>(open_kernel<ItemReceivingEnd>(channel, role),
                                                      channel);
  }
  using Bytes = detail::ReceivingEnd<std::byte, MessageHeader>;
  return std::make_unique<Reader<MessageReceivingEnd>>(
      MessageReceivingEnd(open_kernel<Bytes>(channel, role)), channel);
}

}  // namespace weir::bindings
