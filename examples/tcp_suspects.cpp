// Counts each user's messages in windows of a few seconds, and reports whoever sent over 100:
// a TCP source, an aggregate, a filter and a TCP sink.
//
//     example_tcp_suspects LISTEN REPORT_TO [SECONDS] [--cpus 0,1 --profile - ...]
//
// A message is a line "UID SERVER TEXT", and a report is a line "UID TOTAL".
#include <chrono>
#include <cstdio>
#include <exception>
#include <string>

#include <weir/graph.hpp>
#include <weir/io.hpp>
#include <weir/windows.hpp>

int main(int argc, char** argv) try {
  const weir::RunOptions options = weir::take_run_options(argc, argv);
  if (argc != 3 && argc != 4) {
    std::fputs("usage: example_tcp_suspects LISTEN REPORT_TO [SECONDS]\n", stderr);
    return 2;
  }
  const std::chrono::seconds window(argc == 4 ? std::stoi(argv[3]) : 5);
  const auto announce = [](const std::string& address) {
    std::fprintf(stderr, "listening on %s\n", address.c_str());
  };

  using Sum = weir::Keyed<std::string, long>;
  const auto uid_of = [](const std::string& line) { return line.substr(0, line.find(' ')); };
  const auto count = [](long& total, const std::string& /*line*/) { ++total; };
  const auto report = [](const Sum& sum) { return sum.key + ' ' + std::to_string(sum.value); };

  weir::Graph graph;
  graph
      .from("messages", weir::listen_tcp(argv[1], {.on_listening = announce}) | weir::split_lines())
      .then("suspects", weir::aggregate(weir::ClockWindow{window}, uid_of, 0L, count) |
                            weir::filter([](const Sum& sum) { return sum.value > 100; }))
      .then("report", weir::map(report) | weir::send_lines(argv[2]));
  graph.run(options);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
