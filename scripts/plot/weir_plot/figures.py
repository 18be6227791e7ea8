"""The figures that follow one axis of a sweep."""

import statistics
from typing import Any, Optional

from . import canvas, panels, reasons
from .canvas import Picture
from .claims import LEAST_LEAD, MOST_LEAD
from .cuts import ZEROS, Cut, Pair
from .panels import LOOKS, draw_hollow, look_of, mark_doubtful, xs_of
from .rows import Row, mode_name
from .setups import Setup
from .text import shortened

RIVALS = {"tagging": "Filter_Tagging", "equalbytes": "tagging, equal bytes",
          "inband": "in-band tags"}
INTERVALS = "Bars are 95% intervals; a point without one has too few repeats."
QUARTILES = "Medians, with bars from quartile to quartile."


def spread_of(rows: list[Row]) -> list[list[float]]:
    return [[(row.values_per_second - row.low) / 1e6 for row in rows],
            [(row.high - row.values_per_second) / 1e6 for row in rows]]


def draw_rates(panel: Any, cut: Cut, engine: str, distance: str) -> None:
    for mode in cut.modes():
        line, look = cut.line(engine, mode, distance), look_of(mode, cut.modes())
        xs, rates = xs_of(cut.axis, line), [row.values_per_second / 1e6 for row in line]
        if line and cut.ignores(line[0]):
            panel.axhline(statistics.median(rates), linestyle=":", color=look["color"],
                          label=f"{mode_name(mode)} (no threshold)")
        elif line:
            panel.errorbar(xs, rates, spread_of(line), label=mode_name(mode), capsize=3,
                           markersize=5, **look)
            mark_doubtful(panel, distance, line, xs, rates, look)


def ceiling(rows: list[Row]) -> float:
    """The rate of one core with no channels in millions, or 0 if it was not measured."""
    rates = [row.one_core_values_per_second for row in rows if row.one_core_values_per_second]
    return statistics.median(rates) / 1e6 if rates else 0


def draw_ceiling(panel: Any, cut: Cut) -> None:
    rates = {x * cut.axis.scale: ceiling([row for row in cut.rows if cut.axis.of(row) == x])
             for x in cut.values(cut.axis)}
    if all(rates.values()):
        panel.plot(list(rates), list(rates.values()), "k--", linewidth=1,
                   label="One core, no channels")


def rates_key(cut: Cut) -> str:
    """For figures whose scales start at 0, and so have no room for the ceiling."""
    rate = ceiling(cut.rows)
    return (QUARTILES + " Each engine has its own scale." * (len(cut.engines()) > 1)
            + f" One core with no channels does {rate:,.0f} million." * bool(rate))


def throughput(cut: Cut) -> Picture:
    """Against zeros, this is the paper's Figure 2. Other axes get a log scale and the ceiling."""
    is_figure2 = cut.axis == ZEROS
    figure, grid = panels.engine_grid(cut, share_y=not is_figure2)
    for panel, engine, distance in grid:
        draw_rates(panel, cut, engine, distance)
        if not is_figure2:
            draw_ceiling(panel, cut)
        panels.lay_out_x(panel, cut.axis, cut.rows)
    for panel in figure.axes:
        if is_figure2:
            panel.set_ylim(bottom=0)
            panel.yaxis.set_major_formatter(canvas.plain_number)
        else:
            panels.use_log_y(panel)
    panels.label_rows(figure, panels.RATE_LABEL)
    panels.add_legend(figure, inside=is_figure2)
    return panels.picture(figure, "Data throughput", cut,
                          (rates_key(cut) if is_figure2 else QUARTILES) + panels.hollow_key(cut))


def one_point(cut: Cut) -> Picture:
    """The modes as bars, for a grid in which nothing else varies."""
    figure, grid = panels.engine_grid(cut, share_y=False)
    for panel, engine, distance in grid:
        rows = [row for mode in cut.modes() for row in cut.line(engine, mode, distance)]
        colours = [look_of(row.mode, cut.modes())["color"] for row in rows]
        panel.bar([mode_name(row.mode).replace(", ", ",\n") for row in rows],
                  [row.values_per_second / 1e6 for row in rows], 0.6, yerr=spread_of(rows),
                  capsize=3, edgecolor=colours,
                  color=["white" if panels.is_doubtful(row, distance) else colour
                         for row, colour in zip(rows, colours)])
        panel.tick_params(axis="x", labelsize=8 if len(rows) > 3 else 10)
        panel.grid(axis="x", visible=False)
        panel.yaxis.set_major_formatter(canvas.plain_number)
    panels.label_rows(figure, panels.RATE_LABEL)
    return panels.picture(figure, f"Data throughput at {ZEROS.phrase(cut.rows[0].zeros)}", cut,
                          rates_key(cut) + panels.hollow_key(cut))


def draw_ratios(panel: Any, cut: Cut, distance: str, pairs: list[Pair], label: str,
                look: dict[str, str]) -> None:
    xs, ratios = xs_of(cut.axis, (pair.row for pair in pairs)), [pair.ratio for pair in pairs]
    bars = [[0 if each.error is None else each.value - each.low for each in ratios],
            [0 if each.error is None else each.high - each.value for each in ratios]]
    if pairs:
        panel.errorbar(xs, [each.value for each in ratios], bars, label=label, capsize=3,
                       markersize=5, **look)
    draw_hollow(panel, [(x, ratio.value) for pair, x, ratio in zip(pairs, xs, ratios)
                        if any(panels.is_doubtful(row, distance) for row in pair)], look)


def gain(cut: Cut) -> Optional[Picture]:
    """Each mode that filters, over the one that does not."""
    modes = [mode for mode in cut.modes() if mode != "nofilter"]
    lines = {(*place, mode): cut.pairs(place[0], mode, "nofilter", place[1])
             for place in cut.panels() for mode in modes}
    if all(len(pairs) < 2 for pairs in lines.values()):
        return None
    figure, grid = panels.engine_grid(cut, share_y=True)
    zeros = cut.rows[0].zeros
    bound = 1 / (1 - zeros) if 0 < zeros < 1 else 1
    for panel, engine, distance in grid:
        panel.axhline(1, color="black", linewidth=0.8)
        if bound > 1:
            panel.axhline(bound, color="black", linewidth=1, linestyle="--",
                          label="1 / (1 - zeros)")
        for mode in modes:
            draw_ratios(panel, cut, distance, lines[engine, distance, mode], mode_name(mode),
                        look_of(mode, cut.modes()))
        panels.lay_out_x(panel, cut.axis, cut.rows)
    values = [pair.ratio.value for pairs in lines.values() for pair in pairs]
    figure.axes[0].set_ylim(0, 1.15 * max(*values, bound))
    panels.label_rows(figure, "Rate over NoFilter's")
    panels.add_legend(figure)
    return panels.picture(figure, "The gain from filtering", cut,
                          "Above 1, filtering pays. " + INTERVALS + panels.hollow_key(cut))


def lead(cut: Cut) -> Optional[Picture]:
    """The paper's second claim itself: credit over each kind of tagging."""
    lines = {(*place, rival): cut.pairs(place[0], "credit", rival, place[1])
             for place in cut.panels() for rival in RIVALS}
    if all(len(pairs) < 2 for pairs in lines.values()):
        return None
    figure, grid = panels.engine_grid(cut, share_y=True)
    for panel, engine, distance in grid:
        panel.axhspan(LEAST_LEAD, MOST_LEAD, color="#dbe9f6", zorder=0, label="The paper's claim")
        panel.axhline(1, color="black", linewidth=0.8)
        for rival, name in RIVALS.items():
            draw_ratios(panel, cut, distance, lines[engine, distance, rival], f"Over {name}",
                        LOOKS[rival])
        panels.lay_out_x(panel, cut.axis, cut.rows)
    # A wide interval may leave the panel, so that it does not flatten the others.
    values = [pair.ratio.value for pairs in lines.values() for pair in pairs]
    figure.axes[0].set_ylim(min(*values, 1) / 1.15, max(*values, MOST_LEAD) * 1.15)
    panels.label_rows(figure, "Rate of Filter_CM over the other's")
    panels.add_legend(figure)
    return panels.picture(figure, "The lead of control messages", cut,
                          "Above 1, Filter_CM is faster. " + INTERVALS + panels.hollow_key(cut))


def counts(cut: Cut) -> Optional[Picture]:
    """A column for each thing that was counted, and a row for each engine and distance."""
    if not any(map(reasons.is_counted, cut.rows)):
        return None
    figure = canvas.new_figure(13, 1.3 + 2.3 * len(cut.panels()))
    grid = figure.subplots(len(cut.panels()), len(reasons.COUNTS), squeeze=False, sharex=True)
    for row_of_panels, (engine, distance) in zip(grid, cut.panels()):
        row_of_panels[0].set_ylabel(cut.where(engine, distance).replace(", ", ",\n"))
        for panel, (name, title) in zip(row_of_panels, reasons.COUNTS.items()):
            for mode in cut.modes():
                line = [row for row in cut.line(engine, mode, distance)
                        if reasons.is_counted(row) and not cut.ignores(row)]
                if line:
                    panel.plot(xs_of(cut.axis, line), [reasons.count(row, name) for row in line],
                               label=mode_name(mode), markersize=4, **look_of(mode, cut.modes()))
            panel.set_ylim(bottom=0)
            panels.lay_out_x(panel, cut.axis, cut.rows, 5)
            panel.set_title(title * panel.get_subplotspec().is_first_row())
            panel.xaxis.label.set(visible=panel.get_subplotspec().is_last_row(), fontsize=9)
    panels.add_legend(figure)
    return panels.picture(figure, "Counts for each dataset", cut,
                          "On the edges from u to v and to w together, in untimed repeats.")


def across_setups(setups: list[tuple[Setup, Cut]]) -> Picture:
    """A panel for each engine and mode, and a line for each setup, with the cut of each."""
    first = setups[0][1]
    whole = Cut(first.axes, first.held, [row for _, cut in setups for row in cut.rows])
    axis = whole.axis
    engines, modes = whole.engines(), whole.modes()
    figure = canvas.new_figure(max(panels.WIDTH, 4 + 2.6 * len(modes)),
                               max(1.2 + 3 * len(engines), 1.5 + 0.45 * len(setups)))
    grid = figure.subplots(len(engines), len(modes), squeeze=False, sharey="row")
    for engine, row_of_panels in zip(engines, grid):
        for mode, panel in zip(modes, row_of_panels):
            for index, (setup, cut) in enumerate(setups):
                for distance, style in zip(cut.distances, ("-", "--")):
                    line = cut.line(engine, mode, distance)
                    label = setup.name + f", {distance}" * (distance in ("near", "far"))
                    look = {"color": canvas.COLOURS[index % len(canvas.COLOURS)],
                            "marker": "os^Dv"[index % 5]}
                    rates = [row.values_per_second / 1e6 for row in line]
                    if line:
                        panel.errorbar(xs_of(axis, line), rates, spread_of(line), capsize=3,
                                       markersize=5, linestyle=style,
                                       label=label.replace("; ", "\n"), **look)
                        mark_doubtful(panel, distance, line, xs_of(axis, line), rates, look)
            panel.set_title(f"{mode_name(mode)}, {shortened(engine)} engine")
            panels.lay_out_x(panel, axis, whole.rows, 5)
        row_of_panels[0].set_ylim(bottom=0)
        row_of_panels[0].yaxis.set_major_formatter(canvas.plain_number)
    panels.label_rows(figure, panels.RATE_LABEL)
    panels.add_legend(figure)
    key = QUARTILES + max(panels.hollow_key(cut) for _, cut in setups)
    return Picture(figure, f"Data throughput compared ({whole.setting()})", [key])
