"""One-dimensional cuts through a grid of results."""

import collections
import dataclasses
from typing import Optional

from .results import ENGINES, Row

AXES = ("zeros", "buffer", "threshold", "dataset_size", "clustering")


@dataclasses.dataclass
class Cut:
    """Rows that differ only in engine, mode and one axis."""

    axis: str
    rows: list[Row]

    def position(self, row: Row) -> float:
        return float(getattr(row, self.axis) or 0)

    def positions(self) -> list[float]:
        return sorted({self.position(row) for row in self.rows})

    def engines(self) -> list[str]:
        return [engine for engine in ENGINES if any(row.engine == engine for row in self.rows)]

    def line(self, engine: str, mode: str) -> list[Row]:
        return sorted((row for row in self.rows if (row.engine, row.mode) == (engine, mode)),
                      key=self.position)

    def usual_distance(self) -> str:
        return collections.Counter(row.distance for row in self.rows).most_common(1)[0][0]

    def is_doubtful(self, row: Row, usual_distance: str) -> bool:
        """Whether a row cannot be compared with the others."""
        return row.repeats_kept == 0 or row.distance != usual_distance


def has_default_threshold(row: Row) -> bool:
    return row.threshold in (None, row.buffer // 4)


def cut_along(rows: list[Row], axis: str) -> Cut:
    """The longest cut. Among equals: the paper's setting, then the most zeros."""
    groups: dict[tuple[object, ...], list[Row]] = collections.defaultdict(list)
    for row in {row.point: row for row in rows}.values():
        held: dict[str, Optional[float]] = {name: getattr(row, name) for name in AXES}
        del held[axis]
        groups[(row.input, row.placement, *held.values())].append(row)
        if axis == "buffer" and has_default_threshold(row):  # which grows with the buffer
            del held["threshold"]
            groups[(row.input, row.placement, *held.values())].append(row)

    def merit(cut: Cut) -> tuple[float, ...]:
        row = cut.rows[0]
        return (len(cut.positions()), row.buffer == 64, row.dataset_size == 1024,
                not row.clustering, has_default_threshold(row), row.zeros)

    return max((Cut(axis, group) for group in groups.values()), key=merit)


def setting(cut: Cut) -> str:
    """What the cut holds fixed, in words."""
    row = cut.rows[0]
    words = {
        "dataset_size": row.dataset_size and f"datasets of {row.dataset_size:,.0f}",
        "zeros": f"{row.zeros:.0%} zeros",
        "buffer": f"buffer {row.buffer:,.0f}",
        "threshold": not all(map(has_default_threshold, cut.rows))
        and f"threshold {row.threshold or 0:,.0f}",
        "clustering": row.clustering and f"clustering {row.clustering:g}",
    }
    return ", ".join(text for name, text in words.items() if name != cut.axis
                     and isinstance(text, str))
