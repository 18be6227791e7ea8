"""From saved files to the files that are drawn from them."""

import importlib.util
import pathlib
import sys
from typing import Callable, Iterator, Optional, Sequence, TypeVar

from . import (canvas, choice, chosen_figure, claims, compare_forms, files, gate, intervals, peers,
               reasons, results, suite, topology)
from .builds import compare_builds
from .compare import Comparison, compare_runs
from .cuts import BUFFER
from .report import Gallery, page, warnings
from .setups import setups_of
from .study import Study, overview, studies_of
from .text import Failure, printable

Parsed = TypeVar("Parsed")


def name_of(path: str) -> str:
    return "standard input" if path == "-" else path


def load(path: str, parse: Callable[[str], Parsed]) -> Parsed:
    try:
        return parse(files.read_text(path))
    except Failure as failure:
        raise Failure(f"{name_of(path)}: {failure}") from None
    except RecursionError:
        raise Failure(f"{name_of(path)}: is nested too deeply") from None
    except MemoryError:
        raise Failure(f"{name_of(path)}: does not fit in memory") from None


def load_results(path: str) -> results.Results:
    rows, notes = load(path, lambda text: results.parse(text, name_of(path)))
    return results.Results(rows, [f"{name_of(path)}: {note}" for note in notes])


def print_notes(notes: list[str]) -> None:
    for note in notes:
        print(printable(f"weir: {note}"), file=sys.stderr)


def check() -> None:
    canvas.load()
    if not importlib.util.find_spec("scipy"):
        raise Failure(f"{sys.executable} has no SciPy")


def findings(study: Study) -> Iterator[str]:
    if study.setup.name:
        yield study.setup.name
    yield from warnings(study)
    for claim in claims.RULES:
        verdicts = [verdict for verdict in study.verdicts if verdict.claim == claim]
        if verdicts:
            yield f"{claim}:"
        yield from (f"  {each.where}: {each.outcome}. {each.evidence}" for each in verdicts)
    for cut in study.lines:
        endings = list(reasons.ends_of_lead(cut)) if cut.axis == BUFFER else []
        if endings:
            yield f"As buffers grow ({cut.setting()}):"
        yield from (f"  {where}. {text}" for where, text in endings)


def report(paths: Sequence[str], folder: str, formats: Sequence[str] = (),
           titles: bool = True) -> None:
    """Without `formats`, every figure is an SVG, and Figure 2 is in all formats."""
    saved = [load_results(path) for path in paths]
    notes = [note for each in saved for note in each.notes]
    studies = studies_of(setups_of(each.rows for each in saved))
    pictures = {name + study.suffix: picture
                for study in studies for name, picture in study.pictures.items()}
    if together := overview(studies):
        pictures["setups"] = together

    contents, svgs = {}, {}
    for name, picture in pictures.items():
        if titles:
            picture.add_titles()
        svg = canvas.render(picture.figure, "svg")
        svgs[name] = picture, svg
        for kind in formats or (canvas.FORMATS if name.startswith("figure2") else ["svg"]):
            contents[f"{name}.{kind}"] = (svg if kind == "svg"
                                          else canvas.render(picture.figure, kind))
    contents["report.html"] = page(studies, Gallery(svgs, titles), notes).encode()
    files.replace_files({pathlib.Path(folder, name): data for name, data in contents.items()})

    print_notes(notes)
    lines = [line for study in studies for line in findings(study)]
    files.print_lines([*lines, f"Report: {pathlib.Path(folder, 'report.html')}"])


def figure(paths: Sequence[str], folder: str, formats: Sequence[str] = ("svg",),
           titles: bool = True, x: Optional[str] = None, y: str = "values_per_second",
           series: Optional[str] = None, where: Sequence[str] = (),
           size: tuple[float, float] = chosen_figure.DEFAULT_SIZE) -> None:
    saved = [load_results(path) for path in paths]
    chosen = choice.choose([each.rows for each in saved], x, y, series, where)
    picture = chosen_figure.picture(chosen, size)
    if titles:
        picture.add_titles()
    contents = {pathlib.Path(folder, f"{chosen_figure.file_name(chosen)}.{kind}"):
                canvas.render(picture.figure, kind) for kind in formats}
    files.replace_files(contents)
    print_notes([note for each in saved for note in each.notes] + chosen.notes)
    files.print_lines([f"Figure: {path}" for path in contents])


def show(comparison: Comparison, as_json: bool, picture: Optional[str], titles: bool,
         tolerance: Optional[float]) -> None:
    """Fails, after all is shown, unless a slowdown of more than `tolerance` is ruled out."""
    print_notes(comparison.notes)
    files.print_lines(compare_forms.as_json(comparison).splitlines() if as_json
                      else compare_forms.as_table(comparison))
    if picture:
        drawn = compare_forms.as_picture(comparison)
        if titles:
            drawn.add_titles()
        canvas.save(drawn.figure, picture)
    if comparison.was_interrupted:
        raise Failure(f"interrupted: these are the first {comparison.rounds} rounds")
    if tolerance is not None:
        if objection := gate.objection(comparison, tolerance):
            raise Failure(objection)
        print_notes([gate.assurance(comparison)])


def compare(a: str, b: str, as_json: bool = False, picture: Optional[str] = None,
            titles: bool = True, drift: float = intervals.DEFAULT_DRIFT,
            tolerance: Optional[float] = None) -> None:
    first, second = load_results(a), load_results(b)
    comparison = compare_runs(first.rows, second.rows, drift)
    print_notes(first.notes + second.notes)
    show(comparison, as_json, picture, titles, tolerance)


def builds(a: str, b: str, sweep: Sequence[str] = (), rounds: Optional[int] = None,
           as_json: bool = False, picture: Optional[str] = None, titles: bool = True,
           tolerance: Optional[float] = None) -> None:
    show(compare_builds(a, b, sweep, rounds, tolerance), as_json, picture, titles, tolerance)


def chart(path: str, picture: str, as_costs: bool = False) -> None:
    canvas.save(suite.chart(load(path, suite.parse), as_costs), picture)


def draw_overview(folder: str, picture: str) -> None:
    paths = [pathlib.Path(folder, name) for name in peers.FILES]
    suites = [load(str(path), suite.parse) for path in filter(pathlib.Path.exists, paths)]
    if not suites:
        raise Failure(f"{folder}: has none of {', '.join(peers.FILES)}")
    canvas.save(peers.chart(suites), picture)


def draw_topology(path: str, picture: str) -> None:
    drawn = topology.as_picture(load(path, topology.parse))
    drawn.add_titles()
    canvas.save(drawn.figure, picture)
