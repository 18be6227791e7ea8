"""The figure of the user's choice: which rows it has, and in which lines."""

import unittest
from unittest import mock
from xml.etree import ElementTree

from harness import ROOT, ProgramTest
from simulated import document
from weir_plot import choice, chosen_figure, commands, files, results
from weir_plot.text import BadUsage

SAVED = results.parse((ROOT / "tests" / "compatibility" / "results-1.csv").read_text()).rows
OWN = """format_version;engine;mode;zeros;buffer;values_per_second;Threads;Joules;Patch
2;GPU;warp;0,5;64;3000000;2;1,5;new
2;GPU;warp;0,5;64;1000000;1;2,5;new
2;GPU;warp;0,5;64;2000000;1;3,5;old
2;GPU;warp;0,5;64;4000000;2;;old
"""


def chosen(rows, x=None, y="values_per_second", series=None, where=()):
    return choice.choose([rows], x, y, series, where)


def curves(made):
    [panel] = chosen_figure.picture(made, (7, 4)).figure.axes
    return [line.get_xydata().tolist() for line in panel.lines if line.get_linestyle() != "None"]


class ChoiceTest(ProgramTest):
    def test_the_users_own_columns_are_drawn_against_each_other(self):
        made = chosen(results.parse(OWN).rows, "Threads", "joules", "patch")
        self.assertEqual(curves(made), [[[1, 2.5], [2, 1.5]], [[1, 3.5]]])
        self.assertIn("1 of 4 rows lack", made.notes[0])

    def test_rows_that_differ_in_a_setting_get_a_line_each(self):
        made = chosen(results.parse(OWN).rows, "threads")
        self.assertEqual((made.styled, curves(made)),
                         (["patch"], [[[1, 1], [2, 3]], [[1, 2], [2, 4]]]))
        made = chosen(SAVED)
        self.assertEqual((made.x, made.styled, len(made.lines)), ("zeros", ["engine"], 6))

    def test_conditions_on_one_column_are_alternatives_and_numbers_match_by_value(self):
        made = chosen(SAVED, "engine", where=["zeros=90%", "mode=Credit", "mode=tagging",
                                              "buffer=0.064k"])
        self.assertEqual([(row.mode, row.zeros) for row in made.rows()],
                         [("tagging", 0.9)] * 2 + [("credit", 0.9)] * 2)

    def test_a_mode_without_a_threshold_is_level_and_belongs_to_every_threshold(self):
        rows = results.parse(document(
            {"engine": "paper", "mode": "tagging", "values_per_second": 5e6},
            *({"engine": "paper", "threshold": each} for each in (1, 8)))).rows
        self.assertEqual(curves(chosen(rows, "threshold")),
                         [[[0, 5], [1, 5]], [[1, 1000], [8, 1000]]])
        self.assertEqual(len(chosen(rows, "mode", where=["threshold=8"]).rows()), 2)

    def test_a_choice_that_the_results_cannot_meet_is_refused_with_its_flag(self):
        many = results.parse(document(*({"zeros": zeros, "buffer": buffer}
                                        for zeros in (0, 0.5) for buffer in range(1, 14)))).rows
        for rows, flags, message in (
                (SAVED, {"x": "zeroes"}, "--x: .*'zeroes'.*zeros"),
                (SAVED, {"series": "colour"}, "--series: .*'colour'"),
                (SAVED, {"y": "mode"}, "--y: .*'nofilter' for mode, which is not a number"),
                (SAVED, {"where": ["zeros=0.3"]}, "--where: .*'0.3'; choose from 0; 0.9"),
                (many, {"x": "zeros"}, "also differ in buffer.*--where"),
                (many, {"x": "zeros", "series": "buffer"}, "--series: buffer has 13 values")):
            with self.subTest(message), self.assertRaisesRegex(BadUsage, message):
                chosen(rows, **flags)

    def test_the_figure_has_the_size_that_was_asked_for_and_names_stay_text(self):
        path = self.write("own.csv", OWN.replace("Threads", "../$t").replace("new", "_<b>\x1b"))
        with mock.patch.object(files, "print_lines"):
            commands.figure([str(path)], str(self.folder), x="../$t", size=(3.5, 2.5))
        picture = ElementTree.parse(self.folder / "values_per_second_by_____t.svg").getroot()
        self.assertEqual((picture.get("width"), picture.get("height")), ("252pt", "180pt"))
        self.assertIn("_<b>\\x1b", "".join(picture.itertext()))


if __name__ == "__main__":
    unittest.main()
