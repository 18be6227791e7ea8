"""scripts/reproduce, which is the README's first command, leaves a build that can be installed."""

import os
import re
import shutil
import unittest

from harness import ROOT, ProgramTest

# Configures as usual. In place of a build it saves the commands that the build would run.
DRY_CMAKE = """#!/bin/sh
[ "$1" = --build ] || exec {cmake} "$@"
{cmake} "$@" -- -t commands >commands.txt
"""


class Reproduce(ProgramTest):
    def test_it_builds_every_file_that_is_installed(self):
        clone = self.folder / "clone"
        shutil.copytree(ROOT, clone, ignore=lambda folder, names: [
            name for name in names if folder == str(ROOT) and name.startswith((".", "build"))])
        (clone / "scripts" / "setup").write_text("#!/bin/sh\n")
        self.write("cmake", DRY_CMAKE.format(cmake=shutil.which("cmake"))).chmod(0o755)
        path = os.pathsep.join([str(self.folder), os.environ["PATH"]])
        self.run_program(clone / "scripts" / "reproduce", env={**os.environ, "PATH": path},
                         status=127)  # there is no weir to run at the end

        build = clone.resolve() / "build"
        rules = (build / "cmake_install.cmake").read_text()
        installed = set(re.findall(f'"{re.escape(str(build))}/([^"$]+)"', rules))
        self.assertIn("bin/weir", installed)
        commands = (clone / "commands.txt").read_text()
        # One program writes the manual page and the completion, and its command names neither.
        made = commands + " cli/weir.1 cli/weir.bash" * ("&& " + str(build / "cli") in commands)
        self.assertEqual([name for name in sorted(installed)
                          if not (build / name).exists() and name not in made], [])


if __name__ == "__main__":
    unittest.main()
