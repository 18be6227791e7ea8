#!/usr/bin/env python3
"""Times the whole `weir logwatch` process against grep, on a log repeated with advancing dates."""

import argparse
import datetime
import gzip
import os
import pathlib
import statistics
import subprocess
import tempfile
import time

DATE_BYTES = len("Jun  8")


def repeat_log(sample: pathlib.Path, lines: int, output: pathlib.Path) -> int:
    """Writes whole copies of a log with BSD timestamps up to at least `lines`; gives the count."""
    stored = sample.read_bytes()
    text = gzip.decompress(stored) if stored.startswith(b"\x1f\x8b") else stored
    originals = [line + b"\n" for line in text.splitlines()]
    dates = dict.fromkeys(line[:DATE_BYTES] for line in originals)
    copies = -(-lines // len(originals))
    day = datetime.date(2001, 1, 1)
    with output.open("wb") as log:
        for _ in range(copies):
            renamed = {}
            for date in dates:
                renamed[date] = f"{day:%b} {day.day:2}".encode()
                day += datetime.timedelta(days=1)
            log.writelines(renamed[line[:DATE_BYTES]] + line[DATE_BYTES:] for line in originals)
        log.flush()
        os.fsync(log.fileno())  # or the write-back would run beside the measurements
    return copies * len(originals)


def seconds_of(command: list[str]) -> float:
    start = time.perf_counter()
    # Into a pipe: with /dev/null as its output, grep stops at the first match.
    subprocess.run(command, stdout=subprocess.PIPE, env={**os.environ, "LC_ALL": "C"}, check=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weir", help="the weir command")
    parser.add_argument("sample", type=pathlib.Path, help="an sshd log, plain or gzip")
    parser.add_argument("--lines", type=int, default=1_400_000)
    parser.add_argument("--rounds", type=int, default=31)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        log = pathlib.Path(folder, "log")
        lines = repeat_log(arguments.sample, arguments.lines, log)
        print(f"{lines} lines, {log.stat().st_size / 2**20:.0f} MiB, {arguments.rounds} rounds")
        watch = [arguments.weir, "logwatch", str(log)]
        commands = {"grep": ["grep", "-cF", "authentication failure", str(log)],
                    "weir": watch,
                    "weir --rule sample": [*watch, "--rule", "sample"],
                    "weir on one CPU": [*watch, "--cpus", str(min(os.sched_getaffinity(0)))]}
        rounds = [{name: seconds_of(command) for name, command in commands.items()}
                  for _ in range(arguments.rounds)]
    for name in commands:
        low, median, high = statistics.quantiles(each[name] / each["grep"] for each in rounds)
        milliseconds = 1000 * statistics.median(each[name] for each in rounds)
        print(f"{name:20}{milliseconds:7.1f} ms  {median:.2f} times grep's "
              f"(quartiles {low:.2f} to {high:.2f})")


if __name__ == "__main__":
    main()
