"""Verdicts on the paper's two claims, from the rows of its Figure 2."""

import math
import statistics
from typing import NamedTuple, Optional

from . import intervals, rerun
from .cuts import ZEROS, Cut, Pair
from .intervals import Estimate
from .rows import FEWEST_KEPT, MODE_NAMES

LEAST_CORRELATION = 0.9
LEAST_LEAD, MOST_LEAD = 1.10, 1.20

PROPORTION = "Filtering improves throughput in proportion to the share of zeros"
LEAD = "Control messages are generally 10% to 20% faster than tagging"
RULES = {
    PROPORTION: "The verdict follows from the 95% interval of each filtering mode over NoFilter, "
                "at the most zeros. Both must lie above 1, and each mode's gain must have a "
                f"correlation of at least {LEAST_CORRELATION} with the share of zeros z or with "
                "1 / (1 - z). The claim holds partly if a correlation is lower or if only one mode "
                f"gains, and fails if both intervals lie below {LEAST_LEAD:.2f}.",
    LEAD: "The verdict follows from the 95% interval of Filter_CM over Filter_Tagging, as a "
          f"geometric mean over the shares of zeros. One above {MOST_LEAD:.2f} exceeds the claim. "
          f"Any other above 1 bears it out, but only partly if the mean is under {LEAST_LEAD:.2f} "
          "or Filter_CM is not ahead at most shares. One that reaches down to 1 refutes it if it "
          f"ends below {LEAST_LEAD:.2f}, and otherwise cannot tell.",
}


class Verdict(NamedTuple):
    claim: str
    where: str  # the engine and, if there are two, the distance
    outcome: str
    evidence: str


Finding = tuple[str, str]  # an outcome and its evidence


def correlation(points: list[tuple[float, float]]) -> float:
    if len(points) < 3:
        return 0
    mean_x, mean_y = (statistics.fmean(axis) for axis in zip(*points))
    xs, ys = [x - mean_x for x, _ in points], [y - mean_y for _, y in points]
    scale = math.hypot(*xs) * math.hypot(*ys)
    return float(sum(x * y for x, y in zip(xs, ys)) / scale) if scale else 0


def proportionality(gains: list[Pair]) -> float:
    return max(correlation([(pair.row.zeros, pair.ratio.value) for pair in gains]),
               correlation([(1 / (1 - pair.row.zeros), pair.ratio.value) for pair in gains
                            if pair.row.zeros < 1]))


def last_gain(gains: list[Pair]) -> Estimate:
    """Without repeats to tell, the gains' scatter about the paper's curve is taken for noise."""
    last = gains[-1].ratio
    points = [(-math.log1p(-pair.row.zeros), pair.ratio.log) for pair in gains
              if pair.row.zeros < 1]
    if last.error is not None or len(points) < 3:
        return last
    logs = [log for _, log in points]
    unexplained = max(1 - correlation(points) ** 2, 0) * len(logs) * statistics.pvariance(logs)
    return last._replace(error=math.sqrt(unexplained / (len(logs) - 2)), freedom=len(logs) - 2)


def proportion_in(tagging: list[Pair], credit: list[Pair]) -> Finding:
    lines = {"tagging": tagging, "credit": credit}
    gains = [last_gain(line) for line in lines.values()]
    correlations = [proportionality(line) for line in lines.values()]
    if all(gain.low > 1 for gain in gains):
        outcome = "Reproduced" if min(correlations) >= LEAST_CORRELATION else "Partly reproduced"
    elif all(gain.high < LEAST_LEAD for gain in gains):
        outcome = "Not reproduced"
    elif any(gain.low > LEAST_LEAD for gain in gains) and any(gain.high < LEAST_LEAD
                                                              for gain in gains):
        outcome = "Partly reproduced"
    else:
        outcome = "Inconclusive"
    evidence = " ".join(
        f"{MODE_NAMES[mode]} goes from {line[0].ratio.value:.2f}x NoFilter at "
        f"{line[0].row.zeros:.0%} zeros to {gain} at {line[-1].row.zeros:.0%}, "
        f"with a correlation of {fit:.2f}."
        for (mode, line), gain, fit in zip(lines.items(), gains, correlations))
    return outcome, evidence


def lead_in(pairs: list[Pair]) -> Finding:
    lead = intervals.overall([pair.ratio for pair in pairs])
    ratios = [pair.ratio.value for pair in pairs]
    ahead = sum(ratio > 1 for ratio in ratios)
    if lead.low <= 1:
        outcome = "Not reproduced" if lead.high < LEAST_LEAD else "Inconclusive"
    elif round(lead.value, 2) < LEAST_LEAD or 2 * ahead <= len(pairs):
        outcome = "Partly reproduced"
    else:
        outcome = "Exceeded" if lead.low > MOST_LEAD else "Reproduced"
    evidence = f"Filter_CM runs at {lead} the rate of Filter_Tagging"
    if len(pairs) == 1:
        evidence += f" at {pairs[0].row.zeros:.0%} zeros."
    else:
        evidence += (f", and is ahead at {ahead} of {len(pairs)} shares of zeros, from "
                     f"{min(ratios):.2f}x to {max(ratios):.2f}x.")
    return outcome, evidence


def verdict_on(claim: str, cut: Cut, engine: str, distance: str) -> Optional[Verdict]:
    """From the pairs with enough undisturbed repeats alone, since an interval says nothing of the
    bias that a busy machine brings. They must be most of each line, and the first claim needs the
    most zeros among them."""
    rivals = ([("tagging", "nofilter"), ("credit", "nofilter")] if claim == PROPORTION
              else [("credit", "tagging")])
    fewest = 3 if claim == PROPORTION else 1
    lines = [cut.pairs(engine, mode, base, distance) for mode, base in rivals]
    if any(len(line) < fewest for line in lines):
        return None
    trusted = [[pair for pair in line if pair.is_trusted] for line in lines]
    rows = list({row.point: row for line in lines for pair in line for row in pair}.values())
    weak = sum(not row.is_trusted for row in rows)
    shortage = (f"{weak} of these {len(rows)} rows have fewer than {FEWEST_KEPT} undisturbed "
                "repeats")
    if any(len(kept) < max(fewest, len(line) // 2 + 1)
           or (claim == PROPORTION and not line[-1].is_trusted)
           for kept, line in zip(trusted, lines)):
        outcome, evidence = "Inconclusive", f"{shortage}."
    else:
        outcome, evidence = proportion_in(*trusted) if claim == PROPORTION else lead_in(*trusted)
        evidence += f" {shortage}, and are left out." * bool(weak)
    if outcome == "Inconclusive":
        evidence += " " + rerun.advice(rows)
    return Verdict(claim, cut.where(engine, distance), outcome, evidence)


def judge(cut: Cut) -> list[Verdict]:
    """Only the verdicts that the cut supports. The claims are about zeros."""
    if cut.axis != ZEROS:
        return []
    verdicts = (verdict_on(claim, cut, *panel) for claim in RULES for panel in cut.panels())
    return [verdict for verdict in verdicts if verdict]
