"""Verdicts on the paper's two claims, from the rows of its Figure 2."""

import math
import statistics
from typing import NamedTuple

from .cuts import Cut
from .results import PAPER_NAMES, Row

LEAST_CORRELATION = 0.9
CLAIMED_LEAD = (1.10, 1.20)

PROPORTION = "Filtering improves throughput in proportion to the share of zeros"
LEAD = "Control messages are generally 10% to 20% faster than tagging"
RULES = {
    PROPORTION: "Reproduced if, at the most zeros, both filtering modes beat NoFilter with "
                "quartiles apart, and each one's gain over NoFilter has a correlation of at least "
                f"{LEAST_CORRELATION} with the share of zeros z or with 1 / (1 - z). Partly "
                "reproduced if at least one mode beats NoFilter there.",
    LEAD: "Reproduced if the median of Filter_CM over Filter_Tagging, across the shares of zeros, "
          f"is from {CLAIMED_LEAD[0]:.2f} to {CLAIMED_LEAD[1]:.2f}. Otherwise, if Filter_CM is "
          "ahead with quartiles apart at most shares: exceeded above that range, and partly "
          "reproduced below it.",
}


class Verdict(NamedTuple):
    claim: str
    engine: str
    outcome: str
    evidence: str


class Pair(NamedTuple):
    """Two modes at one share of zeros."""

    row: Row
    base: Row

    @property
    def ratio(self) -> float:
        return self.row.values_per_second / self.base.values_per_second

    @property
    def is_clear_win(self) -> bool:
        return self.row.low > self.base.high


def pairs(cut: Cut, engine: str, mode: str, base_mode: str) -> list[Pair]:
    """Only rows whose cores were equally far apart are compared."""
    bases = {(row.zeros, row.distance): row for row in cut.line(engine, base_mode)}
    return [Pair(row, bases[row.zeros, row.distance]) for row in cut.line(engine, mode)
            if (row.zeros, row.distance) in bases]


def correlation(points: list[tuple[float, float]]) -> float:
    if len(points) < 3:
        return 0
    mean_x, mean_y = (statistics.fmean(axis) for axis in zip(*points))
    xs, ys = [x - mean_x for x, _ in points], [y - mean_y for _, y in points]
    scale = math.hypot(*xs) * math.hypot(*ys)
    return float(sum(x * y for x, y in zip(xs, ys)) / scale) if scale else 0


def proportionality(gains: list[Pair]) -> float:
    return max(correlation([(pair.row.zeros, pair.ratio) for pair in gains]),
               correlation([(1 / (1 - pair.row.zeros), pair.ratio) for pair in gains
                            if pair.row.zeros < 1]))


def caveat(compared: list[Pair]) -> str:
    disturbed = any(row.repeats_kept == 0 for pair in compared for row in pair)
    return " Some of these rows had no undisturbed repeat." if disturbed else ""


def judge_proportion(cut: Cut, engine: str) -> Verdict:
    gains = {mode: pairs(cut, engine, mode, "nofilter") for mode in ("tagging", "credit")}
    if any(len(line) < 3 for line in gains.values()):
        return Verdict(PROPORTION, engine, "Not measured",
                       "This needs all three modes at three or more shares of zeros.")
    wins = [line[-1].is_clear_win for line in gains.values()]
    steady = all(proportionality(line) >= LEAST_CORRELATION for line in gains.values())
    outcome = ("Reproduced" if all(wins) and steady else
               "Partly reproduced" if any(wins) else "Not reproduced")
    evidence = " ".join(
        f"{PAPER_NAMES[mode]} goes from {line[0].ratio:.2f}x NoFilter at {line[0].row.zeros:.0%} "
        f"zeros to {line[-1].ratio:.2f}x at {line[-1].row.zeros:.0%} "
        f"(correlation {proportionality(line):.2f})." for mode, line in gains.items())
    return Verdict(PROPORTION, engine, outcome,
                   evidence + caveat(gains["tagging"] + gains["credit"]))


def judge_lead(cut: Cut, engine: str) -> Verdict:
    leads = pairs(cut, engine, "credit", "tagging")
    if not leads:
        return Verdict(LEAD, engine, "Not measured", "This needs the modes credit and tagging.")
    ratios = [pair.ratio for pair in leads]
    usual = statistics.median(ratios)
    wins = sum(pair.is_clear_win for pair in leads)
    outcome = ("Reproduced" if CLAIMED_LEAD[0] <= round(usual, 2) <= CLAIMED_LEAD[1] else
               "Not reproduced" if 2 * wins <= len(leads) else
               "Exceeded" if usual > CLAIMED_LEAD[1] else "Partly reproduced")
    evidence = (f"Filter_CM is {abs(usual - 1):.0%} {'faster' if usual >= 1 else 'slower'} than "
                f"Filter_Tagging at the median ({min(ratios):.2f}x to {max(ratios):.2f}x), and "
                f"clearly ahead at {wins} of {len(leads)} shares of zeros.")
    return Verdict(LEAD, engine, outcome, evidence + caveat(leads))


def judge(cut: Cut) -> list[Verdict]:
    return [rule(cut, engine) for rule in (judge_proportion, judge_lead)
            for engine in cut.engines()]
