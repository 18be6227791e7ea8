"""What the tests of `weir variance` share."""

import fractions
import io
import math
import os
import resource
import subprocess

import numpy as np

from harness import WEIR, ProgramTest, sanitized

MIB = 1 << 20
SANITIZED = sanitized()


def exact_variance(values, ddof=0):
    """In exact arithmetic on the stored values, rounded once."""
    values = [fractions.Fraction(*value.as_integer_ratio()) if isinstance(value, np.floating)
              else fractions.Fraction(value.item() if isinstance(value, np.generic) else value)
              for value in values]
    count = len(values)
    if count <= ddof:
        return math.nan
    total = sum(values)
    return float((sum(value * value for value in values) - total * total / count) / (count - ddof))


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(array), version)
    return file.getvalue()


def npy_header(dictionary):
    return b"\x93NUMPY\x02\x00" + len(dictionary).to_bytes(4, "little") + dictionary.encode()


def cap_resources():
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_DATA, ((128 + 16 * os.cpu_count()) * MIB,) * 2)


class VarianceTest(ProgramTest):
    def variance(self, content, *flags, **options):
        """Runs the command on a file with this content, under a cap on memory and time."""
        options.setdefault("preexec_fn", cap_resources)
        return self.weir("variance", self.write("input", content).name, *flags, **options)

    def assert_variances(self, output, expected):
        found = [float(line) for line in output.splitlines()]
        self.assertEqual(len(found), len(expected), output[:200])
        for line, (value, exact) in enumerate(zip(found, expected), 1):
            if not (math.isnan(value) and math.isnan(exact)):
                self.assertLessEqual(abs(value - exact), 1e-9 * exact, f"line {line}: {value}")

    def assert_reads(self, content, datasets, *flags, notes=()):
        """The content holds these datasets, and gets one note for each phrase, or any if None."""
        done = self.variance(content, *flags)
        self.assert_variances(done.stdout, [exact_variance(values) for values in datasets])
        if notes is None:
            return
        self.assertEqual(len(done.stderr.splitlines()), len(notes), done.stderr)
        for note in notes:
            self.assertIn(note, done.stderr)

    def assert_refuses(self, content, *phrases, flags=(), status=1):
        done = self.variance(content, *flags, status=status)
        message = done.stderr.splitlines()[-1]
        for phrase in phrases if status == 2 else (": input: ", *phrases):
            self.assertIn(phrase, message)
        return done

    def stream(self, blocks, *flags):
        """Pipes the blocks through the command. Returns its output and its peak memory."""
        with open(self.folder / "output", "w+") as output:
            process = subprocess.Popen([WEIR, "variance", "-", "--width", "2", *flags],
                                       stdin=subprocess.PIPE, stdout=output, bufsize=0,
                                       preexec_fn=cap_resources)
            with process.stdin as pipe:
                for block in blocks:
                    pipe.write(block)
                with open(f"/proc/{process.pid}/status") as status:
                    peak = next(line for line in status if line.startswith("VmHWM"))
            self.assertEqual(process.wait(120), 0)
            output.seek(0)
            return output.read(), 0 if SANITIZED else int(peak.split()[1]) * 1024
