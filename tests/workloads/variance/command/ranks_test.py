"""The command under mpirun."""

import unittest

import numpy as np

import jobs
from harness import WEIR
from variance_case import VarianceTest, npy


@unittest.skipUnless(jobs.HAS_MPI, "needs Open MPI")
class Ranks(VarianceTest):
    def on_ranks(self, count, *flags, **options):
        """Only the first rank starts in the folder that has the input."""
        (self.folder / "elsewhere").mkdir(exist_ok=True)
        command = [WEIR, "variance", "input", "--mpi", *flags]
        return self.run_program(*jobs.MPIRUN, "-np", 1, *command, ":", "-np", count - 1,
                                "--wdir", self.folder / "elsewhere", *command, **options)

    def test_ranks_print_the_bytes_that_threads_do(self):
        random = np.random.default_rng(3)
        rows = (random.integers(-3, 3, length) * 0.3 for length in [5000, *[3, 90] * 1500])
        text = "".join(" ".join(map(str, row)) + "\n" for row in rows)
        array = npy(random.random((900, 700)))
        for content, count, mode in ((text, 2, "auto"), (array, 3, "auto"), (text, 3, "credit")):
            with self.subTest(count=count, mode=mode):
                expected = self.variance(content, "--mode", mode).stdout
                self.assertEqual(self.on_ranks(count, "--mode", mode).stdout, expected)

    def test_results_before_a_fault_are_printed(self):
        self.write("input", "1 3\n" * 5000 + "1 x\n")
        done = self.on_ranks(2, status=1)
        self.assertEqual(done.stdout, "1\n" * 5000)
        self.assertEqual(done.stderr.count("line 5001"), 1)


if __name__ == "__main__":
    unittest.main()
