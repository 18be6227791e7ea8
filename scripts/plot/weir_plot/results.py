"""The saved results of a sweep, from JSON or CSV."""

import dataclasses
from typing import Any, Iterable, NamedTuple, Optional

from . import files, sheet
from .rows import (DEFAULT_THRESHOLD_SHARE, DISTANCES, ENGINES, MODE_NAMES, Cell, Crossing,
                   Details, Repeat, Row)
from .text import Failure, excerpt

FORMAT_VERSION = 3
MOST_ROWS = 10_000
LARGEST_NUMBER = 1e18

CHOICES = {"distance": DISTANCES}
OWN_NAMES = {"engine": ENGINES, "mode": tuple(MODE_NAMES)}  # beside which the user may have others
SHARES = {"zeros", "clustering", "threshold_share"}
WHOLE = {"buffer", "threshold", "dataset_size", "repeats_kept", "repeats_set_aside", "round"}
POSITIVE = {"buffer", "values_per_second"}
UNFINISHED = "is from a sweep that did not finish"
TRUTHS = {"true": True, "false": False}

Facts = tuple[tuple[str, str], ...]


class Results(NamedTuple):
    rows: list[Row]
    notes: list[str]  # what the reader should be told about how the file was read


def checked(name: str, kind: object, value: object) -> object:
    if name in CHOICES or kind is bool:
        word = str(value).strip().lower()
        choices = CHOICES.get(name, tuple(TRUTHS))
        if word not in choices:
            raise Failure(f"{name} is {excerpt(value)}, not one of {', '.join(choices)}")
        return TRUTHS.get(word, word)
    if kind is str:
        text = f"{value:g}" if isinstance(value, float) else str(value)
        return text.lower() if text.lower() in OWN_NAMES.get(name, ()) else text
    least, most = 1e-9 if name in POSITIVE else 0, 1 if name in SHARES else LARGEST_NUMBER
    if (not isinstance(value, float) or not least <= value <= most
            or (name in WHOLE and not value.is_integer())):
        raise Failure(f"{name} is {excerpt(value)}, not a {'whole ' * (name in WHOLE)}number "
                      f"{'above' if least else 'from'} 0 up to {most:g}")
    return value


def is_blank(value: object, kind: object) -> bool:
    return value is None or value == "" or (value == "NA" and kind is not str)


def plain_members(shape: type, record: dict[str, Any], notation: Optional[sheet.Notation],
                  prefix: str = "") -> dict[str, Any]:
    """The numbers and the text of the dataclass `shape`. CSV has a `notation`."""
    members = {}
    for field in dataclasses.fields(shape):
        name, kind = prefix + field.name, field.type
        if kind not in (str, float, Optional[float]) or name == "source":
            continue
        value = record.get(name)
        if is_blank(value, kind):
            if field.default is dataclasses.MISSING:
                raise Failure(f"{name} is missing")
            continue
        if notation:
            read = sheet.unguarded(str(value)) if kind is str else notation.number(str(value))
            value = value if read is None else read
        members[field.name] = checked(name, kind, value)
    return members


def list_member(name: str, shape: Any, record: dict[str, Any]) -> tuple[Any, ...]:
    """A list of objects. In CSV, blanks part the objects and colons their members."""
    kinds = shape.__annotations__
    entries = record.get(name)
    if is_blank(entries, list):
        return ()
    if isinstance(entries, str):
        entries = [dict(zip(kinds, map(number_or_word, entry.split(":"))))
                   for entry in entries.split()]
    if not isinstance(entries, list):
        raise Failure(f"{name} is {excerpt(entries)}, not a list")
    objects = []
    for index, entry in enumerate(entries):
        try:
            if not isinstance(entry, dict) or not kinds.keys() <= entry.keys():
                raise Failure(f"needs {', '.join(kinds)}")
            objects.append(shape(*(checked(key, kind, entry[key]) for key, kind in kinds.items())))
        except Failure as failure:
            raise Failure(f"{name}, entry {index + 1}: {failure}") from None
    return tuple(objects)


def number_or_word(text: str) -> object:
    return float(text) if text.isdecimal() else text


def columns_of(record: dict[str, Any], notation: Optional[sheet.Notation]) -> dict[str, Cell]:
    columns: dict[str, Cell] = {}
    for name, value in record.items():
        if not name or name in ("edges", "repeats") or is_blank(value, float):
            continue
        if isinstance(value, str):
            number = notation.number(value) if notation else None
            text = sheet.unguarded(value) if notation else value
            columns[name.lower()] = text if number is None else number
        elif isinstance(value, (bool, float)):
            columns[name.lower()] = str(value).lower() if isinstance(value, bool) else value
    return columns


def make_row(place: str, record: object, facts: Facts,
             notation: Optional[sheet.Notation] = None) -> Row:
    try:
        if not isinstance(record, dict):
            raise Failure("is not an object")
        return Row(**plain_members(Row, record, notation), facts=facts,
                   columns={**dict(facts), **columns_of(record, notation)},
                   details=Details(**plain_members(Details, record, notation)),
                   other_details=Details(**plain_members(Details, record, notation, "other_")),
                   edges=list_member("edges", Crossing, record),
                   repeats=list_member("repeats", Repeat, record))
    except Failure as failure:
        raise Failure(f"{place}: {failure}") from None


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
    document = files.parse_json(text, FORMAT_VERSION)
    if not isinstance(document.get("results"), list):
        raise Failure('has no list of "results"' + (
            ": draw a benchmark suite with `python3 scripts/plot chart`"
            if "standings" in document else ""))
    records = limited((f"result {i + 1}", each) for i, each in enumerate(document["results"]))
    facts = tuple(sorted(files.facts_of(document).items()))
    return Results([make_row(place, record, facts) for place, record in records],
                   [UNFINISHED] * (document.get("finished") is False))


def facts_in(record: dict[str, str], notation: sheet.Notation) -> Facts:
    """A spreadsheet may have given the number of cores decimals, but it is the same machine."""
    facts = {name: sheet.unguarded(cell) for name, cell in record.items()
             if cell and name.startswith(("machine.", "build."))}
    if cores := notation.number(facts.get("machine.cores", "")):
        facts["machine.cores"] = f"{cores:g}"
    return tuple(sorted(facts.items()))


def rows_in_one_notation(records: list[tuple[str, Any]]) -> list[Row]:
    """Reads every number of the file the same way. Failing that, blames the likeliest way."""
    failures = []
    for notation in sheet.NOTATIONS:
        rows: list[Row] = []
        try:
            for place, record in records:
                rows.append(make_row(place, record, facts_in(record, notation), notation))
            return rows
        except Failure as failure:
            readable = sum(notation.number(cell) is not None for cell in record.values())
            failures.append((len(rows), readable, failure))
    raise max(failures, key=lambda each: each[:2])[2]


def from_csv(text: str) -> Results:
    notes: list[str] = []
    records = limited(sheet.records(text, "format_version"))
    for place, record in records:
        version = record["format_version"]
        number = sheet.NOTATIONS[0].number(version.replace(",", "."))
        try:
            files.check_version(number or version or None, FORMAT_VERSION)
        except Failure as failure:
            raise Failure(f"{place}: {failure}") from None
    rows = rows_in_one_notation(records)
    saved = sheet.NOTATIONS[0].number(records[0][1].get("rows", ""))
    if saved and saved > len(rows):
        notes.append(f"has only {len(rows)} of the {saved:g} rows that were saved")
    if any(record.get("finished", "").lower() == "false" for _, record in records):
        notes.append(UNFINISHED)
    return Results(rows, notes)


def with_default_share(row: Row) -> Row:
    """Version 1 does not say that a threshold was the default, and so grew with the buffer."""
    if row.repeats or row.threshold not in (None, row.buffer // 4):
        return row
    return dataclasses.replace(row, threshold=row.buffer // 4,
                               threshold_share=DEFAULT_THRESHOLD_SHARE)


def parse(text: str, source: str = "") -> Results:
    rows, notes = from_json(text) if text.lstrip().startswith(("{", "[")) else from_csv(text)
    return Results([dataclasses.replace(with_default_share(row), source=source) for row in rows],
                   notes)
