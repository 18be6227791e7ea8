"""The saved standings of a benchmark suite, and their chart."""

import collections
from typing import Any, NamedTuple

from . import canvas, files
from .text import Failure, excerpt, shortened

MOST_STANDINGS = 2_000
MOST_PANELS = 60
BAR_INCHES = 0.19
PREFIXES = ((1e6, "millions of "), (1e3, "thousands of "), (0, ""))


class Standing(NamedTuple):
    contest: str
    unit: str
    contender: str
    distance: str
    per_second: float
    lower_quartile: float
    upper_quartile: float
    rounds_kept: float

    @property
    def group(self) -> str:
        return self.contest.rpartition("/")[0] or self.contest

    @property
    def case(self) -> str:
        return self.contest[len(self.group) + 1:]


class Suite(NamedTuple):
    title: str
    panels: dict[tuple[str, str], list[Standing]]  # by group and distance


def parse(text: str) -> Suite:
    document = files.parse_json(text)
    records = document.get("standings")
    if not isinstance(records, list) or not 0 < len(records) <= MOST_STANDINGS:
        raise Failure(f'has no list of 1 to {MOST_STANDINGS} "standings"')
    panels = collections.defaultdict(list)
    for index, record in enumerate(records):
        members: list[Any] = []
        for name, kind in Standing.__annotations__.items():
            value = record.get(name) if isinstance(record, dict) else None
            if not isinstance(value, kind) or (isinstance(value, float) and not 0 <= value < 1e18):
                raise Failure(f"standing {index + 1}: {name} is {excerpt(value)}")
            members.append(value)
        standing = Standing(*members)
        panels[standing.group, standing.distance].append(standing)
    if len(panels) > MOST_PANELS:
        raise Failure(f"needs more than the limit of {MOST_PANELS} panels")
    processor = files.facts_of(document).get("machine.processor", "an unknown machine")
    return Suite(f"{shortened(str(document.get('suite')))} on {shortened(processor)}", panels)


def draw_panel(panel: Any, standings: list[Standing], colours: dict[str, str]) -> None:
    fastest = max(each.per_second for each in standings)
    scale, prefix = next((max(size, 1), name) for size, name in PREFIXES if fastest >= size)
    places: list[float] = []
    for index, each in enumerate(standings):
        new_case = index > 0 and each.case != standings[index - 1].case
        places.append(places[-1] + 1 + 0.6 * new_case if places else 0)
        rate = each.per_second / scale
        low, high = (min(each.lower_quartile / scale, rate), max(each.upper_quartile / scale, rate))
        panel.barh(places[-1], rate, xerr=[[rate - low], [high - rate]], edgecolor="white",
                   color=colours[each.contender], hatch="" if each.rounds_kept else "///",
                   error_kw={"linewidth": 0.8})
        panel.annotate(canvas.plain_number(rate), (high, places[-1]), xytext=(3, 0),
                       textcoords="offset points", va="center", fontsize=8)
    panel.set_yticks(places, [shortened(f"{each.case}: " * bool(each.case) + each.contender)
                              for each in standings], fontsize=8)
    panel.set_ylim(places[-1] + 0.7, -0.7)
    panel.margins(x=0.12)
    panel.grid(axis="y", visible=False)
    panel.set_xlabel(f"{prefix}{shortened(standings[0].unit)} a second", fontsize=9)


def chart(suite: Suite) -> Any:
    """One row of panels for each group of contests, with near and far cores side by side."""
    rows = collections.defaultdict(list)
    colours: dict[str, str] = {}
    for (group, _), standings in suite.panels.items():
        rows[group].append(standings)
        for each in standings:
            colours.setdefault(each.contender, canvas.COLOURS[len(colours) % len(canvas.COLOURS)])
    heights = [BAR_INCHES * max(map(len, row)) + 0.3 for row in rows.values()]
    columns = max(map(len, rows.values()))
    figure = canvas.new_figure(3 + 5 * columns, sum(heights) + 0.8 * len(heights) + 0.8)
    grid = figure.add_gridspec(len(rows), columns, height_ratios=heights)
    for y, (group, row) in enumerate(rows.items()):
        for x, standings in enumerate(sorted(row, key=lambda each: each[0].distance != "near")):
            panel = figure.add_subplot(grid[y, x])
            draw_panel(panel, standings, colours)
            distance = standings[0].distance
            panel.set_title(shortened(group) + (
                ", one CPU" if distance == "one-cpu" else f", {shortened(distance)} cores"))
    figure.suptitle(suite.title, fontweight="bold")
    figure.supxlabel("Medians, with lines from quartile to quartile. "
                     "Hatched: every round was disturbed.", fontsize=8.5, color=canvas.FAINT)
    return figure
