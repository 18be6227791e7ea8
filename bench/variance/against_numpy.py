"""Times `weir variance` against NumPy's `var` on a cached float64 .npy, as whole processes.

Run it with a Python that has NumPy; it also needs GNU time. The contenders take turns, and their
answers are compared in every round.
"""

import argparse
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

import numpy as np

MIB = 1 << 20
# NumPy saves its answers in binary, which is quicker than printing them as weir does.
NUMPY = "import sys, numpy; numpy.save(sys.stdout.buffer, numpy.load(sys.argv[1]).var(axis=1))"


class Run(NamedTuple):
    seconds: float
    peak_mib: float


def write_input(path: pathlib.Path, mib: int, length: int, zeros: float) -> None:
    random = np.random.default_rng(1)
    rows = mib * MIB // (8 * length)
    step = max(1, MIB // length)
    with open(path, "wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (rows, length)}
        np.lib.format.write_array_header_1_0(file, header)  # type: ignore[no-untyped-call]
        for row in range(0, rows, step):
            values = random.random((min(step, rows - row), length))
            file.write((values * (values >= zeros)).astype("<f8").tobytes())


def run(command: list[str], output: pathlib.Path) -> Run:
    # A child of this process would inherit its peak memory; a child of GNU time does not.
    peak = output.with_suffix(".peak")
    with open(output, "wb") as file:
        start = time.perf_counter()
        subprocess.run(["time", "-f", "%M", "-o", str(peak), *command], stdout=file, check=True)
        seconds = time.perf_counter() - start
    return Run(seconds, int(peak.read_text()) / 1024)


def report(name: str, runs: list[Run]) -> None:
    times = [run.seconds * 1000 for run in runs]
    print(f"{name:6}{statistics.median(times):7.0f} ms ({min(times):.0f} to {max(times):.0f}),"
          f" peak memory {max(run.peak_mib for run in runs):.1f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weir", help="the weir command")
    parser.add_argument("--mib", type=int, default=512, help="the size of the file")
    parser.add_argument("--length", type=int, default=1024, help="values in a row")
    parser.add_argument("--zeros", type=float, default=0.9)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--alone", action="store_true", help="no NumPy, which needs twice the file")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory(prefix="weir-bench-") as name:
        data, ours, theirs = (pathlib.Path(name, file) for file in ("in.npy", "weir", "numpy"))
        write_input(data, options.mib, options.length, options.zeros)
        weir_runs, numpy_runs = [], []
        for _ in range(options.rounds):
            weir_runs.append(run([options.weir, "variance", str(data)], ours))
            if not options.alone:
                numpy_runs.append(run([sys.executable, "-c", NUMPY, str(data)], theirs))
                np.testing.assert_allclose(np.fromfile(ours, sep="\n"), np.load(theirs), rtol=1e-9)

    report("weir", weir_runs)
    if numpy_runs:
        report("NumPy", numpy_runs)
        ratios = [other.seconds / own.seconds for own, other in zip(weir_runs, numpy_runs)]
        print(f"weir is {statistics.median(ratios):.1f} times as fast"
              f" ({min(ratios):.1f} to {max(ratios):.1f} in {len(ratios)} rounds)")


if __name__ == "__main__":
    main()
