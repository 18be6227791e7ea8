"""The C library is built and installed without the runtime, and serves programs in C alone."""

import os
import re
import shlex
import unittest

from consumers import ConsumerTest
from harness import ROOT


class WithoutTheRuntime(ConsumerTest):
    def test_cmake_and_pkg_config_find_a_library_that_exports_only_its_header(self):
        self.run_program("cmake", "-S", ROOT, "-B", "alone", "-DWEIR_BUILD_RUNTIME=OFF",
                         "-DCMAKE_BUILD_TYPE=None", "-DCMAKE_INSTALL_LIBDIR=lib")
        self.build("alone")
        self.run_program("cmake", "--install", "alone", "--prefix", self.folder / "first")
        prefix = (self.folder / "first").rename(self.folder / "moved")

        build = self.configure("in_c", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.build(build)
        self.run_program(build / "interface")
        self.run_program(build / "interface_0_3")

        paths = {**os.environ, "PKG_CONFIG_PATH": str(prefix / "lib" / "pkgconfig"),
                 "LD_LIBRARY_PATH": str(prefix / "lib")}
        flags = self.run_program("pkg-config", "--cflags", "--libs", "weir-c", env=paths).stdout
        self.run_program("cc", "-std=c11", build.parent / "interface-0.2.c", *shlex.split(flags))
        self.run_program("./a.out", env=paths)

        exported = self.run_program("nm", "--dynamic", "--defined-only", "--just-symbols",
                                    prefix / "lib" / "libweir.so").stdout.split()
        header = (prefix / "include" / "weir" / "weir.h").read_text()
        self.assertEqual(sorted(exported), sorted(re.findall(r" (weir_\w+)\(", header)))


if __name__ == "__main__":
    unittest.main()
