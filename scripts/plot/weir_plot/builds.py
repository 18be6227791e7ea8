"""Two weir programs, in short turns: B over A.

A turn is a fresh process that measures each point once, so the luck of a process's memory layout
is part of the scatter. The two turns of a round come in random order, so whatever drifts is as
likely to favour either program."""

import dataclasses
import math
import os
import random
import statistics
import subprocess
import sys
import time
from typing import Callable, Optional, Sequence

from . import files, intervals, results
from .compare import Change, Comparison, Key, Ratio, matched
from .rows import Row
from .text import Failure

# Without --repeats, rounds go on until the intervals are narrow, or the time is up. What the
# intervals say never ends them, since looking again and again would find a change by chance.
FEWEST_ROUNDS = 6  # however long they take
ROUNDS_TO_JUDGE_WIDTH = 30
SECONDS = 90
WANTED_MARGIN = 0.01  # of the overall ratio

Turn = Callable[[], list[Row]]
Pairs = dict[float, tuple[Row, Row]]  # of one point, by round


class Program:
    """Uses only flags and formats that every release has."""

    def __init__(self, name: str, sweep: Sequence[str]):
        self.name = name
        self.command = [os.path.join(".", name) if os.path.isfile(name) else name,
                        "sweep", *sweep, "--repeats", "1", "--format", "json"]
        self.notes: Optional[list[str]] = None  # what it said in every turn

    def turn(self) -> list[Row]:
        try:
            done = subprocess.run(self.command, stdin=subprocess.DEVNULL, capture_output=True)
        except OSError as error:
            raise Failure(f"cannot run {self.name}: {error.strerror}") from None
        said = [f"{self.name}: {line.removeprefix('weir: ')}"
                for line in done.stderr.decode(errors="replace").splitlines() if line]
        if done.returncode < 0:
            raise Failure(f"{self.name} was ended by signal {-done.returncode}")
        if done.returncode:
            raise Failure(said[-1] if said else f"{self.name} exited with {done.returncode}")
        self.notes = [note for note in said if self.notes is None or note in self.notes]
        try:
            return results.parse(files.text_of(done.stdout), self.name).rows
        except Failure as failure:
            raise Failure(f"the output of {self.name} sweep: {failure}") from None


def usable(pairs: Pairs) -> Pairs:
    """The rounds in which both turns were undisturbed, at one distance. If those are few, all
    count: the random order keeps the interval true, and disturbance only widens it."""
    clean = {number: (a, b) for number, (a, b) in pairs.items()
             if a.distance == b.distance and 0 not in (a.repeats_kept, b.repeats_kept)}
    return clean if len(clean) >= max(intervals.ENOUGH_REPEATS, len(pairs) / 4) else pairs


def typical(rows: Sequence[Row]) -> Row:
    rate = statistics.geometric_mean(row.values_per_second for row in rows)
    return dataclasses.replace(rows[0], values_per_second=rate,
                               distance="+".join(sorted({row.distance for row in rows})))


def comparison_of(points: list[Pairs], notes: list[str], lost: int) -> Comparison:
    used = [usable(pairs) for pairs in points]
    logs = [{number: math.log(b.values_per_second / a.values_per_second)
             for number, (a, b) in pairs.items()} for pairs in used]
    changes = []
    for pairs, own_logs in zip(used, logs):
        estimate = intervals.trimmed_mean(own_logs)._replace(among=len(points))
        a, b = map(typical, zip(*(pairs[number] for number in intervals.untrimmed(own_logs))))
        changes.append(Change(a, b, Ratio(
            estimate, doubt="they have too few repeats" * (estimate.error is None))))
    return Comparison(changes, Ratio(intervals.trimmed_mean(*logs)), notes, lost,
                      rounds=max(map(len, points)))


def is_sharp(comparison: Comparison, tolerance: Optional[float]) -> bool:
    """With a tolerance, the time is also used to hold each single point to it."""
    return comparison.overall.estimate.factor <= 1 + WANTED_MARGIN and all(
        each.ratio.estimate.factor <= 1 + tolerance / 2 for each in comparison.changes if tolerance)


def show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)


def compare_turns(a: Turn, b: Turn, rounds: Optional[int] = None,
                  tolerance: Optional[float] = None) -> Comparison:
    points: dict[Key, Pairs] = {}
    deadline = time.monotonic() + SECONDS
    number = 0
    try:
        while True:
            number += 1
            show_progress(f"weir: round {number}" + (f" of {rounds}" if rounds else ""))
            rows = {side: (a, b)[side]() for side in random.sample((0, 1), 2)}
            common, notes, lost = matched(rows[0], rows[1])
            for key, pair in common.items():
                points.setdefault(key, {})[number] = pair
            is_last = number == rounds or (
                not rounds and number >= FEWEST_ROUNDS and time.monotonic() >= deadline)
            if is_last or (not rounds and number % ROUNDS_TO_JUDGE_WIDTH == 0):
                comparison = comparison_of(list(points.values()), notes, lost)
                if is_last or is_sharp(comparison, tolerance):
                    return comparison
    except KeyboardInterrupt:
        if not points:
            raise
        return comparison_of(list(points.values()), notes, lost)._replace(was_interrupted=True)
    finally:
        show_progress("")


def compare_builds(a: str, b: str, sweep: Sequence[str], rounds: Optional[int],
                   tolerance: Optional[float]) -> Comparison:
    old, new = Program(a, sweep), Program(b, sweep)
    comparison = compare_turns(old.turn, new.turn, rounds, tolerance)
    notes = dict.fromkeys([*(old.notes or ()), *(new.notes or ()), *comparison.notes])
    return comparison._replace(notes=list(notes))
