"""Draws the figure that the user chose."""

import collections
import math
import re
import statistics
import textwrap
from typing import Any, Optional

from . import canvas, cuts, latency, panels
from .choice import OFFERED, Choice, ordered, varies
from .columns import SETTINGS, cell, cell_text, users_columns
from .figures import QUARTILES, spread_of
from .rows import Cell, Row, mode_name
from .text import shortened

DEFAULT_SIZE = (7.0, 4.5)
AXES = {axis.member: axis for axis in (
    cuts.ZEROS, cuts.BUFFER, cuts.THRESHOLD, cuts.THRESHOLD_SHARE, cuts.DATASET_SIZE,
    cuts.CLUSTERING, cuts.WORK, cuts.LOAD)}
AXES[OFFERED] = cuts.LOAD
UNITS = {**{name: (axis.label, axis.scale) for name, axis in AXES.items()},
         "values_per_second": ("Throughput (million values/s)", 1e-6),
         **{f"{prefix}latency_{part}_ns": (f"{name} {load} (\u00b5s)", 1e-3)
            for prefix, load in (("", "latency at saturation"), ("paced_", "latency"))
            for part, name in (("median", "Median"), ("p99", "p99"))}}
COLOURS = (*canvas.COLOURS[:6], "#000000", "#777777", "#882255", "#999933", "#332288", "#44aa99")
MARKERS = "os^DvP*<>phd"
DASHES = ("-", "--", ":", "-.", (0, (6, 1, 1, 1, 1, 1)), (0, (8, 3)))


def file_name(choice: Choice) -> str:
    return "_by_".join(re.sub(r"\W", "_", column)[:50] for column in (choice.y, choice.x))


def words_for(column: str, value: Optional[Cell]) -> str:
    if column in AXES and isinstance(value, (float, int)):
        return AXES[column].phrase(value)
    if isinstance(value, str):
        return mode_name(value) if column == "mode" else shortened(value)
    return f"no {shortened(column)}" if value is None else f"{shortened(column)} {cell_text(value)}"


def label_of(column: str) -> str:
    return UNITS[column][0] if column in UNITS else shortened(column)


def numbers_of(rows: list[Row], column: str) -> list[float]:
    scale = UNITS.get(column, ("", 1))[1]
    return [value * scale if isinstance(value := cell(row, column), (float, int)) else math.nan
            for row in rows]


class Drawing:
    def __init__(self, choice: Choice, panel: Any, type_size: float):
        self.choice, self.panel, self.type_size = choice, panel, type_size
        self.rows = choice.rows()
        values = ordered([value for row in self.rows if (value := cell(row, choice.x)) is not None])
        self.categories = values if any(isinstance(each, str) for each in values) else []
        # A line through measured values, or through names, would suggest an order that is not.
        self.joins = not self.categories and choice.x in (*AXES, *users_columns(self.rows))
        self.colours = list(dict.fromkeys(colour for colour, _ in choice.lines))
        self.styles = list(dict.fromkeys(style for _, style in choice.lines))
        distances = collections.Counter((row.setup, row.distance) for row in self.rows)
        self.usual_distance = dict(reversed([key for key, _ in distances.most_common()]))

    def look_of(self, colour: Optional[Cell], style: int = 0) -> dict[str, str]:
        index = self.colours.index(colour)
        look = (panels.look_of(str(colour), list(map(str, self.colours)))
                if self.choice.series == "mode"
                else {"color": COLOURS[index], "marker": MARKERS[index]})
        return {**look, "marker": MARKERS[style]} if self.choice.styled else look

    def is_doubtful(self, row: Row) -> bool:
        return panels.is_doubtful(row, self.usual_distance[row.setup])

    def is_lost(self, row: Row) -> bool:
        return self.choice.y.startswith("paced_latency") and row.is_overloaded

    def draw_line(self, index: int, line: list[Row], look: dict[str, str], dashes: object) -> None:
        choice, panel = self.choice, self.panel
        ys = [math.nan if self.is_lost(row) else y
              for row, y in zip(line, numbers_of(line, choice.y))]
        if cell(line[0], choice.x) is None:
            panel.axhline(statistics.median(ys), color=look["color"], linestyle=dashes, linewidth=1)
            return
        xs = numbers_of(line, choice.x)
        if self.categories:
            aside = 0.6 * ((index + 0.5) / len(choice.lines) - 0.5)
            xs = [self.categories.index(cell(row, choice.x)) + aside for row in line]
        if self.joins:
            at_x = collections.defaultdict(list)
            for x, y in sorted(zip(xs, ys)):
                at_x[x].append(y)
            panel.plot(list(at_x), [statistics.median(each) for each in at_x.values()],
                       linestyle=dashes, color=look["color"], linewidth=1.2)
        size = 0.5 * self.type_size
        panel.errorbar(xs, ys, spread_of(line) if choice.y == "values_per_second" else None,
                       linestyle="", capsize=2, elinewidth=0.8, markersize=size, **look)
        panels.draw_hollow(panel, [(x, y) for row, x, y in zip(line, xs, ys)
                                   if self.is_doubtful(row)], {**look, "markersize": size})
        if lost := [x for row, x in zip(line, xs) if self.is_lost(row)]:
            latency.draw_lost(panel, lost, index, look["color"])

    def lay_out(self, width: float) -> None:
        choice, panel = self.choice, self.panel
        xs, ys = (sorted({value for value in numbers_of(rows, column) if not math.isnan(value)})
                  for rows, column in ((self.rows, choice.x), (
                      [row for row in self.rows if not self.is_lost(row)], choice.y)))
        if self.categories:
            room = int(10 * width / len(self.categories)) + 1
            names = [textwrap.fill(words_for(choice.x, each), max(room, 14))
                     for each in self.categories]
            panel.set_xticks(range(len(names)), names, rotation=0 if room >= 12 else 90)
            panel.set_xlim(-0.5, len(self.categories) - 0.5)
            panel.grid(axis="x", visible=False)
        elif choice.x in AXES and choice.x != OFFERED:
            panels.lay_out_x(panel, AXES[choice.x], [
                row for row in self.rows if cell(row, choice.x) is not None], int(2.5 * width))
        elif 0 < 16 * xs[0] <= xs[-1] and statistics.median(xs) < xs[-1] / 3:
            panel.set_xscale("log")
            panels.label_log_axis(panel.xaxis)
        if any(map(self.is_lost, self.rows)):
            panel.set_yscale("log")
            times = [time for time in ys if time > 0] or [1, 1000]
            latency.add_band(panel, len(choice.lines), times[0] / 1.3, times[-1] * 1.3)
        elif ys and 0 < 100 * ys[0] <= ys[-1]:
            panels.use_log_y(panel)
        elif ys and ys[0] >= 0:
            panel.set_ylim(bottom=0)
        for shown, column in ((panel.xaxis, choice.x), (panel.yaxis, choice.y)):
            shown.set_label_text(label_of(column), fontsize=self.type_size)
        panel.tick_params(which="both", labelsize=self.type_size)

    def add_legend(self, width: float) -> None:
        """Above the panel, where it hides no point."""
        from matplotlib.lines import Line2D  # type: ignore[import]
        choice = self.choice
        entries: list[tuple[str, dict[str, Any]]] = []
        for colour in self.colours:
            look = {**self.look_of(colour), **({"marker": ""} if choice.styled else {})}
            entries.append((words_for(choice.series, colour), look))
        for index, style in enumerate(self.styles if choice.styled else ()):
            entries.append((", ".join(map(words_for, choice.styled, style)), {
                "color": canvas.FAINT, "marker": MARKERS[index], "linestyle": DASHES[index]}))
        if any(map(self.is_lost, self.rows)):
            entries.append((latency.NOT_CARRIED,
                            {"color": "black", "marker": "x", "linestyle": ""}))
        longest = max(len(words) for words, _ in entries)
        self.panel.legend(
            [Line2D([], [], markersize=0.5 * self.type_size, **look) for _, look in entries],
            [" " * words.startswith("_") + words for words, _ in entries],
            ncol=max(1, int(72 * (width - 0.5) / (self.type_size * (0.5 * longest + 3)))),
            loc="lower center", bbox_to_anchor=(0.5, 1), fontsize=self.type_size, borderpad=0,
            borderaxespad=0.3, columnspacing=1, handlelength=1.8, handletextpad=0.4,
            labelspacing=0.2)

    def caption(self) -> list[str]:
        choice = self.choice
        silent = {"threshold_share": 0.25, "clustering": 0, "work_ns": 0, "arrivals": "even"}
        held = [words_for(name, value) for name in SETTINGS
                if name not in (choice.series, "threshold", "build.version", "build.compiler")
                and not varies(self.rows, name) and name not in choice.styled
                and (value := cell(self.rows[-1], name)) not in (None, silent.get(name))]
        unoptimised = any(cell(row, "build.optimised") == "no" for row in self.rows)
        return ["; ".join(held + ["UNOPTIMISED BUILD"] * unoptimised),
                (QUARTILES * (choice.y == "values_per_second")
                 + panels.HOLLOW * any(map(self.is_doubtful, self.rows))).strip()]


def picture(choice: Choice, size: tuple[float, float]) -> canvas.Picture:
    figure = canvas.new_figure(*size)
    drawing = Drawing(choice, figure.subplots(), 10 * canvas.type_scale(figure))
    for index, ((colour, style), line) in enumerate(choice.lines.items()):
        number = drawing.styles.index(style)
        drawing.draw_line(index, line, drawing.look_of(colour, number), DASHES[number])
    drawing.lay_out(size[0])
    drawing.add_legend(size[0])
    y, x = (label_of(column).partition(" (")[0] for column in (choice.y, choice.x))
    return canvas.Picture(figure, f"{y} by {x[:1].lower()}{x[1:]}", drawing.caption())
