"""Calls that would lose signals do not compile, and the channel needs no exceptions."""

import signal
import unittest

from harness import ROOT, ProgramTest

FLAGS = ["-std=c++20", "-Wall", "-Wextra", "-Werror", "-I", ROOT / "kernel" / "include"]
MISTAKES = ["rx.pop()", "rx.try_pop()", "rx.try_pop_for(std::chrono::seconds(1))",
            "rx.receive([](auto) {})", "rx.try_receive([](auto) {})",
            "rx.receive_at_least(2, [](auto) {})", "for (int item : rx) (void)item"]

ENDS = """
#include <weir/broadcast.hpp>
#include <weir/message_channel.hpp>
weir::Sender<int> tx;
weir::Receiver<int, char> rx;
weir::Receiver<int> plain;
weir::MessageReceiver messages;
weir::Tap<int, char> tap;
"""

WITHOUT_EXCEPTIONS = """
#include <weir/message_channel.hpp>
#include <weir/wait_set.hpp>
int main() {
  auto [tx, rx] = weir::make_channel<int>({.capacity = 4});
  weir::WaitSet set;
  set.add(rx);
  if (!tx.push(7) || set.wait() != 0 || rx.pop() != 7) return 1;
  tx.reserve_exactly(5);
}
"""


class Mistakes(ProgramTest):
    def test_each_gets_one_error_that_says_what_to_do(self):
        source = self.write("mistakes.cpp", "#include <weir/channel.hpp>\n" + "".join(
            f"void f{i}(weir::Receiver<int, char>& rx) {{ {call}; }}\n"
            for i, call in enumerate(MISTAKES)))
        done = self.run_program("g++", *FLAGS, "-fsyntax-only", source, status=1)
        errors = [line for line in done.stderr.splitlines() if "error:" in line]
        self.assertEqual(len(errors), len(MISTAKES), errors)
        for error in errors:
            self.assertIn("has_signals_so_use_receive_with_a_signal_handler", error)

    def test_a_wrong_handler_or_a_dropped_result_gets_one_error_that_names_it(self):
        mistakes = {
            "rx.receive([](const int&) {}, [](char) {})": "takes_a_span_of_items",
            "plain.receive([](const int&) {})": "takes_a_span_of_items",
            "rx.receive([](auto) {}, [](char) { return false; })": "the_signal_and_returns_void",
            "messages.receive([](auto) { return false; })": "span_of_bytes_and_returns_void",
            "tap.receive([](auto) {}, [](char) {})": "and_for_a_gap",
            "plain.try_pop()": "nodiscard",
            "tx.try_push(1)": "nodiscard"}
        source = self.write("handlers.cpp", ENDS + "".join(
            f"void f{i}() {{ {call}; }}\n" for i, call in enumerate(mistakes)))
        done = self.run_program("g++", *FLAGS, "-fsyntax-only", source, status=1)
        errors = [line for line in done.stderr.splitlines() if "error:" in line]
        self.assertEqual(len(errors), len(mistakes), errors)
        for error, words in zip(errors, mistakes.values()):
            self.assertIn(words, error)

    def test_without_exceptions_an_error_ends_the_program_with_its_message(self):
        self.run_program("g++", *FLAGS, "-fno-exceptions", self.write("a.cpp", WITHOUT_EXCEPTIONS))
        done = self.run_program("./a.out", status=-signal.SIGABRT)
        self.assertEqual(done.stderr, "weir: a block of 5 items is longer than the capacity, 4\n")


if __name__ == "__main__":
    unittest.main()
