"""CSV as spreadsheets save it: any separator, decimal commas, a title, empty rows."""

import contextlib
import csv
import io
import itertools
import re
from typing import Iterable, Iterator, NamedTuple, Optional

from .text import Failure

MOST_COLUMNS = 256
MOST_LINES = 100_000
MOST_TITLE_LINES = 100
SEPARATORS = ",;\t"
SPACES = " \u00a0\u202f\udca0"  # the last is a no-break space of one byte, as Windows saves it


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
             Notation(".", ",'" + SPACES), Notation(",", "." + SPACES))


def unguarded(cell: str) -> str:
    """Without the apostrophe that kept a spreadsheet from taking text for a formula."""
    return cell[1:] if re.match(r"'[-=+@' ]", cell) else cell


def cells_of(lines: Iterable[str], separator: str, above: int = 0
             ) -> Iterator[tuple[str, list[str]]]:
    """The place and the cells of each row. The file has `above` lines before these."""
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    try:
        for row in reader:
            if reader.line_num > MOST_LINES:
                raise Failure(f"has more than the limit of {MOST_LINES} lines")
            if len(row) > MOST_COLUMNS:
                raise csv.Error(f"more than the limit of {MOST_COLUMNS} columns")
            yield f"line {above + reader.line_num}", [cell.strip() for cell in row]
    except csv.Error as error:
        raise Failure(f"line {above + reader.line_num}: damaged or truncated CSV: {error}"
                      ) from None


def find_header(lines: Iterator[str], key: str) -> tuple[int, str, list[str]]:
    """Takes lines up to the one that names the column `key`: its number, separator and names."""
    for number, line in enumerate(itertools.islice(lines, MOST_TITLE_LINES + 1), 1):
        for separator in SEPARATORS:
            with contextlib.suppress(Failure):  # a title need not be CSV
                [(_, cells)] = cells_of([line], separator)
                names = [cell.lower() for cell in cells]
                if key in names and len(names) > 1:
                    return number, separator, names
    raise Failure(f"is neither JSON nor CSV with a {key} column among at most {MOST_COLUMNS}: "
                  "save results with --format csv or --format json")


def records(text: str, key: str) -> Iterator[tuple[str, dict[str, str]]]:
    """The place and the named cells of each row under the header that has the column `key`."""
    lines = io.StringIO(text, newline="")
    start, separator, header = find_header(lines, key)
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise Failure(f"line {start}: two columns are called {twice[0][:60]}")
    for place, cells in cells_of(lines, separator, start):
        if any(cells) and not cells[0].startswith("#") and [c.lower() for c in cells] != header:
            if any(header[len(cells):]) or any(cells[len(header):]):
                raise Failure(f"{place}: {len(cells)} cells under a header of {len(header)}: "
                              "the file is damaged or truncated")
            yield place, dict(zip(header, cells))
