"""Runs clang-tidy on the given sources, by way of the units that the build compiles them in.

Most of its time goes to a unit's headers, so a few large units are much quicker than one run for
each source. A source that the build leaves out is checked by itself.
"""

import argparse
import concurrent.futures
import json
import os
import pathlib
import re
import subprocess
import sys
import sysconfig

ROOT = pathlib.Path(__file__).resolve().parents[1]
# Debian's default version runs every check on the system's headers too, which doubles the time.
TIDY = ["clang-tidy-22", "--quiet", f"--config-file={ROOT / '.clang-tidy'}",
        "--extra-arg=-Wno-error"]
STAND_ALONE = ["--", "-std=c++20", f"-I{ROOT}", f"-isystem{sysconfig.get_path('include')}",
               *(f"-I{folder}" for folder in ROOT.glob("*/include"))]


def sources_in(unit: pathlib.Path) -> set[pathlib.Path]:
    included = re.findall(r'^#include "(/.*\.cpp)"', unit.read_text(), re.MULTILINE)
    return {unit.resolve(), *(pathlib.Path(path).resolve() for path in included)}


def is_clean(arguments: list[str]) -> bool:
    done = subprocess.run([*TIDY, *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True)
    if done.returncode != 0:
        print(done.stdout, flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=pathlib.Path, help="a folder that CMake has configured")
    parser.add_argument("sources", type=pathlib.Path, nargs="+")
    options = parser.parse_args()

    left = {source.resolve() for source in options.sources}
    runs = []
    for entry in json.loads((options.build / "compile_commands.json").read_text()):
        sources = sources_in(pathlib.Path(entry["file"]))
        if sources & left:
            runs.append([entry["file"], "-p", str(options.build)])
            left -= sources
    runs += [[str(source), *STAND_ALONE] for source in sorted(left)]
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(is_clean, runs))) else 1


if __name__ == "__main__":
    sys.exit(main())
