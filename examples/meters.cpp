// Signals, a join, an operator of your own and a node of your own. Two meters report every second,
// and the graph prints the greatest difference between them in each minute.
#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <span>
#include <utility>

#include "weir/graph.hpp"

struct Reading {
  int second;
  int phase;
  int watts;
};

struct Peak {
  using Output = int;

  void on_item(int watts, auto& /*emit*/) { peak = std::max(peak, watts); }
  void on_signal(const weir::Signal& /*signal*/, auto& emit) { emit(std::exchange(peak, 0)); }

  int peak = 0;
};

weir::Step print(weir::Context& /*context*/, weir::Input<int>& in) {
  if (const std::span<int> peaks = in.items(); !peaks.empty()) {
    for (const int peak : peaks) std::cout << peak << " W";
    in.take(peaks.size());
  } else if (const weir::Signal* minute = in.signal()) {
    std::cout << " in minute " << minute->id << '\n';
    in.take_signal();
  } else {
    return in.ended() ? weir::Step::finished : weir::Step::starved;
  }
  return weir::Step::progressed;
}

int main(int argc, char** argv) try {
  const auto supply = [second = 0]() mutable {
    ++second;
    return second <= 180 ? std::optional(Reading{second, second % 3, 900}) : std::nullopt;
  };
  const auto demand = [second = 0](auto& emit) mutable {
    ++second;
    emit(Reading{second, second % 3, 900 - second});
    if (second % 60 == 0) emit.signal({.id = second / 60U});
    return second < 180;
  };

  weir::Graph graph;
  const auto supplied = graph.from("supply", weir::source(supply));
  const auto used = graph.from("demand", weir::source<Reading>(demand));
  const auto losses = supplied.join(
      "losses", used, weir::JoinWindow{&Reading::phase, &Reading::second, 0},
      [](const Reading& in, const Reading& out) { return std::abs(in.watts - out.watts); });
  graph.node("print", print, losses.then("peak", Peak{}));
  graph.run(weir::take_run_options(argc, argv));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
