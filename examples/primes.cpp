// A pipeline with a parallel region. It takes the flags of every weir graph, such as --width 2,
// --dry-run, --profile - and --processes 2.
#include <iostream>

#include "weir/graph.hpp"
#include "weir/windows.hpp"

bool is_prime(int n) {
  for (int divisor = 2; divisor * divisor <= n; ++divisor) {
    if (n % divisor == 0) return false;
  }
  return n > 1;
}

int main(int argc, char** argv) try {
  const auto numbers = [n = 0]() mutable {
    return n < 300'000 ? std::optional(n++) : std::nullopt;
  };
  const weir::TimeWindow hundred_thousands{[](int n) { return n; }, 100'000};

  weir::Graph graph;
  graph.from("numbers", weir::source(numbers))
      .parallel("sieve", weir::filter(is_prime))
      .then("count", weir::aggregate(hundred_thousands, 0, [](int& count, int) { ++count; }) |
                         weir::sink([](int count) { std::cout << count << " primes\n"; }));
  graph.run(weir::take_run_options(argc, argv));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
