"""The channel's benchmark runs its contenders, each of which checks every item, and draws them."""

import json
import os
import sys
import unittest

from harness import BIN, CPUS, ROOT, ProgramTest


class ContestsTest(ProgramTest):
    @unittest.skipIf(len(CPUS) < 2, "the peers spin")
    def test_every_kind_of_contest_delivers_its_items(self):
        kinds = ["push and pop, 64 bytes", "bulk/capacity 1024", "round trip, 8 bytes",
                 "signals, one in 16 ", "processes, 8 bytes, capacity 1024",
                 "processes, bulk/capacity 1024", "plain ring/8 bytes, capacity 1024",
                 "edges, capacity 1024/a signal in 16"]
        table = self.run_program(BIN / "bench_channel", "--rounds=1",
                                 f"--benchmark_filter=^({'|'.join(kinds)})", timeout=400).stdout
        for kind in kinds:
            self.assertIn("\n" + kind, table)

    def test_the_script_draws_the_contests_that_one_cpu_allows(self):
        self.run_program(
            ROOT / "scripts" / "bench", "channel", "report", "--rounds=1",
            env={**os.environ, "WEIR_BIN": str(BIN), "WEIR_PYTHON": sys.executable},
            preexec_fn=lambda: os.sched_setaffinity(0, CPUS[:1]))
        report = self.folder / "report"
        self.assertEqual(sorted(path.name for path in report.iterdir()),
                         ["one-CPU.json", "one-CPU.svg", "one-CPU.txt"])
        rows = json.loads((report / "one-CPU.json").read_text())["standings"]
        self.assertEqual(rows[0]["contender"], "weir")
        self.assertIn("mutex and condition variables", (report / "one-CPU.svg").read_text())


if __name__ == "__main__":
    unittest.main()
