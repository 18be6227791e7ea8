"""--fail-if-slower, which passes a comparison only if it rules the slowdown out."""

import math
from typing import Optional

from .compare import Comparison


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def remedy(comparison: Comparison) -> str:
    if comparison.rounds:
        return "give more --repeats, or fewer points"
    return (f"{percent(comparison.drift)} is allowed for --drift between saved runs, so compare "
            "the programs with --builds" if comparison.drift else "measure more repeats")


def objection(comparison: Comparison, tolerance: float) -> Optional[str]:
    """Why B does not pass, or None if at every point it is surely within `tolerance` of A."""
    ratios, floor = [each.ratio for each in comparison.changes], 1 - tolerance
    if slower := sum(each.verdict == "slower" and each.high < floor for each in ratios):
        return f"{slower} of {len(ratios)} points are slower by more than {percent(tolerance)}"
    if comparison.overall.high < floor:
        return (f"B is {percent(1 - comparison.overall.value)} slower overall, which is more than "
                f"{percent(tolerance)}")

    refusal = f"cannot rule out a slowdown of {percent(tolerance)}"
    if comparison.lost:
        return f"{refusal}: B lacks {comparison.lost} of A's points"
    if doubts := [each.doubt for each in ratios if each.doubt]:
        return (f"{refusal}: nothing can be resolved at {len(doubts)} of {len(ratios)} points, "
                f"since {doubts[0]}; measure again")
    if unsure := [each for each in ratios if each.low < floor]:
        resolution = max(1 - each.low / each.value for each in unsure)
        worst = math.ceil(1000 * (1 - min(each.low for each in unsure))) / 1000
        return (f"{refusal} at {len(unsure)} of {len(ratios)} points: this comparison can resolve "
                f"{percent(resolution)}, and B may be up to {percent(worst)} slower; "
                + remedy(comparison))
    return None
