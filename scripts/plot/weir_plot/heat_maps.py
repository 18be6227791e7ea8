"""The figure for two axes of a sweep at once."""

import collections
import itertools
import math
from typing import Any, NamedTuple

from . import canvas, panels
from .cuts import Axis, Cut, cut_along, throughput_axes
from .rows import Row, mode_name

MOST_LABELLED = 12  # cells along an axis, beyond which their numbers do not fit


class Cell(NamedTuple):
    value: float
    is_sure: bool


Cells = dict[tuple[float, ...], Cell]  # by position in the cut


def plane_within(cut: Cut) -> Cut:
    """Without the rows that only lengthen a single line of their mode."""
    def lines_of(row: Row) -> list[tuple[object, ...]]:
        return [(row.engine, row.mode, axis.member, axis.of(row)) for axis in cut.axes]

    rows = cut.rows
    for _ in cut.axes:  # the second time, the point goes at which two lines merely crossed
        lengths = collections.Counter(line for row in rows for line in lines_of(row))
        rows = [row for row in rows if all(lengths[line] > 1 for line in lines_of(row))]
    return Cut(cut.axes, cut.held, rows)


def planes_through(rows: list[Row]) -> list[Cut]:
    """A cut for each two axes that vary together."""
    varied = [axis for axis in throughput_axes(rows) if len(set(map(axis.of, rows))) > 1]
    cuts = (plane_within(cut_along(rows, *axes)) for axes in itertools.combinations(varied, 2))
    return [cut for cut in cuts if not all(map(cut.ignores, cut.rows))]


def rates(cut: Cut, engine: str, mode: str, distance: str) -> Cells:
    return {cut.position(row): Cell(row.values_per_second / 1e6,
                                    not panels.is_doubtful(row, distance))
            for row in cut.line(engine, mode, distance) if not cut.ignores(row)}


def leads(cut: Cut, engine: str, distance: str) -> Cells:
    return {cut.position(pair.row): Cell(
        pair.ratio.value, pair.is_trusted and not pair.ratio.low <= 1 <= pair.ratio.high)
        for pair in cut.pairs(engine, "credit", "tagging", distance)}


def label_axis(shown: Any, axis: Axis, values: list[float], most: int) -> None:
    step = math.ceil(len(values) / most)
    shown.set_ticks([index + 0.5 for index in range(0, len(values), step)],
                    [canvas.plain_number(value * axis.scale) for value in values[::step]],
                    fontsize=9)


def draw_cells(panel: Any, xs: list[float], ys: list[float], cells: Cells, colours: str,
               span: tuple[float, float]) -> Any:
    from matplotlib.colors import LogNorm  # type: ignore[import]
    grid = [[cells[x, y].value if (x, y) in cells else math.nan for x in xs] for y in ys]
    mesh = panel.pcolormesh(grid, cmap=colours, norm=LogNorm(*span))
    if max(len(xs), len(ys)) > MOST_LABELLED:
        return mesh
    for (column, x), (row, y) in itertools.product(enumerate(xs), enumerate(ys)):
        if (x, y) in cells:
            value, is_sure = cells[x, y]
            red, green, blue, _ = mesh.to_rgba(value)
            text = f"{value:.2f}" if value < 10 else f"{value:.0f}"
            panel.text(column + 0.5, row + 0.5, text if is_sure else f"({text})", ha="center",
                       va="center", fontsize=8 if len(xs) < 7 else 6.5, in_layout=False,
                       color="black" if 0.3 * red + 0.6 * green + 0.1 * blue > 0.5 else "white")
    return mesh


def leave_blank(panel: Any, ignores_threshold: bool) -> None:
    panel.text(0.5, 0.5, "Has no threshold" if ignores_threshold else "Not measured", ha="center",
               color=canvas.FAINT, transform=panel.transAxes)
    panel.spines[:].set_visible(False)
    panel.tick_params(left=False, bottom=False, labelleft=False, labelbottom=False)
    panel.set_xlabel("")


def add_scale(figure: Any, mesh: Any, under: list[Any], label: str) -> None:
    low, high = mesh.get_clim()
    ticks = [low, math.sqrt(low * high), high]
    scale = figure.colorbar(mesh, ax=under, location="bottom", label=label, ticks=ticks,
                            format=lambda value, _: canvas.plain_number(value),
                            aspect=14 * len({each.get_subplotspec().colspan for each in under}))
    scale.minorticks_off()


def heat_map(cut: Cut) -> canvas.Picture:
    """A row for each engine and distance: the rate of each mode, and then the lead."""
    columns = {mode_name(mode): [rates(cut, engine, mode, distance)
                                 for engine, distance in cut.panels()] for mode in cut.modes()}
    lead_title = "Filter_CM over Filter_Tagging"
    columns[lead_title] = [leads(cut, *place) for place in cut.panels()]
    columns = {title: column for title, column in columns.items() if any(column)}
    xs, ys = (cut.values(axis) for axis in cut.axes)

    width = min(max(2.6, 0.45 * len(xs)), 4.5)
    height = min(max(1.8, 0.35 * len(ys)), 3.5)
    figure = canvas.new_figure(max(1.2 + width * len(columns), 7),
                               2.4 + height * len(cut.panels()))
    grid = figure.subplots(len(cut.panels()), len(columns), squeeze=False, sharex=True, sharey=True)
    for is_lead in (False, True):
        drawn = [(grid[row][column], cells) for column, title in enumerate(columns)
                 for row, cells in enumerate(columns[title]) if (title == lead_title) == is_lead]
        values = [cell.value for _, cells in drawn for cell in cells.values()]
        if not values:
            continue
        reach = max(max(values), 1 / min(values), 1.2)
        span = (1 / reach, reach) if is_lead else (min(values), max(*values, 1.01 * min(values)))
        for panel, cells in drawn:
            mesh = draw_cells(panel, xs, ys, cells, "RdBu" if is_lead else "viridis", span)
        add_scale(figure, mesh, [panel for panel, _ in drawn],
                  "Ratio" if is_lead else panels.RATE_LABEL)

    for panel, title in zip(grid[0], columns):
        panel.set_title(title, fontsize=10)
    for panel in grid[-1]:
        panel.set_xlabel(cut.axes[0].label)
    for panel, place in zip(grid[:, 0], cut.panels()):
        panel.set_ylabel(cut.where(*place))
    figure.supylabel(cut.axes[1].label, fontsize=10, y=0.55)
    for panel in grid.flat:
        panel.grid(False)
    for row, (engine, _) in enumerate(cut.panels()):
        is_first = True
        for panel, (title, column) in zip(grid[row], columns.items()):
            if column[row]:
                panel.tick_params(labelleft=is_first)
                is_first = False
            else:
                leave_blank(panel, any(cut.ignores(each) for each in cut.rows
                                       if (each.engine, mode_name(each.mode)) == (engine, title)))
    label_axis(grid[0][0].xaxis, cut.axes[0], xs, 10)
    label_axis(grid[0][0].yaxis, cut.axes[1], ys, 10)
    return panels.picture(
        figure, f"Data throughput by {cut.axes[0].noun} and {cut.axes[1].noun}", cut,
        "Medians. In brackets: too few undisturbed repeats, another distance between the cores, or "
        "a ratio whose 95% interval holds 1.")
