"""What the tests of whole programs share."""

import os
import pathlib
import platform
import shutil
import subprocess
import tempfile
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]
BIN = pathlib.Path(os.environ.get("WEIR_BIN", ROOT / "build" / "bin"))
WEIR = BIN / "weir"
CPUS = sorted(os.sched_getaffinity(0))
# scripts/check-release asks for the long form of a suite: every search, compiler and sanitizer.
LONG = os.environ.get("WEIR_LONG_TESTS") == "1"
long_form_only = unittest.skipUnless(LONG, "scripts/check-release runs it")


def sanitized():
    """Sanitizers are slow, add memory, and reserve more address space than any cap allows."""
    return b"san_init" in WEIR.read_bytes()


def with_fixed_addresses():
    """Older sanitizers crash where the kernel randomises more address bits than they expect."""
    prefix = ["setarch", platform.machine(), "--addr-no-randomize"]
    works = shutil.which("setarch") and subprocess.run(
        [*prefix, "true"], stderr=subprocess.DEVNULL).returncode == 0
    return prefix if works else []


class ProgramTest(unittest.TestCase):
    """Gives each test an empty working folder, `self.folder`."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="weir-test-")
        self.addCleanup(scratch.cleanup)
        self.folder = pathlib.Path(scratch.name)

    def run_program(self, *command, status=0, timeout=120, **options):
        """Runs a command, checks its exit status, and returns the finished process."""
        options = {"cwd": self.folder, "text": True, "stdout": subprocess.PIPE,
                   "stderr": subprocess.PIPE, **options}
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        done = subprocess.run([str(word) for word in command], timeout=timeout, **options)
        self.assertEqual(done.returncode, status, f"{command}\n{done.stderr}")
        return done

    def weir(self, *arguments, **options):
        return self.run_program(WEIR, *arguments, **options)

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def real_data(self, name):
        """A file of the real inputs, which are not part of the project."""
        folder = os.environ.get("WEIR_TEST_DATA")
        if not folder:
            self.skipTest("WEIR_TEST_DATA is not set")
        return pathlib.Path(folder).resolve() / name
