"""The channel is clean under the sanitizers of both compilers, with no suppressions."""

import os
import shutil
import unittest

from harness import ROOT, ProgramTest, long_form_only, with_fixed_addresses


class SanitizersTest(ProgramTest):
    def check(self, compiler, sanitizers, finding):
        self.assertTrue(shutil.which(compiler), f"{compiler} is not installed")
        self.run_program(compiler, "-std=c++20", "-O0", "-g1", "-pthread", "-Wall", "-Wextra",
                         "-Werror", f"-fsanitize={sanitizers}", "-fno-sanitize-recover=all",
                         "-D_GLIBCXX_ASSERTIONS", "-I", ROOT / "kernel" / "include",
                         ROOT / "tests" / "kernel" / "stress.cpp", "-o", "stress", timeout=300)
        command = [*with_fixed_addresses(), "./stress"]
        plain = {name: value for name, value in os.environ.items() if "SAN_OPTIONS" not in name}
        done = self.run_program(*command, env=plain)
        self.assertEqual((done.stdout, done.stderr), ("all arrived in order\n", ""))

        options = "exitcode=66:symbolize=0"
        faulty = {**plain, "TSAN_OPTIONS": options, "ASAN_OPTIONS": options}
        self.assertIn(finding, self.run_program(*command, "--faulty", env=faulty, status=66).stderr)

    def test_threads_under_gcc(self):
        self.check("g++", "thread", "data race")

    @long_form_only
    def test_threads_under_clang(self):
        self.check("clang++", "thread", "data race")

    def test_addresses_and_undefined_behaviour_under_gcc(self):
        self.check("g++", "address,undefined", "heap-use-after-free")

    @long_form_only
    def test_addresses_and_undefined_behaviour_under_clang(self):
        self.check("clang++", "address,undefined", "heap-use-after-free")


if __name__ == "__main__":
    unittest.main()
