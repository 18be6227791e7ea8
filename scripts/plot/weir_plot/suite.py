"""The saved standings of a benchmark suite, and their chart."""

import collections
from typing import Any, Callable, NamedTuple

from . import canvas, files
from .rows import DISTANCES
from .text import Failure, excerpt, shortened

MOST_STANDINGS = 2_000
MOST_PANELS = 60
BAR_INCHES = 0.19
PREFIXES = ((1e6, "millions of "), (1e3, "thousands of "), (0, ""))
READINGS = {"median_ns": "median, ns", "p99_ns": "99th percentile, ns",
            "p99.9_ns": "99.9th percentile, ns", "receiver_cpu_percent": "receiver's CPU, %",
            "interrupts_per_second": "all interrupts a second",
            "call_interrupts_per_second": "function-call interrupts a second"}
# A hypervisor often gives no more of a processor's name than "AMD EPYC".
GENERATIONS = {"family 25, model 1": "Zen 3", "family 25, model 17": "Zen 4",
               "family 26, model 2": "Zen 5", "family 6, model 106": "Ice Lake",
               "family 6, model 143": "Sapphire Rapids", "family 6, model 207": "Emerald Rapids"}


class Standing(NamedTuple):
    contest: str
    unit: str
    contender: str
    distance: str
    per_second: float
    lower_quartile: float
    upper_quartile: float
    rounds_kept: float
    readings: dict[str, float]  # of a paced contest, which shows these and not its rate

    @property
    def group(self) -> str:
        return self.contest.rpartition("/")[0] or self.contest

    @property
    def case(self) -> str:
        return self.contest[len(self.group) + 1:]


class Suite(NamedTuple):
    title: str
    processor: str
    panels: dict[tuple[str, str], list[Standing]]  # by group and distance
    without_figure: list[str]  # the contenders under whom the cores moved in every round


def member(record: dict[str, Any], name: str, kind: type) -> Any:
    value = record.get(name)
    if not isinstance(value, kind) or (isinstance(value, float) and not 0 <= value < 1e18):
        raise Failure(f"{name} is {excerpt(value)}")
    return value


def standing_from(record: dict[str, Any]) -> Standing:
    members = {name: member(record, name, kind) for name, kind in Standing.__annotations__.items()
               if name != "readings"}
    if members["distance"] not in DISTANCES:
        raise Failure(f"distance is {excerpt(members['distance'])}")
    saved = member(record, "readings", dict) if record.get("paced") else {}
    return Standing(**members, readings={name: member(saved, name, float)
                                         for name in READINGS if name in saved})


def processor_in(document: dict[str, Any]) -> str:
    facts = files.facts_of(document)
    name = shortened(facts.get("machine.processor", "an unknown machine"))
    model = shortened(facts.get("machine.processor_model", ""))
    return f"{name} ({GENERATIONS.get(model, model)})" if model else name


def without_figure_in(document: dict[str, Any]) -> list[str]:
    records = document.get("without_figure", [])
    if not isinstance(records, list) or not all(isinstance(each, dict) for each in records):
        raise Failure(f"without_figure is {excerpt(records)}")
    return [": ".join(shortened(member(each, name, str)) for name in ("contest", "contender"))
            for each in records]


def parse(text: str) -> Suite:
    document = files.parse_json(text)
    records = document.get("standings")
    missing = without_figure_in(document)
    if not isinstance(records, list) or not 0 < len(records) + len(missing) <= MOST_STANDINGS:
        raise Failure(f'has no list of 1 to {MOST_STANDINGS} "standings"')
    panels = collections.defaultdict(list)
    for index, record in enumerate(records):
        try:
            standing = standing_from(record if isinstance(record, dict) else {})
        except Failure as failure:
            raise Failure(f"standing {index + 1}: {failure}") from None
        panels[standing.group, standing.distance].append(standing)
    if len(panels) > MOST_PANELS:
        raise Failure(f"needs more than the limit of {MOST_PANELS} panels")
    processor = processor_in(document)
    return Suite(f"{shortened(str(document.get('suite')))} on {processor}", processor, panels,
                 missing)


def scale_of(standings: list[Standing], as_costs: bool) -> tuple[Callable[[float], float], str]:
    """How a rate becomes the length of a bar, and the axis's label."""
    unit = shortened(standings[0].unit)
    if as_costs:
        return (lambda rate: 1e9 / rate if rate else 0), f"nanoseconds for each of the {unit}"
    fastest = max(each.per_second for each in standings)
    size, prefix = next(each for each in PREFIXES if fastest >= each[0])
    return (lambda rate: rate / max(size, 1)), f"{prefix}{unit} a second"


def draw_bar(panel: Any, place: float, standing: Standing, length_of: Callable[[float], float],
             colour: str) -> None:
    """The median, with a line from quartile to quartile."""
    middle = length_of(standing.per_second)
    low, _, high = sorted([middle, length_of(standing.lower_quartile),
                           length_of(standing.upper_quartile)])
    panel.barh(place, middle, xerr=[[middle - low], [high - middle]], edgecolor="white",
               color=colour, hatch="" if standing.rounds_kept else "///",
               error_kw={"linewidth": 0.8})
    panel.annotate(canvas.plain_number(middle), (high, place), xytext=(3, 0),
                   textcoords="offset points", va="center", fontsize=8)


def draw_panel(panel: Any, standings: list[Standing], colours: dict[str, str],
               as_costs: bool) -> None:
    length_of, label = scale_of(standings, as_costs)
    places: list[float] = []
    for index, each in enumerate(standings):
        new_case = index > 0 and each.case != standings[index - 1].case
        places.append(places[-1] + 1 + 0.6 * new_case if places else 0)
        draw_bar(panel, places[-1], each, length_of, colours[each.contender])
    panel.set_yticks(places, [shortened(f"{each.case}: " * bool(each.case) + each.contender)
                              for each in standings], fontsize=8)
    panel.set_ylim(places[-1] + 0.7, -0.7)
    panel.margins(x=0.12)
    panel.grid(axis="y", visible=False)
    panel.set_xlabel(label, fontsize=9)


def draw_reading(panel: Any, standings: list[Standing], colours: dict[str, str], name: str) -> None:
    bars = panel.barh(range(len(standings)), [each.readings.get(name, 0) for each in standings],
                      color=[colours[each.contender] for each in standings], edgecolor="white",
                      hatch=["" if each.rounds_kept else "///" for each in standings])
    panel.bar_label(bars, [canvas.plain_number(bar.get_width()) for bar in bars], padding=3,
                    fontsize=8)
    panel.set_yticks(range(len(standings)), [shortened(each.contender) for each in standings],
                     fontsize=8)
    panel.invert_yaxis()
    panel.margins(x=0.25)
    panel.set_xlim(left=0)
    panel.locator_params(axis="x", nbins=3)
    panel.grid(axis="y", visible=False)
    panel.set_xlabel(READINGS[name], fontsize=9)


def title_of(standing: Standing) -> str:
    distance = "one CPU" if standing.distance == "one-cpu" else f"{standing.distance} cores"
    return f"{shortened(standing.group)}, {distance}"


def chart(suite: Suite, as_costs: bool) -> Any:
    """One row of panels for each group of contests, with near and far cores side by side. A paced
    contest has a row for each distance, with a panel for each reading."""
    rows = collections.defaultdict(list)
    colours: dict[str, str] = {}
    for (group, distance), standings in suite.panels.items():
        rows[group, distance if standings[0].readings else ""].append(standings)
        for each in standings:
            colours.setdefault(each.contender, canvas.COLOURS[len(colours) % len(canvas.COLOURS)])
    heights = [BAR_INCHES * max(map(len, row)) + 0.3 for row in rows.values()]
    columns = max((len(row[0][0].readings) or len(row) for row in rows.values()), default=1)
    notes = ["Rates are medians, with lines from quartile to quartile. "
             "Hatched: every round was disturbed.",
             *(f"{name} has no figure: the cores moved." for name in suite.without_figure)]
    figure = canvas.new_figure(3 + min(5 * columns, 10),
                               sum(heights) + 0.8 * len(heights) + 0.65 + 0.15 * len(notes))
    grid = figure.add_gridspec(len(rows) or 1, columns, height_ratios=heights or None)
    for y, row in enumerate(rows.values()):
        for x, standings in enumerate(sorted(row, key=lambda each: each[0].distance != "near")):
            first = figure.add_subplot(grid[y, x])
            first.set_title(title_of(standings[0]), loc="left")
            if not standings[0].readings:
                draw_panel(first, standings, colours, as_costs)
            for column, name in enumerate(standings[0].readings):
                panel = figure.add_subplot(grid[y, column]) if column else first
                draw_reading(panel, standings, colours, name)
                panel.tick_params(labelleft=panel is first)
    figure.suptitle(suite.title, fontweight="bold")
    figure.supxlabel("\n".join(notes), fontsize=8.5, color=canvas.FAINT)
    return figure
