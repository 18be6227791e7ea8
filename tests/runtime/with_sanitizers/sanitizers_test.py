"""The runtime, its transports and the C library are clean under sanitizers, with no suppression."""

import os
import re
import sys
import unittest

import jobs
import transport_test
from harness import BIN, ProgramTest, with_fixed_addresses

NAMES = {"thread": "ThreadSanitizer", "address": "AddressSanitizer"}
# These measure time or count sleeps, which means nothing in so slow a build.
TIMED = "an idle graph takes*,workers that share a CPU with a busy*,a node wakes only*"
TIMED_JOBS = "a_silent_job_sleeps|names_the_slow_node|more_rings_than"


class SanitizersTest(ProgramTest):
    def check(self, sanitizer, program, *command, **environment):
        """Runs a command that uses the program. Reports go to files, so that those of a job which
        is meant to fail are seen too."""
        for tool in ("ASAN", "TSAN", "UBSAN"):
            environment[f"{tool}_OPTIONS"] = f"log_path={self.folder / 'report'}"
        needed = self.run_program("readelf", "--dynamic", BIN / sanitizer / program).stdout
        self.assertIn(f"lib{sanitizer[0]}san.so", needed)
        try:
            self.run_program(*with_fixed_addresses(), *command, timeout=900,
                             env={**os.environ, **environment})
        finally:
            reports = "".join(path.read_text() for path in self.folder.glob("report.*"))
            self.assertNotRegex(reports, f"{NAMES[sanitizer]}|LeakSanitizer:|runtime error")

    def check_suite(self, sanitizer, program):
        self.check(sanitizer, program, BIN / sanitizer / program, f"--test-case-exclude={TIMED}",
                   RC_PARAMS="seed=20140824 max_success=5", WEIR_RANDOM_GRAPHS="12")

    def check_jobs(self, sanitizer, cases):
        names = [f"transport_test.{cases.__name__}.{name}"
                 for name in unittest.TestLoader().getTestCaseNames(cases)
                 if not re.search(TIMED_JOBS, name)]
        self.assertTrue(names)
        self.check(sanitizer, "test_job", sys.executable, "-B", "-m", "unittest", *names,
                   WEIR_BIN=str(BIN / sanitizer))

    def test_graphs_have_no_data_race(self):
        self.check_suite("thread", "test_graph")

    def test_graphs_have_no_bad_access_and_no_leak(self):
        self.check_suite("address", "test_graph")

    def test_input_and_output_have_no_bad_access_and_no_leak(self):
        self.check_suite("address", "test_io")

    def test_jobs_on_processes_have_no_data_race(self):
        self.check_jobs("thread", transport_test.ProcessTest)

    def test_jobs_on_processes_have_no_bad_access_and_no_leak(self):
        self.check_jobs("address", transport_test.ProcessTest)

    # ThreadSanitizer cannot see how Open MPI's own threads synchronise, so it does not run ranks.
    @unittest.skipUnless(jobs.HAS_MPI, "built without MPI")
    def test_jobs_on_ranks_have_no_bad_access(self):
        self.check_jobs("address", transport_test.RankTest)

    def test_the_c_library_has_no_bad_access_and_no_leak(self):
        self.check("address", "interface_c", BIN / "address" / "interface_c")


if __name__ == "__main__":
    unittest.main()
