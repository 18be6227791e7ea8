"""The benchmark suites run, check their results, and save what the chart script reads."""

import json
import sys
import unittest

from harness import BIN, CPUS, ROOT, ProgramTest


class ContestsTest(ProgramTest):
    def standings(self, suite, contest, rounds):
        self.run_program(BIN / suite, f"--benchmark_filter={contest}", f"--rounds={rounds}",
                         "--json=suite.json")
        return json.loads((self.folder / "suite.json").read_text())["standings"]

    def test_a_suite_reports_each_contender_against_the_first(self):
        rows = self.standings("bench_kernels", "fused", 2)
        self.assertEqual({(row["contest"], row["rounds"]) for row in rows},
                         {("sums/fused variance", 2)})
        for row in rows:
            self.assertAlmostEqual(
                row["first_over_this"] * row["per_second"] / rows[0]["per_second"], 1, places=2)
        self.run_program(sys.executable, "-B", ROOT / "scripts" / "plot", "chart", "suite.json",
                         "suite.svg")
        self.assertIn(rows[0]["contender"], (self.folder / "suite.svg").read_text())

    @unittest.skipIf(len(CPUS) < 2, "the peers spin")
    def test_the_graph_gives_right_variances_on_every_queue(self):
        rows = self.standings("bench_variance", "90%", 3)
        self.assertEqual({row["contest"] for row in rows}, {"variance graph, buffer 64/90% zeros"})

    def test_the_comparison_with_numpy_checks_the_answers_and_reports_both(self):
        done = self.run_program(sys.executable, ROOT / "bench" / "variance" / "against_numpy.py",
                                BIN / "weir", "--mib", 1, "--rounds", 1)
        self.assertRegex(done.stdout, r"(?s)weir .* MiB.*NumPy .* MiB.*times as fast")

    def test_bad_arguments_are_refused(self):
        for argument in ("--rounds=0", "--fast", "--benchmark_filter=nothing"):
            self.run_program(BIN / "bench_kernels", argument, status=2)


if __name__ == "__main__":
    unittest.main()
