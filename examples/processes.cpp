// A child process sends squares to its parent through shared memory. Unrelated programs would meet
// by name instead, with weir::open_sender and weir::open_receiver.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <iostream>

#include "weir/shared_channel.hpp"

int main() {
  weir::InheritedChannel<long> channel({.capacity = 64});
  const pid_t child = fork();
  if (child < 0) return std::perror("fork"), 1;
  if (child == 0) {
    weir::Sender<long> tx = channel.claim_sender();
    for (long i = 1; i <= 1000; ++i) tx.push(i * i);
    return 0;
  }

  weir::Receiver<long> rx = channel.claim_receiver();
  long sum = 0;
  while (const std::optional<long> square = rx.pop()) sum += *square;
  waitpid(child, nullptr, 0);
  if (rx.status() == weir::Status::peer_died) {
    std::cerr << "the sender died\n";
    return 1;
  }
  std::cout << "sum: " << sum << '\n';
}
