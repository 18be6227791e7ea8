"""Times a Python receiver against one in C++, and against multiprocessing.Queue.

Run it with a Python that has weir. Every receiver sums the arrays of float64 that it gets, and the
sum is checked. The contenders take turns, with the sender and the receiver pinned to two CPUs.
"""

from __future__ import annotations

import argparse
import contextlib
import functools
import itertools
import multiprocessing
import os
import statistics
import subprocess
import time
from typing import Any, Callable, Iterator, NamedTuple

import numpy as np
import weir

KIB = 1 << 10
MIB = 1 << 20
DEPTH = 8  # arrays in flight, for every contender
CPUS = sorted(os.sched_getaffinity(0))
NAME = f"weir-bench-{os.getpid()}"
FORK = multiprocessing.get_context("fork")


class Stream(NamedTuple):
    """`arrays` of `length` ones, after two untimed laps of the ring and a signal."""

    length: int
    arrays: int

    def command(self, program: str, role: str) -> list[str]:
        return [program, role, NAME, *map(str, (DEPTH * self.length, self.length, self.arrays))]

    def options(self) -> dict[str, Any]:
        return {"dtype": "f8", "signal_dtype": "u8", "capacity": DEPTH * self.length,
                "signal_capacity": 1}

    def play(self, send: Callable[[Any], None], signal: Callable[[int], None]) -> None:
        ones = np.ones(self.length)
        for _ in range(2 * DEPTH):
            send(ones)
        signal(0)
        for _ in range(self.arrays):
            send(ones)


class Lap(NamedTuple):
    seconds: float
    total: float


@contextlib.contextmanager
def sender(send: Callable[[], object]) -> Iterator[None]:
    def run() -> None:
        os.sched_setaffinity(0, [CPUS[-1]])
        send()

    process = FORK.Process(target=run, daemon=True)
    process.start()
    yield
    process.join()


def summed(parts: Iterator[Any]) -> Lap:
    start = total = 0.0
    with contextlib.suppress(weir.Closed):
        for part in parts:
            if isinstance(part, np.ndarray):
                total += part.sum()
            else:
                start, total = time.perf_counter(), 0.0
    return Lap(time.perf_counter() - start, total)


def received(rx: weir.Receiver, count: int | None) -> Lap:
    if count is None:
        return summed(rx)
    return summed(rx.receive(count=count) for _ in itertools.count())


def borrowed(rx: weir.Receiver, count: int | None) -> Lap:
    start = total = 0.0
    with contextlib.suppress(weir.Closed):
        while True:
            with rx.borrow(count=count) as part:
                if isinstance(part, np.ndarray):
                    total += part.sum()
                else:
                    start, total = time.perf_counter(), 0.0
    return Lap(time.perf_counter() - start, total)


def cpp_to_cpp(program: str, stream: Stream) -> Lap:
    with sender(lambda: subprocess.run(stream.command(program, "send"), check=True)):
        return Lap(*map(float, subprocess.check_output(stream.command(program, "receive")).split()))


def cpp_to_python(program: str, read: Callable[[weir.Receiver, int | None], Lap], stream: Stream,
                  one_by_one: bool = False) -> Lap:
    with sender(lambda: subprocess.run(stream.command(program, "send"), check=True)):
        with weir.open_receiver(NAME, **stream.options()) as rx:
            return read(rx, stream.length if one_by_one else None)


def python_to_python(stream: Stream) -> Lap:
    def send() -> None:
        with weir.open_sender(NAME, **stream.options()) as tx:
            stream.play(tx.send, tx.signal)

    with sender(send), weir.open_receiver(NAME, **stream.options()) as rx:
        return summed(rx)


def through_a_queue(stream: Stream) -> Lap:
    queue = FORK.Queue(DEPTH)
    with sender(lambda: stream.play(queue.put, queue.put)):
        return summed(queue.get() for _ in range(2 * DEPTH + stream.arrays + 1))


def compare(title: str, contenders: dict[str, Callable[[Stream], Lap]], stream: Stream,
            rounds: int) -> None:
    """Prints each contender's speed, and its ratio to the first one's."""
    rates: dict[str, list[float]] = {name: [] for name in contenders}
    for turn in range(rounds):
        for name in list(contenders)[::-1 if turn % 2 else 1]:
            lap = contenders[name](stream)
            if lap.total != stream.length * stream.arrays:
                raise SystemExit(f"{name} got the wrong sum, {lap.total}")
            rates[name].append(8 * lap.total / lap.seconds / 1e9)

    print(title)
    baseline = next(iter(rates.values()))
    for name, own in rates.items():
        ratios = [rate / base for rate, base in zip(own, baseline)]
        verdict = (f", {statistics.median(ratios):.2f} times as fast "
                   f"({min(ratios):.2f} to {max(ratios):.2f})")
        print(f"  {name:26}{statistics.median(own):6.2f} GB/s{'' if own is baseline else verdict}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="bench_bindings")
    parser.add_argument("--mib", type=int, default=256, help="how much is sent in a turn")
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    os.sched_setaffinity(0, [CPUS[0]])

    def stream(size: int) -> Stream:
        return Stream(size // 8, options.mib * MIB // size)

    cpp = functools.partial(cpp_to_cpp, options.program)
    borrow = functools.partial(cpp_to_python, options.program, borrowed)
    receive = functools.partial(cpp_to_python, options.program, received)
    contenders: dict[str, Callable[[Stream], Lap]] = {
        "C++": cpp, "borrow": borrow, "receive": receive}
    compare("From C++, in runs of 64 KiB",
            {**contenders, "borrow, a run at a time": functools.partial(borrow, one_by_one=True),
             "receive, a run at a time": functools.partial(receive, one_by_one=True)},
            stream(64 * KIB), options.rounds)
    compare("From C++, in runs of 1 MiB", contenders, stream(MIB), options.rounds)
    compare("From Python to Python, in arrays of 1 MiB",
            {"multiprocessing.Queue": through_a_queue, "weir": python_to_python}, stream(MIB),
            options.rounds)


if __name__ == "__main__":
    main()
