"""A case that cannot run is noted, and a suite in which none could run is no pass."""

import os
import sys
import unittest

from harness import BIN, ROOT, ProgramTest

PASSES = "    def test_passes(self): pass\n"
FAILS = "    def test_fails(self): self.fail()\n"
SKIPS = "    def test_skips(self): self.skipTest('no such device')\n"


class Skips(ProgramTest):
    def notes_of(self, *command, status):
        notes = self.write("notes", "")
        self.run_program(*command, status=status,
                         env={**os.environ, "WEIR_SKIPPED_CASES": str(notes)})
        return notes.read_text()

    def python_notes(self, cases, status):
        file = self.write("a_test.py", "import unittest\nclass A(unittest.TestCase):\n" + cases)
        return self.notes_of(sys.executable, "-B", ROOT / "tests" / "support" / "run_suite.py",
                             file, status=status)

    def test_a_python_suite_passes_only_if_a_case_did(self):
        for cases, status in ((SKIPS, 77), (SKIPS + PASSES, 0), (SKIPS + FAILS, 1)):
            self.assertEqual(self.python_notes(cases, status),
                             "Skipped: a_test.A.test_skips (no such device)\n")

    def test_a_python_suite_with_no_case_fails(self):
        self.python_notes("    pass\n", status=1)

    def test_a_doctest_suite_passes_only_if_a_case_did(self):
        for cases, status in (("returns*", 77), ("returns*,passes", 0), ("returns*,fails", 1)):
            notes = self.notes_of(BIN / "test_skipping", f"--test-case={cases}", status=status)
            self.assertEqual(notes, "Skipped: returns early (no such device)\n"
                                    "Skipped: is decorated (it cannot run here)\n")


if __name__ == "__main__":
    unittest.main()
