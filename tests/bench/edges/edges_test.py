"""The benchmark of edges runs, with each contender checking its own items."""

import json
import os
import unittest

import harness


class EdgesTest(harness.ProgramTest):
    def test_every_kind_of_edge_is_measured_and_drawn(self):
        self.run_program(harness.ROOT / "scripts" / "bench", "edges", "report", "--rounds=3",
                         env={**os.environ, "WEIR_BIN": str(harness.BIN),
                              "LSAN_OPTIONS": "detect_leaks=0"})
        for part, names in (("edges", {"fused", "thread", "process", "MPI"}),
                            ("MPI", {"MPI", "bare, 1 at a time", "bare, 8 at a time"})):
            standings = json.loads((self.folder / "report" / f"{part}.json").read_text())
            self.assertEqual({each["contender"] for each in standings["standings"]}, names)
            self.assertIn("<svg", (self.folder / "report" / f"{part}.svg").read_text())


if __name__ == "__main__":
    unittest.main()
