"""The saved standings of a benchmark suite, and their chart."""

import collections
from typing import Any, Callable, NamedTuple

from . import canvas, files
from .results import DISTANCES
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
        if standing.distance not in DISTANCES:
            raise Failure(f"standing {index + 1}: distance is {excerpt(standing.distance)}")
        panels[standing.group, standing.distance].append(standing)
    if len(panels) > MOST_PANELS:
        raise Failure(f"needs more than the limit of {MOST_PANELS} panels")
    processor = files.facts_of(document).get("machine.processor", "an unknown machine")
    return Suite(f"{shortened(str(document.get('suite')))} on {shortened(processor)}", panels)


def scale_of(standings: list[Standing], as_costs: bool) -> tuple[Callable[[float], float], str]:
    """How a rate becomes the length of a bar, and the axis's label."""
    unit = shortened(standings[0].unit)
    if as_costs:
        return (lambda rate: 1e9 / rate if rate else 0), f"nanoseconds for each of the {unit}"
    fastest = max(each.per_second for each in standings)
    size, prefix = next(each for each in PREFIXES if fastest >= each[0])
    return (lambda rate: rate / max(size, 1)), f"{prefix}{unit} a second"


def draw_panel(panel: Any, standings: list[Standing], colours: dict[str, str],
               as_costs: bool) -> None:
    length_of, label = scale_of(standings, as_costs)
    places: list[float] = []
    for index, each in enumerate(standings):
        new_case = index > 0 and each.case != standings[index - 1].case
        places.append(places[-1] + 1 + 0.6 * new_case if places else 0)
        middle = length_of(each.per_second)
        low, _, high = sorted([middle, *map(length_of, (each.lower_quartile, each.upper_quartile))])
        panel.barh(places[-1], middle, xerr=[[middle - low], [high - middle]], edgecolor="white",
                   color=colours[each.contender], hatch="" if each.rounds_kept else "///",
                   error_kw={"linewidth": 0.8})
        panel.annotate(canvas.plain_number(middle), (high, places[-1]), xytext=(3, 0),
                       textcoords="offset points", va="center", fontsize=8)
    panel.set_yticks(places, [shortened(f"{each.case}: " * bool(each.case) + each.contender)
                              for each in standings], fontsize=8)
    panel.set_ylim(places[-1] + 0.7, -0.7)
    panel.margins(x=0.12)
    panel.grid(axis="y", visible=False)
    panel.set_xlabel(label, fontsize=9)


def chart(suite: Suite, as_costs: bool) -> Any:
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
            draw_panel(panel, standings, colours, as_costs)
            distance = standings[0].distance
            panel.set_title(shortened(group) + (
                ", one CPU" if distance == "one-cpu" else f", {distance} cores"))
    figure.suptitle(suite.title, fontweight="bold")
    figure.supxlabel("Medians, with lines from quartile to quartile. "
                     "Hatched: every round was disturbed.", fontsize=8.5, color=canvas.FAINT)
    return figure
