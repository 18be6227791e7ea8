"""CSV as spreadsheets save it: any separator, decimal commas, a title, empty rows."""

import csv
import io
import itertools
import re
from typing import Iterator, NamedTuple, Optional

from .text import Failure

MOST_COLUMNS = 256
MOST_LINES = 100_000
LONGEST_LINE = 1 << 20
MOST_TITLE_LINES = 100
SEPARATORS = ",;\t"


class Notation(NamedTuple):
    """How numbers are written."""

    decimal: str
    thousands: str

    def number(self, cell: str) -> Optional[float]:
        if self.thousands and re.match(r"\+?[1-9]\d{0,2}([%s]\d{3})+(?!\d)" % self.thousands, cell):
            whole, mark, fraction = cell.partition(self.decimal)
            if re.fullmatch(r"\+?\d+([%s]\d{3})+" % self.thousands, whole):
                cell = re.sub(f"[{self.thousands}]", "", whole) + mark + fraction
        found = re.fullmatch(r"([-+]?(?:\d+(?:[{0}]\d*)?|[{0}]\d+)(?:[eE][-+]?\d+)?)\s?(%?)"
                             .format(self.decimal), cell)
        if not found:
            return None
        return float(found[1].replace(",", ".")) / (100 if found[2] else 1)


# In the order in which they are tried on a whole file.
NOTATIONS = (Notation(".", ""), Notation(",", ""),
             Notation(".", ", '\u00a0\u202f"), Notation(",", ". \u00a0\u202f"))


def unguarded(cell: str) -> str:
    """Without the apostrophe that kept a spreadsheet from taking text for a formula."""
    return cell[1:] if re.match(r"'[-=+@' ]", cell) else cell


def find_header(lines: list[str], key: str) -> tuple[int, str]:
    """The index of the line that names the column `key`, and its separator."""
    for (index, line), separator in itertools.product(enumerate(lines), SEPARATORS):
        names = [name.strip(' "\r\n').lower() for name in line.split(separator, MOST_COLUMNS)]
        if key in names and len(names) > 1:
            return index, separator
    raise Failure(f"is neither JSON nor CSV with a {key} column: "
                  "save results with --format csv or --format json")


def records(text: str, key: str, notes: list[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """The place and the named cells of each row under the header that has the column `key`."""
    if max(text.count("\n"), text.count("\r")) > MOST_LINES:
        raise Failure(f"has more than the limit of {MOST_LINES} lines")
    lines = io.StringIO(text, newline="").readlines()
    for index, line in enumerate(lines):
        if len(line) > LONGEST_LINE:
            raise Failure(f"line {index + 1}: longer than the limit of {LONGEST_LINE} characters")
    start, separator = find_header(lines[:MOST_TITLE_LINES + 1], key)
    if any(line.strip(SEPARATORS + " \r\n") for line in lines[:start]):
        notes.append(f"took what is above line {start + 1} as a title")
    reader = csv.reader(lines[start:], delimiter=separator, strict=True, skipinitialspace=True)
    header: list[str] = []
    try:
        for row in reader:
            place = f"line {start + reader.line_num}"
            if len(row) > MOST_COLUMNS:
                raise Failure(f"{place}: more than the limit of {MOST_COLUMNS} columns")
            cells = [cell.strip() for cell in row]
            if not header:
                header = [name.lower() for name in cells]
                twice = [name for name in header if name and header.count(name) > 1]
                if twice:
                    raise Failure(f"{place}: two columns are called {twice[0][:60]}")
            elif any(cells) and not cells[0].startswith("#") and cells != header:
                if any(header[len(cells):]) or any(cells[len(header):]):
                    raise Failure(f"{place}: {len(cells)} cells under a header of {len(header)}: "
                                  "the file is damaged or truncated")
                yield place, dict(zip(header, cells))
    except csv.Error as error:
        place = f"line {start + reader.line_num}"
        raise Failure(f"{place}: damaged or truncated CSV: {error}") from None
