"""Graphs that would give wrong answers do not compile, and the compiler says why."""

import unittest

from harness import ROOT, ProgramTest

START = """
#include <weir/graph.hpp>
#include <weir/windows.hpp>
using namespace weir;
const auto add = [](auto& sum, int n) { return sum += n; };
const auto key = [](int n) { return n % 2; };
const CountWindow pairs{2};
"""

MISTAKES = [
    ('in.then("a", aggregate(pairs, 0, [](int sum, int n) { return sum + n; }))', "by reference"),
    ('in.then("a", aggregate(SignalWindow{}, key, 0, [](int sum, int n) { sum += n; }))',
     "by reference"),
    ('in.parallel("a", aggregate(pairs, 0L, add))', "state"),
    ('in.parallel("a", map(key) | aggregate(pairs, key, 0, add))', "state"),
    ('in.parallel("a", key, aggregate(pairs, short{}, add) | map(key))', "state"),
    ("source([] { return 1; })", "std::optional"),
]


class Mistakes(ProgramTest):
    def errors(self, expressions, status):
        text = START + "".join(f"void f{i}(Stream<int> in) {{ {expression}; }}\n"
                               for i, expression in enumerate(expressions))
        done = self.run_program("g++", "-std=c++20", "-fsyntax-only", self.write("graph.cpp", text),
                                *(f"-I{folder}" for folder in ROOT.glob("*/include")),
                                status=status)
        return [line for line in done.stderr.splitlines() if "error:" in line]

    def test_each_mistake_gets_one_error_that_names_the_cause(self):
        errors = self.errors([expression for expression, _ in MISTAKES], status=1)
        self.assertEqual(len(errors), len(MISTAKES), errors)
        causes = [cause for _, cause in MISTAKES]
        for cause in set(causes):
            self.assertEqual(sum(cause in error for error in errors), causes.count(cause), errors)

    def test_the_right_forms_compile(self):
        self.errors(['in.then("a", aggregate(pairs, 0, add))',
                     'in.parallel("a", key, filter(key) | aggregate(pairs, key, 0, add))'],
                    status=0)


if __name__ == "__main__":
    unittest.main()
