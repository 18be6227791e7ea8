// The shortest use of a channel with signals.
#include <iostream>
#include <numeric>
#include <string>
#include <thread>

#include <weir/channel.hpp>

int main() {
  auto [tx, rx] = weir::make_channel<int, std::string>({.capacity = 64});
  std::jthread sender([tx = std::move(tx)]() mutable {
    for (int i = 1; i <= 1000; ++i) tx.push(i);
    tx.signal("sum");  // arrives after item 1,000, with no flush
  });
  int sum = 0;
  const auto on_items = [&](std::span<int> run) { sum = std::reduce(run.begin(), run.end(), sum); };
  const auto on_signal = [&](std::string& name) { std::cout << name << ": " << sum << '\n'; };
  while (rx.receive(on_items, on_signal)) {
  }
}
