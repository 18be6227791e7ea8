"""Which figures a grid gets, what they say, and how they are saved."""

import contextlib
import dataclasses
import math
import random
import sys
import unittest
from unittest import mock
from xml.etree import ElementTree

from harness import ProgramTest
from simulated import PACKAGE, document, noisy, row_of
from weir_plot import commands, cuts, files, setups, study
from weir_plot.rows import Details
from weir_plot.text import Failure

MODES = ("nofilter", "tagging", "credit")


def study_of(points):
    rows = [row_of(noisy(random.Random(1), 1e8, 3), mode, **point)
            for point in points for mode in MODES]
    return study.studies_of(setups.setups_of([rows]))[0]


class GridTest(unittest.TestCase):
    def test_figure_2_is_cut_at_the_papers_buffer(self):
        rows = [row_of([1], zeros=zeros, buffer=buffer, threshold=buffer // 4, threshold_share=0.25)
                for zeros in (0, 0.9) for buffer in (16, 64, 4096)]
        by_zeros, by_buffer = cuts.lines_through(rows)
        self.assertEqual({row.buffer for row in by_zeros.rows}, {64})
        self.assertEqual([(row.zeros, row.buffer) for row in by_buffer.rows],
                         [(0.9, 16), (0.9, 64), (0.9, 4096)])

    def test_thresholds_get_no_figure_2_no_verdict_and_no_curve_for_modes_without_one(self):
        drawn = study_of([{"threshold": threshold} for threshold in (1, 16, 63)])
        self.assertEqual((list(drawn.pictures), drawn.verdicts),
                         (["thresholds", "lead_thresholds"], []))
        [panel] = drawn.pictures["thresholds"].figure.axes
        self.assertEqual([curve.get_label() for curve in panel.containers], ["Filter_CM"])

    def test_two_axes_get_a_heat_map_unless_their_lines_merely_cross(self):
        points = [{"zeros": zeros, "buffer": buffer} for zeros in (0, 0.5) for buffer in (32, 64)]
        self.assertNotIn("zeros_by_buffers", study_of(points[1:]).pictures)
        first = study_of(points).pictures["zeros_by_buffers"].figure.axes[0]
        self.assertEqual((first.get_title(), len(first.texts)), ("NoFilter", 4))

    def test_the_threshold_has_no_effect_on_a_mode_that_ignores_it(self):
        credit = [row_of([6] * 3, zeros=zeros, threshold=threshold)
                  for zeros in (0, 0.5) for threshold in (1, 16)]
        for rates in ({1: 3, 16: 2}, {None: 3}):  # measured at each threshold, or once
            tagging = [row_of([rate] * 3, "tagging", zeros, threshold=threshold)
                       for zeros in (0, 0.5) for threshold, rate in rates.items()]
            [drawn] = study.studies_of(setups.setups_of([credit + tagging]))
            texts = {panel.get_title(): [text.get_text() for text in panel.texts]
                     for panel in drawn.pictures["zeros_by_thresholds"].figure.axes}
            self.assertNotIn("Filter_Tagging", texts)
            self.assertEqual(texts["Filter_CM over Filter_Tagging"], ["2.00"] * 4)

    def test_latency_is_drawn_against_the_offered_load_and_stops_where_it_is_not_carried(self):
        rows = [row_of([rate] * 3, mode, offered_values_per_second=offered,
                       details=Details(paced_latency_median_ns=2000, paced_latency_p99_ns=9000))
                for mode, rate in (("tagging", 5e6), ("credit", 9e6)) for offered in (2e6, 8e6)]
        [drawn] = study.studies_of(setups.setups_of([rows]))
        self.assertEqual(list(drawn.pictures), ["figure2", "latency"])
        median, tail = drawn.pictures["latency"].figure.axes
        curves = {line.get_label(): [(x, y) for x, y in line.get_xydata() if not math.isnan(y)]
                  for line in tail.lines}
        self.assertEqual((curves["Filter_Tagging"], curves["Filter_CM"]),
                         ([(2, 9)], [(2, 9), (8, 9)]))
        self.assertEqual([x for line in median.lines if line.get_marker() == "x"
                          for x in line.get_xdata()], [8])

    def test_modes_are_side_by_side_only_at_equal_loads(self):
        for loads, is_drawn in (((1e6, 1e6), True), ((1e6, 2e6), False), ((None, None), False)):
            rows = [row_of([9e6] * 3, mode, zeros, load=0.5, offered_values_per_second=offered,
                           details=Details(paced_latency_median_ns=1000))
                    for mode, offered in zip(("tagging", "credit"), loads) for zeros in (0, 0.5)]
            [drawn] = study.studies_of(setups.setups_of([rows]))
            self.assertEqual("latency" in drawn.pictures, is_drawn)

    def test_work_gets_the_gain_from_filtering_and_the_lead(self):
        rows = [row_of([rate] * 3, mode, work_ns=work) for work, gain in ((0, 2), (200, 8))
                for mode, rate in (("nofilter", 1), ("tagging", gain), ("credit", gain))]
        [drawn] = study.studies_of(setups.setups_of([rows]))
        self.assertCountEqual(drawn.pictures, ["work", "gain_work", "lead_work"])
        [panel] = drawn.pictures["gain_work"].figure.axes
        self.assertEqual(panel.containers[1][0].get_xydata().astype(float).round(9).tolist(),
                         [[0, 2], [200, 8]])

    def test_runs_in_one_file_are_told_apart_by_their_flags_or_the_users_columns(self):
        for first, second, name in (
                ({"input": "a.npy", "input_flags": "cut=3"},
                 {"input": "a.npy", "input_flags": "cut=7"}, "Setup 2: a.npy (cut=7)"),
                ({"columns": {"patch": "old"}}, {"columns": {"patch": "new"}}, "Setup 2: new")):
            found = setups.setups_of([[row_of([1], **first), row_of([2], **second)]])
            self.assertEqual(found[1].name, name)

    def test_a_point_from_a_disturbed_row_is_hollow_in_the_lead_and_across_setups(self):
        rows = [row_of([1, 2, 3], mode, zeros) for mode in MODES for zeros in (0, 0.5)]
        busy = [dataclasses.replace(row, repeats_kept=0)
                if (row.mode, row.zeros) == ("tagging", 0.5) else row for row in rows]
        quiet, disturbed = studies = study.studies_of(setups.setups_of([rows, busy]))
        for picture, hollow in ((quiet.pictures["lead"], []), (disturbed.pictures["lead"], [50]),
                                (study.overview(studies), [50])):
            self.assertEqual([x for panel in picture.figure.axes for line in panel.lines
                              if line.get_markerfacecolor() == "white" for x in line.get_xdata()],
                             hollow)

    def test_files_of_one_setup_merge_unless_they_share_a_point(self):
        def names(*files):
            return [setup.name for setup in setups.setups_of(files)]

        first = [row_of([1], source="a.csv")]
        self.assertEqual(names(first, [row_of([1], "inband", source="b.csv")]), [""])
        self.assertEqual(names(first, [row_of([2], source="b.csv")]),
                         ["Setup 1: a.csv", "Setup 2: b.csv"])


class FilesTest(ProgramTest):
    def report(self, *contents, **options):
        paths = [str(self.write(f"saved{index}", text)) for index, text in enumerate(contents)]
        with mock.patch.object(files, "print_lines"), contextlib.redirect_stderr(None):
            commands.report(paths, str(self.folder), **options)

    def words_in(self, name):
        return " ".join(ElementTree.parse(self.folder / name).getroot().itertext())

    def test_each_placement_and_machine_is_drawn_under_its_own_caption(self):
        self.report(document({"placement": "u=0"}, {"placement": "u=7"},
                             machine={"processor": "Alpha"}),
                    document({"placement": "u=0"}, machine={"processor": "Beta"}), formats=["svg"])
        words = {"Alpha", "Beta", "u=0", "u=7"}
        for name, own in (("figure2", {"Alpha", "u=0"}), ("figure2-2", {"Alpha", "u=7"}),
                          ("figure2-3", {"Beta", "u=0"}), ("setups", words)):
            self.assertEqual({word for word in words if word in self.words_in(f"{name}.svg")}, own)

    def test_the_report_takes_the_users_own_engines_and_modes(self):
        self.report(document(*({"engine": "GPU", "mode": mode, "zeros": zeros}
                               for mode in ("credit", "_Mine") for zeros in (0, 0.5))),
                    formats=["svg"])
        self.assertRegex(self.words_in("figure2.svg"), "(?s)GPU engine.*Filter_CM.*_Mine")

    def test_figures_for_a_paper_have_editable_text_and_no_titles(self):
        self.report(document({}), formats=["svg", "pdf"], titles=False)
        self.assertIn("Filter_CM", self.words_in("figure2.svg"))
        self.assertNotIn("throughput", self.words_in("figure2.svg"))
        self.assertIn(b"/FontFile2", (self.folder / "figure2.pdf").read_bytes())  # TrueType
        self.assertRegex((self.folder / "report.html").read_text(), "<figcaption.*throughput")

    def test_text_from_users_stays_text(self):
        hostile = "<script>$\\frac$ -- \x1b\0&\""
        path = self.write("saved", document({"input": hostile, "placement": hostile}, {},
                                            machine={"processor": hostile, hostile: 1}))
        done = self.run_program(sys.executable, "-B", PACKAGE, "report", path, ".", "--format=svg")
        self.assertNotIn("\x1b", done.stdout)
        page = (self.folder / "report.html").read_text()
        self.assertIn("&lt;script&gt;$\\frac$ -- \\x1b\\x00&amp;&quot;", page)
        self.assertNotIn("<script", page)
        for name in ("figure2.svg", "setups.svg"):
            self.assertIn("<script>", self.words_in(name))

    def test_a_figure_that_cannot_be_written_replaces_no_other(self):
        earlier = self.write("figure2.svg", "earlier")
        (self.folder / "report.html").mkdir()
        with self.assertRaisesRegex(Failure, "cannot write .*report.html"):
            self.report(document({}), formats=["svg"])
        self.assertEqual(earlier.read_text(), "earlier")
        self.assertEqual(len(list(self.folder.iterdir())), 3)

    def test_a_replaced_file_keeps_its_permissions(self):
        earlier = self.write("report.html", "earlier")
        earlier.chmod(0o600)
        files.replace_files({earlier: b"later"})
        self.assertEqual((earlier.read_text(), earlier.stat().st_mode & 0o777), ("later", 0o600))


if __name__ == "__main__":
    unittest.main()
