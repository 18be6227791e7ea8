"""The saved results of a sweep, from JSON or CSV."""

import dataclasses
from typing import Any, Iterable, Optional

from . import files, sheet
from .text import Failure, excerpt, shortened

MOST_ROWS = 10_000
LARGEST_NUMBER = 1e18
ENGINES = ("paper", "tuned")
DISTANCES = ("near", "far", "one-cpu", "changed")
PAPER_NAMES = {"nofilter": "NoFilter", "tagging": "Filter_Tagging", "credit": "Filter_CM"}


@dataclasses.dataclass(frozen=True)
class Row:
    """One point of the grid. A file must have the members that have no default."""

    engine: str
    mode: str
    zeros: float
    buffer: float
    values_per_second: float
    threshold: Optional[float] = None
    dataset_size: Optional[float] = None
    clustering: Optional[float] = None
    lower_quartile: Optional[float] = None
    upper_quartile: Optional[float] = None
    repeats_kept: Optional[float] = None
    repeats_set_aside: Optional[float] = None
    distance: str = ""
    round_trip_ns: Optional[float] = None
    near_values_per_second: Optional[float] = None
    far_values_per_second: Optional[float] = None
    one_core_values_per_second: Optional[float] = None
    bytes_per_value: Optional[float] = None
    latency_median_ns: Optional[float] = None
    latency_p99_ns: Optional[float] = None
    paced_values_per_second: Optional[float] = None
    paced_latency_median_ns: Optional[float] = None
    paced_latency_p99_ns: Optional[float] = None
    placement: str = ""
    input: str = ""
    seed: Optional[float] = None

    @property
    def point(self) -> tuple[object, ...]:
        """What was measured."""
        return (self.engine, self.mode, self.zeros, self.buffer, self.threshold, self.dataset_size,
                self.clustering, self.placement, self.input)

    @property
    def low(self) -> float:
        return min(self.lower_quartile or self.values_per_second, self.values_per_second)

    @property
    def high(self) -> float:
        return max(self.upper_quartile or self.values_per_second, self.values_per_second)


CHOICES = {"engine": ENGINES, "mode": tuple(PAPER_NAMES), "distance": DISTANCES}
SHARES = {"zeros", "clustering"}
WHOLE = {"buffer", "threshold", "dataset_size", "repeats_kept", "repeats_set_aside"}
POSITIVE = {"buffer", "values_per_second"}


@dataclasses.dataclass
class Results:
    rows: list[Row]
    facts: dict[str, str]
    notes: list[str]  # what the reader should be told about how the file was read


def checked(name: str, is_text: bool, value: object) -> object:
    if name in CHOICES:
        word = str(value).strip().lower()
        if word not in CHOICES[name]:
            raise Failure(f"{name} is {excerpt(value)}, not one of {', '.join(CHOICES[name])}")
        return word
    if is_text:
        return str(value)
    least, most = 1e-9 if name in POSITIVE else 0, 1 if name in SHARES else LARGEST_NUMBER
    if (not isinstance(value, float) or not least <= value <= most
            or (name in WHOLE and not value.is_integer())):
        kind = "a whole number" if name in WHOLE else "a number"
        raise Failure(f"{name} is {excerpt(value)}, not {kind} "
                      f"{'above' if least else 'from'} 0 up to {most:g}")
    return value


def make_row(place: str, record: object, notation: Optional[sheet.Notation] = None) -> Row:
    members: dict[str, Any] = {}
    try:
        if not isinstance(record, dict):
            raise Failure("is not an object")
        for field in dataclasses.fields(Row):
            value, is_text = record.get(field.name), field.type is str
            if value is None or value == "" or (value == "NA" and not is_text):
                if field.default is dataclasses.MISSING:
                    raise Failure(f"{field.name} is missing")
                continue
            if notation:
                read = sheet.unguarded(value) if is_text else notation.number(value)
                value = value if read is None else read
            members[field.name] = checked(field.name, is_text, value)
    except Failure as failure:
        raise Failure(f"{place}: {failure}") from None
    return Row(**members)


def limited(records: Iterable[tuple[str, Any]]) -> list[tuple[str, Any]]:
    kept = []
    for record in records:
        kept.append(record)
        if len(kept) > MOST_ROWS:
            raise Failure(f"has more than the limit of {MOST_ROWS} results")
    if not kept:
        raise Failure("has no results")
    return kept


def from_json(text: str) -> Results:
    document = files.parse_json(text)
    if not isinstance(document.get("results"), list):
        raise Failure('has no list of "results"' + (
            ": draw a benchmark suite with `python3 scripts/plot chart`"
            if "standings" in document else ""))
    records = limited((f"result {i + 1}", each) for i, each in enumerate(document["results"]))
    return Results([make_row(*record) for record in records], files.facts_of(document), [])


def rows_in_one_notation(records: list[tuple[str, Any]]) -> list[Row]:
    """Reads every number of the file the same way. Failing that, blames the likeliest way."""
    failures = []
    for notation in sheet.NOTATIONS:
        rows: list[Row] = []
        try:
            for place, record in records:
                rows.append(make_row(place, record, notation))
            return rows
        except Failure as failure:
            readable = sum(notation.number(cell) is not None for cell in record.values())
            failures.append((len(rows), readable, failure))
    raise max(failures, key=lambda each: each[:2])[2]


def from_csv(text: str) -> Results:
    notes: list[str] = []
    records = limited(sheet.records(text, "format_version", notes))
    for place, record in records:
        version = record["format_version"]
        number = sheet.NOTATIONS[0].number(version.replace(",", "."))
        try:
            files.check_version(number or version or None)
        except Failure as failure:
            raise Failure(f"{place}: {failure}") from None
    rows = rows_in_one_notation(records)
    first = records[0][1]
    saved = sheet.NOTATIONS[0].number(first.get("rows", ""))
    if saved and saved > len(rows):
        notes.append(f"has only {len(rows)} of the {saved:g} rows that were saved")
    facts = {name: sheet.unguarded(cell) for name, cell in first.items()
             if name.startswith(("machine.", "build."))}
    for name in facts:
        other = next((place for place, record in records if record[name] != first[name]), None)
        if other:
            notes.append(f"mixes machines or builds, which the figures do not tell apart: {other} "
                         f"has another {shortened(name)} than the first row")
            break
    return Results(rows, facts, notes)


def parse(text: str) -> Results:
    saved = from_json(text) if text.lstrip().startswith(("{", "[")) else from_csv(text)
    repeated = len(saved.rows) - len({row.point for row in saved.rows})
    if repeated:
        saved.notes.append(f"{repeated} of {len(saved.rows)} rows repeat a point; the figures and "
                           "verdicts use the last row of each")
    return saved
