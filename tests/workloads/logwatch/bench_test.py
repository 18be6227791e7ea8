"""The graph benchmarks check their own results, so one round of each is a test."""

import unittest

import harness
from logs import attack


class Benchmarks(harness.ProgramTest):
    def test_every_contender_gives_the_right_result(self):
        if not (harness.BIN / "bench_graph").exists():
            self.skipTest("the benchmarks are not built")
        table = self.run_program(harness.ROOT / "scripts" / "bench", "graph", "report",
                                 "--rounds=1", timeout=300).stdout
        self.assertIn("badly placed", (self.folder / "report" / "lessons.svg").read_text())
        for contender in ("oneTBB pipeline, batched", "plain loop", "width 2", "badly placed"):
            self.assertIn(contender, table)

    def test_the_comparison_with_grep_repeats_a_log_to_the_size_asked_for(self):
        done = self.run_program(harness.ROOT / "bench/graph/against_grep.py", harness.WEIR,
                                self.write("log", attack()), "--lines", 100, "--rounds", 2)
        self.assertIn("102 lines", done.stdout)


if __name__ == "__main__":
    unittest.main()
