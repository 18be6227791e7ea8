// iceoryx through its C binding: chunks are loaned, written and read in place, and the publisher
// waits when the subscriber's queue is full, so that none is dropped.
extern "C" {
#include <iceoryx_binding_c/log.h>
#include <iceoryx_binding_c/publisher.h>
#include <iceoryx_binding_c/runtime.h>
#include <iceoryx_binding_c/subscriber.h>
#include <iceoryx_binding_c/wait_set.h>
}
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <iceoryx_versions.hpp>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>

#include "bench/channel/child_process.hpp"
#include "bench/channel/contests.hpp"
#include "bench/channel/messages.hpp"

namespace weir::bench {
namespace {

constexpr std::uint32_t chunk_alignment = 64;

// iceoryx's daemon, with one pool that fits the contest. A host can have only one. If another is
// running, this one does not start, and the benchmark leaves that other alone.
class Roudi {
 public:
  explicit Roudi(std::size_t bytes) : process_([bytes] { execute(bytes); }) {
    std::string said;
    char next = 0;
    while (!ready_ && ::read(process_.output(), &next, 1) == 1) {
      said += next;
      ready_ = said.ends_with("RouDi is ready for clients");
    }
    if (!ready_) {
      fmt::print(stderr, "leaving out iceoryx, since iox-roudi did not start:\n{}", said);
    }
  }

  bool ready() const { return ready_; }

 private:
  static void execute(std::size_t bytes) {
    constexpr std::size_t spare_chunks = 6;  // for those that the ends hold
    const std::string config = fmt::format(
        "[general]\nversion = 1\n[[segment]]\n[[segment.mempool]]\nsize = {}\ncount = {}\n",
        bytes + chunk_alignment, depth_for(bytes) + spare_chunks);
    const auto file = static_cast<int>(checked(::memfd_create("roudi.toml", 0), "memfd_create"));
    checked(::write(file, config.data(), config.size()), "write");
    ::dup2(STDOUT_FILENO, STDERR_FILENO);
    checked(::execl(WEIR_ROUDI, WEIR_ROUDI, "--log-level", "error", "--config-file",
                    fmt::format("/proc/self/fd/{}", file).c_str(), nullptr),
            WEIR_ROUDI);
  }

  ChildProcess process_;
  bool ready_ = false;
};

enum class Subscriber { polls, polls_with_pause, polls_with_yield, sleeps };

// Its ports last as long as their processes, which is one turn.
template <Subscriber subscriber>
class IceoryxLink {
 public:
  explicit IceoryxLink(std::size_t bytes) : bytes_(static_cast<std::uint32_t>(bytes)) {}

  void claim(Side side) {
    iox_set_loglevel(Iceoryx_LogLevel_Error);
    iox_runtime_init(fmt::format("weir-bench-{}", ::getpid()).c_str());
    if (side == Side::sender) {
      offer();
    } else {
      subscribe();
    }
  }

  void send(auto fill) {
    void* chunk = nullptr;
    if (iox_pub_loan_aligned_chunk(publisher_, &chunk, bytes_, chunk_alignment) !=
        AllocationResult_SUCCESS) {
      throw std::runtime_error("iceoryx has no chunk to loan");
    }
    fill(static_cast<std::byte*>(chunk));
    iox_pub_publish_chunk(publisher_, chunk);
  }

  void receive(auto read) {
    const void* chunk = nullptr;
    while (iox_sub_take_chunk(subscriber_, &chunk) != ChunkReceiveResult_SUCCESS) {
      if constexpr (subscriber == Subscriber::polls_with_pause) relax();
      if constexpr (subscriber == Subscriber::polls_with_yield) std::this_thread::yield();
      if constexpr (subscriber == Subscriber::sleeps) {
        iox_notification_info_t notification = nullptr;
        std::uint64_t missed = 0;
        iox_ws_wait(wait_set_, &notification, 1, &missed);
      }
    }
    read({static_cast<const std::byte*>(chunk), bytes_});
    iox_sub_release_chunk(subscriber_, chunk);
  }

 private:
  void offer() {
    iox_pub_options_t options;
    iox_pub_options_init(&options);
    options.subscriberTooSlowPolicy = ConsumerTooSlowPolicy_WAIT_FOR_CONSUMER;
    publisher_ = iox_pub_init(&publisher_storage_, "weir", "bench", "messages", &options);
    while (!iox_pub_has_subscribers(publisher_)) std::this_thread::yield();
  }

  void subscribe() {
    iox_sub_options_t options;
    iox_sub_options_init(&options);
    options.queueCapacity = depth_for(bytes_);
    options.queueFullPolicy = QueueFullPolicy_BLOCK_PRODUCER;
    subscriber_ = iox_sub_init(&subscriber_storage_, "weir", "bench", "messages", &options);
    while (iox_sub_get_subscription_state(subscriber_) != SubscribeState_SUBSCRIBED) {
      std::this_thread::yield();
    }
    if constexpr (subscriber == Subscriber::sleeps) {
      wait_set_ = iox_ws_init(&wait_set_storage_);
      iox_ws_attach_subscriber_state(wait_set_, subscriber_, SubscriberState_HAS_DATA, 0, nullptr);
    }
  }

  std::uint32_t bytes_;
  iox_pub_storage_t publisher_storage_{};
  iox_sub_storage_t subscriber_storage_{};
  iox_ws_storage_t wait_set_storage_{};
  iox_pub_t publisher_ = nullptr;
  iox_sub_t subscriber_ = nullptr;
  iox_ws_t wait_set_ = nullptr;
};

// The forms in one contest share a daemon, which ends with the last of their turns.
std::shared_ptr<Roudi> roudi_for(std::size_t bytes) {
  static std::weak_ptr<Roudi> running;
  std::shared_ptr<Roudi> roudi = running.lock();
  if (!roudi) running = roudi = std::make_shared<Roudi>(bytes);
  return roudi;
}

template <Subscriber subscriber, std::size_t bytes>
void enter_iceoryx_in(const Case& which, const std::string& name, unsigned receivers) {
  enter(which, name, [receivers](Cpus cpus) -> Turn {
    const std::shared_ptr<Roudi> roudi = roudi_for(bytes);
    if (!roudi->ready()) return nullptr;
    const Turn turn =
        on_processes(trial<Messages<IceoryxLink<subscriber>, bytes>>(), cpus, receivers);
    return [roudi, turn](Number messages) { return turn(messages); };
  });
}

template <Subscriber subscriber>
void enter_iceoryx_form(const std::string& name) {
  for_each_message_size([&]<std::size_t bytes>() {
    enter_iceoryx_in<subscriber, bytes>(messages_of(bytes), name, 1);
  });
}

template <Subscriber subscriber>
void enter_iceoryx_broadcast(const std::string& name) {
  for_each_broadcast_size([&]<std::size_t bytes>() {
    enter_iceoryx_in<subscriber, bytes>(broadcast_of(bytes), name, subscribing_processes);
  });
}

}  // namespace

void enter_iceoryx() {
  add_peer("iceoryx", ICEORYX_LATEST_RELEASE_VERSION);
  enter_iceoryx_form<Subscriber::polls>("iceoryx");
  enter_iceoryx_form<Subscriber::polls_with_pause>("iceoryx, pause");
  enter_iceoryx_form<Subscriber::sleeps>("iceoryx, WaitSet");
  // These subscribers share a CPU, so one that never yields would starve the other.
  enter_iceoryx_broadcast<Subscriber::polls_with_yield>("iceoryx, yield");
  enter_iceoryx_broadcast<Subscriber::sleeps>("iceoryx, WaitSet");
}

}  // namespace weir::bench
