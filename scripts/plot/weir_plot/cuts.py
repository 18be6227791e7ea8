"""Lines and planes through a grid of results."""

import collections
import dataclasses
import functools
from typing import Callable, NamedTuple

from . import intervals
from .rows import (BASELINES, DEFAULT_THRESHOLD_SHARE, ENGINES, MODE_NAMES, Row, in_order,
                   without_idle_thresholds)
from .text import shortened

PAPER_BUFFER = 64
PAPER_DATASET_SIZE = 1024


class Axis(NamedTuple):
    member: str  # of a row
    file: str  # the name of its figure
    noun: str
    label: str
    phrase: Callable[[float], str]  # says that it is held at a value
    scale: float = 1  # from a value to what is shown
    is_logarithmic: bool = False

    def of(self, row: Row) -> float:
        return float(getattr(row, self.member) or 0)

    def matters_to(self, row: Row) -> bool:
        return row.has_threshold or not self.member.startswith("threshold")


ZEROS = Axis("zeros", "zeros", "zeros", "Zeros in the input (%)",
             lambda share: f"{100 * share:.3g}% zeros", 100)
BUFFER = Axis("buffer", "buffers", "buffer size", "Buffer size (slots)",
              "buffer {:,.0f}".format, is_logarithmic=True)
THRESHOLD = Axis("threshold", "thresholds", "threshold", "Credit threshold (items)",
                 "threshold {:,.0f}".format)
THRESHOLD_SHARE = Axis("threshold_share", "thresholds", "threshold",
                       "Credit threshold (% of the buffer)",
                       lambda share: f"threshold {100 * share:.3g}%", 100)
DATASET_SIZE = Axis("dataset_size", "dataset_sizes", "dataset size", "Dataset size (values)",
                    "datasets of {:,.0f}".format, is_logarithmic=True)
CLUSTERING = Axis("clustering", "clustering", "clustering", "Clustering of zeros",
                  "clustering {:g}".format)
WORK = Axis("work_ns", "work", "work", "Extra work for each item (ns)", "{:g} ns of work".format)
LOAD = Axis("given_rate", "latency", "offered load", "Offered load (million values a second)",
            lambda rate: f"{rate / 1e6:g}M offered", 1e-6, is_logarithmic=True)


def axes_of(rows: list[Row]) -> list[Axis]:
    """Thresholds that grow with the buffer are one threshold."""
    shares = all(row.threshold_share is not None for row in rows if row.has_threshold)
    return [ZEROS, BUFFER, THRESHOLD_SHARE if shares else THRESHOLD, DATASET_SIZE, CLUSTERING, WORK,
            LOAD]


class Pair(NamedTuple):
    """Two modes at one point, between cores that were equally far apart."""

    row: Row
    base: Row

    @property
    def ratio(self) -> intervals.Estimate:
        return intervals.ratio(self.row, self.base)

    @property
    def is_trusted(self) -> bool:
        return self.row.is_trusted and self.base.is_trusted


@dataclasses.dataclass
class Cut:
    """Rows of one setup that differ only in engine, mode and these axes."""

    axes: tuple[Axis, ...]
    held: list[Axis]
    rows: list[Row]

    @property
    def axis(self) -> Axis:
        return self.axes[0]

    def position(self, row: Row) -> tuple[float, ...]:
        return tuple(axis.of(row) for axis in self.axes)

    def values(self, axis: Axis) -> list[float]:
        return sorted({axis.of(row) for row in self.rows})

    def engines(self) -> list[str]:
        return in_order((row.engine for row in self.rows), ENGINES)

    def modes(self) -> list[str]:
        return in_order((row.mode for row in self.rows), MODE_NAMES)

    def without_sparse_baselines(self) -> "Cut":
        """A straight line through a few of the points would mislead beside the curves."""
        sizes = {mode: len({self.position(row) for row in self.rows if row.mode == mode})
                 for mode in self.modes()}
        return Cut(self.axes, self.held, [
            row for row in self.rows
            if row.mode not in BASELINES or sizes[row.mode] == max(sizes.values())])

    def ignores(self, row: Row) -> bool:
        """Whether an axis of the cut means nothing to the row."""
        return not all(axis.matters_to(row) for axis in self.axes)

    def varies(self) -> bool:
        """Whether some mode that heeds the axis was measured at two or more of its values."""
        heeding = {(row.engine, row.mode, self.axis.of(row)) for row in self.rows
                   if not self.ignores(row)}
        return len(heeding) > len({(engine, mode) for engine, mode, _ in heeding})

    @functools.cached_property
    def usual_distance(self) -> str:
        return collections.Counter(row.distance for row in self.rows).most_common(1)[0][0]

    @functools.cached_property
    def distances(self) -> list[str]:
        """Near and far, if a quarter of the rows or more met each."""
        met = [distance for distance in ("near", "far")
               if 4 * sum(bool(row.at(distance)) for row in self.rows) >= len(self.rows)]
        return met if self.usual_distance in met else [self.usual_distance]

    def panels(self) -> list[tuple[str, str]]:
        return [(engine, distance) for engine in self.engines() for distance in self.distances]

    def line(self, engine: str, mode: str, distance: str) -> list[Row]:
        """A row that met none of `distances` is in the usual one's line, as it is."""
        line = []
        for row in self.rows:
            if (row.engine, row.mode) == (engine, mode):
                is_stray = distance == self.usual_distance and not any(map(row.at, self.distances))
                line.append(row if is_stray else row.at(distance))
        return sorted(filter(None, line), key=self.position)

    def pairs(self, engine: str, mode: str, base_mode: str, distance: str) -> list[Pair]:
        bases = {self.position(row): row for row in self.line(engine, base_mode, distance)}
        pairs = [Pair(row, bases[self.position(row)]) for row in self.line(engine, mode, distance)
                 if self.position(row) in bases]
        return [pair for pair in pairs if pair.row.distance == pair.base.distance == distance]

    def where(self, engine: str, distance: str) -> str:
        return f"{shortened(engine)} engine" + f", {distance} cores" * (len(self.distances) > 1)

    def setting(self) -> str:
        """What the cut holds fixed, in words, but for the defaults that go without saying."""
        silent = {THRESHOLD_SHARE: DEFAULT_THRESHOLD_SHARE, DATASET_SIZE: 0, CLUSTERING: 0,
                  WORK: 0}
        row = self.rows[0]
        return ", ".join(axis.phrase(axis.of(row)) for axis in self.held
                         if axis != LOAD and axis.of(row) != silent.get(axis))


def grid_of(rows: list[Row]) -> list[Row]:
    """A mode that ignores the threshold has one and the same row at each of the other modes'."""
    def place(row: Row) -> tuple[object, ...]:
        return row.at_threshold(None, None).point[2:]  # without the engine and the mode

    thresholds = collections.defaultdict(set)
    for row in rows:
        if row.has_threshold:
            thresholds[place(row)].add((row.threshold, row.threshold_share))
    grid = []
    for row in without_idle_thresholds(rows):
        default = {(row.buffer // 4, DEFAULT_THRESHOLD_SHARE)}
        grid += [row] if row.has_threshold else [
            row.at_threshold(*each) for each in thresholds.get(place(row), default)]
    return grid


def throughput_axes(rows: list[Row]) -> list[Axis]:
    """Throughput is timed at saturation, whatever load is offered afterwards."""
    return [axis for axis in axes_of(rows) if axis != LOAD]


def cut_along(rows: list[Row], *axes: Axis) -> Cut:
    """The largest cut. Among equals: the paper's setting, then the most zeros."""
    held = [axis for axis in axes_of(rows) if axis not in axes]
    groups = collections.defaultdict(list)
    for row in rows:
        groups[tuple(axis.of(row) for axis in held)].append(row)

    def merit(cut: Cut) -> tuple[float, ...]:
        row = cut.rows[0]
        nearness = [-abs(axis.of(row) - paper) for axis, paper in (
            (BUFFER, PAPER_BUFFER), (DATASET_SIZE, PAPER_DATASET_SIZE), (CLUSTERING, 0),
            (WORK, 0), (THRESHOLD, row.buffer // 4), (THRESHOLD_SHARE, DEFAULT_THRESHOLD_SHARE),
            (ZEROS, 1)) if axis in held]
        return (len(set(map(cut.position, cut.rows))), *nearness)

    return max((Cut(axes, held, group) for group in groups.values()), key=merit)


def lines_through(rows: list[Row]) -> list[Cut]:
    """A cut for each axis that varies or, if none does, the one point."""
    cuts = [cut_along(rows, axis) for axis in throughput_axes(rows)]
    return [cut for cut in cuts if cut.varies()] or cuts[:1]
