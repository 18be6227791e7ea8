"""The plotting package: what it reads, what it refuses, and what it concludes."""

import csv
import gzip
import io
import json
import re
import resource
import sys
import unittest
from xml.etree import ElementTree

from harness import ROOT, ProgramTest

PACKAGE = ROOT / "scripts" / "plot"
sys.path.insert(0, str(PACKAGE))
from weir_plot import claims, commands, cuts, files, results, suite  # noqa: E402
from weir_plot.text import Failure  # noqa: E402

SAVED = ROOT / "tests" / "compatibility"
CSV = (SAVED / "results-1.csv").read_text()
JSON = (SAVED / "results-1.json").read_text()


def resaved(change=lambda cell: cell, arrange=lambda row: row, **dialect):
    """The saved CSV, with `change` applied to each number."""
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(
        arrange([change(cell) if re.fullmatch(r"\d+(\.\d+)?", cell) else cell for cell in row])
        for row in csv.reader(io.StringIO(CSV)))
    return text.getvalue()


def document(*rows, **members):
    least = {"engine": "tuned", "mode": "credit", "zeros": 0.9, "buffer": 64,
             "values_per_second": 1e9}
    return json.dumps({"format_version": 1, "machine": {},
                       "results": [{**least, **row} for row in rows], **members})


class ReadingTest(ProgramTest):
    def load(self, content):
        return commands.load(str(self.write("saved", content)), results.parse)

    def test_the_first_version_of_each_format_still_opens_whole(self):
        from_csv = self.load(CSV)
        self.assertEqual(from_csv, self.load(JSON))
        self.assertEqual(len(from_csv.rows), 12)
        for name, value in json.loads(JSON)["results"][-1].items():
            self.assertEqual(getattr(from_csv.rows[-1], name), value)
        self.assertIn("machine.processor", from_csv.facts)
        panels = suite.parse((SAVED / "suite-1.json").read_text()).panels
        self.assertEqual(list(panels), [("sums", "one-cpu")])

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
            "gzip": gzip.compress(CSV.encode()),
            "JSON in UTF-16": JSON.encode("utf-16"),
        }
        for name, content in forms.items():
            with self.subTest(name):
                self.assertEqual(self.load(content).rows, self.load(CSV).rows)

    def test_a_title_and_missing_rows_are_pointed_out(self):
        notes = self.load("My results,,\n" + "".join(CSV.splitlines(True)[:4])).notes
        self.assertRegex("\n".join(notes), "above line 2 as a title\n.*3 of the 12 rows")

    def test_results_that_were_pasted_together_are_pointed_out_and_the_last_counts(self):
        saved = self.load(CSV + CSV.replace("AMD EPYC", "Other"))
        self.assertRegex("\n".join(saved.notes),
                         "mixes machines.* line 15 has another machine.processor.*\n12 of 24 rows")
        rows = self.load(document({"values_per_second": 1}, {"values_per_second": 2})).rows
        self.assertEqual([row.values_per_second for row in cuts.cut_along(rows, "zeros").rows], [2])

    def test_damage_is_refused_with_its_place_and_cause(self):
        for content, message in [
                ("", "neither JSON nor CSV"),
                (b"PK\x03\x04", "save it as CSV"),
                (gzip.compress(CSV.encode())[:-9], "damaged gzip"),
                (CSV.splitlines()[0], "no results"),
                (CSV[:-2], "line 13: .*format_version"),
                (CSV[:-1] + ",7\n", "line 13: .*cells"),
                (CSV.replace(",1\n", ",2\n"), "line 2: has format_version 2.*newer weir"),
                (CSV.replace(",64,", ",many,", 1), "line 2: buffer is 'many'"),
                (CSV.replace("threshold", "buffer"), "line 1: two columns"),
                (CSV.replace("zeros", "naughts"), "line 2: zeros is missing"),
                (JSON[:-30], r"line \d+, column \d+: damaged or truncated"),
                ("[1]", "not a JSON object"),
                ('{"results": []}', "no format_version"),
                (document({}, format_version=2), "format_version 2.*newer weir"),
                (document({}, format_version="1"), "format_version is '1', not a plain number"),
                (document({}, format_version=0), "unknown format_version"),
                (CSV + "Total" + "," * CSV.count(",", 0, CSV.index("\n")), "line 14: has no"),
                (document({"distance": "nearby"}), "distance is 'nearby', not one of near"),
                (document({}, machine=3), "machine is not an object"),
                (document({}, {"mode": "other"}), "result 2: mode is 'other'"),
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
                ("[" * 100_000, "line 1: nested deeper than the limit of 16"),
                ("[" + "[]," * 1_000_000, "limit of 2000000 commas"),
                (gzip.compress(b" " * (1 << 20)) * 1024, "limit of 32 MiB"),
                (document(*[{}] * 10_001), "limit of 10000 results"),
                (header + row * 10_001, "limit of 10000 results"),
                (header + "\n" * 200_000, "limit of 100000 lines"),
                (header + "a," * 15_000_000, "line 2: .*limit of 1048576 characters"),
                (header + "," * 1000, "line 2: .*limit of 256 columns")]:
            with self.subTest(message):
                done = self.run_program(sys.executable, "-B", PACKAGE, "report",
                                        self.write("big", content), ".", status=1, preexec_fn=cap)
                self.assertRegex(done.stderr, message)


class DrawingTest(ProgramTest):
    def test_text_from_users_stays_text(self):
        hostile = "<script>$\\frac$ -- \x1b\0&"
        path = self.write("saved", document({"input": hostile, "placement": hostile},
                                            machine={"processor": hostile, hostile: 1}))
        self.run_program(sys.executable, "-B", PACKAGE, "report", path, ".")
        page = (self.folder / "report.html").read_text()
        self.assertIn("&lt;script&gt;$\\frac$ -- \\x1b\\x00&amp;", page)
        self.assertNotIn("<script", page)
        figure = ElementTree.parse(self.folder / "figure2.svg")
        self.assertEqual([each for each in figure.iter() if "script" in each.tag], [])

    def test_a_figure_that_cannot_be_written_replaces_no_other(self):
        earlier = self.write("figure2.svg", "earlier")
        (self.folder / "report.html").mkdir()
        with self.assertRaisesRegex(Failure, "cannot write .*report.html"):
            commands.report(str(self.write("saved", document({}))), str(self.folder))
        self.assertEqual(earlier.read_text(), "earlier")
        self.assertEqual(len(list(self.folder.iterdir())), 3)

    def test_a_replaced_file_keeps_its_permissions(self):
        earlier = self.write("report.html", "earlier")
        earlier.chmod(0o600)
        files.replace_files({earlier: b"later"})
        self.assertEqual((earlier.read_text(), earlier.stat().st_mode & 0o777), ("later", 0o600))

    def test_a_chart_shows_rates_or_their_costs(self):
        saved = suite.parse((SAVED / "suite-1.json").read_text())
        rate = saved.panels["sums", "one-cpu"][0].per_second
        for as_costs, length in ((False, rate / 1e6), (True, 1e9 / rate)):
            [panel] = suite.chart(saved, as_costs).axes
            self.assertAlmostEqual(panel.patches[0].get_width(), length)

    def test_figure_2_is_cut_at_the_papers_buffer(self):
        rows = [results.Row("tuned", "credit", zeros, buffer, 1, threshold=buffer // 4)
                for zeros in (0, 0.9) for buffer in (16, 64, 4096)]
        self.assertEqual({row.buffer for row in cuts.cut_along(rows, "zeros").rows}, {64})
        self.assertEqual([(row.zeros, row.buffer) for row in cuts.cut_along(rows, "buffer").rows],
                         [(0.9, 16), (0.9, 64), (0.9, 4096)])


class ClaimsTest(unittest.TestCase):
    def outcomes(self, tagging, credit, credit_distance="near"):
        rates = {"nofilter": lambda zeros: 1, "tagging": tagging, "credit": credit}
        rows = [results.Row("paper", mode, zeros, 64, rate(zeros),
                            distance=credit_distance if mode == "credit" else "near")
                for mode, rate in rates.items() for zeros in (0, 0.3, 0.5, 0.7, 0.9)]
        return [verdict.outcome for verdict in claims.judge(cuts.cut_along(rows, "zeros"))]

    def test_the_papers_own_shape_reproduces_both(self):
        self.assertEqual(self.outcomes(lambda z: 1 / (1 - z), lambda z: 1.15 / (1 - z)),
                         ["Reproduced", "Reproduced"])

    def test_no_gain_and_a_slower_credit_reproduce_neither(self):
        self.assertEqual(self.outcomes(lambda z: 0.9, lambda z: 0.8),
                         ["Not reproduced", "Not reproduced"])

    def test_a_gain_that_falls_and_a_small_lead_reproduce_partly(self):
        self.assertEqual(self.outcomes(lambda z: 3 - z, lambda z: 1.08 * (3 - z)),
                         ["Partly reproduced", "Partly reproduced"])

    def test_a_larger_lead_than_the_papers_exceeds_its_claim(self):
        self.assertEqual(self.outcomes(lambda z: 3 - z, lambda z: 6 - 2 * z)[1], "Exceeded")

    def test_near_and_far_rows_are_not_compared(self):
        self.assertEqual(self.outcomes(lambda z: 2, lambda z: 3, credit_distance="far"),
                         ["Not measured", "Not measured"])


if __name__ == "__main__":
    unittest.main()
