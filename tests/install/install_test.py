"""What `cmake --install` and CPack give works away from the checkout."""

import os
import re
import shutil
import unittest

from consumers import HELLO, PRIMES, ConsumerTest
from harness import BIN, ROOT
from pages import run_commands

COMMANDS = ["channels", "compare", "logwatch", "plot", "reproduce", "sweep", "topology", "variance"]


class Installed(ConsumerTest):
    def install(self):
        """Returns a prefix that was moved after the installation."""
        self.run_program("cmake", "--install", BIN.parent, "--prefix", self.folder / "first")
        return (self.folder / "first").rename(self.folder / "moved prefix")

    def test_the_commands_of_the_manual_install_compile_and_package(self):
        (self.folder / "build").symlink_to(BIN.parent)
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        printed = run_commands(self, ROOT / "docs" / "install.md", HOME=str(self.folder))
        self.assertIn(HELLO, printed)
        self.assertIn(PRIMES, printed)

        package, = self.folder.glob("weir_*.deb")
        depends = self.run_program("dpkg-deb", "--field", package, "Depends").stdout
        for name in ("libhwloc", "liburing", "libhwy", "libfmt", "zlib1g", "python3-matplotlib",
                     "python3-scipy"):
            self.assertIn(name, depends)
        self.run_program("dpkg-checkbuilddeps", "-d", depends.strip(),
                         self.write("control", "Source: user\n"))
        self.run_program("dpkg-deb", "--extract", package, "unpacked")
        self.assertEqual(self.run_program("unpacked/usr/bin/weir", "--version").stdout,
                         self.weir("--version").stdout)

    def test_find_package_gives_the_whole_interface_of_every_release(self):
        build = self.configure("found", f"-DCMAKE_PREFIX_PATH={self.install()}")
        self.build(build)
        self.assertEqual(self.run_program(build / "hello").stdout, HELLO)
        self.check_that_hello_inherits_only_the_standard(build)
        self.run_program(build / "interface", "--buffer", 3, "kept")
        self.run_program(build / "interface_0_2")
        self.run_program(build / "interface_0_3")

    def test_reproduce_draws_with_the_installed_files_alone(self):
        prefix = self.install()
        for file in prefix.rglob("*"):
            if file.suffix in (".cmake", ".pc", ".py") or file.parent.name == "bin":
                self.assertNotIn(bytes(ROOT / "scripts"), file.read_bytes(), file)
                self.assertNotIn(bytes(BIN.parent), file.read_bytes(), file)
        self.run_program(prefix / "bin" / "weir", "reproduce", "--output-dir", "out",
                         "--repeats", 1, "--duration", 0.0001)
        for name in ("results.csv", "figure2.svg", "figure2.png", "report.html"):
            self.assertGreater((self.folder / "out" / name).stat().st_size, 1000)

    def test_the_manual_page_and_the_completion_know_every_flag(self):
        share = self.install() / "share"
        page = self.run_program("man", "--warnings", "-l", share / "man" / "man1" / "weir.1",
                                env={**os.environ, "LC_ALL": "C", "MANWIDTH": "200"})
        self.assertEqual(page.stderr, "")

        def complete(*words):
            script = ('source "$0"; COMP_WORDS=(weir "$@"); COMP_CWORD=$#; _weir; '
                      'echo "${COMPREPLY[@]}"')
            file = share / "bash-completion" / "completions" / "weir"
            return self.run_program("bash", "-c", script, file, *words).stdout.split()

        self.assertEqual(sorted(complete("")), ["--help", "--version", *COMMANDS])
        self.assertEqual(complete("variance", "--mode", "t"), ["tagging"])
        for command in COMMANDS:
            usage = self.weir(command, "--help").stdout
            self.assertIn(f"  weir {command}", usage.partition("Examples")[2])
            flags = set(re.findall(r"^  (?:-\w,)?(--[\w-]+)", usage, re.MULTILINE))
            self.assertEqual(set(complete(command, "--")), flags)
            for flag in flags:
                self.assertIn(flag, page.stdout)


if __name__ == "__main__":
    unittest.main()
