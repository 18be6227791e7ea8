"""One point of a sweep, and what was measured there."""

import dataclasses
import statistics
from typing import Iterable, Mapping, NamedTuple, Optional, Union

from .text import shortened

ENGINES = ("paper", "tuned")
DISTANCES = ("near", "far", "one-cpu", "changed")
# The first three names are the paper's.
MODE_NAMES = {"nofilter": "NoFilter", "tagging": "Filter_Tagging", "credit": "Filter_CM",
              "inband": "In-band tags", "equalbytes": "Tagging, equal bytes"}
BASELINES = ("inband", "equalbytes")
DEFAULT_THRESHOLD_SHARE = 0.25
FEWEST_KEPT = 3  # undisturbed repeats, for a median that one wild repeat does not move

Cell = Union[float, str]


def mode_name(mode: str) -> str:
    """A legend would leave out a name that starts with an underscore."""
    return MODE_NAMES.get(mode) or " " * mode.startswith("_") + shortened(mode)


def in_order(names: Iterable[str], known: Iterable[str]) -> list[str]:
    """Each once: weir's own in their usual order, and then the user's as they came."""
    found = dict.fromkeys(names)
    return [name for name in {**dict.fromkeys(known), **found} if name in found]


class Repeat(NamedTuple):
    round: float
    distance: str
    round_trip_ns: float
    values_per_second: float
    kept: bool


class Crossing(NamedTuple):
    """An edge whose two nodes were on different CPUs."""

    sender: str
    receiver: str
    distance: str
    round_trip_ns: float


@dataclasses.dataclass(frozen=True)
class Details:
    """What is saved for near and for far cores, beside the rate."""

    latency_median_ns: Optional[float] = None
    latency_p99_ns: Optional[float] = None
    paced_values_per_second: Optional[float] = None
    paced_latency_median_ns: Optional[float] = None
    paced_latency_p99_ns: Optional[float] = None
    # These are for each dataset.
    sender_stalls: Optional[float] = None
    receiver_stalls: Optional[float] = None
    credit_messages: Optional[float] = None
    position_reads: Optional[float] = None
    ring_lines: Optional[float] = None
    cycles: Optional[float] = None
    instructions: Optional[float] = None
    cache_misses: Optional[float] = None
    branch_misses: Optional[float] = None


@dataclasses.dataclass(frozen=True)
class Row:
    """A file must have the members that have no default."""

    engine: str
    mode: str
    zeros: float
    buffer: float
    values_per_second: float
    threshold: Optional[float] = None
    threshold_share: Optional[float] = None
    buffer_bytes: Optional[float] = None
    dataset_size: Optional[float] = None
    clustering: Optional[float] = None
    work_ns: float = 0
    offered_values_per_second: Optional[float] = None
    load: Optional[float] = None
    arrivals: str = "even"
    lower_quartile: Optional[float] = None
    upper_quartile: Optional[float] = None
    repeats_kept: Optional[float] = None
    repeats_set_aside: Optional[float] = None
    distance: str = ""
    round_trip_ns: Optional[float] = None
    near_values_per_second: Optional[float] = None
    far_values_per_second: Optional[float] = None
    one_core_values_per_second: Optional[float] = None
    bytes_per_value: Optional[float] = None
    placement: str = ""
    pin: str = ""
    input: str = ""
    input_flags: str = ""
    seed: Optional[float] = None
    started: str = ""
    details: Details = Details()
    other_details: Details = Details()  # at the other of near and far
    edges: tuple[Crossing, ...] = ()
    repeats: tuple[Repeat, ...] = ()
    facts: tuple[tuple[str, str], ...] = ()  # the machine and the build, as "machine.processor"
    source: str = dataclasses.field(default="", compare=False)  # the file
    # Every number and text of the row by its name in the file, with the user's own among them.
    columns: Mapping[str, Cell] = dataclasses.field(default_factory=dict, compare=False)

    @property
    def given_rate(self) -> Optional[float]:
        """The offered load if --rates gave it. One that is a share of a throughput is no axis."""
        return None if self.load else self.offered_values_per_second

    @property
    def is_overloaded(self) -> bool:
        return (self.offered_values_per_second or 0) >= self.values_per_second

    @property
    def is_trusted(self) -> bool:
        """Whether it has enough undisturbed repeats for a verdict. The user's own may not say."""
        return self.repeats_kept is None or self.repeats_kept >= FEWEST_KEPT

    @property
    def point(self) -> tuple[object, ...]:
        """What was measured, wherever it ran."""
        return (self.engine, self.mode, self.zeros, self.buffer, self.threshold, self.dataset_size,
                self.clustering, self.work_ns, self.given_rate)

    @property
    def setup(self) -> tuple[object, ...]:
        """Where it ran, and on what."""
        return self.facts, self.placement, self.pin, self.input, self.input_flags, self.arrivals

    @property
    def run(self) -> str:
        """Is the same for rows that took turns with each other."""
        return self.started or self.source

    @property
    def low(self) -> float:
        return min(self.lower_quartile or self.values_per_second, self.values_per_second)

    @property
    def high(self) -> float:
        return max(self.upper_quartile or self.values_per_second, self.values_per_second)

    @property
    def has_threshold(self) -> bool:
        """On the paper engine, only credit sends credit."""
        return self.engine != "paper" or self.mode == "credit" or self.mode not in MODE_NAMES

    def at_threshold(self, threshold: Optional[float], share: Optional[float]) -> "Row":
        return dataclasses.replace(self, threshold=threshold, threshold_share=share)

    def used_repeats(self) -> list[Repeat]:
        """Those at the row's distance that were kept or, if none was, all at that distance."""
        here = [repeat for repeat in self.repeats if repeat.distance == self.distance]
        return [repeat for repeat in here if repeat.kept] or here

    def at(self, distance: str) -> Optional["Row"]:
        """The same point as it was measured at `distance`, if it was."""
        if distance == self.distance:
            return self
        rate = {"near": self.near_values_per_second,
                "far": self.far_values_per_second}.get(distance)
        if not rate:
            return None
        row = dataclasses.replace(
            self, distance=distance, values_per_second=rate, details=self.other_details,
            lower_quartile=None, upper_quartile=None, repeats_kept=1, repeats_set_aside=None,
            round_trip_ns=None, edges=())
        used = row.used_repeats()
        if not used:  # version 1 has only the median, of one repeat or more
            return row
        rates = [repeat.values_per_second for repeat in used]
        lower, _, upper = statistics.quantiles(rates * 2 if len(rates) == 1 else rates,
                                               method="inclusive")
        return dataclasses.replace(
            row, lower_quartile=lower, upper_quartile=upper, repeats_kept=len(used),
            repeats_set_aside=len(self.repeats) - len(used),
            round_trip_ns=statistics.median(repeat.round_trip_ns for repeat in used))


def without_idle_thresholds(rows: list[Row]) -> list[Row]:
    """Up to version 2, a mode that ignores the threshold was measured at each one all the same.
    The row with the most undisturbed repeats stands for them all."""
    def key(row: Row) -> tuple[object, ...]:
        return row.setup, row.at_threshold(None, None).point

    best: dict[tuple[object, ...], Row] = {}
    for row in sorted(rows, key=lambda row: -(row.repeats_kept or 0)):
        if not row.has_threshold:
            best.setdefault(key(row), row)
    return [row for row in rows if row.has_threshold or row.threshold == best[key(row)].threshold]
