"""Rows sorted by where they ran, so that none is drawn under another's caption."""

import collections
import dataclasses
from typing import Iterable

from .columns import cell, cell_text, telling_apart, users_settings
from .rows import Row
from .text import Failure, shortened

MOST_SETUPS = 32


@dataclasses.dataclass
class Setup:
    """One machine, build, placement and input, with each point once."""

    rows: list[Row]
    name: str = ""  # what tells it from the others, if there are any
    marks: tuple[str, ...] = ()  # the columns that part it from another run in the same file

    def facts(self) -> dict[str, str]:
        row = self.rows[0]
        machine_first = sorted(row.facts, key=lambda fact: not fact[0].startswith("machine."))
        return {**dict(machine_first), "placement": placement_of(row),
                "input": input_of(row) or "generated", "arrivals": row.arrivals,
                **{name: cell_text(cell(row, name)) for name in self.marks}}


def input_of(row: Row) -> str:
    return row.input + f" ({row.input_flags})" * bool(row.input_flags)


def placement_of(row: Row) -> str:
    """With the word that chose it, if one did, as in "nearest"."""
    return f"{row.placement} ({row.pin})" if row.pin else row.placement


def differing(all_facts: list[dict[str, str]]) -> list[str]:
    """The names of the facts that are not the same in all, the most telling first."""
    names = {name for facts in all_facts for name in facts}
    first = ("machine.processor", "placement", "input", "build.version", "build.compiler")
    return [name for name in (*first, *sorted(names.difference(first)))
            if len({facts.get(name) for facts in all_facts}) > 1]


def name_all(setups: list[Setup]) -> None:
    """Uses as few facts as tell them apart, and then their files."""
    all_facts = [setup.facts() for setup in setups]
    labels: list[tuple[str, ...]] = [() for _ in setups]
    columns = [[shortened(facts.get(name, "")) for facts in all_facts]
               for name in differing(all_facts) if name != "build.fingerprint"]
    columns.append([shortened(setup.rows[0].source) for setup in setups])
    for column in columns:
        longer = [(*label, word) for label, word in zip(labels, column)]
        if len(set(longer)) > len(set(labels)):
            labels = longer
    for index, (setup, label) in enumerate(zip(setups, labels) if len(setups) > 1 else ()):
        setup.name = f"Setup {index + 1}: " + "; ".join(word for word in label if word)


def runs_in(rows: list[Row]) -> list[Setup]:
    """The setups of one file. A point that it has twice belongs to two of them."""
    rows = list({(row, *row.columns.items()): row for row in rows}.values())
    marks = tuple(telling_apart(rows, lambda row: (row.setup, row.point),
                                [*users_settings(rows), "started"]))
    seen: collections.Counter[tuple[object, ...]] = collections.Counter()
    groups = collections.defaultdict(list)
    for row in rows:
        key = (row.setup, *(cell(row, name) for name in marks))
        seen[key, row.point] += 1
        groups[key, seen[key, row.point]].append(row)
    return [Setup(group, marks=marks) for group in groups.values()]


def setups_of(files: Iterable[list[Row]]) -> list[Setup]:
    """Files of one setup are merged, unless they share a point: then they are separate runs."""
    setups: list[Setup] = []
    for rows in files:
        for run in runs_in(rows):
            points = {row.point for row in run.rows}
            for setup in setups:
                if setup.facts() == run.facts() and points.isdisjoint(r.point for r in setup.rows):
                    setup.rows += run.rows
                    break
            else:
                setups.append(run)
            if len(setups) > MOST_SETUPS:
                raise Failure(f"these results have more than the limit of {MOST_SETUPS} "
                              "placements, machines and builds: draw them in parts")
    name_all(setups)
    return setups
