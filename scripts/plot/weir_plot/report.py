"""report.html: one page that needs no other file."""

import base64
import html
from typing import Iterable, Optional

from . import claims, figures
from .cuts import Cut, setting
from .results import PAPER_NAMES, Results, Row
from .text import printable

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff;
       max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h2 { margin-top: 2.5rem; }
img { width: 100%; height: auto; }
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
    "250 ns) both before and after it. A row that kept no repeat uses its disturbed ones. Latency "
    "runs from when a dataset is offered to u until its variance leaves x.")
HEADINGS = {"buffer": "Throughput against buffer size", "threshold": "Throughput against threshold",
            "dataset_size": "Throughput against dataset size", "latency": "Latency",
            "clustering": "Throughput against clustering of zeros"}


def element(name: str, text: str, kind: str = "") -> str:
    """All text reaches the page through here."""
    attribute = f' class="{kind}"' if kind else ""
    return f"<{name}{attribute}>{html.escape(printable(text))}</{name}>"


def table(header: Iterable[str], rows: Iterable[Iterable[str]], kind: str = "facts") -> str:
    lines = ["".join(element("th", cell) for cell in header)]
    lines += ["".join(element("td", cell) for cell in row) for row in rows]
    body = "\n".join(f"<tr>{line}</tr>" for line in lines if line)
    return f'<div class="scroll"><table class="{kind}">\n{body}\n</table></div>'


def picture(svg: bytes, description: str) -> str:
    data = base64.b64encode(svg).decode()
    return f'<img alt="{description}" src="data:image/svg+xml;base64,{data}">'


def number(value: Optional[float], scale: float = 1, digits: int = 0) -> str:
    return "\u2013" if value is None else f"{value / scale:,.{digits}f}"


def verdict_section(verdicts: list[claims.Verdict]) -> Iterable[str]:
    for claim, rule in claims.RULES.items():
        yield element("h3", claim)
        yield table(("Engine", "Verdict", "Evidence"),
                    (verdict[1:] for verdict in verdicts if verdict.claim == claim), "verdicts")
        yield element("p", rule, "note")


def ceiling_section(rows: list[Row]) -> Iterable[str]:
    best = max(rows, key=lambda row: row.values_per_second)
    ceiling = best.one_core_values_per_second
    if ceiling:
        yield element("h2", "The ceiling: one core, no channels")
        yield element("p", (
            f"One vector loop on one core, with no channels, does {number(ceiling, 1e6)} million "
            f"values a second on the same input. The fastest graph here ({best.engine} engine, "
            f"{PAPER_NAMES[best.mode]}, {best.zeros:.0%} zeros, buffer {number(best.buffer)}) does "
            f"{number(best.values_per_second, 1e6)} million, which is "
            f"{best.values_per_second / ceiling:.0%} of that."))


def cells_of(row: Row) -> dict[str, str]:
    def microseconds(*times: Optional[float]) -> str:
        return " / ".join(number(time, 1e3, 1) for time in times)

    return {"Engine": row.engine, "Mode": row.mode, "Zeros": f"{100 * row.zeros:.4g}%",
            "Buffer": number(row.buffer), "Threshold": number(row.threshold),
            "Dataset": number(row.dataset_size), "Clustering": number(row.clustering, 1, 3),
            "Million values/s": number(row.values_per_second, 1e6, 1),
            "Quartiles": f"{number(row.low, 1e6)}\u2013{number(row.high, 1e6)}",
            "Kept / set aside": f"{number(row.repeats_kept)} / {number(row.repeats_set_aside)}",
            "Cores": row.distance, "Bytes a value": number(row.bytes_per_value, 1, 2),
            "Latency \u00b5s, median / p99":
                microseconds(row.latency_median_ns, row.latency_p99_ns),
            "Paced \u00b5s, median / p99":
                microseconds(row.paced_latency_median_ns, row.paced_latency_p99_ns)}


def results_table(rows: list[Row]) -> str:
    """Leaves out the axes that do not vary, which the figures' titles give."""
    cells = [cells_of(row) for row in rows]
    header = [name for name in cells[0] if name not in ("Dataset", "Clustering")
              or any(each[name] != cells[0][name] for each in cells)]
    return table(header, ([each[name] for name in header] for each in cells), "numbers")


def warnings(results: Results) -> Iterable[str]:
    if results.facts.get("build.optimised") == "no":
        yield "This build was unoptimised, so its speeds mean little."
    disturbed = sum(row.repeats_kept == 0 for row in results.rows)
    if disturbed:
        yield (f"{disturbed} of {len(results.rows)} rows had no undisturbed repeat: "
               "the machine was busy.")
    yield from (f"The results file: {note}." for note in results.notes)


def page(results: Results, figure2: Cut, verdicts: list[claims.Verdict],
         svgs: dict[str, bytes]) -> str:
    first = results.rows[0]
    facts = {**results.facts, "placement": first.placement, "input": first.input or "generated",
             "seed": "" if first.seed is None else f"{first.seed:.0f}"}
    title = "Filtering and control messages, measured by weir"
    parts = [element("h1", title), element("p", figures.where(results, figure2), "note"),
             *(element("p", text, "warning") for text in warnings(results)),
             element("p", INTRODUCTION), picture(svgs["zeros"], "Throughput against zeros"),
             element("h2", "The paper's two claims"),
             element("p", f"Judged on the figure above: {setting(figure2)}."),
             *verdict_section(verdicts), *ceiling_section(results.rows)]
    for name, svg in svgs.items():
        if name in HEADINGS:
            parts += [element("h2", HEADINGS[name]), picture(svg, HEADINGS[name])]
    parts += [element("h2", "Method"), element("p", METHOD),
              table((), (fact for fact in facts.items() if fact[1])),
              element("h2", "All results"), results_table(results.rows)]
    return ('<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f'{element("title", title)}\n<style>{STYLE}</style>\n</head>\n<body>\n'
            + "\n".join(parts) + "\n</body>\n</html>\n")
