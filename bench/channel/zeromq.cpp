// ZeroMQ's PUSH and PULL sockets over ipc, with messages written and read in its own buffers.
#include <unistd.h>
#include <zmq.h>

#include <stdexcept>
#include <string>

#include "bench/channel/contests.hpp"
#include "bench/channel/messages.hpp"

namespace weir::bench {
namespace {

// Each process has one I/O thread, which does the copying to or from the socket.
enum class IoThread { anywhere, beside_its_end };

class ZeroMqLink {
 public:
  ZeroMqLink(std::size_t bytes, IoThread io_thread, Cpus cpus)
      : bytes_(bytes), io_thread_(io_thread), cpus_(cpus) {}

  // The socket lasts as long as the process, which is one turn.
  void claim(Side side) {
    const bool sends = side == Side::sender;
    if (io_thread_ == IoThread::beside_its_end)
      bind_this_thread(sends ? cpus_.sender : cpus_.receiver);
    socket_ = zmq_socket(zmq_ctx_new(), sends ? ZMQ_PUSH : ZMQ_PULL);
    // ZeroMQ batches what is queued, so small messages keep its default of 1,000 at each socket.
    if (bytes_ > 4096) set(sends ? ZMQ_SNDHWM : ZMQ_RCVHWM, static_cast<int>(depth_for(bytes_)));
    set(ZMQ_RECONNECT_IVL, 1);  // the sender may be there first
    check(sends ? zmq_connect(socket_, address_.c_str()) : zmq_bind(socket_, address_.c_str()));
  }

  void send(auto fill) {
    zmq_msg_t message;
    check(zmq_msg_init_size(&message, bytes_));
    fill(static_cast<std::byte*>(zmq_msg_data(&message)));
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

  std::size_t bytes_;
  IoThread io_thread_;
  Cpus cpus_;
  std::string address_ = "ipc://@weir-bench-" + std::to_string(::getpid());  // leaves no file
  void* socket_ = nullptr;
};

void enter_zeromq_form(const std::string& name, IoThread io_thread) {
  for_each_message_size([&]<std::size_t bytes>() {
    enter(messages_of(bytes), name, [=](Cpus cpus) {
      return on_processes(trial<Messages<ZeroMqLink, bytes>>(io_thread, cpus), cpus);
    });
  });
}

}  // namespace

void enter_zeromq() {
  int major = 0;
  int minor = 0;
  int patch = 0;
  zmq_version(&major, &minor, &patch);
  add_peer("ZeroMQ",
           std::to_string(major) + "." + std::to_string(minor) + "." + std::to_string(patch));
  enter_zeromq_form("ZeroMQ", IoThread::anywhere);
  enter_zeromq_form("ZeroMQ, pinned I/O threads", IoThread::beside_its_end);
}

}  // namespace weir::bench
