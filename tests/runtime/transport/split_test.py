"""Processes and ranks that have the same file each read their own parts of it."""

import random
import struct
import unittest

import harness
import jobs
from commands_test import log
from harness import WEIR

NOISE = "Jan  1 00:00:00 box cron[7]: " + "x" * 900 + "\n"
VALUES = struct.pack("<4099d", *(random.Random(n).random() for n in range(4099)))
INPUTS = {
    "logwatch": ("".join(line + NOISE for line in log(1500).splitlines(True)).encode(), []),
    "variance": (VALUES * 512, ["--dtype", "float64", "--dataset-size", 512]),
}


class Split(harness.ProgramTest):
    def on_two_ranks(self, command, flags, other, **options):
        """The finished job, and how many bytes rank 0 has read."""
        counted = ["sh", "-c", '"$@" && grep rchar /proc/$$/io > count', "sh"]
        first, second = ([WEIR, command, path, *flags, "--mpi"] for path in ("input", other))
        done = self.run_program(*jobs.MPIRUN, "-np", 1, *counted, *first, ":", "-np", 1, *second,
                                **options)
        return done, int((self.folder / "count").read_text().split()[1])

    def test_processes_print_what_a_stream_gives(self):
        for command, (content, flags) in INPUTS.items():
            with open(self.write("input", content)) as stream:
                expected = self.weir(command, "-", *flags, stdin=stream).stdout
            for more in (["--width", 3], ["--width", 4, "--processes", 3, "--buffer", 1]):
                self.assertTrue(self.weir(command, "input", *flags, *more).stdout == expected)

    @unittest.skipUnless(jobs.HAS_MPI, "needs Open MPI")
    def test_ranks_split_a_file_that_both_have(self):
        for command, (content, flags) in INPUTS.items():
            flags = [*flags, "--width", 2]
            expected = self.weir(command, self.write("input", content), *flags).stdout
            read = {}
            for other in ("input", self.write("copy", content), "absent"):
                done, read[other] = self.on_two_ranks(command, flags, other)
                self.assertTrue(done.stdout == expected)
            self.assertLess(read["input"], read["absent"] - 200_000)

    @unittest.skipUnless(jobs.HAS_MPI, "needs Open MPI")
    def test_copies_that_differ_in_one_byte_are_refused(self):
        for command, (content, flags) in INPUTS.items():
            self.write("input", content)
            self.write("count", "rchar: 0")
            changed = content[:5000] + bytes([content[5000] ^ 1]) + content[5001:]
            for other, cause in ((content + b"\n", "size"), (changed, "content")):
                done, _ = self.on_two_ranks(command, flags, self.write("copy", other), status=1)
                self.assertEqual(done.stdout, "")
                self.assertEqual(done.stderr.count(f"rank 1's copy of input differs in {cause}"), 1)


if __name__ == "__main__":
    unittest.main()
