"""Seeded tables whose meaning is known: a hard one may be refused, but none may be misread.

With a count, as in `generated_test.py 1000`, prints how many of each kind are right, refused and
wrong. WEIR_BIN chooses the build.
"""

import collections
import math
import random
import statistics
import subprocess
import sys
import unittest

from harness import WEIR

NAMES = ["rain", "wind", "mass", "depth", "price", "score", "height", "speed", "load", "flow"]
LABELS = ["Oslo", "Lima", "Kiev", "Bern", "Rome", "Doha", "Riga", "Baku", "Suva", "Apia", "Male",
          "Lome", "Kobe", "Nice", "Pune", "Cork"]


class Table:
    """Random values, the cells that show them, and the flags that settle how to read them."""

    def __init__(self, dice, width=None, decimals=None, separator=None, labelled=None, header=None,
                 top=None):
        def given(value, *choices):
            return dice.choice(choices) if value is None else value

        self.dice = dice
        self.separator = given(separator, ",", ",", ",", ";", "\t", " ", ", ", "|")
        self.decimals = given(decimals, 0, 1, 2, 4)
        self.comma = self.separator in (";", "\t") and dice.random() < 0.4
        self.padded = dice.random() < 0.5
        self.width = given(width, 1, 2, 3, 3, 4, 6)
        top = given(top, 10, 100, 1000, 50_000)
        low = dice.choice([0, 0, -top])
        self.values = [[round(dice.uniform(low, top), self.decimals) for _ in range(self.width)]
                       for _ in range(dice.randint(3, 15))]
        self.rows = [list(map(self.spell, row)) for row in self.values]
        self.names = dice.sample(NAMES, self.width) if given(header, True, True, False) else None
        self.above, self.below, self.flags = [], [], []
        self.labelled = given(labelled, True, False)
        if self.labelled:
            self.add_column("place", dice.sample(LABELS, len(self.rows)))
        self.by_columns = self.width == 1 or dice.random() < 0.5

    def spell(self, value):
        text = f"{value + 0:.{self.decimals}f}"
        if self.decimals and not self.padded:
            text = text.rstrip("0").rstrip(".")
        return text.replace(".", ",") if self.comma else text

    def add_column(self, name, cells, place=0):
        for row, cell in zip(self.rows, cells):
            row.insert(place, str(cell))
        if self.names:
            self.names.insert(place, name)

    def summary(self, label, function):
        return [label, *(self.spell(function(column)) for column in zip(*self.values))]

    def text(self):
        rows = ([self.names] if self.names else []) + self.rows
        return "\n".join([*self.above, *map(self.separator.join, rows), *self.below]) + "\n"

    def outcome(self, *flags):
        done = subprocess.run(
            [WEIR, "variance", "-", *(["--by", "columns"] * self.by_columns), *map(str, flags)],
            input=self.text(), text=True, capture_output=True, timeout=60)
        if done.returncode == 1 and "--" in done.stderr.splitlines()[-1]:
            return "refused"
        if done.returncode != 0:
            return "failed"
        datasets = zip(*self.values) if self.by_columns else self.values
        exact = [statistics.pvariance(v for v in values if v is not None) for values in datasets]
        found = list(map(float, done.stdout.split()))
        same = len(found) == len(exact) and all(
            math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-12) for a, b in zip(found, exact))
        return "right" if same else "wrong"


def plain(dice):
    return Table(dice)


def titled(dice):
    table = Table(dice, header=True)
    table.above = dice.choice([["Weather report"], ["Rain, wind and sun", ""], ["# made today"],
                               ["Survey of 2024", "All sites"]])
    return table


def from_pandas(dice):
    table = Table(dice, separator=",", header=True)
    if dice.random() < 0.3 and not table.labelled and table.width > 1:
        table.names = list(map(str, range(table.width)))
    table.add_column("", range(len(table.rows)))
    return table


def from_r(dice):
    table = Table(dice, separator=dice.choice(",\t "), header=True, labelled=False)
    table.names = [f'"{name}"' for name in table.names]
    table.add_column('""', (f'"{row + 1}"' for row in range(len(table.rows))))
    table.names = table.names[table.separator != ",":]
    return table


def from_a_spreadsheet(dice):
    table = Table(dice, separator=dice.choice(",;\t"), header=True, labelled=True)
    table.above = ["Report" + table.separator * table.width, table.separator * table.width]
    if dice.random() < 0.5:
        table.rows.append(table.summary("Total", sum))
    return table


def title_over_marks(dice):
    table = Table(dice, 1, dice.choice([1, 2]), ";", False, False, dice.choice([10, 9000, 5e6]))
    spell = dice.choice([lambda v: f"{v:,}", lambda v: str(v).replace(".", ",")])
    table.rows = [[spell(value)] for value, in table.values]
    table.above = dice.choice([["Rain, in mm"], ["Sales, USD"], ["Mass, kg, dry"], ["Rain, 2025"],
                               ["Rain"], []])
    table.flags = ["--separator", "none", "--header", len(table.above)]
    return table


def grouped_by_spaces(dice):
    table = Table(dice, 1, 0, ";", False, False, dice.choice([9000, 90_000, 5e6]))
    table.rows = [[f"{value:,.0f}".replace(",", " ")] for value, in table.values]
    table.above = dice.choice([["Sales"], ["Net sales"], []])
    table.flags = ["--separator", "none"]
    return table


def number_in_title(dice):
    table = Table(dice, labelled=True, header=False, top=dice.choice([10, 100]))
    gap = ", " if "," in table.separator else table.separator
    table.above = [dice.choice(["Rain", "Trial", "Sales"]) + gap + str(dice.randint(1990, 2030))]
    table.flags = ["--header", 1]
    return table


def header_of_numbers(dice):
    start, step = dice.choice([(400, 50), (1990, 5), (2020, 1), (0, 1), (10, 10), (1, 1)])
    table = Table(dice, dice.randint(3, 6), None if start > 10 else 2, header=False, top=100)
    table.names = [dice.choice(["sample", "place"])] * table.labelled + [
        str(start + step * column) for column in range(table.width)]
    table.flags = ["--header", 1]
    return table


def key_column(dice):
    table = Table(dice, header=True, labelled=False)
    count = len(table.rows)
    name, cells = dice.choice([
        (dice.choice(["id", "ID", "user_id", "SampleID", "No."]), dice.sample(range(9999), count)),
        (dice.choice(["year", "Year", "season"]), range(2001, 2001 + count)),
        ("date", range(45_000, 46_000, 7)), ("time", [row / 4 for row in range(count)]),
        (dice.choice(["n", "lap"]), range(1, count + 1))])
    table.add_column(name, cells)
    table.flags = ["--labels", 1]
    return table


def summary_rows(dice):
    table = Table(dice, labelled=True)
    kinds = [("Sum", sum), ("TOTAL", sum), ("Mean", statistics.mean), ("Average:", statistics.mean),
             ("Median", statistics.median), ("Max", max), ("SD", statistics.stdev), ("Summe", sum)]
    rows = [table.summary(*kind) for kind in dice.sample(kinds, dice.randint(1, 3))]
    table.rows += rows
    table.flags = ["--footer", len(rows)]
    return table


def subtotals(dice):
    table = Table(dice, labelled=True)
    table.rows.insert(dice.randrange(len(table.rows)), table.summary("Subtotal", sum))
    table.flags = ["--summaries", "skip"]
    return table


def summary_column(dice):
    table = Table(dice, dice.randint(2, 5), header=True)
    table.add_column(dice.choice(["Total", "sum"]), (table.spell(sum(r)) for r in table.values), 99)
    table.by_columns = False
    table.flags = ["--columns", ",".join(table.names[table.labelled:-1])]
    return table


def footer(dice):
    table = Table(dice)
    table.below = dice.choice([["", "Source: the survey"], ["Values are 2 metre anomalies"],
                               ["", "Notes", "All dry", "See above", "End"], ["Page 1 of 2"]])
    table.flags = ["--footer", len(table.below)]
    return table


def missing_marks(dice):
    table = Table(dice, dice.randint(2, 5), header=True)
    mark = dice.choice(["***", "-", "?", "n.d.", "#NV"])
    for column, row in zip(range(2), dice.sample(range(len(table.rows)), 2)):
        table.values[row][column] = None
        table.rows[row][column + table.labelled] = mark
    table.flags = ["--missing", mark]
    return table


ORDINARY = [plain, plain, titled, from_pandas, from_r, from_a_spreadsheet]
HARD = [title_over_marks, grouped_by_spaces, number_in_title, header_of_numbers, key_column,
        summary_rows, subtotals, summary_column, footer, missing_marks]


def tables(kinds, count):
    for seed in range(count):
        kind = kinds[seed % len(kinds)]
        yield kind.__name__, kind(random.Random(seed))


class Generated(unittest.TestCase):
    def test_a_hard_table_is_right_or_refused_and_right_with_its_flags(self):
        for kind, table in tables(HARD, 100):
            with self.subTest(kind, text=table.text()):
                self.assertIn(table.outcome(), ("right", "refused"))
                self.assertNotIn(table.outcome(*table.flags), ("wrong", "failed"))

    def test_an_ordinary_table_is_never_wrong_and_seldom_refused(self):
        outcomes = collections.Counter(table.outcome() for _, table in tables(ORDINARY, 120))
        self.assertEqual(outcomes["right"] + outcomes["refused"], 120, outcomes)
        self.assertLessEqual(outcomes["refused"], 4)


if __name__ == "__main__":
    if len(sys.argv) != 2 or not sys.argv[1].isdigit():
        unittest.main()
    for title, kinds in (("hard", HARD), ("ordinary", ORDINARY)):
        counts = collections.Counter(t.outcome() for _, t in tables(kinds, int(sys.argv[1])))
        print(title, dict(counts))
