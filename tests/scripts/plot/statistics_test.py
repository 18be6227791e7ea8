"""Intervals and verdicts, on simulated results whose truth is known."""

import dataclasses
import random
import unittest

from simulated import SHARES, figure2, noisy, row_of
from weir_plot import claims, cuts, intervals, reasons, results

FAVOURABLE = {"Reproduced", "Partly reproduced", "Exceeded"}


def level(rate):
    return lambda zeros: rate


def outcomes(rows):
    return [verdict.outcome for verdict in claims.judge(cuts.lines_through(rows)[0])]


class Seeded(unittest.TestCase):
    def setUp(self):
        self.random = random.Random(1)


class CalibrationTest(Seeded):
    def share_of(self, wanted, trials, rates, **grid):
        return sum(bool(wanted.intersection(outcomes(figure2(self.random, rates, **grid))))
                   for _ in range(trials)) / trials

    def test_equal_modes_seldom_get_a_favourable_verdict(self):
        equal = {"tagging": level(1), "credit": level(1)}
        for version, repeats, shares in [(2, 3, 10), (2, 4, 3), (2, 3, 1), (2, 5, 1), (2, 30, 1),
                                         (1, 3, 10), (1, 3, 1), (1, 9, 10), (1, 30, 1)]:
            with self.subTest(version=version, repeats=repeats, shares=shares):
                self.assertLessEqual(self.share_of(FAVOURABLE, 200, equal, shares=SHARES[:shares],
                                                   repeats=repeats, version=version), 0.05)

    def test_a_lead_of_15_percent_is_recognised(self):
        rates = {"tagging": level(1), "credit": level(1.15)}
        for version in (1, 2):
            self.assertGreaterEqual(self.share_of({"Reproduced"}, 40, rates, version=version), 0.8)

    def test_what_slows_a_whole_round_cancels(self):
        machine = noisy(self.random, 1, 9, noise=0.5)
        rows = [row_of([lead * speed * noisy(self.random, 1, 1, 0.01)[0] for speed in machine])
                for lead in (1.15, 1)]
        paired = intervals.ratio(*rows)
        self.assertTrue(1.12 < paired.low < 1.15 < paired.high < 1.18, paired)
        apart = intervals.ratio(dataclasses.replace(rows[0], started="another day"), rows[1])
        self.assertLess(apart.low, 1)


class VerdictTest(Seeded):
    def outcomes(self, tagging, credit, **grid):
        rates = {"nofilter": level(1), "tagging": tagging, "credit": credit}
        return outcomes(figure2(self.random, rates, SHARES[::3], **{"noise": 0.01, **grid}))

    def test_the_papers_own_shape_reproduces_both_from_three_repeats_on(self):
        for repeats in (3, 9):
            self.assertEqual(self.outcomes(lambda z: 1 / (1 - z), lambda z: 1.15 / (1 - z),
                                           repeats=repeats), ["Reproduced", "Reproduced"])

    def test_no_gain_and_a_slower_credit_reproduce_neither(self):
        self.assertEqual(self.outcomes(level(0.9), level(0.8)), ["Not reproduced"] * 2)

    def test_a_gain_that_falls_and_a_small_lead_reproduce_partly(self):
        self.assertEqual(self.outcomes(lambda z: 3 - z, lambda z: 1.05 * (3 - z)),
                         ["Partly reproduced"] * 2)

    def test_a_larger_lead_than_the_papers_exceeds_its_claim(self):
        self.assertEqual(self.outcomes(level(2), level(4))[1], "Exceeded")

    def test_a_lead_that_is_lost_in_the_spread_is_inconclusive(self):
        text = ("format_version,engine,mode,zeros,buffer,values_per_second,lower_quartile,"
                "upper_quartile\n1,paper,tagging,0,8,200,50,700\n1,paper,credit,0,8,230,60,800\n")
        self.assertEqual(outcomes(results.parse(text).rows), ["Inconclusive"])

    def judged_with(self, is_weak, lead=1.15):
        """The weak rows kept one repeat, and it is wild."""
        rows = figure2(self.random, {"nofilter": level(1), "tagging": lambda z: 1 / (1 - z),
                                     "credit": lambda z: lead / (1 - z)}, SHARES[::2], noise=0.01)
        rows = [row_of([9 * row.values_per_second], row.mode, row.zeros, repeats_set_aside=4,
                       placement="u=0,v=1") if is_weak(row) else row for row in rows]
        return claims.judge(cuts.lines_through(rows)[0])

    def test_a_row_with_too_few_undisturbed_repeats_has_no_say(self):
        for verdict in self.judged_with(lambda row: (row.mode, row.zeros) == ("credit", 0.2)):
            self.assertEqual(verdict.outcome, "Reproduced")
            self.assertRegex(verdict.evidence, r"1 of these 1\d rows have fewer than 3 undist")

    def test_mostly_such_rows_are_inconclusive_and_name_the_sweep_that_would_settle_it(self):
        first, second = self.judged_with(lambda row: True, lead=2)
        self.assertEqual((first.outcome, second.outcome), ("Inconclusive",) * 2)
        self.assertEqual(second.evidence.partition("machine: ")[2],
                         "weir sweep --engines paper --modes tagging,credit --zeros 0,0.2,0.4,0.6,"
                         "0.8 --buffers 64 --thresholds 16 --pin u=0,v=1 --repeats 80 "
                         "--output settled-paper.csv")

    def test_the_first_claim_is_not_judged_without_the_most_zeros(self):
        verdicts = self.judged_with(lambda row: row.zeros == 0.8)
        self.assertEqual([each.outcome for each in verdicts], ["Inconclusive", "Reproduced"])

    def test_near_and_far_each_get_a_verdict_and_are_never_compared(self):
        def both(mode, near, far):
            row = row_of(noisy(self.random, near, 6, 0.01), mode)
            away = row_of(noisy(self.random, far, 6, 0.01), mode, distance="far")
            return dataclasses.replace(row, far_values_per_second=away.values_per_second,
                                       repeats=row.repeats + away.repeats)

        [cut] = cuts.lines_through([both("tagging", 10, 1), both("credit", 9, 2)])
        self.assertEqual([verdict[1:3] for verdict in claims.judge(cut)],
                         [("paper engine, near cores", "Not reproduced"),
                          ("paper engine, far cores", "Exceeded")])
        self.assertEqual(outcomes([row_of([1] * 3, "tagging"), row_of([3] * 3, distance="far")]),
                         [])


class ReasonTest(Seeded):
    def test_the_report_says_what_becomes_of_the_lead_as_buffers_grow(self):
        for leads, words in (((1.3, 1.2, 0.9), "ends between buffers 64 and 256"),
                             ((1.3, 0.9, 1.2), "breaks off, to 0.90x .* at buffer 64"),
                             ((0.9, 1.2, 1.2), "does not end"), ((0.9, 0.9, 0.9), "no clear lead")):
            rows = [row_of([rate] * 3, mode, buffer=buffer)
                    for buffer, lead in zip((16, 64, 256), leads)
                    for mode, rate in (("tagging", 1), ("credit", lead))]
            [(_, text)] = reasons.ends_of_lead(cuts.cut_along(rows, cuts.BUFFER))
            self.assertRegex(text, words)

    def test_single_repeats_say_nothing_of_where_the_lead_ends(self):
        rows = [row_of([rate], mode, buffer=buffer) for buffer in (16, 64)
                for mode, rate in (("tagging", 1), ("credit", 2))]
        [(_, text)] = reasons.ends_of_lead(cuts.cut_along(rows, cuts.BUFFER))
        self.assertEqual(text, "Too few undisturbed repeats to tell at 2 of 2 buffers.")


if __name__ == "__main__":
    unittest.main()
