"""What the figures of a sweep share: their panels, axes, looks and captions."""

import math
import statistics
from typing import Any, Iterable, Iterator

from . import canvas
from .cuts import WORK, Axis, Cut
from .rows import MODE_NAMES, Row
from .setups import input_of, placement_of
from .text import shortened

WIDTH = 10
LOOKS = {"nofilter": {"color": "#777777", "marker": "s"},
         "tagging": {"color": canvas.COLOURS[1], "marker": "^"},
         "credit": {"color": canvas.COLOURS[0], "marker": "o"},
         "inband": {"color": canvas.COLOURS[2], "marker": "D"},
         "equalbytes": {"color": canvas.COLOURS[3], "marker": "v"}}
OWN_COLOURS = ("#d55e00", "#000000", "#56b4e9", *canvas.COLOURS[:4])
ENGINE_TITLES = {"paper": "paper engine: one item at a time",
                 "tuned": "tuned engine: spans and vector kernels"}
DISTANCES = {"near": "near cores", "far": "far cores", "changed": "cores that moved"}
HOLLOW = " Hollow: too few undisturbed repeats, or another distance between the cores."
RATE_LABEL = "Input values a second (millions)"


def look_of(mode: str, modes: list[str]) -> dict[str, str]:
    """The user's own modes take the colours that weir's leave free among `modes`."""
    if mode in LOOKS:
        return LOOKS[mode]
    index = [each for each in modes if each not in MODE_NAMES].index(mode)
    taken = {LOOKS[each]["color"] for each in modes if each in LOOKS}
    free = [colour for colour in OWN_COLOURS if colour not in taken]
    return {"color": free[index % len(free)], "marker": "P*<>ph"[index % 6]}


def where(cut: Cut) -> str:
    """The machine and the placement, in words."""
    row = cut.rows[0]
    facts = dict(row.facts)
    parts = [shortened(facts.get("machine.processor", ""))]
    if row.placement:
        cpus = {pin.partition("=")[2] for pin in row.placement.split(",")}
        shared = f"four nodes share {len(cpus)} CPU{'s' * (len(cpus) > 1)}: " * (len(cpus) < 4)
        parts.append(shared + shortened(placement_of(row)))
    for distance in cut.distances:
        there = filter(None, (each.at(distance) for each in cut.rows))
        trips = [each.round_trip_ns for each in there if each.round_trip_ns]
        if distance in DISTANCES and trips:
            parts.append(f"{DISTANCES[distance]} ({statistics.median(trips):.0f} ns round trip)")
    if row.input:
        parts.append(f"input {shortened(input_of(row))}")
    if facts.get("build.optimised") == "no":
        parts.append("UNOPTIMISED BUILD")
    return "; ".join(part for part in parts if part)


def picture(figure: Any, title: str, cut: Cut, key: str) -> canvas.Picture:
    return canvas.Picture(figure, f"{title} ({cut.setting()})", [where(cut), key])


def is_doubtful(row: Row, distance: str) -> bool:
    """Whether a row cannot be compared with the others in its panel."""
    return not row.is_trusted or row.distance != distance


def hollow_key(cut: Cut) -> str:
    doubtful = any(is_doubtful(row, distance) for engine, distance in cut.panels()
                   for mode in cut.modes() for row in cut.line(engine, mode, distance))
    return HOLLOW * doubtful


def engine_grid(cut: Cut, share_y: bool) -> tuple[Any, Iterator[tuple[Any, str, str]]]:
    """A figure, and its panel for each engine and distance. Near and far are side by side."""
    both = len(cut.distances) > 1
    rows, columns = (len(cut.engines()), 2) if both else (1, len(cut.engines()))
    figure = canvas.new_figure(WIDTH if columns > 1 else 7, 1.2 + 3.4 * rows)
    figure.subplots(rows, columns, sharey=share_y or ("row" if both else False))
    for panel, (engine, distance) in zip(figure.axes, cut.panels()):
        plain = cut.where(engine, distance)
        panel.set_title(plain if both else ENGINE_TITLES.get(engine, plain))
    return figure, ((panel, *place) for panel, place in zip(figure.axes, cut.panels()))


def draw_hollow(panel: Any, points: list[tuple[float, float]], look: dict[str, Any]) -> None:
    if points:
        panel.plot(*zip(*points), linestyle="", markerfacecolor="white", zorder=3, **look)


def mark_doubtful(panel: Any, distance: str, line: list[Row], xs: list[float], ys: list[float],
                  look: dict[str, str]) -> None:
    draw_hollow(panel, [(x, y) for row, x, y in zip(line, xs, ys) if is_doubtful(row, distance)],
                look)


def label_rows(figure: Any, label: str) -> None:
    for panel in figure.axes:
        if panel.get_subplotspec().is_first_col():
            panel.set_ylabel(label)


def add_legend(figure: Any, inside: bool = False) -> None:
    """One for all panels, in the first or to the right of the first row."""
    entries = {label: handle for panel in figure.axes
               for handle, label in zip(*panel.get_legend_handles_labels())}
    if inside:
        figure.axes[0].legend(entries.values(), entries, loc="upper left")
        return
    corner = next(panel for panel in figure.axes if panel.get_subplotspec().is_last_col())
    corner.legend(entries.values(), entries, loc="upper left", bbox_to_anchor=(1, 1))


def xs_of(axis: Axis, rows: Iterable[Row]) -> list[float]:
    return [axis.of(row) * axis.scale for row in rows]


def lay_out_x(panel: Any, axis: Axis, rows: list[Row], most_ticks: int = 12) -> None:
    panel.set_xlabel(axis.label)
    spots = ticks = sorted(set(xs_of(axis, rows)))
    if axis.is_logarithmic and ticks[0] > 0:
        panel.set_xscale("log", base=2)
        panel.xaxis.set_major_formatter(canvas.plain_number)
        spots, most_ticks = [math.log(tick) for tick in ticks], most_ticks * 2 // 3
    elif axis == WORK and len(ticks) > 2 and ticks[-1] >= 8 * (least := ticks[0] or ticks[1]):
        panel.set_xscale("symlog", linthresh=least, linscale=0.5)  # logarithmic, but with a 0
        panel.xaxis.set_major_formatter(canvas.plain_number)
        panel.minorticks_off()
        spots = list(panel.xaxis.get_transform().transform(ticks))
    if all(most_ticks * (right - left) >= 0.999 * (spots[-1] - spots[0])
           for left, right in zip(spots, spots[1:])):
        panel.set_xticks(ticks, [canvas.plain_number(tick) for tick in ticks])


def label_log_axis(shown: Any, below: float = math.inf) -> None:
    low, high = shown.get_view_interval()
    high = min(high, below)
    digits = "123456789" if high < 5 * low else "125" if high < 1000 * low else "1"

    def label(value: float, _position: object) -> str:
        return canvas.plain_number(value) * (f"{value:e}"[0] in digits and value <= below)

    shown.set_major_formatter(label)
    shown.set_minor_formatter(label)


def use_log_y(panel: Any) -> None:
    panel.set_yscale("log")
    label_log_axis(panel.yaxis)
