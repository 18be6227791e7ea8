"""All that is drawn and concluded from the rows of one setup."""

import dataclasses
from typing import Optional

from . import claims, cuts, figures, heat_maps, latency
from .canvas import Picture
from .cuts import Cut
from .rows import Row
from .setups import Setup
from .text import Failure

MOST_NAMES = 12  # of engines, and of modes


@dataclasses.dataclass
class Study:
    setup: Setup
    lines: list[Cut]  # along each axis that varies; the report opens with the first
    verdicts: list[claims.Verdict]
    pictures: dict[str, Picture]  # by the name of the file, without `suffix`
    suffix: str  # keeps its files apart from those of the other setups


def rate_name(cut: Cut) -> str:
    return "figure2" if cut.axis == cuts.ZEROS else cut.axis.file


def lead_name(cut: Cut) -> str:
    return "lead" if cut.axis == cuts.ZEROS else f"lead_{cut.axis.file}"


def pictures_of(rows: list[Row], lines: list[Cut]) -> dict[str, Picture]:
    """Only those that the grid supports."""
    drawn: dict[str, Optional[Picture]] = {}
    if lines[0].varies():
        for cut in lines:
            drawn[rate_name(cut)] = figures.throughput(cut.without_sparse_baselines())
            drawn[lead_name(cut)] = figures.lead(cut)
            if cut.axis == cuts.WORK:
                drawn["gain_work"] = figures.gain(cut)
        for plane in heat_maps.planes_through(rows):
            drawn["_by_".join(axis.file for axis in plane.axes)] = heat_maps.heat_map(plane)
        drawn["counts"] = figures.counts(lines[0])
    else:
        drawn[rate_name(lines[0])] = figures.one_point(lines[0])
    drawn["latency"] = latency.picture(rows, lines[0].without_sparse_baselines())
    return {name: picture for name, picture in drawn.items() if picture}


def studies_of(setups: list[Setup]) -> list[Study]:
    studies = []
    for index, setup in enumerate(setups):
        engines, modes = {row.engine for row in setup.rows}, {row.mode for row in setup.rows}
        if max(len(engines), len(modes)) > MOST_NAMES:
            raise Failure(f"these results have more than the limit of {MOST_NAMES} engines or "
                          "modes: draw them in parts")
        rows = cuts.grid_of(setup.rows)
        lines = cuts.lines_through(rows)
        pictures = pictures_of(rows, lines)
        for picture in pictures.values() if setup.name else ():
            picture.caption.insert(0, setup.name)
        studies.append(Study(setup, lines, claims.judge(lines[0]), pictures,
                             f"-{index + 1}" if index else ""))
    return studies


def overview(studies: list[Study]) -> Optional[Picture]:
    """The setups in one figure: those that share the first one's opening cut, if any does."""
    first = studies[0].lines[0]

    def same_cut(setup: Setup) -> Cut:
        return Cut(first.axes, first.held, [
            row for row in cuts.grid_of(setup.rows)
            if all(axis.of(row) == axis.of(first.rows[0]) for axis in first.held)
        ]).without_sparse_baselines()

    shared = [(study.setup, cut) for study in studies if (cut := same_cut(study.setup)).rows]
    return figures.across_setups(shared) if len(shared) > 1 else None
