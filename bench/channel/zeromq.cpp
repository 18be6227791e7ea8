// ZeroMQ over ipc, in its patterns that drop nothing, with messages written and read in its own
// buffers.
#include <fmt/format.h>
#include <unistd.h>
#include <zmq.h>

#include <atomic>
#include <stdexcept>
#include <string>
#include <vector>

#include "bench/channel/contests.hpp"
#include "bench/channel/messages.hpp"
#include "bench/channel/shared_object.hpp"

namespace weir::bench {
namespace {

// Each process has one I/O thread, which does the copying to or from the socket.
enum class IoThread { anywhere, beside_its_end };

enum class Pattern {
  push,     // a PUSH socket for each receiver; they share a message's buffer
  publish,  // one XPUB socket, which waits for its slowest subscriber
};

class ZeroMqLink {
 public:
  ZeroMqLink(std::size_t bytes, Pattern pattern, unsigned receivers, IoThread io_thread, Cpus cpus)
      : bytes_(bytes),
        pattern_(pattern),
        receivers_(receivers),
        io_thread_(io_thread),
        cpus_(cpus) {}

  // The sockets last as long as the process, which is one turn.
  void claim(Side side) {
    const bool sends = side == Side::sender;
    if (io_thread_ == IoThread::beside_its_end)
      bind_this_thread(sends ? cpus_.sender : cpus_.receiver);
    context_ = zmq_ctx_new();
    if (pattern_ == Pattern::push) {
      sends ? push() : pull();
    } else {
      sends ? publish() : subscribe();
    }
  }

  void send(auto fill) {
    zmq_msg_t message;
    check(zmq_msg_init_size(&message, bytes_));
    fill(static_cast<std::byte*>(zmq_msg_data(&message)));
    for (void* other : earlier_sockets_) {
      zmq_msg_t copy;
      zmq_msg_init(&copy);
      check(zmq_msg_copy(&copy, &message));
      check(zmq_msg_send(&copy, other, 0));
    }
    check(zmq_msg_send(&message, socket_, 0));
  }

  void receive(auto read) {
    zmq_msg_t message;
    zmq_msg_init(&message);
    check(zmq_msg_recv(&message, socket_, 0));
    read({static_cast<const std::byte*>(zmq_msg_data(&message)), zmq_msg_size(&message)});
    zmq_msg_close(&message);
  }

 private:
  static void check(int result) {
    if (result < 0) throw std::runtime_error(std::string("ZeroMQ: ") + zmq_strerror(zmq_errno()));
  }

  void set(int option, int value) { check(zmq_setsockopt(socket_, option, &value, sizeof value)); }

  void open(int type) {
    if (socket_ != nullptr) earlier_sockets_.push_back(socket_);
    socket_ = zmq_socket(context_, type);
    // ZeroMQ batches what is queued, so small messages keep its default of 1,000 at each socket.
    if (bytes_ > 4096)
      set(type == ZMQ_PULL ? ZMQ_RCVHWM : ZMQ_SNDHWM, static_cast<int>(depth_for(bytes_)));
    set(ZMQ_RECONNECT_IVL, 1);  // the end that connects may be there first
  }

  void push() {
    for (unsigned receiver = 0; receiver != receivers_; ++receiver) {
      open(ZMQ_PUSH);
      check(zmq_connect(socket_, address(receiver).c_str()));
    }
  }

  void pull() {
    open(ZMQ_PULL);
    check(zmq_bind(socket_, address((*bound_)++).c_str()));
  }

  void publish() {
    open(ZMQ_XPUB);
    set(ZMQ_XPUB_NODROP, 1);
    set(ZMQ_XPUB_VERBOSE, 1);  // so that each subscription is seen
    check(zmq_bind(socket_, address(0).c_str()));
    char subscription = 0;
    for (unsigned seen = 0; seen != receivers_; ++seen)
      check(zmq_recv(socket_, &subscription, 1, 0));
  }

  void subscribe() {
    open(ZMQ_SUB);
    check(zmq_setsockopt(socket_, ZMQ_SUBSCRIBE, "", 0));
    check(zmq_connect(socket_, address(0).c_str()));
  }

  // An abstract one, which leaves no file.
  std::string address(unsigned receiver) const {
    return fmt::format("ipc://@weir-bench-{}-{}", parent_, receiver);
  }

  std::size_t bytes_;
  Pattern pattern_;
  unsigned receivers_;
  IoThread io_thread_;
  Cpus cpus_;
  pid_t parent_ = ::getpid();
  SharedObject<std::atomic<unsigned>> bound_;
  void* context_ = nullptr;
  void* socket_ = nullptr;
  std::vector<void*> earlier_sockets_;
};

template <std::size_t bytes>
void enter_zeromq_in(const Case& which, const std::string& name, Pattern pattern,
                     unsigned receivers) {
  for (const IoThread io_thread : {IoThread::anywhere, IoThread::beside_its_end}) {
    enter(which, io_thread == IoThread::anywhere ? name : name + ", pinned I/O threads",
          [=](Cpus cpus) {
            return on_processes(
                trial<Messages<ZeroMqLink, bytes>>(pattern, receivers, io_thread, cpus), cpus,
                receivers);
          });
  }
}

}  // namespace

void enter_zeromq() {
  int major = 0;
  int minor = 0;
  int patch = 0;
  zmq_version(&major, &minor, &patch);
  add_peer("ZeroMQ",
           std::to_string(major) + "." + std::to_string(minor) + "." + std::to_string(patch));
  for_each_message_size([]<std::size_t bytes>() {
    enter_zeromq_in<bytes>(messages_of(bytes), "ZeroMQ", Pattern::push, 1);
  });
  for_each_broadcast_size([]<std::size_t bytes>() {
    const Case which = broadcast_of(bytes);
    enter_zeromq_in<bytes>(which, "ZeroMQ, XPUB", Pattern::publish, subscribing_processes);
    enter_zeromq_in<bytes>(which, "ZeroMQ, PUSH", Pattern::push, subscribing_processes);
  });
}

}  // namespace weir::bench
