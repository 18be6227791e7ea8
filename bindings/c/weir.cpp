// The functions of weir/weir.h. They check arguments without exceptions, which would allocate, and
// turn every exception into a status.
#pragma GCC visibility push(default)
#include "weir/weir.h"
#pragma GCC visibility pop

#include <array>
#include <cstdio>
#include <limits>
#include <memory>
#include <stdexcept>
#include <string>

#include "bindings/end.hpp"

struct weir_end {
  std::unique_ptr<weir::bindings::SendingEnd> sender{};
  std::unique_ptr<weir::bindings::ReadingEnd> reader{};
  weir_gap gap{};

  weir::bindings::End& either() const {
    if (sender) return *sender;
    return *reader;
  }
};

namespace {

using weir::bindings::Counts;
using weir::bindings::Deadline;
using weir::bindings::Kind;
using weir::bindings::Outcome;
using weir::bindings::Part;

thread_local std::array<char, 1024> last_error{};

weir_status fail(weir_status status, const char* message, const char* more = "") noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s%s", message, more);
  return status;
}

weir_status refuse_null(const char* what) noexcept { return fail(WEIR_INVALID, what, " is null"); }

// Not `catch (...)`, which would swallow the unwinding of a thread that is cancelled.
template <class Call>
weir_status guarded(Call call) {
  try {
    return call();
  } catch (const std::logic_error& error) {
    return fail(WEIR_INVALID, error.what());
  } catch (const std::exception& error) {
    return fail(WEIR_ERROR, error.what());
  }
}

weir_status status_of(const weir::bindings::End& end, Outcome outcome) noexcept {
  if (outcome == Outcome::ok) return WEIR_OK;
  return fail(outcome == Outcome::timeout     ? WEIR_TIMEOUT
              : outcome == Outcome::closed    ? WEIR_CLOSED
              : outcome == Outcome::peer_died ? WEIR_PEER_DIED
                                              : WEIR_INVALID,
              end.subject().c_str(), end.cause());
}

// Makes `call(side, deadline)`, if `end` has that side.
template <class Side, class Call>
weir_status call_on(weir_end* end, std::unique_ptr<Side> weir_end::*side, double timeout,
                    Call call) {
  if (end == nullptr) return refuse_null("the end");
  if (!(end->*side)) {
    return fail(WEIR_INVALID, end->sender ? "this call is for a receiver, but the end is a sender"
                                          : "this call is for a sender, but the end is a receiver");
  }
  // To `poll`, -1 means for ever, so it must not pass for no wait.
  if (!(timeout >= 0)) return fail(WEIR_INVALID, "the timeout must be 0 or more seconds");
  return guarded([&] {
    return status_of(end->either(), call(*(end->*side), weir::bindings::deadline_after(timeout)));
  });
}

weir::bindings::Description describe(const char* name, const weir_options& given, Kind kind) {
  constexpr unsigned known_flags = WEIR_MESSAGES | WEIR_ANY_CAPACITY | WEIR_RESIDENT | WEIR_SPIN;
  if ((given.flags & ~known_flags) != 0) {
    throw std::invalid_argument("unknown flags: " + std::to_string(given.flags & ~known_flags));
  }
  weir::bindings::Description channel{.name = name,
                                      .kind = kind,
                                      .has_messages = (given.flags & WEIR_MESSAGES) != 0,
                                      .item = {{given.item_size, given.item_alignment}},
                                      .signal = {{given.signal_size, given.signal_alignment}}};
  if (given.capacity != 0) channel.options.capacity = given.capacity;
  if (given.signal_capacity != 0) channel.options.signal_capacity = given.signal_capacity;
  if (given.schema != nullptr) channel.options.schema = given.schema;
  if (given.permissions != 0) channel.permissions = given.permissions;
  if ((given.flags & WEIR_SPIN) != 0) channel.options.wait = weir::Wait::spin;
  channel.options.resident = (given.flags & WEIR_RESIDENT) != 0;
  channel.options.any_capacity = (given.flags & WEIR_ANY_CAPACITY) != 0;
  return channel;
}

weir_status open_end(const char* name, const weir_options* options, Kind kind, weir_end** result,
                     const char* id = nullptr) {
  if (result == nullptr) return refuse_null("the place for the end");
  *result = nullptr;
  if (name == nullptr) return refuse_null("the name");
  if (options == nullptr) return refuse_null("`options`");
  if (id != nullptr && *id == '\0')
    return fail(WEIR_INVALID, "the id is empty: for none, pass null");
  return guarded([&] {
    auto channel = describe(name, *options, kind);
    if (id != nullptr) channel.options.id = id;
    auto end = std::make_unique<weir_end>();
    if (kind == Kind::sender || kind == Kind::publisher) {
      end->sender = open_sending_end(channel);
    } else {
      end->reader = open_reading_end(channel);
    }
    *result = end.release();
    return WEIR_OK;
  });
}

Counts counts_of(const weir_end* end) { return end != nullptr ? end->either().counts() : Counts{}; }

}  // namespace

weir_status weir_open_sender(const char* name, const weir_options* options, weir_end** end) {
  return open_end(name, options, Kind::sender, end);
}

weir_status weir_open_receiver(const char* name, const weir_options* options, weir_end** end) {
  return open_end(name, options, Kind::receiver, end);
}

weir_status weir_open_publisher(const char* name, const weir_options* options, weir_end** end) {
  return open_end(name, options, Kind::publisher, end);
}

weir_status weir_subscribe(const char* name, const weir_options* options, const char* id,
                           weir_end** end) {
  return open_end(name, options, Kind::subscriber, end, id);
}

weir_status weir_open_tap(const char* name, const weir_options* options, weir_end** end) {
  return open_end(name, options, Kind::tap, end);
}

weir_status weir_unsubscribe(const char* name, const char* id) {
  if (name == nullptr) return refuse_null("the name");
  if (id == nullptr) return refuse_null("the id");
  return guarded([&] { return weir::unsubscribe(name, id), WEIR_OK; });
}

void weir_close(weir_end* end) {
  if (end == nullptr) return;
  if (end->reader && end->reader->home()->is_ours()) weir_release(end);
  end->either().close(false);
  delete end;
}

void weir_abort(weir_end* end) { delete end; }

weir_status weir_remove_channel(const char* name) {
  if (name == nullptr) return refuse_null("the name");
  return guarded([&] { return weir::remove_channel(name), WEIR_OK; });
}

weir_status weir_wait_for_receivers(weir_end* sender, size_t count, double timeout) {
  return call_on(sender, &weir_end::sender, timeout, [&](auto& end, Deadline deadline) {
    return end.wait_for_receivers(count, deadline);
  });
}

weir_status weir_send(weir_end* sender, const void* items, size_t count, double timeout,
                      size_t* sent) {
  if (sent != nullptr) *sent = 0;
  if (sender == nullptr) return refuse_null("the end");
  if (items == nullptr && count != 0) return refuse_null("`items`");
  const std::size_t item_size = sender->either().item_size();
  if (count > std::numeric_limits<std::ptrdiff_t>::max() / item_size) {
    return fail(WEIR_INVALID, "no array has as many items as `count`");
  }
  std::span rest(static_cast<const std::byte*>(items), count * item_size);
  const weir_status status =
      call_on(sender, &weir_end::sender, timeout,
              [&](auto& end, Deadline deadline) { return end.send(rest, deadline); });
  if (sent != nullptr) *sent = count - rest.size() / item_size;
  return status;
}

weir_status weir_reserve(weir_end* sender, size_t count, double timeout, void** slots) {
  if (slots == nullptr) return refuse_null("the place for the slots");
  std::byte* first = nullptr;
  const weir_status status =
      call_on(sender, &weir_end::sender, timeout,
              [&](auto& end, Deadline deadline) { return end.reserve(count, deadline, first); });
  *slots = first;
  return status;
}

weir_status weir_commit(weir_end* sender, size_t count) {
  return call_on(sender, &weir_end::sender, 0,
                 [&](auto& end, Deadline /*deadline*/) { return end.commit(count); });
}

weir_status weir_signal(weir_end* sender, const void* value, double timeout) {
  if (value == nullptr) return refuse_null("the signal");
  return call_on(sender, &weir_end::sender, timeout, [&](auto& end, Deadline deadline) {
    return end.signal(static_cast<const std::byte*>(value), deadline);
  });
}

weir_status weir_receive(weir_end* receiver, size_t count, double timeout, weir_part* part) {
  if (part == nullptr) return refuse_null("the place for the part");
  Part next;
  const weir_status status =
      call_on(receiver, &weir_end::reader, timeout, [&](auto& end, Deadline deadline) {
        end.take();
        return end.lend(count, deadline, next);
      });
  *part = {next.data, next.count, next.is == Part::Is::signal ? 1 : 0};
  if (next.is != Part::Is::gap) return status;
  receiver->gap = {next.gap.items, next.gap.signals};
  part->data = &receiver->gap;
  return fail(WEIR_GAP, receiver->reader->subject().c_str(),
              "this tap has missed part of the stream");
}

weir_status weir_release(weir_end* receiver) {
  return call_on(receiver, &weir_end::reader, 0,
                 [](auto& end, Deadline /*deadline*/) { return end.take(), Outcome::ok; });
}

weir_status weir_end_status(weir_end* end) {
  if (end == nullptr) return refuse_null("the end");
  return guarded([&] { return status_of(end->either(), end->either().status()); });
}

uint64_t weir_position(const weir_end* end) { return counts_of(end).position; }
uint64_t weir_signal_position(const weir_end* end) { return counts_of(end).signal_position; }
size_t weir_size(const weir_end* end) { return counts_of(end).size; }
size_t weir_capacity(const weir_end* end) { return counts_of(end).capacity; }

weir_status weir_descriptor(weir_end* end, int* descriptor) {
  if (descriptor == nullptr) return refuse_null("the place for the descriptor");
  *descriptor = -1;
  if (end == nullptr) return refuse_null("the end");
  return guarded([&] { return *descriptor = end->either().descriptor(), WEIR_OK; });
}

const char* weir_last_error(void) { return last_error.data(); }
