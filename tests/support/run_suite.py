"""Runs a unittest file for ctest, and tells it what was skipped. Usage: run_suite.py FILE"""

import os
import pathlib
import sys
import unittest

NOTHING_COULD_RUN = 77


class Result(unittest.TextTestResult):
    passes = 0

    def addSuccess(self, test):
        super().addSuccess(test)
        self.passes += 1

    def addSubTest(self, test, subtest, err):
        super().addSubTest(test, subtest, err)
        self.passes += err is None


def main(file):
    sys.path.insert(0, str(file.parent))
    suite = unittest.defaultTestLoader.loadTestsFromName(file.stem)
    result = unittest.TextTestRunner(verbosity=2, resultclass=Result).run(suite)
    with open(os.environ.get("WEIR_SKIPPED_CASES", os.devnull), "a") as notes:
        notes.writelines(f"Skipped: {test.id()} ({reason})\n" for test, reason in result.skipped)
    if not result.wasSuccessful() or not (result.passes or result.skipped):
        return 1
    return 0 if result.passes else NOTHING_COULD_RUN


if __name__ == "__main__":
    sys.exit(main(pathlib.Path(sys.argv[1]).resolve()))
