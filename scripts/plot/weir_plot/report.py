"""report.html: one page that needs no other file."""

import base64
import html
from typing import Iterable, Iterator, Optional

from . import claims, figures, intervals, panels, reasons
from .canvas import Picture
from .cuts import BUFFER, ZEROS, Cut
from .rows import FEWEST_KEPT, Row, mode_name
from .study import Study, lead_name, rate_name
from .text import printable

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff;
       max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h1, h2 { margin-top: 2.5rem; }
figure { margin: 1.5rem 0; }
img { display: block; max-width: 100%; margin: auto; }
summary { cursor: pointer; margin: 1rem 0; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .7rem; border-bottom: 1px solid #ddd; text-align: left;
         vertical-align: top; }
.numbers { font-size: .85rem; }
.numbers td, .numbers th { text-align: right; padding: .2rem .45rem; }
.numbers td, .verdicts td:nth-child(2) { white-space: nowrap; }
.verdicts td:nth-child(2) { font-weight: bold; }
.note { color: #555; font-size: .9rem; }
.warning { background: #fff3cd; padding: .6rem 1rem; }
"""
INTRODUCTION = (
    "Node u sends each dataset to v, which sums it, and to w, which sums its squares; x turns the "
    "sums into a variance. NoFilter sends every value. Filter_Tagging drops the zeros and tags "
    "each token, so that a boundary can travel among the data. Filter_CM drops the zeros and sends "
    "each boundary as a control message, kept in its place by credit. The experiment is that of "
    "Peng Li and Jeremy Buhler, \u201cImproving Performance of Streaming Applications with "
    "Filtering and Control Messages\u201d, PACT 2014.")
METHOD = (
    "Input is in memory before the clock starts, values are counted before filtering, and every "
    "variance is checked. The points take turns in short repeats. A repeat is set aside if a "
    "worker lost its CPU, or if the cores were not at the row's distance (near: a round trip under "
    "250 ns) both before and after it. A row that kept no repeat shows its disturbed ones. A "
    f"verdict rests only on rows that kept {FEWEST_KEPT} or more. Latency runs from when a dataset "
    "was due until its variance leaves x. A ratio is the trimmed mean over the rounds that both "
    "sides kept. Its 95% interval, in brackets, is from the scatter of those rounds or, for "
    "results that saved no repeats, from the quartiles.")
KINDS_OF_TAGGING = (
    "A tagged slot is twice as wide as a plain one, which both costs tagging bytes and gives it a "
    "larger ring. In-band tags hide a boundary in the 8-byte value itself, as a NaN. Tagging with "
    "equal bytes has half the slots. This is the rate of Filter_CM over each, as a geometric mean "
    "over the shares of zeros at which all were measured.")
COUNTING = (
    "Counts are for each dataset, on the edges from u to v and to w together, from separate "
    "untimed repeats. A stall is a wait for room or for items, however long. A credit message, a "
    "read of the other end's position and a line of a ring may each move a cache line between the "
    "cores.")


def element(name: str, text: str, kind: str = "") -> str:
    """All text reaches the page through here, or through `Gallery.show`."""
    attribute = f' class="{kind}"' if kind else ""
    return f"<{name}{attribute}>{html.escape(printable(text))}</{name}>"


def table(header: Iterable[str], rows: Iterable[Iterable[str]], kind: str = "facts") -> str:
    lines = ["".join(element("th", cell) for cell in header)]
    lines += ["".join(element("td", cell) for cell in row) for row in rows]
    body = "\n".join(f"<tr>{line}</tr>" for line in lines if line)
    return f'<div class="scroll"><table class="{kind}">\n{body}\n</table></div>'


def number(value: Optional[float], scale: float = 1, digits: int = 0) -> str:
    return "\u2013" if value is None else f"{value / scale:,.{digits}f}"


class Gallery:
    """The pictures of the page, as SVG, by the names of their files. Each is shown once."""

    def __init__(self, svgs: dict[str, tuple[Picture, bytes]], have_titles: bool):
        self.unshown = dict(svgs)
        self.have_titles = have_titles

    def show(self, name: str) -> str:
        if name not in self.unshown:
            return ""
        picture, svg = self.unshown.pop(name)
        words = " ".join([f"{picture.title}.", *picture.caption])
        return (f'<figure><img alt="{html.escape(printable(words))}" '
                f'src="data:image/svg+xml;base64,{base64.b64encode(svg).decode()}">'
                + ("" if self.have_titles else element("figcaption", words, "note")) + "</figure>")


def verdict_section(study: Study) -> Iterator[str]:
    if study.verdicts:
        yield element("h2", "The paper's claims")
        yield element("p", f"Judged on the figure above: {study.lines[0].setting()}.")
    for claim, rule in claims.RULES.items():
        verdicts = [verdict[1:] for verdict in study.verdicts if verdict.claim == claim]
        if verdicts:
            yield element("h3", claim)
            yield table(("Where", "Verdict", "Evidence"), verdicts, "verdicts")
            yield element("p", rule, "note")


def baseline_section(cut: Cut) -> Iterator[str]:
    rivals = [rival for rival in figures.RIVALS if rival in cut.modes()]
    if cut.axis != ZEROS or "credit" not in cut.modes() or set(rivals) <= {"tagging"}:
        return
    lines = []
    for engine, distance in cut.panels():
        ratios = [{pair.row.zeros: pair.ratio
                   for pair in cut.pairs(engine, "credit", rival, distance) if pair.is_trusted}
                  for rival in rivals]
        shares = [zeros for zeros in ratios[0] if all(zeros in each for each in ratios)]
        lines.append([cut.where(engine, distance), *(
            str(intervals.overall([each[zeros] for zeros in shares])) if shares
            else "too few undisturbed repeats" for each in ratios)])
    yield element("h2", "Against other kinds of tagging")
    yield element("p", KINDS_OF_TAGGING)
    yield table(["Where", *(f"Over {figures.RIVALS[rival]}" for rival in rivals)], lines)


def counts_table(rows: list[Row]) -> str:
    names = {name: title for name, title in {**reasons.COUNTS, **reasons.HARDWARE_COUNTS}.items()
             if any(reasons.count(row, name) is not None for row in rows)}
    return table(["Mode", "Million values/s", *names.values()], (
        [mode_name(row.mode), number(row.values_per_second, 1e6, 1),
         *(reasons.amount(reasons.count(row, name)) for name in names)] for row in rows), "numbers")


def counts_section(cut: Cut) -> Iterator[str]:
    """At the far end of the cut: at the most zeros, if they vary."""
    introduction = [element("h2", "What was counted"), element("p", COUNTING)]
    for engine, distance in cut.panels():
        pairs = [pair for pair in cut.pairs(engine, "credit", "tagging", distance)
                 if all(map(reasons.is_counted, pair))]
        if not pairs:
            continue
        yield from introduction
        introduction = []
        place = cut.axis.of(pairs[-1].row)
        yield element("h3", f"The {cut.where(engine, distance)}, at {cut.axis.phrase(place)}")
        yield counts_table([row for mode in cut.modes() for row in cut.line(engine, mode, distance)
                            if cut.axis.of(row) == place])


def axis_section(cut: Cut, study: Study, gallery: Gallery) -> Iterator[str]:
    """Has no heading if it opens the report, which has shown its pictures by then."""
    endings = list(reasons.ends_of_lead(cut)) if cut.axis == BUFFER else []
    if cut is not study.lines[0]:
        yield element("h2", f"Against {cut.axis.noun}")
    yield gallery.show(rate_name(cut) + study.suffix)
    yield gallery.show(f"gain_{cut.axis.file}{study.suffix}")
    yield gallery.show(lead_name(cut) + study.suffix)
    if endings:
        yield table(("Where", "The lead over Filter_Tagging as buffers grow"), endings)


def ceiling_section(rows: list[Row]) -> Iterator[str]:
    best = max(rows, key=lambda row: row.values_per_second)
    ceiling = best.one_core_values_per_second
    if ceiling:
        yield element("h2", "The ceiling: one core, no channels")
        yield element("p", (
            f"One vector loop on one core, with no channels, does {number(ceiling, 1e6)} million "
            f"values a second on the same input. The fastest graph here ({best.engine} engine, "
            f"{mode_name(best.mode)}, {best.zeros:.0%} zeros, buffer {number(best.buffer)}) does "
            f"{number(best.values_per_second, 1e6)} million, which is "
            f"{best.values_per_second / ceiling:.0%} of that."))


def cells_of(row: Row) -> dict[str, str]:
    def microseconds(*times: Optional[float]) -> str:
        return " / ".join(number(time, 1e3, 1) for time in times)

    details = row.details
    return {"Engine": row.engine, "Mode": row.mode, "Zeros": f"{100 * row.zeros:.4g}%",
            "Buffer": number(row.buffer),
            "Threshold": number(row.threshold if row.has_threshold else None),
            "Dataset": number(row.dataset_size), "Clustering": number(row.clustering, 1, 3),
            "Work ns": f"{row.work_ns:g}",
            "Million values/s": number(row.values_per_second, 1e6, 1),
            "Quartiles": f"{number(row.low, 1e6)}\u2013{number(row.high, 1e6)}",
            "Kept / set aside": f"{number(row.repeats_kept)} / {number(row.repeats_set_aside)}",
            "Cores": row.distance, "Bytes a value": number(row.bytes_per_value, 1, 2),
            "Saturated \u00b5s, median / p99":
                microseconds(details.latency_median_ns, details.latency_p99_ns),
            "Million offered/s": number(
                row.offered_values_per_second or details.paced_values_per_second, 1e6, 1),
            "Paced \u00b5s, median / p99": "not carried" if row.is_overloaded else
                microseconds(details.paced_latency_median_ns, details.paced_latency_p99_ns)}


def results_table(rows: list[Row]) -> str:
    """Leaves out the axes that do not vary, which the figures' titles give."""
    cells = [cells_of(each) for row in rows
             for each in map(row.at, dict.fromkeys((row.distance, "near", "far"))) if each]
    header = [name for name in cells[0] if name not in ("Dataset", "Clustering", "Work ns")
              or any(each[name] != cells[0][name] for each in cells)]
    return table(header, ([each[name] for name in header] for each in cells), "numbers")


def setup_section(study: Study) -> Iterator[str]:
    rows = study.setup.rows
    facts = {**study.setup.facts(), "seed": number(rows[0].seed), "started": rows[0].started}
    for edge in rows[0].edges:
        facts[f"edge from {edge.sender} to {edge.receiver}"] = (
            f"{edge.distance}, {edge.round_trip_ns:.0f} ns round trip")
    yield element("h2", "The setup, and all results")
    yield table((), (fact for fact in facts.items() if fact[1]))
    yield f'<details>{element("summary", "Every row")}{results_table(rows)}</details>'


def warnings(study: Study) -> Iterator[str]:
    rows = study.setup.rows
    if study.setup.facts().get("build.optimised") == "no":
        yield "This build was unoptimised, so its speeds mean little."
    disturbed = sum(row.repeats_kept == 0 for row in rows)
    if disturbed:
        yield f"{disturbed} of {len(rows)} rows had no undisturbed repeat: the machine was busy."


def study_sections(study: Study, gallery: Gallery) -> Iterator[str]:
    first = study.lines[0]
    yield element("p", panels.where(first), "note")
    yield from (element("p", text, "warning") for text in warnings(study))
    yield gallery.show(rate_name(first) + study.suffix)
    yield from verdict_section(study)
    yield from axis_section(first, study, gallery)
    yield from baseline_section(first)
    yield from counts_section(first)
    yield gallery.show("counts" + study.suffix)
    for cut in study.lines[1:]:
        yield from axis_section(cut, study, gallery)
    for name in study.pictures:
        if name + study.suffix in gallery.unshown:
            yield element("h2", name.replace("_", " ").capitalize())
            yield gallery.show(name + study.suffix)
    yield from ceiling_section(study.setup.rows)
    yield from setup_section(study)


def page(studies: list[Study], gallery: Gallery, notes: list[str]) -> str:
    title = "Filtering and control messages, measured by weir"
    parts = [element("h1", title), *(element("p", f"{note}.", "warning") for note in notes),
             element("p", INTRODUCTION), gallery.show("setups")]
    for study in studies:
        if study.setup.name:
            parts.append(element("h1", study.setup.name))
        parts += study_sections(study, gallery)
    parts += [element("h2", "Method"), element("p", METHOD)]
    return ('<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f'{element("title", title)}\n<style>{STYLE}</style>\n</head>\n<body>\n'
            + "\n".join(filter(None, parts)) + "\n</body>\n</html>\n")
