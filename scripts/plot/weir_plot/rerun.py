"""The sweep that would settle what some rows leave open."""

import math
import re
import shlex
from typing import Iterable

from .rows import DEFAULT_THRESHOLD_SHARE, ENGINES, MODE_NAMES, Row, in_order

FEWEST_REPEATS, MOST_REPEATS = 30, 1000
WANTED_KEPT = 15


def repeats_for(rows: list[Row]) -> int:
    """Four times as many halve an interval. More are needed where few were undisturbed."""
    kept = sum(row.repeats_kept or 0 for row in rows)
    made = kept + sum(row.repeats_set_aside or 0 for row in rows)
    wanted = max(4 * made / len(rows), WANTED_KEPT * made / max(kept, len(rows)), FEWEST_REPEATS)
    return min(10 * math.ceil(wanted / 10), MOST_REPEATS)


def flags_of_data(rows: list[Row]) -> Iterable[str]:
    row = rows[0]
    if row.input:
        yield from ("--input", row.input)
        yield from (f"--{flag}" for flag in re.split(r" (?=[a-z-]+=)", row.input_flags) if flag)
        return
    yield from ("--zeros", ",".join(f"{zeros:g}" for zeros in sorted({r.zeros for r in rows})))
    if row.dataset_size not in (None, 1024):
        yield from ("--dataset-sizes", f"{row.dataset_size:.0f}")
    if row.clustering:
        yield from ("--clustering", f"{row.clustering:g}")


def advice(rows: list[Row]) -> str:
    """For rows of one engine that differ only in their mode and their zeros."""
    row = rows[-1]
    if row.engine not in ENGINES:
        return "More repeats on a quiet machine would settle it."
    modes = in_order((each.mode for each in rows), MODE_NAMES)
    words = ["weir", "sweep", "--engines", row.engine, "--modes", ",".join(modes),
             *flags_of_data(rows), "--buffers", f"{row.buffer:.0f}"]
    if row.threshold is not None and row.threshold_share != DEFAULT_THRESHOLD_SHARE:
        words += ["--thresholds", f"{row.threshold:.0f}"]
    if row.work_ns:
        words += ["--work", f"{row.work_ns:g}"]
    if row.placement:
        words += ["--pin", row.placement]
    words += ["--repeats", str(repeats_for(rows)), "--output", f"settled-{row.engine}.csv"]
    return f"To settle it, run on a quiet machine: {shlex.join(words)}"
