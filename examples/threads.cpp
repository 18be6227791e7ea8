// Two threads and one channel: zeros are dropped, and a signal keeps each event's boundary.
#include <iostream>
#include <thread>

#include "weir/channel.hpp"

struct EndOfEvent {
  int number;
};

int main() {
  auto [tx, rx] = weir::make_channel<double, EndOfEvent>({.capacity = 64});

  std::jthread camera([tx = std::move(tx)]() mutable {
    for (int event = 1; event <= 3; ++event) {
      for (const double pixel : {0.0, 1.5 * event, 0.0, 2.0}) {
        if (pixel != 0) tx.push(pixel);
      }
      tx.signal(EndOfEvent{event});  // arrives exactly here in the stream
    }
  });

  double sum = 0;
  const auto on_items = [&](std::span<double> pixels) {
    for (const double pixel : pixels) sum += pixel;
  };
  const auto on_signal = [&](EndOfEvent& end) {
    std::cout << "event " << end.number << ": " << std::exchange(sum, 0) << '\n';
  };
  while (rx.receive(on_items, on_signal)) {
  }
}
