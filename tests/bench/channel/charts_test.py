"""The charts of saved standings. These tests run no benchmark."""

import json
import re
import sys
import unittest

from harness import ROOT, ProgramTest


def rows(contest, rates, distance="near", kept=9):
    """Each rate's quartiles lie a fifth below it and a fifth above."""
    return [{"contest": contest, "unit": "items", "contender": name, "distance": distance,
             "per_second": rate, "lower_quartile": 0.8 * rate, "upper_quartile": 1.2 * rate,
             "rounds_kept": kept} for name, rate in rates.items()]


class ChartsTest(ProgramTest):
    def draw(self, action, source):
        self.run_program(sys.executable, "-B", ROOT / "scripts" / "plot", action, source, "o.svg")
        return (self.folder / "o.svg").read_text()

    def test_the_overview_compares_weirs_default_form_with_the_fastest_peer(self):
        items = "push and pop, 32 bytes, capacity 1024"
        parts = {
            "push-and-pop":
                rows(items, {"weir": 30, "weir at 1234567": 99, "a": 10, "a, pause": 20, "b": 15})
                + rows(items, {"weir": 9, "a": 1}, "far", kept=2),
            "calls": rows("calls, 24 bytes, capacity 1024", {
                "weir, receive": 99, "weir, try_pop": 10, "weir, try_pop, pause": 20,
                "weir, peek": 50, "a": 10}),
            "signals": rows("signals, one in 1 items", {"weir": 5, "weir, other": 90, "a": 20}),
            "round-trip": rows("round trip, 8 bytes", {"weir": 1}),
            "bulk": rows("bulk/capacity 64", {"weir": 7, "a": 1})}
        machine = {"processor": "AMD EPYC", "processor_model": "family 26, model 2"}
        for part, standings in parts.items():
            self.write(f"{part}.json", json.dumps(
                {"format_version": 1, "machine": machine, "standings": standings}))
        picture = self.draw("overview", ".")
        self.assertEqual(re.findall(r"[\d.]+× \(.*?\)", picture),
                         ["1.50× (1.00 to 2.25)", "2.00× (1.33 to 3.00)", "0.25× (0.17 to 0.38)"])
        self.assertIn("AMD EPYC (Zen 5), near cores", picture)

    def test_the_standings_in_the_manual_draw_an_overview_of_undisturbed_rounds(self):
        picture = self.draw("overview", ROOT / "docs" / "standings")
        self.assertRegex(picture, r"try_pop: [\d.]+× \(")
        self.assertNotIn("Hatched", picture)

    def test_a_chart_names_a_contender_that_has_no_figure(self):
        for standings in (rows("race", {"hare": 2}), []):
            self.write("race.json", json.dumps({
                "format_version": 1, "standings": standings,
                "without_figure": [{"contest": "race", "contender": "tortoise"}]}))
            self.assertIn("race: tortoise has no figure", self.draw("chart", "race.json"))


if __name__ == "__main__":
    unittest.main()
