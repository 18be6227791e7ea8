"""Latency, which is only ever set side by side at equal offered loads."""

import math
from typing import Any, Optional

from . import canvas, panels
from .cuts import LOAD, Cut, cut_along
from .rows import Row, mode_name

KEY = "Each dataset is timed from when it was due."
NOT_CARRIED = "Load not carried"
LANE = 0.045  # of a panel's height


def microseconds(line: list[Row], part: str) -> list[float]:
    """A load that is not carried has no latency: its queue grows for as long as the run lasts."""
    times = [None if row.is_overloaded else getattr(row.details, f"paced_latency_{part}_ns")
             for row in line]
    return [(time or math.nan) / 1e3 for time in times]


def draw_lost(panel: Any, xs: list[float], lane: int, colour: str) -> None:
    """The loads that one line did not carry, in its lane of the band."""
    panel.plot(xs, [1 - LANE * (lane + 1)] * len(xs), "x", color=colour, markeredgewidth=1.5,
               markersize=5, transform=panel.get_xaxis_transform())


def add_band(panel: Any, lanes: int, low: float, high: float) -> None:
    """Shades a band that is off the logarithmic scale, above the times from `low` to `high`."""
    top = low * (high / low) ** (1 / max(1 - LANE * (lanes + 1), 0.2))
    panel.set_ylim(low, top)
    panel.axhspan(high, top, color="#f1f1f1", zorder=1, linewidth=0)
    panels.label_log_axis(panel.yaxis, below=high)


def draw_mode(panel: Any, cut: Cut, line: list[Row], distance: str, part: str) -> None:
    modes, mode = cut.modes(), line[0].mode
    look, times = panels.look_of(mode, modes), microseconds(line, part)
    if cut.ignores(line[0]):
        panel.axhline(times[0], linestyle=":", color=look["color"],
                      label=f"{mode_name(mode)} (no threshold)")
        return
    xs = panels.xs_of(cut.axis, line)
    panel.plot(xs, times, label=mode_name(mode), markersize=5, **look)
    panels.mark_doubtful(panel, distance, line, xs, times, look)
    draw_lost(panel, [x for row, x in zip(line, xs) if row.is_overloaded], modes.index(mode),
              look["color"])


def figure_of(cut: Cut) -> Any:
    """A column for each engine and distance: the median above the 99th percentile."""
    places = cut.panels()
    figure = canvas.new_figure(max(7, 2.5 + 3.6 * len(places)), 7)
    grid = figure.subplots(2, len(places), squeeze=False, sharey=True, sharex="col")
    for row_of_panels, part, name in zip(grid, ("median", "p99"), ("Median", "99th percentile")):
        row_of_panels[0].set_ylabel(f"{name} (\u00b5s)")
        for panel, (engine, distance) in zip(row_of_panels, places):
            for mode in cut.modes():
                if line := cut.line(engine, mode, distance):
                    draw_mode(panel, cut, line, distance, part)
            panels.lay_out_x(panel, cut.axis, cut.rows, 24 // max(len(places), 2))
            panel.set_title(cut.where(engine, distance) * (part == "median"))
            panel.xaxis.label.set_visible(part == "p99")

    lines = [cut.line(engine, mode, distance)
             for engine, distance in places for mode in cut.modes()]
    times = [time for line in lines for part in ("median", "p99")
             for time in microseconds(line, part) if not math.isnan(time)] or [1, 1000]
    low, high = min(times) / 1.3, max(times) * 1.3
    figure.axes[0].set_ylim(low, high)
    for panel in figure.axes:
        panels.use_log_y(panel)
    if any(row.is_overloaded for line in lines for row in line):
        figure.axes[0].plot([], [], "kx", markeredgewidth=1.5, markersize=5, label=NOT_CARRIED)
        for panel in figure.axes:
            add_band(panel, len(cut.modes()), low, high)
    panels.add_legend(figure)
    return figure


def picture(rows: list[Row], first: Cut) -> Optional[canvas.Picture]:
    """Against the offered load if that was given, and otherwise along `first`."""
    if given := [row for row in rows if row.given_rate]:
        cut = cut_along(given, LOAD)
        return panels.picture(
            figure_of(cut), "Latency against offered load", cut,
            f"{KEY} Arrivals are {given[0].arrivals}. A load is not carried if it reaches the "
            "mode's throughput." + panels.hollow_key(cut))
    if not first.varies() or not any(row.details.paced_latency_median_ns for row in first.rows):
        return None
    # Up to version 2 of the results, each mode was paced at a load of its own.
    loads = {(row.engine, first.position(row), row.offered_values_per_second) for row in first.rows}
    if not all(load for *_, load in loads) or len(loads) > len({each[:2] for each in loads}):
        return None
    return panels.picture(
        figure_of(first), "Latency at equal loads", first,
        f"{KEY} The modes of a point get one load, a share of the slowest one's throughput."
        + panels.hollow_key(first))
