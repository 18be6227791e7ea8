"""Comparisons of saved runs and of programs in turns, on simulations whose truth is known."""

import dataclasses
import json
import math
import random
import re
import unittest
from unittest import mock

from harness import ROOT
from simulated import figure2, row_of
from weir_plot import builds, commands, compare_forms, files, gate, intervals
from weir_plot.compare import compare_runs
from weir_plot.rows import Row
from weir_plot.text import Failure


class SavedRunsTest(unittest.TestCase):
    def setUp(self):
        self.random = random.Random(1)

    def sweep(self, speed=1, **grid):
        """Every point of it drifts a little, whatever its repeats."""
        rates = {mode: lambda zeros: speed * self.random.uniform(0.96, 1.04)
                 for mode in ("nofilter", "tagging", "credit")}
        return figure2(self.random, rates, **{"repeats": 15, "noise": 0.03, **grid})

    def verdicts(self, a, b, drift=intervals.DEFAULT_DRIFT):
        return {change.ratio.verdict for change in compare_runs(a, b, drift).changes}

    def test_drift_is_no_change_but_half_and_double_are(self):
        for version in (1, 2):
            before = self.sweep(version=version)
            self.assertEqual(self.verdicts(before, self.sweep()), {"unclear"})
            self.assertEqual(self.verdicts(before, self.sweep(0.5)), {"slower"})
            self.assertEqual(self.verdicts(before, self.sweep(2)), {"faster"})
            self.assertGreater(len(self.verdicts(before, self.sweep(), drift=0)), 1)

    def test_cores_that_moved_are_no_slowdown_but_other_cores_are(self):
        before = self.sweep(placement="u=0,v=1")
        for placement, verdict in (("u=0,v=1", "unclear"), ("u=0,v=9", "slower")):
            after = self.sweep(0.3, distance="far", placement=placement)
            self.assertEqual(self.verdicts(before, after), {verdict})

    def test_a_shorter_round_trip_explains_a_gain_but_no_loss(self):
        before = self.sweep(round_trip_ns=160)
        self.assertEqual(self.verdicts(before, self.sweep(1.6, round_trip_ns=100)), {"unclear"})
        self.assertEqual(self.verdicts(before, self.sweep(0.7, round_trip_ns=100)), {"slower"})

    def test_a_busy_machine_is_no_slowdown_but_hides_no_gain(self):
        for speed, verdict in ((0.5, "unclear"), (2, "faster")):
            busy = [dataclasses.replace(row, repeats_kept=0) for row in self.sweep(speed)]
            self.assertEqual(self.verdicts(self.sweep(), busy), {verdict})

    def test_single_repeats_give_no_interval(self):
        comparison = compare_runs(self.sweep(repeats=1), self.sweep(0.5, repeats=1), 0.1)
        point = json.loads(compare_forms.as_json(comparison))["points"][0]
        self.assertEqual((point["low"], point["high"], point["verdict"]), (None, None, "unclear"))

    def test_the_json_keeps_every_member_of_the_saved_example(self):
        saved = json.loads((ROOT / "tests" / "compatibility" / "comparison-1.json").read_text())
        now = json.loads(compare_forms.as_json(compare_runs(self.sweep(), self.sweep(), 0)))
        self.assertLessEqual(saved.keys(), now.keys())
        self.assertLessEqual(saved["points"][0].keys(), now["points"][0].keys())

    def test_points_that_only_one_file_has_are_counted_or_named(self):
        notes = compare_runs(self.sweep(source="a"), self.sweep(shares=[0]), 0).notes
        self.assertEqual(notes, ["27 of the 30 points of a are not in the other run"])
        with self.assertRaisesRegex(Failure, "no point in common: buffer is 64 in the first and "
                                             "128 in the second$"):
            compare_runs(self.sweep(), self.sweep(buffer=128), 0)

    def test_a_mode_without_a_threshold_is_one_point_however_often_it_was_measured(self):
        before = [row_of([1, 1, 1], "tagging", threshold=threshold) for threshold in (1, 8)]
        comparison = compare_runs(before, [row_of([2, 2, 2], "tagging", threshold=None)], 0)
        self.assertEqual((len(comparison.changes), comparison.lost), (1, 0))

    def objection(self, a, b, tolerance, drift=intervals.DEFAULT_DRIFT):
        return gate.objection(compare_runs(a, b, drift), tolerance)

    def test_the_gate_refuses_a_tolerance_that_the_drift_hides(self):
        for speed in (0.85, 1):
            self.assertRegex(self.objection(self.sweep(), self.sweep(speed), 0.05),
                             r"cannot rule out a slowdown of 5% .* can resolve 1\d.*--builds")
        self.assertIsNone(self.objection(self.sweep(), self.sweep(), 0.3))
        self.assertIsNone(self.objection(self.sweep(), self.sweep(1.5), 0.05))
        self.assertIn("30 of 30 points are slower",
                      self.objection(self.sweep(), self.sweep(0.5), 0.05))

    def test_the_gate_refuses_if_it_is_blind_at_any_point(self):
        run = self.sweep()

        def with_first(**members):
            return [dataclasses.replace(run[0], **members), *run[1:]]

        for a, b, cause in ((run, run[1:], "B lacks 1 of A's points"),
                            (run, with_first(distance="far"), "another distance"),
                            (with_first(repeats_kept=0), run, "disturbed"),
                            (self.sweep(repeats=1), self.sweep(repeats=1), "too few repeats")):
            self.assertRegex(self.objection(a, b, 0.5), f"cannot rule out.*{cause}")


class Machine:
    """Its speed wanders and falls, each process has its own luck, and some repeats are wild."""

    def __init__(self, seed, noise=0.04):
        self.random, self.noise, self.log_speed, self.turns = random.Random(seed), noise, 0, []

    def program(self, name, speeds):
        def turn():
            self.turns.append(name)
            self.log_speed += self.random.gauss(-0.01, self.noise / 2)
            luck = self.log_speed + self.random.gauss(0, self.noise)
            return [Row("tuned", "credit", index / 100, 64, speed * math.exp(
                luck + self.random.gauss(0, self.noise) - (self.random.random() < 0.03)))
                for index, speed in enumerate(speeds)]
        return turn

    def compare(self, speeds, **options):
        with mock.patch.object(builds, "random", self.random):
            return builds.compare_turns(self.program("a", [1] * len(speeds)),
                                        self.program("b", speeds), **options)


class TurnsTest(unittest.TestCase):
    def test_the_interval_of_a_program_against_itself_holds_1_nineteen_times_in_twenty(self):
        for rounds in (6, 30):
            done = [Machine(seed).compare([1] * 4, rounds=rounds) for seed in range(200)]
            for false_alarms in (
                    [each for each in done if each.overall.verdict != "unclear"],
                    [each for each in done
                     if any(change.ratio.verdict != "unclear" for change in each.changes)]):
                self.assertLessEqual(len(false_alarms), 16)
        self.assertLess(max(each.overall.estimate.factor for each in done), 1.06)

    def test_a_program_that_is_a_tenth_slower_is_found_and_fails_the_gate(self):
        for seed in range(20):
            done = Machine(seed).compare([0.9] * 4, rounds=30)
            self.assertEqual(done.overall.verdict, "slower")
            self.assertAlmostEqual(done.overall.value, 0.9, delta=0.05)
            self.assertIsNotNone(gate.objection(done, 0.05))

    def test_one_slow_point_fails_the_gate_and_an_equal_program_passes(self):
        self.assertIn("1 of 4 points are slower",
                      gate.objection(Machine(1).compare([1, 1, 0.8, 1], tolerance=0.05), 0.05))
        self.assertIsNone(gate.objection(Machine(1).compare([1] * 4, tolerance=0.05), 0.05))

    def test_a_pass_says_what_it_has_ruled_out(self):
        done = Machine(1).compare([1] * 30, rounds=90)
        self.assertIsNone(gate.objection(done, 0.03))
        overall, point = map(float, re.findall(r"([\d.]+)%", gate.assurance(done)))
        self.assertTrue(100 * (1 - done.overall.low) <= overall <= 3 < point, (overall, point))

    def test_a_point_that_is_slower_by_an_unknown_amount_does_not_pass(self):
        done = Machine(1).compare([0.93] + [1] * 30, rounds=90)
        self.assertIn("cannot rule out a slowdown of 7% at 1 of 31", gate.objection(done, 0.07))

    def test_too_few_turns_pass_no_gate(self):
        for rounds, words in ((1, "too few repeats"), (3, "can resolve .* more --repeats")):
            self.assertRegex(gate.objection(Machine(1).compare([1], rounds=rounds), 0.05), words)

    def test_each_round_has_both_programs_in_either_order(self):
        machine = Machine(1)
        machine.compare([1], rounds=20)
        self.assertEqual(set(zip(machine.turns[::2], machine.turns[1::2])),
                         {("a", "b"), ("b", "a")})

    def test_rounds_end_when_the_interval_is_narrow_or_the_time_is_up(self):
        self.assertEqual(Machine(1, noise=0.001).compare([1]).rounds, 30)
        self.assertLess(Machine(1).compare([1]).overall.estimate.factor, 1.01)
        with mock.patch.object(builds, "SECONDS", 0):
            self.assertEqual(Machine(1).compare([1]).rounds, 6)

    def test_an_interrupt_shows_the_rounds_so_far_and_passes_no_gate(self):
        turn = mock.Mock(side_effect=[[row_of([4])]] * 7 + [KeyboardInterrupt])
        done = builds.compare_turns(lambda: [row_of([2])], turn)
        with mock.patch.object(files, "print_lines") as shown, self.assertRaisesRegex(
                Failure, "interrupted: .* first 7 rounds"):
            commands.show(done, True, None, True, 0.05)
        self.assertAlmostEqual(json.loads("".join(shown.call_args[0][0]))["overall"]["low"], 2)

    def test_the_rates_that_are_shown_have_the_ratio_that_is_shown(self):
        [(a, b, ratio)] = Machine(1, noise=0.3).compare([1e9], rounds=9).changes
        self.assertAlmostEqual(b.values_per_second / a.values_per_second / ratio.value, 1)

    def test_rounds_in_which_the_cores_moved_or_were_disturbed_are_left_out(self):
        odd = [row_of([1], distance="far"), dataclasses.replace(row_of([1]), repeats_kept=0)]
        turns = iter([[row] for row in odd * 5 + [row_of([4])] * 6])
        done = builds.compare_turns(lambda: [row_of([2])], turns.__next__, rounds=16)
        self.assertAlmostEqual(done.overall.value, 2)


if __name__ == "__main__":
    unittest.main()
