"""A comparison as JSON, as a table and as a picture."""

import json
from typing import Any

from . import canvas, panels
from .compare import AXES, Change, Comparison, Ratio
from .cuts import axes_of
from .setups import differing
from .text import shortened

FORMAT_VERSION = 1
MOST_DRAWN = 120
COLOURS = {"faster": canvas.COLOURS[0], "slower": canvas.COLOURS[5], "unclear": "#777777"}


def as_json(comparison: Comparison) -> str:
    def number(value: Any) -> Any:
        return int(value) if isinstance(value, float) and value.is_integer() else value

    def members(ratio: Ratio) -> dict[str, object]:
        return {"ratio": ratio.value, "low": ratio.low if ratio.has_interval else None,
                "high": ratio.high if ratio.has_interval else None, "verdict": ratio.verdict}

    def point(change: Change) -> dict[str, object]:
        return {**{name: number(getattr(change.a, name)) for name in AXES},
                "offered_values_per_second": number(change.a.given_rate),
                "placement": change.a.placement, "input": change.a.input,
                "distance": change.distance,
                "a_values_per_second": number(change.a.values_per_second),
                "b_values_per_second": number(change.b.values_per_second), **members(change.ratio)}

    sides = {name: {"file": setup.rows[0].source, **dict(setup.rows[0].facts)}
             for name, setup in comparison.sides().items()}
    return json.dumps({"format_version": FORMAT_VERSION, **sides, "drift": comparison.drift,
                       "rounds": comparison.rounds, "overall": members(comparison.overall),
                       "points": [point(change) for change in comparison.changes]}, indent=2)


def labels(comparison: Comparison) -> list[list[str]]:
    """For each point, the words that tell it from the others."""
    rows = [change.a for change in comparison.changes]
    varied = [axis for axis in axes_of(rows)
              if len({axis.of(row) for row in rows if axis.matters_to(row)}) > 1]
    places = len({row.pin or row.placement for row in rows}) > 1
    return [[shortened(row.engine), shortened(row.mode),
             *(axis.phrase(axis.of(row)) * axis.matters_to(row) for axis in varied),
             *[shortened(row.pin or row.placement)] * places, change.distance]
            for row, change in zip(rows, comparison.changes)]


def sides(comparison: Comparison) -> list[str]:
    """The two files, with all that differs between their machines, builds and placements."""
    setups = comparison.sides()
    names = differing([setup.facts() for setup in setups.values()])
    return [f"{side.upper()}: " + "; ".join([setup.rows[0].source, *(
        f"{name} {shortened(setup.facts().get(name, 'unknown'))}" for name in names)])
        for side, setup in setups.items()]


def interval_of(ratio: Ratio) -> str:
    if not ratio.has_interval:
        return "-"
    return f"{ratio.low:.3f} to {ratio.high:.3f}" if ratio.high < 100 else "over tenfold"


def summary(comparison: Comparison) -> list[str]:
    verdicts = [change.ratio.verdict for change in comparison.changes]
    overall = comparison.overall
    return [f"Overall, B/A is {overall.value:.3f}"
            + f" ({interval_of(overall)})" * overall.has_interval + f": {overall.verdict}. Points: "
            + ", ".join(f"{verdicts.count(word)} {word}" for word in COLOURS) + ".",
            f"Intervals are at 95%, for all points at once, from {comparison.rounds} turns of each "
            "program." if comparison.rounds else
            f"Intervals are at 95%, and allow for a drift of {100 * comparison.drift:g}% "
            "between runs."]


def as_table(comparison: Comparison) -> list[str]:
    words = labels(comparison)
    widths = [max(map(len, column)) for column in zip(*words)]
    layout = "{}  {:>11} {:>11} {:>6}  {:14} {}"
    lines = [layout.format(" " * (sum(widths) + 2 * len(widths) - 2), "A Mvalues/s", "B Mvalues/s",
                           "B/A", "interval", "verdict")]
    for label, change in zip(words, comparison.changes):
        a, b, ratio = change
        lines.append(layout.format(
            "  ".join(map(str.ljust, label, widths)), f"{a.values_per_second / 1e6:.1f}",
            f"{b.values_per_second / 1e6:.1f}", f"{ratio.value:.3f}", interval_of(ratio),
            ratio.verdict))
    return [*sides(comparison), "", *lines, "", *summary(comparison)]


def as_picture(comparison: Comparison) -> canvas.Picture:
    """A line for each point or, of very many, for those that changed most."""
    points = [(", ".join(filter(None, label)), change.ratio)
              for label, change in zip(labels(comparison), comparison.changes)]
    largest = sorted(range(len(points)), key=lambda index: -abs(points[index][1].estimate.log))
    points = [*(points[index] for index in sorted(largest[:MOST_DRAWN])),
              ("Overall", comparison.overall)]
    figure = canvas.new_figure(panels.WIDTH, 2 + 0.22 * len(points))
    panel = figure.subplots()
    if comparison.drift:
        panel.axvspan(1 / (1 + comparison.drift), 1 + comparison.drift, color="#eeeeee", zorder=0,
                      label="drift")
    panel.axvline(1, color="black", linewidth=0.8)
    for y, (_, ratio) in enumerate(points):
        if ratio.has_interval:
            panel.plot([ratio.low, ratio.high], [y, y], color=COLOURS[ratio.verdict])
        panel.plot(ratio.value, y, "o", color=COLOURS[ratio.verdict], label=ratio.verdict)
    reach = (1.15 + comparison.drift) * max(max(each.value, 1 / each.value) for _, each in points)
    panel.set(xscale="log", xlim=(1 / reach, reach), ylim=(len(points) - 0.4, -0.6),
              xlabel="Rate of B over that of A")
    steps = ((1.05, 1.1, 1.2, 1.3) if reach < 1.4 else (1.1, 1.25, 1.5, 2) if reach < 2.5
             else (2, 5, 10, 100, 1000))
    ticks = [1, *(tick for step in steps if step < reach for tick in (1 / step, step))]
    panel.set_xticks(ticks, [f"{tick:.3g}" if tick > 1 else f"{tick:.2g}" for tick in ticks])
    panel.minorticks_off()
    panel.set_yticks(range(len(points)), [label for label, _ in points], fontsize=8.5)
    panels.add_legend(figure)
    only = f" Only the {MOST_DRAWN} largest changes are drawn." * (len(largest) > MOST_DRAWN)
    return canvas.Picture(figure, f"Two {'builds' if comparison.rounds else 'runs'} compared",
                          [*(shortened(side, 400) for side in sides(comparison)),
                           " ".join(summary(comparison)) + only])
