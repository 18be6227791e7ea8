"""The plotting package: what it reads, and what it refuses."""

import csv
import gzip
import io
import json
import re
import resource
import sys
import unittest

from harness import ROOT, ProgramTest
from simulated import PACKAGE, document
from weir_plot import columns, commands, results, suite
from weir_plot.text import Failure

SAVED = ROOT / "tests" / "compatibility"
CSV = (SAVED / "results-1.csv").read_text()
JSON = (SAVED / "results-1.json").read_text()


def resaved(change=lambda cell: cell, arrange=lambda row: row, source=CSV, **dialect):
    """The saved CSV, with `change` applied to each number."""
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(
        arrange([change(cell) if re.fullmatch(r"\d+(\.\d+)?", cell) else cell for cell in row])
        for row in csv.reader(io.StringIO(source)))
    return text.getvalue()


class ReadingTest(ProgramTest):
    def load(self, content):
        return commands.load(str(self.write("saved", content)), results.parse)

    def test_the_first_version_of_each_format_still_opens_whole(self):
        from_csv = self.load(CSV)
        self.assertEqual(from_csv, self.load(JSON))
        self.assertEqual(len(from_csv.rows), 12)
        last = from_csv.rows[-1]
        for name, value in json.loads(JSON)["results"][-1].items():
            self.assertEqual({**vars(last), **vars(last.details)}[name], value)
        self.assertIn(("machine.processor", "AMD EPYC"), last.facts)
        panels = suite.parse((SAVED / "suite-1.json").read_text()).panels
        self.assertEqual(list(panels), [("sums", "one-cpu")])

    def test_the_second_version_of_results_opens_whole_also_with_decimal_commas(self):
        text, saved = ((SAVED / f"results-2.{kind}").read_text() for kind in ("csv", "json"))
        rows = self.load(text).rows
        self.assertEqual(rows, self.load(saved).rows)
        self.assertEqual(rows, self.load(resaved(lambda cell: cell.replace(".", ","), source=text,
                                                 delimiter=";")).rows)
        last, members = rows[-1], json.loads(saved)["results"][-1]
        read = {**vars(last), **vars(last.details),
                **{f"other_{name}": value for name, value in vars(last.other_details).items()},
                "edges": [edge._asdict() for edge in last.edges],
                "repeats": [repeat._asdict() for repeat in last.repeats]}
        del members["repeat_seconds"]  # which only --resume needs
        self.assertEqual({name: read[name] for name in members}, members)

    def test_the_third_version_of_results_opens_whole(self):
        text, saved = ((SAVED / f"results-3.{kind}").read_text() for kind in ("csv", "json"))
        self.assertEqual(self.load(text).rows, self.load(saved).rows)
        for row, members in zip(self.load(text).rows, json.loads(saved)["results"], strict=True):
            self.assertEqual((row.work_ns, row.given_rate, row.is_overloaded), (
                members["work_ns"], members["offered_values_per_second"], members["overloaded"]))
            self.assertEqual(columns.users_columns([row]), [])

    def test_results_survive_a_spreadsheet(self):
        def comma(cell):
            return cell.replace(".", ",")

        def grouped(cell):
            return f"{float(cell):,.4f}"

        forms = {
            "semicolons": resaved(comma, delimiter=";"),
            "quoted decimal commas": resaved(comma, quoting=csv.QUOTE_ALL),
            "UTF-16 with tabs": resaved(delimiter="\t").encode("utf-16"),
            "a byte-order mark": CSV.encode("utf-8-sig"),
            "marks all through": CSV.replace("0", "\ufeff0").encode("utf-16"),
            "old line ends": resaved(lineterminator="\r"),
            "exponents": resaved(lambda cell: f"{float(cell):.14E}"),
            "thousands": resaved(grouped),
            "German thousands": resaved(
                lambda cell: grouped(cell).translate(str.maketrans(",.", ".,")), delimiter=";"),
            "other columns, in another order": resaved(arrange=lambda row: ["", *row[::-1], ""]),
            "empty rows and comments": CSV.replace("\n", "\n,,,\n\n# a remark\n"),
            "capitals": CSV.replace("tuned,", "Tuned,").replace(",near,", ",NEAR,"),
            "a title": 'My "best results,,\n' + CSV,
            "Windows' own encoding": resaved(
                lambda cell: grouped(cell).translate(str.maketrans(",.", "\u00a0,")),
                lambda row: [*row, "r\u00e9sum\u00e9"], delimiter=";").encode("cp1252"),
            "gzip": gzip.compress(CSV.encode()),
            "JSON in UTF-16": JSON.encode("utf-16"),
        }
        for name, content in forms.items():
            with self.subTest(name):
                self.assertEqual(self.load(content).rows, self.load(CSV).rows)

    def test_missing_rows_are_pointed_out(self):
        [note] = self.load("".join(CSV.splitlines(True)[:4])).notes
        self.assertIn("3 of the 12 rows", note)

    def test_results_that_were_pasted_together_keep_every_row(self):
        rows, notes = self.load(CSV + CSV.replace("AMD EPYC", "Other"))
        self.assertEqual((len(rows), len({row.facts for row in rows}), notes), (24, 2, []))
        rows, _ = self.load(document({"values_per_second": 1}, {"values_per_second": 2}))
        self.assertEqual([row.values_per_second for row in rows], [1, 2])

    def test_damage_is_refused_with_its_place_and_cause(self):
        for content, message in [
                ("", "neither JSON nor CSV"),
                (b"PK\x03\x04\x14\0", "workbook.*save it as CSV"),
                (CSV.encode("utf-16-le"), "UTF-16 without its byte-order mark"),
                (gzip.compress(CSV.encode())[:-9], "damaged gzip"),
                (CSV.splitlines()[0], "no results"),
                (CSV[:-2], "line 13: .*format_version"),
                (CSV[:-1] + ",7\n", "line 13: .*cells"),
                (CSV.replace(",1\n", ",9\n"), "line 2: has format_version 9.*newer weir"),
                (CSV.replace(",64,", ",many,", 1), "line 2: buffer is 'many'"),
                (CSV.replace("threshold", "buffer"), "line 1: two columns"),
                (CSV.replace("zeros", "naughts"), "line 2: zeros is missing"),
                (JSON[:-30], r"line \d+, column \d+: damaged or truncated"),
                ("[1]", "not a JSON object"),
                ('{"results": []}', "no format_version"),
                (document({}, format_version=9), "format_version 9.*newer weir"),
                (document({}, format_version="1"), "format_version is '1', not a plain number"),
                (document({}, format_version=0), "unknown format_version"),
                (CSV + "Total" + "," * CSV.count(",", 0, CSV.index("\n")), "line 14: has no"),
                (document({"distance": "nearby"}), "distance is 'nearby', not one of near"),
                (document({}, machine=3), "machine is not an object"),
                (document({}, {"mode": ""}), "result 2: mode is missing"),
                (document({"repeats": 3}), "result 1: repeats is '3.0', not a list"),
                (document({"repeats": "1:near:90:5:true 2:near"}), "repeats, entry 2: needs round"),
                (document({"repeats": "1:near:90:0:true"}), "entry 1: values_per_second is '0.0'"),
                (document({"zeros": 1.5}), "zeros is '1.5'"),
                (document({"buffer": 10 ** 500}), "buffer is 'inf'"),
                (document({"values_per_second": float("nan")}), "values_per_second is 'nan'"),
                (document({"values_per_second": 0}), "values_per_second is '0.0'")]:
            with self.subTest(message), self.assertRaisesRegex(Failure, "saved: .*" + message):
                self.load(content)

    def test_each_limit_is_a_quick_refusal_in_little_memory(self):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (512 << 20, 512 << 20))
            resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

        header, row = CSV.splitlines(True)[:2]
        for content, message in [
                ("[" * 100_000, "nested too deeply"),
                ("[" + "[]," * 20_000_000, "does not fit in memory"),
                (gzip.compress(b" " * (1 << 20)) * 1024, "limit of 64 MiB"),
                (document(*[{}] * 10_001), "limit of 10000 results"),
                (header + row * 10_001, "limit of 10000 results"),
                (header + "\n" * 200_000, "limit of 100000 lines"),
                (header + "a" * 30_000_000, "line 2: .*field limit"),
                (header + "a," * 15_000_000, "line 2: .*limit of 256 columns")]:
            with self.subTest(message):
                done = self.run_program(sys.executable, "-B", PACKAGE, "report",
                                        self.write("big", content), ".", status=1, preexec_fn=cap)
                self.assertRegex(done.stderr, message)


class SuiteTest(ProgramTest):
    def test_a_chart_shows_rates_or_their_costs(self):
        saved = suite.parse((SAVED / "suite-1.json").read_text())
        rate = saved.panels["sums", "one-cpu"][0].per_second
        for as_costs, length in ((False, rate / 1e6), (True, 1e9 / rate)):
            [panel] = suite.chart(saved, as_costs).axes
            self.assertAlmostEqual(panel.patches[0].get_width(), length)


if __name__ == "__main__":
    unittest.main()
