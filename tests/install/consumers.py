"""Other people's projects, built outside the checkout."""

import json
import shutil

from harness import CPUS, ROOT, ProgramTest

HELLO = "sum: 500500\n"
PRIMES = "9592 primes\n8392 primes\n8013 primes\n"


class ConsumerTest(ProgramTest):
    def configure(self, project, *definitions):
        """Returns the build folder of a copy of one of the projects in consumer/."""
        source = self.folder / project
        shutil.copytree(ROOT / "tests" / "install" / "consumer" / project, source)
        for file in ("examples/hello.cpp", "examples/primes.cpp", "examples/count_pixels.c",
                     "tests/compatibility/interface-0.2.c", "tests/compatibility/interface-0.2.cpp",
                     "tests/compatibility/interface-0.1.cpp",
                     "tests/compatibility/interface-0.3.c",
                     "tests/compatibility/interface-0.3.cpp"):
            shutil.copy(ROOT / file, source)
        self.run_program("cmake", "-S", source, "-B", source / "build", "-G", "Unix Makefiles",
                         "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *definitions)
        return source / "build"

    def build(self, folder, target="all"):
        self.run_program("cmake", "--build", folder, "--target", target, "--parallel", len(CPUS),
                         timeout=500)

    def check_that_hello_inherits_only_the_standard(self, folder):
        entry, = (entry for entry in json.loads((folder / "compile_commands.json").read_text())
                  if entry["file"].endswith("hello.cpp"))
        flags = [word for word in entry["command"].split()
                 if word.startswith("-") and not word.startswith(("-I", "-isystem", "-o", "-c"))]
        self.assertIn(flags, (["-std=gnu++20"], ["-std=gnu++2a"]))
        link = (folder / "CMakeFiles" / "hello.dir" / "link.txt").read_text()
        self.assertNotRegex(link, r" -l|\.a\b|\.so\b")
