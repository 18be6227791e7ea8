"""The figures of a sweep."""

import math
import statistics
import textwrap
from typing import Any

from . import canvas
from .cuts import Cut, setting
from .results import PAPER_NAMES, Results, Row
from .text import shortened

LOOKS = {"nofilter": {"color": "#777777", "marker": "s"},
         "tagging": {"color": canvas.COLOURS[1], "marker": "^"},
         "credit": {"color": canvas.COLOURS[0], "marker": "o"}}
ENGINE_TITLES = {"paper": "paper engine: one item at a time",
                 "tuned": "tuned engine: spans and vector kernels"}
AXIS_LABELS = {"zeros": "Zeros in the input (%)", "buffer": "Buffer size (slots)",
               "threshold": "Credit threshold (items)", "dataset_size": "Dataset size (values)",
               "clustering": "Clustering of zeros"}
DISTANCES = {"near": "near cores", "far": "far cores", "changed": "cores that moved"}
WIDTH = 10


def where(results: Results, cut: Cut) -> str:
    """The machine and the placement, in words."""
    row, distance = cut.rows[0], cut.usual_distance()
    parts = [shortened(results.facts.get("machine.processor", ""))]
    if row.placement:
        cpus = {pin.partition("=")[2] for pin in row.placement.split(",")}
        shared = f"four nodes share {len(cpus)} CPU{'s' * (len(cpus) > 1)}: " * (len(cpus) < 4)
        parts.append(shared + shortened(row.placement))
    trips = [each.round_trip_ns for each in cut.rows
             if each.round_trip_ns and each.distance == distance]
    if distance in DISTANCES and trips:
        parts.append(f"{DISTANCES[distance]} ({statistics.median(trips):.0f} ns round trip)")
    if row.input:
        parts.append(f"input {shortened(row.input)}")
    if results.facts.get("build.optimised") == "no":
        parts.append("UNOPTIMISED BUILD")
    return "; ".join(part for part in parts if part)


def finish(figure: Any, title: str, results: Results, cut: Cut, key: str) -> None:
    distance = cut.usual_distance()
    if any(cut.is_doubtful(row, distance) for row in cut.rows):
        key += " Hollow: only disturbed repeats, or another distance between the cores."
    lines = textwrap.wrap(where(results, cut), 140) + textwrap.wrap(key, 140)
    figure.suptitle(f"{title} ({setting(cut)})", fontweight="bold")
    figure.supxlabel("\n".join(lines), fontsize=8.5, color=canvas.FAINT)


def x_of(cut: Cut, row: Row) -> float:
    return cut.position(row) * (100 if cut.axis == "zeros" else 1)


def lay_out_x(panel: Any, cut: Cut) -> None:
    panel.set_xlabel(AXIS_LABELS[cut.axis])
    if cut.axis in ("buffer", "dataset_size") and cut.positions()[0] > 0:
        panel.set_xscale("log", base=2)
        panel.xaxis.set_major_formatter(canvas.plain_number)
    ticks = sorted({x_of(cut, row) for row in cut.rows})
    spots = [math.log(tick) if panel.get_xscale() == "log" else tick for tick in ticks]
    if all(right - left >= (spots[-1] - spots[0]) / 12 for left, right in zip(spots, spots[1:])):
        panel.set_xticks(ticks, [canvas.plain_number(tick) for tick in ticks])


def use_log_y(panel: Any) -> None:
    panel.set_yscale("log")
    panel.yaxis.set_major_formatter(canvas.plain_number)
    low, high = panel.get_ylim()
    narrow = high < 1000 * low
    panel.yaxis.set_minor_formatter(
        lambda value, _: canvas.plain_number(value) if narrow and f"{value:e}"[0] in "25" else "")


def mark_doubtful(panel: Any, cut: Cut, line: list[Row], ys: list[float]) -> None:
    distance = cut.usual_distance()
    points = [(x_of(cut, row), y) for row, y in zip(line, ys) if cut.is_doubtful(row, distance)]
    if points:
        panel.plot(*zip(*points), linestyle="", markerfacecolor="white", zorder=3,
                   **LOOKS[line[0].mode])


def draw_rates(panel: Any, cut: Cut, engine: str) -> None:
    for mode, name in PAPER_NAMES.items():
        line = cut.line(engine, mode)
        if not line:
            continue
        rates = [row.values_per_second / 1e6 for row in line]
        spread = [[(row.values_per_second - row.low) / 1e6 for row in line],
                  [(row.high - row.values_per_second) / 1e6 for row in line]]
        panel.errorbar([x_of(cut, row) for row in line], rates, spread, label=name, capsize=3,
                       markersize=5, **LOOKS[mode])
        mark_doubtful(panel, cut, line, rates)


def ceiling(rows: list[Row]) -> float:
    """The rate of one core with no channels, or 0 if it was not measured."""
    rates = [row.one_core_values_per_second for row in rows if row.one_core_values_per_second]
    return statistics.median(rates) if rates else 0


def throughput(results: Results, cut: Cut) -> Any:
    """Against zeros, this is the paper's Figure 2. Other axes get a log scale and the ceiling."""
    is_figure2 = cut.axis == "zeros"
    figure = canvas.new_figure(WIDTH, 4.6)
    panels = figure.subplots(1, len(cut.engines()), squeeze=False, sharey=not is_figure2)[0]
    tops: dict[float, list[Row]] = {}
    for row in cut.rows:
        tops.setdefault(x_of(cut, row), []).append(row)
    for panel, engine in zip(panels, cut.engines()):
        draw_rates(panel, cut, engine)
        if ceiling(cut.rows) and not is_figure2:
            xs = [x for x in sorted(tops) if ceiling(tops[x])]
            ys = [ceiling(tops[x]) / 1e6 for x in xs]
            panel.plot(xs, ys, "k--", linewidth=1)
            panel.annotate("One core, no channels", (xs[-1], ys[-1]), xytext=(0, 4), ha="right",
                           textcoords="offset points", fontsize=9)
            panel.margins(y=0.1)
        panel.set_title(ENGINE_TITLES[engine])
        lay_out_x(panel, cut)
    for panel in panels:
        if is_figure2:
            panel.set_ylim(bottom=0)
            panel.yaxis.set_major_formatter(canvas.plain_number)
        else:
            use_log_y(panel)
    panels[0].set_ylabel("Input values a second (millions)")
    if is_figure2:
        panels[0].legend(loc="best")
    else:
        panels[-1].legend(loc="center left", bbox_to_anchor=(1, 0.5))
    key = "Medians, with bars from quartile to quartile."
    if is_figure2 and len(panels) > 1:
        key += " Each panel has its own scale."
    if is_figure2 and ceiling(cut.rows):
        key += f" One core with no channels does {ceiling(cut.rows) / 1e6:,.0f} million."
    finish(figure, "Data throughput", results, cut, key)
    return figure


def latency(results: Results, cut: Cut) -> Any:
    loads = {"": "At saturation", "paced_": "At a paced load"}
    figure = canvas.new_figure(WIDTH, 7)
    grid = figure.subplots(len(loads), len(cut.engines()), squeeze=False, sharey=True)
    for panels, (prefix, load) in zip(grid, loads.items()):
        for panel, engine in zip(panels, cut.engines()):
            for mode, name in PAPER_NAMES.items():
                line = cut.line(engine, mode)
                xs = [x_of(cut, row) for row in line]
                median, tail = ([(getattr(row, f"{prefix}latency_{part}_ns") or math.nan) / 1e3
                                 for row in line] for part in ("median", "p99"))
                if line:
                    panel.plot(xs, median, label=name, markersize=5, **LOOKS[mode])
                    panel.plot(xs, tail, ":", markersize=2.5, **LOOKS[mode])
                    mark_doubtful(panel, cut, line, median)
            panel.set_title(f"{load}, {engine} engine")
            lay_out_x(panel, cut)
        panels[0].set_ylabel("Latency of a dataset (\u00b5s)")
    for panel in grid.flat:
        use_log_y(panel)
    grid[0][-1].legend(loc="best")
    finish(figure, "Latency", results, cut,
           "Solid: median. Dotted: 99th percentile. A paced dataset counts from when it was due, "
           "so one interrupt makes several late.")
    return figure
