"""The channel's two example programs print what the manual says."""

import unittest

from harness import BIN, ProgramTest


class ExamplesTest(ProgramTest):
    def test_signals_keep_the_boundaries_of_events_between_threads(self):
        self.assertEqual(self.run_program(BIN / "example_threads").stdout,
                         "event 1: 3.5\nevent 2: 5\nevent 3: 6.5\n")

    def test_a_child_process_sends_every_square(self):
        self.assertEqual(self.run_program(BIN / "example_processes").stdout,
                         f"sum: {sum(i * i for i in range(1, 1001))}\n")


if __name__ == "__main__":
    unittest.main()
