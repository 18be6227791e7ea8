// weir's byte messages, written in place or copied in, and its items of the same size.
#include <optional>
#include <stdexcept>
#include <vector>

#include "bench/channel/contests.hpp"
#include "bench/channel/messages.hpp"
#include "bench/channel/weir_ends.hpp"

namespace weir::bench::WEIR_LIBRARY {
namespace {

enum class Writing { in_place, by_copy };

template <Writing writing, class Tx>
class WeirLink {
 public:
  explicit WeirLink(std::size_t bytes)
      : channel_({.capacity = depth_for(bytes) * bytes, .signal_capacity = depth_for(bytes)}),
        bytes_(bytes) {}

  void claim(Side side) {
    if (side == Side::sender) {
      tx_.emplace(channel_.claim_sender());
      if (writing == Writing::by_copy) draft_.resize(bytes_);
    } else {
      rx_.emplace(channel_.claim_receiver());
    }
  }

  void send(auto fill) {
    if constexpr (writing == Writing::in_place) {
      const std::span<std::byte> room = tx_->reserve(bytes_);
      if (room.empty()) throw std::runtime_error("the receiver has gone");
      fill(room.data());
      tx_->commit(bytes_);
    } else {
      fill(draft_.data());
      tx_->send(draft_);
    }
  }

  void receive(auto read) { rx_->receive(read); }

 private:
  InheritedChannel<std::byte, MessageHeader> channel_;
  std::size_t bytes_;
  std::vector<std::byte> draft_;
  std::optional<Tx> tx_;
  std::optional<MessageReceiver> rx_;
};

template <class Tx, std::size_t bytes>
void enter_messages_of(const std::string& name) {
  if constexpr (requires(Tx tx) { tx.reserve(bytes); }) {
    enter(messages_of(bytes), name, Placement::two_processes,
          trial<Messages<WeirLink<Writing::in_place, Tx>, bytes>>());
  }
  enter(messages_of(bytes), name + ", send", Placement::two_processes,
        trial<Messages<WeirLink<Writing::by_copy, Tx>, bytes>>());
}

}  // namespace

void enter_messages(const std::string& name) {
  for_each_message_size(
      [&]<std::size_t bytes>() { enter_messages_of<MessageSender, bytes>(name); });
  using Line = Block<64>;
  enter(messages_of(sizeof(Line)), name + ", 64-byte items", Placement::two_processes,
        item_by_item<Processes, Line>(depth_for(sizeof(Line))));
}

}  // namespace weir::bench::WEIR_LIBRARY
