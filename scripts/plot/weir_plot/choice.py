"""The rows and lines of a figure that the user chose: any column against any other."""

import collections
import difflib
import math
from typing import NamedTuple, Optional, Sequence

from . import sheet
from .columns import SETTINGS, cell, cell_text, telling_apart, users_columns, users_settings
from .rows import ENGINES, MODE_NAMES, Cell, Row, in_order, without_idle_thresholds
from .text import BadUsage, excerpt, shortened

MOST_COLOURS, MOST_STYLES = 12, 6
MULTIPLES = {"k": 1e3, "M": 1e6, "G": 1e9}  # as --rates takes them
OFFERED = "offered_values_per_second"

Style = tuple[Optional[Cell], ...]


class Choice(NamedTuple):
    x: str
    y: str
    series: str  # the column that has a colour for each value
    styled: list[str]  # the other columns in which rows at one x differ
    lines: dict[tuple[Optional[Cell], Style], list[Row]]
    notes: list[str]

    def rows(self) -> list[Row]:
        return [row for line in self.lines.values() for row in line]


def column_in(rows: list[Row], flag: str, name: str) -> str:
    column = name.strip().lower()
    if any(cell(row, column) is not None for row in rows):
        return column
    names = list(dict.fromkeys(name for row in rows for name in row.columns))
    offered = difflib.get_close_matches(column, names, cutoff=0.5) or [
        *users_columns(rows), *(each for each in names if each in SETTINGS), "values_per_second"]
    raise BadUsage(f"{flag}: no row has a value for {excerpt(name)}; there are columns such as "
                   + shortened(", ".join(offered), 200))


def ordered(values: Sequence[Optional[Cell]]) -> list[Optional[Cell]]:
    """Each once: numbers by size, and then words."""
    return [*sorted({each for each in values if isinstance(each, (float, int))}),
            *in_order((each for each in values if isinstance(each, str)), (*ENGINES, *MODE_NAMES)),
            *[None] * (None in values)]


def is_idle(row: Row, column: str) -> bool:
    """Whether the row stands for every value of the column."""
    return column in ("threshold", "threshold_share") and not row.has_threshold


def matches(row: Row, column: str, wanted: str) -> bool:
    value = cell(row, column)
    if not isinstance(value, (float, int)):
        return is_idle(row, column) or (value or "").lower() == wanted.lower()
    multiple = MULTIPLES.get(wanted[-1:])
    number = sheet.NOTATIONS[0].number(wanted[:-1] if multiple else wanted)
    return number is not None and math.isclose(value, number * (multiple or 1))


def selected(rows: list[Row], conditions: Sequence[str]) -> list[Row]:
    """Conditions on one column are alternatives."""
    wanted = collections.defaultdict(list)
    for condition in conditions:
        name, _, value = condition.partition("=")
        wanted[column_in(rows, "--where", name)].append(value.strip())
    for column, values in wanted.items():
        heeding = [row for row in rows if not is_idle(row, column)] or rows
        for value in values:
            if not any(matches(row, column, value) for row in heeding):
                present = "; ".join(map(cell_text, ordered([cell(r, column) for r in heeding])))
                raise BadUsage(f"--where: no row is left with {shortened(column)} "
                               f"{excerpt(value)}; choose from {shortened(present, 200)}")
        rows = [row for row in rows if any(matches(row, column, value) for value in values)]
    return rows


def varies(rows: list[Row], column: str) -> bool:
    return len({cell(row, column) for row in rows} - {None}) > 1


def default_x(rows: list[Row], series: Optional[str]) -> str:
    axes = SETTINGS[SETTINGS.index("zeros"):SETTINGS.index("arrivals")]
    first = next((name for name in axes if name != series and varies(rows, name)), "mode")
    return OFFERED if first == "given_rate" else first


def drawable(rows: list[Row], x: str, y: str) -> list[Row]:
    for row in rows:
        if isinstance(value := cell(row, y), str) or not math.isfinite(value or 0):
            raise BadUsage(f"--y: {row.source} has {excerpt(value)} for {shortened(y)}, which is "
                           "not a number")
    kept = [row for row in rows if cell(row, y) is not None
            and (cell(row, x) is not None or is_idle(row, x))]
    if not any(cell(row, x) is not None for row in kept):
        raise BadUsage(f"no row has values for both --x {shortened(x)} and --y {shortened(y)}")
    return kept


def choose(files: list[list[Row]], x: Optional[str], y: str, series: Optional[str],
           where: Sequence[str]) -> Choice:
    """Rows that differ in a setting are never averaged, nor joined at one x: each gets a line."""
    rows = selected([row for each in files for row in without_idle_thresholds(each)], where)
    series = column_in(rows, "--series", series) if series else None
    across = column_in(rows, "--x", x) if x else default_x(rows, series)
    y = column_in(rows, "--y", y)
    colour = series or ("engine" if across == "mode" else "mode")
    kept = drawable(rows, across, y)
    notes = [f"{len(rows) - len(kept)} of {len(rows)} rows lack {across} or {y}, and are not drawn"]

    others = [name for name in (*SETTINGS, *users_settings(kept), "file", "started")
              if name not in (across, y, colour)]
    # Engines and modes are told apart even where they never meet at one x.
    styled = telling_apart(kept, lambda row: cell(row, colour),
                           [name for name in others if name in ("engine", "mode")])
    styled += telling_apart(
        kept, lambda row: tuple(cell(row, name) for name in (across, colour, *styled)), others)
    colours = ordered([cell(row, colour) for row in kept])
    orders = [ordered([cell(row, name) for row in kept]) for name in styled]
    lines = collections.defaultdict(list)
    for row in kept:
        lines[cell(row, colour), tuple(cell(row, name) for name in styled)].append(row)
    if len(colours) > MOST_COLOURS:
        raise BadUsage(f"--series: {shortened(colour)} has {len(colours)} values, and a figure has "
                       f"{MOST_COLOURS} colours: choose some with --where")
    if len({style for _, style in lines}) > MOST_STYLES:
        names = ", ".join(OFFERED if name == "given_rate" else name for name in styled)
        raise BadUsage(f"these rows also differ in {shortened(names, 200)}, which makes too many "
                       "lines: hold some of those with --where COLUMN=VALUE")
    keys = sorted(lines, key=lambda key: (
        colours.index(key[0]), *(order.index(value) for order, value in zip(orders, key[1]))))
    return Choice(across, y, colour, styled, {key: lines[key] for key in keys},
                  notes * (len(kept) < len(rows)))
