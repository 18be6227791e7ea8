"""Rows by the names of their columns, which may be the user's own."""

import dataclasses
from typing import Callable, Hashable, Iterable, Optional

from .rows import Cell, Details, Row
from .text import shortened

# What a sweep is told, and where it ran. The most telling come first.
SETTINGS = ("engine", "mode", "zeros", "buffer", "threshold_share", "threshold", "dataset_size",
            "clustering", "work_ns", "given_rate", "arrivals", "pin", "placement", "input",
            "input_flags", "machine.processor", "build.version", "build.compiler")
WEIRS_OWN = {*(field.name for field in dataclasses.fields(Row)),
             *(prefix + field.name for field in dataclasses.fields(Details)
               for prefix in ("", "other_")),
             "repeat_seconds", "repeats_moved", "overloaded", "finished", "rows", "format_version"}
MOST_OWN_VALUES = 12  # a column of the user's with more is taken for a measurement


def cell(row: Row, column: str) -> Optional[Cell]:
    if column.startswith("threshold") and column in SETTINGS and not row.has_threshold:
        return None
    if column in ("engine", "mode", "work_ns", "given_rate", "arrivals", "threshold_share"):
        value: Optional[Cell] = getattr(row, column)
        return value
    return row.columns.get(column, row.source if column == "file" else None)


def cell_text(value: Optional[Cell]) -> str:
    return f"{value:,.10g}" if isinstance(value, (float, int)) else shortened(value or "none")


def users_columns(rows: Iterable[Row]) -> list[str]:
    return [name for name in dict.fromkeys(name for row in rows for name in row.columns)
            if name not in WEIRS_OWN and not name.startswith(("machine.", "build."))]


def users_settings(rows: list[Row]) -> list[str]:
    """The user's columns that could be settings, those with the fewest values first."""
    counts = {name: len({cell(row, name) for row in rows}) for name in users_columns(rows)}
    return sorted((name for name in counts if counts[name] <= MOST_OWN_VALUES),
                  key=counts.__getitem__)


def telling_apart(rows: list[Row], key: Callable[[Row], Hashable],
                  candidates: Iterable[str]) -> list[str]:
    """The first of `candidates` that it takes to tell rows of one `key` apart."""
    keys: list[Hashable] = [key(row) for row in rows]
    needed = []
    for name in candidates:
        longer: list[Hashable] = [(each, cell(row, name)) for each, row in zip(keys, rows)]
        if len(set(longer)) > len(set(keys)):
            keys = longer
            needed.append(name)
    return needed
