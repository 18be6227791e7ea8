"""From a saved file to the files that are drawn from it."""

import pathlib
import sys
from typing import Callable, TypeVar

from . import canvas, claims, cuts, figures, files, results, suite
from .report import page
from .text import Failure, printable

Parsed = TypeVar("Parsed")

FILE_NAMES = {"zeros": "figure2", "buffer": "buffers", "threshold": "thresholds",
              "dataset_size": "dataset_sizes", "clustering": "clustering", "latency": "latency"}


def name_of(path: str) -> str:
    return "standard input" if path == "-" else path


def load(path: str, parse: Callable[[str], Parsed]) -> Parsed:
    try:
        return parse(files.read_text(path))
    except Failure as failure:
        raise Failure(f"{name_of(path)}: {failure}") from None


def report(path: str, folder: str) -> None:
    saved = load(path, results.parse)
    along = {axis: cuts.cut_along(saved.rows, axis) for axis in cuts.AXES}
    drawn = {axis: figures.throughput(saved, cut) for axis, cut in along.items()
             if axis == "zeros" or len(cut.positions()) > 1}
    if any(row.latency_median_ns for row in along["zeros"].rows):
        drawn["latency"] = figures.latency(saved, along["zeros"])
    svgs = {name: canvas.render(figure, "svg") for name, figure in drawn.items()}
    verdicts = claims.judge(along["zeros"])

    contents = {f"{FILE_NAMES[name]}.svg": svg for name, svg in svgs.items()}
    contents["figure2.png"] = canvas.render(drawn["zeros"], "png")
    contents["report.html"] = page(saved, along["zeros"], verdicts, svgs).encode()
    files.replace_files({pathlib.Path(folder, name): data for name, data in contents.items()})

    for note in saved.notes:
        print(printable(f"weir: {name_of(path)}: {note}"), file=sys.stderr)
    lines = []
    for claim in claims.RULES:
        lines.append(f"{claim}:")
        lines += [f"  {verdict.engine} engine: {verdict.outcome}. {verdict.evidence}"
                  for verdict in verdicts if verdict.claim == claim]
    files.print_lines([*lines, f"Report: {pathlib.Path(folder, 'report.html')}"])


def draw_suite(path: str, picture: str, as_costs: bool) -> None:
    kind = pathlib.Path(picture).suffix.lower()[1:]
    if kind not in ("svg", "png"):
        raise Failure(f"{picture}: the picture's name must end in .svg or .png")
    figure = suite.chart(load(path, suite.parse), as_costs)
    files.replace_files({pathlib.Path(picture): canvas.render(figure, kind)})


def chart(path: str, picture: str) -> None:
    draw_suite(path, picture, as_costs=False)


def costs(path: str, picture: str) -> None:
    draw_suite(path, picture, as_costs=True)
