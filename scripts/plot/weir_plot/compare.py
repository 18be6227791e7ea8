"""Two separate runs, point by point: B over A."""

import collections
import math
import os
import statistics
from typing import NamedTuple, Optional

from . import intervals
from .columns import cell, users_columns
from .rows import Row, without_idle_thresholds
from .setups import Setup
from .text import Failure, shortened

AXES = ("engine", "mode", "zeros", "buffer", "threshold", "dataset_size", "clustering", "work_ns")
Key = tuple[object, ...]


class Ratio(NamedTuple):
    """B's rate over A's."""

    estimate: intervals.Estimate
    closer: float = 1  # how much shorter the round trip was in B; a rate can change by as much
    doubt: str = ""  # why it cannot show that B is not slower, if it cannot
    is_void: bool = False  # whether that doubt also undoes what it does show

    @property
    def value(self) -> float:
        return self.estimate.value

    @property
    def has_interval(self) -> bool:
        return self.estimate.error is not None

    @property
    def low(self) -> float:
        return self.estimate.low / max(self.closer, 1)

    @property
    def high(self) -> float:
        return self.estimate.high / min(self.closer, 1)

    @property
    def verdict(self) -> str:
        if self.is_void or self.low <= 1 <= self.high:
            return "unclear"
        return "faster" if self.value > 1 else "slower"


class Change(NamedTuple):
    a: Row
    b: Row
    ratio: Ratio

    @property
    def distance(self) -> str:
        same = self.a.distance == self.b.distance
        return self.a.distance if same else f"{self.a.distance}/{self.b.distance}"


class Comparison(NamedTuple):
    changes: list[Change]
    overall: Ratio
    notes: list[str]
    lost: int  # the points of A that B lacks
    drift: float = 0
    rounds: Optional[int] = None  # if two programs took turns
    was_interrupted: bool = False

    def sides(self) -> dict[str, Setup]:
        return {"a": Setup([each.a for each in self.changes]),
                "b": Setup([each.b for each in self.changes])}


def keyed(rows: list[Row], by_placement: bool) -> dict[Key, Row]:
    """A point that a file has twice is matched with the other file's second."""
    keys: dict[Key, Row] = {}
    seen: collections.Counter[Key] = collections.Counter()
    for row in without_idle_thresholds(rows):
        point = (row if row.has_threshold else row.at_threshold(None, None)).point
        key = (*point, os.path.basename(row.input), (row.pin or row.placement) * by_placement)
        first = keys.get((*key, 0))
        if first and (first.facts != row.facts or any(
                cell(first, name) != cell(row, name) for name in users_columns((first, row)))):
            raise Failure(f"{row.source}: has the same point from several machines or builds, or "
                          "with other cells in your own columns: put each in a file of its own, "
                          "or draw them all with weir plot")
        keys[(*key, seen[key])] = row
        seen[key] += 1
    return keys


def difference(a: dict[Key, Row], b: dict[Key, Row]) -> str:
    """Why no point is in both."""
    def listed(values: set[object]) -> str:
        words = [f"{value:g}" if isinstance(value, float) else str(value or "none")
                 for value in values]
        return shortened(", ".join(sorted(words, key=lambda word: (len(word), word))))

    axes = [(name, {key[index] for key in a}, {key[index] for key in b})
            for index, name in enumerate((*AXES, "the offered load", "input", "placement"))]
    apart = [axis for axis in axes if axis[1].isdisjoint(axis[2])]
    return "; ".join(f"{name} is {listed(in_a)} in the first and {listed(in_b)} in the second"
                     for name, in_a, in_b in apart or axes if in_a != in_b
                     ) or "they combine the same values in different ways"


def matched(a: list[Row], b: list[Row]) -> tuple[dict[Key, tuple[Row, Row]], list[str], int]:
    """The points that both have, notes on the others, and how many of A's are not in B.

    Two runs of one placement each may differ in it: it may be what is compared."""
    placements = [{row.pin or row.placement for row in rows} for rows in (a, b)]
    in_a, in_b = (keyed(rows, max(map(len, placements)) > 1) for rows in (a, b))
    common = {key: (row, in_b[key]) for key, row in in_a.items() if key in in_b}
    if not common:
        raise Failure(f"{a[0].source} and {b[0].source} have no point in common: "
                      + difference(in_a, in_b))
    notes = [f"{len(keys) - len(common)} of the {len(keys)} points of {rows[0].source} are not in "
             "the other run" for rows, keys in ((a, in_a), (b, in_b)) if len(keys) > len(common)]
    return common, notes, len(in_a) - len(common)


def readings(a: Row, b: Row) -> list[tuple[Row, Row]]:
    """At each distance that both met well, or else at the one that they met best. Between other
    CPUs, the distance is a part of what is compared."""
    def support(pair: tuple[Row, Row]) -> int:
        return min(intervals.repeat_count(row) for row in pair)

    if not share_cpus(a, b):
        return [(a, b)]
    shared = [(at_a, at_b) for distance in ("near", "far")
              if (at_a := a.at(distance)) and (at_b := b.at(distance))]
    return ([pair for pair in shared if support(pair) >= intervals.ENOUGH_REPEATS]
            or [max(shared, key=support, default=(a, b))])


def usual_noise(rows: list[Row]) -> Optional[float]:
    noises = [noise for noise in map(intervals.noise, rows) if noise is not None]
    return statistics.median(noises) if noises else None


def share_cpus(a: Row, b: Row) -> bool:
    return len({(row.placement, dict(row.facts).get("machine.processor")) for row in (a, b)}) == 1


def judged(a: Row, b: Row, estimate: intervals.Estimate) -> Ratio:
    """Disturbance only ever lowers a rate. So it may feign a change on one side, and in A it may
    also hide a slowdown."""
    same_cpus = share_cpus(a, b)
    closer = (a.round_trip_ns / b.round_trip_ns
              if same_cpus and a.round_trip_ns and b.round_trip_ns else 1)
    if estimate.error is None:
        return Ratio(estimate, closer, "they have too few repeats", True)
    if same_cpus and a.distance != b.distance:
        return Ratio(estimate, closer, "the same CPUs were at another distance in each run", True)
    if (a if estimate.value > 1 else b).repeats_kept == 0:
        return Ratio(estimate, closer, "every repeat of the slower run was disturbed", True)
    return Ratio(estimate, closer, "every repeat of A was disturbed" * (a.repeats_kept == 0))


def overall_of(ratios: list[Ratio]) -> Ratio:
    """The geometric mean of those that say something. Drift does not average out."""
    sound = [each for each in ratios if not each.is_void]
    counted = sound or ratios
    mean = intervals.weighted_sum([(1 / len(counted), each.estimate) for each in counted])
    closer = math.exp(statistics.fmean(math.log(each.closer) for each in counted))
    return Ratio(mean if sound else mean._replace(error=None), closer)


def compare_runs(a: list[Row], b: list[Row], drift: float) -> Comparison:
    common, notes, lost = matched(a, b)
    noise_a, noise_b = usual_noise(a), usual_noise(b)
    changes = []
    for pair in common.values():
        for at_a, at_b in readings(*pair):
            estimate = intervals.unpaired(intervals.median_rate(at_b, noise_b),
                                          intervals.median_rate(at_a, noise_a), drift)
            changes.append(Change(at_a, at_b, judged(at_a, at_b, estimate)))
    doubts = collections.Counter(each.ratio.doubt for each in changes if each.ratio.is_void)
    notes += [f"{count} of {len(changes)} points are unclear, since {cause}"
              for cause, count in doubts.items()]
    return Comparison(changes, overall_of([each.ratio for each in changes]), notes, lost, drift)
