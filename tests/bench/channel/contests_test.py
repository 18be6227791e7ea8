"""The channel's benchmark runs its contenders, each of which checks every item, and draws them."""

import glob
import json
import os
import sys
import unittest

from harness import BIN, CPUS, ROOT, ProgramTest


def leftovers():
    patterns = ("/tmp/weir-bench-*", "/dev/shm/weir-bench-*", "/dev/shm/iceoryx*")
    return {path for pattern in patterns for path in glob.glob(pattern)}


class ContestsTest(ProgramTest):
    @unittest.skipIf(len(CPUS) < 2, "the peers spin")
    def test_every_kind_of_contest_delivers_its_items(self):
        kinds = ["push and pop, 32 bytes", "push and pop, 1024 bytes", "calls",
                 "bulk/capacity 1024", "round trip, 8 bytes", "round trip, 48 bytes",
                 "signals, one in 16 ", "processes, 8 bytes, capacity 1024",
                 "processes, bulk/capacity 1024", "plain ring/8 bytes, capacity 1024",
                 "edges, capacity 1024/a signal in 16", "producers, 8 on one",
                 "batch/capacity 1024", "push_range/capacity 1024", "sets, ",
                 "broadcast, 40 bytes to 4", "taps"]
        table = self.run_program(BIN / "bench_channel", "--rounds=1",
                                 f"--benchmark_filter=^({'|'.join(kinds)})", timeout=400).stdout
        for kind in kinds:
            self.assertIn("\n" + kind, table)

    @unittest.skipIf(len(CPUS) < 2, "the peers spin")
    def test_only_the_contenders_that_are_asked_for_run(self):
        saved, _ = self.saved("calls|bulk", "--contenders=^weir, (peek|wait set)$")
        self.assertCountEqual(
            [row["contender"] for row in saved["standings"] + saved["without_figure"]],
            ["weir, peek", "weir, wait set"])
        for pattern, cause in (("nobody", "no contender"), ("(", "regular expression")):
            done = self.run_program(BIN / "bench_channel", "--benchmark_filter=^calls",
                                    f"--contenders={pattern}", status=2)
            self.assertIn(cause, done.stderr)

    @unittest.skipIf(len(CPUS) < 2, "the peers spin")
    def test_every_case_of_the_overview_is_a_contest(self):
        sys.path.append(str(ROOT / "scripts" / "plot"))
        from weir_plot.peers import TITLES
        listed = self.run_program(BIN / "bench_channel", "--benchmark_list_tests").stdout
        for contest in TITLES:
            self.assertIn(contest + "/iterations", listed)

    def saved(self, contests, *flags):
        done = self.run_program(BIN / "bench_channel", "--rounds=1", "--json=saved.json", *flags,
                                f"--benchmark_filter=^({contests})", timeout=400)
        saved = json.loads((self.folder / "saved.json").read_text())
        if not saved["standings"]:
            self.skipTest("the cores moved in the only round")
        return saved, done

    @unittest.skipIf(len(CPUS) < 2, "the peers spin")
    def test_messages_arrive_whole_and_the_peers_leave_nothing_behind(self):
        before = leftovers()
        saved, done = self.saved("messages, 4096|broadcast, messages of 4096")
        self.assertEqual(leftovers(), before)
        self.assertTrue(saved["peers"])
        for name, version in saved["peers"].items():
            self.assertIn(f"{name} {version}\n", done.stdout)

    @unittest.skipIf(len(CPUS) < 2, "the peers spin")
    def test_a_paced_contest_saves_and_draws_its_readings(self):
        saved, _ = self.saved("latency, 5000 ")
        for row in saved["standings"]:
            readings = row["readings"]
            self.assertIsNone(row["first_over_this"])
            self.assertTrue(0 < readings["median_ns"] <= readings["p99_ns"] <= readings["p99.9_ns"])
            self.assertTrue(0 < readings["receiver_cpu_percent"] < 110)
        self.run_program(sys.executable, "-B", ROOT / "scripts" / "plot", "chart", "saved.json",
                         "saved.svg")
        self.assertIn("99.9th percentile", (self.folder / "saved.svg").read_text())

    @unittest.skipIf(len(CPUS) < 2, "a bystander needs a CPU of its own")
    def test_the_count_of_interrupts_sees_those_of_membarrier(self):
        saved, _ = self.saved("interrupts")
        if any(row["contender"].startswith("control") for row in saved["without_figure"]):
            self.skipTest("the cores moved in the control's only round")
        [control] = [row for row in saved["standings"] if row["contender"].startswith("control")]
        self.assertGreater(control["readings"]["call_interrupts_per_second"], 0)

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

    def test_the_script_refuses_a_commit_that_is_none_before_it_builds(self):
        for suite in ("channel", "experiment"):
            done = self.run_program(ROOT / "scripts" / "bench", suite, "--against=no-such",
                                    status=2)
            self.assertIn("'no-such', which is not a commit", done.stderr)


if __name__ == "__main__":
    unittest.main()
